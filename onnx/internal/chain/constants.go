package chain

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/onnx/internal/wire"
)

func constantOf(c *wire.Tensor) *value { return &value{constant: c, shape: c.Shape} }

func indexList(list []int) *value { return constantOf(wire.Numbers(wire.Int64, list, len(list))) }

func (t *tracer) constant(n *node) (*value, error) {
	if len(n.Attributes) == 1 {
		switch v := n.Attributes[0].Value.(type) {
		case *wire.Tensor:
			return t.admit(v), nil
		case float32:
			return t.admit(wire.Numbers(wire.Float, []float32{v})), nil
		case []float32:
			return t.admit(wire.Numbers(wire.Float, v, len(v))), nil
		case int64:
			return t.admit(wire.Numbers(wire.Int64, []int64{v})), nil
		case []int64:
			return t.admit(wire.Numbers(wire.Int64, v, len(v))), nil
		}
	}
	return nil, errors.New("it holds no one value")
}

func (t *tracer) identity(n *node) (*value, error) { return n.operands[0], nil }

func (t *tracer) dropout(n *node) (*value, error) {
	training, err := n.indexes(2)
	if err == nil && slices.Contains(training, 1) {
		err = errors.New("it is in training mode, so call eval() before exporting")
	}
	return n.operands[0], err
}

// cast lets rows change only their precision, and a decision keep its meaning.
func (t *tracer) cast(n *node) (*value, error) {
	v, to := n.operands[0], wire.Type(n.whole("to", 0))
	whole, c := to == wire.Int64 || to == wire.Int32, v.constant
	switch {
	case c == nil && to.IsFloat(), v.tail != nil && v.tail.Decides && (whole || to == wire.String):
		return v, nil
	case c != nil && c.Type.IsNumber() && !c.Type.IsFloat() && whole:
		return v, nil
	case c != nil && c.Type.IsNumber() && (to == wire.Float || to == wire.Double):
		if err := t.spend(float64(c.Len())); err != nil {
			return nil, err
		}
		return constantOf(wire.Numbers(to, c.Float64s(), c.Shape...)), nil
	}
	return nil, fmt.Errorf("it converts to %v", to)
}

func (t *tracer) transpose(n *node) (*value, error) {
	c, err := n.weights(0)
	if err != nil || len(c.Shape) != 2 || !slices.Equal(attribute(n, "perm", []int64{1, 0}), []int64{1, 0}) {
		return nil, errors.New("it does other than turn a matrix of weights")
	}
	if err := t.spend(float64(c.Len())); err != nil {
		return nil, err
	}
	rows, columns, turned := c.Shape[0], c.Shape[1], make([]float64, c.Len())
	for i := range turned {
		turned[i] = c.At(i%rows*columns + i/rows)
	}
	return constantOf(wire.Numbers(wire.Double, turned, columns, rows)), nil
}

func (t *tracer) shape(n *node) (*value, error) {
	shape := n.operands[0].shape
	return indexList(between(shape, n.whole("start", 0), n.whole("end", wire.MaxRank))), nil
}

// between is Python's list[start:end].
func between(list []int, start, end int) []int {
	place := func(i int) int {
		if i < 0 {
			i += len(list)
		}
		return max(0, min(i, len(list)))
	}
	return list[min(place(start), place(end)):place(end)]
}

func (t *tracer) slice(n *node) (*value, error) {
	var lists [5][]int // the shape, starts, ends, axes and steps
	for i := range lists {
		var err error
		if lists[i], err = n.indexes(i); err != nil {
			return nil, err
		}
	}
	if len(lists[1]) != 1 || len(lists[2]) != 1 || lists[4] != nil && !slices.Equal(lists[4], []int{1}) {
		return nil, errors.New("it does other than take a run of a shape")
	}
	return indexList(between(lists[0], lists[1][0], lists[2][0])), nil
}

func (t *tracer) gather(n *node) (*value, error) {
	if n.axis(0, 1) != 0 {
		return nil, errors.New("it selects columns")
	}
	if n.operands[1].tail != nil {
		return t.className(n)
	}
	list, err := n.indexes(0)
	if err != nil {
		return nil, err
	}
	picks, err := n.indexes(1)
	if err != nil {
		return nil, err
	}
	for i, at := range picks {
		if at < -len(list) || at >= len(list) {
			return nil, fmt.Errorf("it takes element %d of %d", at, len(list))
		}
		picks[i] = list[(at+len(list))%len(list)]
	}
	return constantOf(wire.Numbers(wire.Int64, picks, n.operands[1].shape...)), nil
}

func (t *tracer) concat(n *node) (*value, error) {
	if n.operands[0].constant == nil {
		return t.twoClasses(n)
	}
	var all []int
	for i := range n.Inputs {
		list, err := n.indexes(i)
		if err != nil {
			return nil, err
		}
		all = append(all, list...)
	}
	if n.axis(0, 1) != 0 {
		return nil, errors.New("it joins shapes along an axis that they lack")
	}
	return indexList(all), nil
}
