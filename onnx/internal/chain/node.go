package chain

import (
	"errors"
	"fmt"
	"math"

	"github.com/mlp/mlp/onnx/internal/wire"
)

// A node is one being run.
type node struct {
	*wire.Node
	number   int      // from 1
	operands []*value // nil for one that is left out
	err      error    // set by an attribute of the wrong type
}

// A refusal names the node at fault, which may be an earlier one than is being run.
type refusal struct{ error }

func (n *node) refuse(cause error) error {
	if errors.As(cause, &refusal{}) {
		return cause
	}
	name := n.Name
	if name == "" && len(n.Outputs) > 0 {
		name = n.Outputs[0]
	}
	op := n.Op
	if n.Domain != "" {
		op = n.Domain + "." + op
	}
	return refusal{fmt.Errorf("node %d, %.80q named %.80q, is not supported: %w; docs/onnx.md lists what is, and an ONNX runtime can run the rest", n.number, op, name, cause)}
}

// attribute returns the value of an attribute, or its default.
func attribute[T any](n *node, name string, otherwise T) T {
	for _, a := range n.Attributes {
		if a.Name != name {
			continue
		}
		if v, ok := a.Value.(T); ok {
			return v
		}
		n.err = fmt.Errorf("its attribute %q has the wrong type", name)
	}
	return otherwise
}

func (n *node) float(name string, otherwise float32) float64 {
	return float64(attribute(n, name, otherwise))
}

func (n *node) whole(name string, otherwise int64) int {
	return clamp(float64(attribute(n, name, otherwise)))
}

// clamp keeps what stands for "to the end" large, in an int of any size.
func clamp(v float64) int { return int(max(-math.MaxInt32, min(v, math.MaxInt32))) }

// axis returns the attribute of that name, counted from the front.
func (n *node) axis(otherwise int64, rank int) int {
	axis := n.whole("axis", otherwise)
	if axis < 0 {
		axis += rank
	}
	return axis
}

// weights returns an operand that must be a constant of floating-point numbers.
func (n *node) weights(i int) (*wire.Tensor, error) {
	switch c := n.operands[i].constant; {
	case c == nil:
		return nil, fmt.Errorf("its input %.80q is not a constant", n.Inputs[i])
	case !c.Type.IsFloat() || c.Len() == 0:
		return nil, fmt.Errorf("its input %.80q holds %d values of %v, where floating-point numbers are needed", n.Inputs[i], c.Len(), c.Type)
	default:
		return c, nil
	}
}

// indexes returns an operand that must be a few constant whole numbers; nil if it is left out.
func (n *node) indexes(i int) (list []int, _ error) {
	if n.operands[i] == nil {
		return nil, nil
	}
	c := n.operands[i].constant
	if c == nil || !c.Type.IsNumber() || c.Type.IsFloat() || len(c.Shape) > 1 || c.Len() > wire.MaxRank {
		return nil, fmt.Errorf("its input %.80q is not a constant shape or index", n.Inputs[i])
	}
	for _, v := range c.Float64s() {
		list = append(list, clamp(v))
	}
	return list, nil
}

// flowing returns an operand that depends on the input, and may go on through a layer.
func (n *node) flowing(i int) (*value, error) {
	switch v := n.operands[i]; {
	case v.constant != nil:
		return nil, fmt.Errorf("its input %.80q is a constant, where the rows are expected", n.Inputs[i])
	case v.tail != nil:
		return nil, errors.New("it computes on after the network's last layer")
	default:
		return v, nil
	}
}

// settled is flowing for a node that cannot be a part of an activation.
func (n *node) settled(i int) (*value, error) {
	v, err := n.flowing(i)
	if err == nil {
		err = v.unsettled()
	}
	return v, err
}

// unsettled blames the node that began a function which turned out to be no activation.
func (v *value) unsettled() error {
	if v.last != nil {
		return nil
	}
	var settings string
	for _, a := range v.blame.Attributes {
		settings += fmt.Sprintf(" with %s %#v", a.Name, a.Value)
	}
	return v.blame.refuse(fmt.Errorf("the function that it starts%.200s is none of sigmoid, tanh, ReLU, leaky ReLU, PReLU, a clip, ELU of α 1, SELU, exact GELU, SiLU and Mish", settings))
}
