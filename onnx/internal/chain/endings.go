package chain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// ended returns a value as the end of the network: a last sigmoid belongs to the loss.
func (v *value) ended() (*value, error) {
	if v.constant != nil {
		return nil, errors.New("it does not depend on the input")
	}
	if err := v.unsettled(); err != nil {
		return nil, err
	}
	end := &value{shape: v.shape, last: v.last, tail: &Ending{}}
	if v.tail != nil {
		*end.tail = *v.tail
	}
	if end.tail.Loss == "" && v.last.activation == engine.Sigmoid {
		end.last, end.tail.Loss = v.last.before, engine.SigmoidLoss
	}
	return end, nil
}

// softmax also stands for LogSoftmax: the model then gives the probabilities themselves.
func (t *tracer) softmax(n *node) (*value, error) {
	x, err := n.settled(0)
	if err != nil {
		return nil, err
	}
	axis := int64(-1)
	if t.opset < 13 {
		axis = 1
	}
	if !t.alongRow(x, n.axis(axis, len(x.shape))) || t.width(x) < 2 {
		return nil, errors.New("its axis does not run along a row of several scores")
	}
	return &value{shape: x.shape, last: x.last, tail: &Ending{Loss: engine.SoftmaxLoss}}, nil
}

// twoClasses is how skl2onnx gives two classes' probabilities: 1 − p beside p.
func (t *tracer) twoClasses(n *node) (*value, error) {
	if len(n.Inputs) == 2 && n.operands[1] != nil {
		first, second := n.operands[0], n.operands[1]
		if s, p := first.last, second.last; s != nil && p != nil && first.tail == nil && second.tail == nil &&
			s.before == p && p.activation == engine.Sigmoid && slices.Equal(s.scale, []float64{-1}) && slices.Equal(s.shift, one) &&
			slices.Equal(first.shape, []int{t.rows, 1}) && slices.Equal(first.shape, second.shape) && n.axis(0, 2) == 1 {
			return &value{shape: []int{t.rows, 2}, last: p.before, tail: &Ending{Loss: engine.SigmoidLoss}}, nil
		}
	}
	return nil, errors.New("it joins branches")
}

func (t *tracer) argMax(n *node) (*value, error) {
	end, err := n.operands[0].ended()
	if err != nil {
		return nil, err
	}
	axis := n.axis(0, len(end.shape))
	switch {
	case end.tail.Decides || !t.alongRow(end, axis) || t.width(end) < 2 || t.rows > 1 && end.shape[0] != t.rows:
		return nil, errors.New("its axis does not run along a row of several scores")
	case n.whole("select_last_index", 0) != 0:
		return nil, errors.New("it has select_last_index 1, and ties go to the first class here")
	}
	end.tail.Decides, end.shape = true, slices.Delete(slices.Clone(end.shape), axis, axis+1)
	if n.whole("keepdims", 1) != 0 {
		end.shape = slices.Insert(end.shape, axis, 1)
	}
	return end, nil
}

func (t *tracer) binarizer(n *node) (*value, error) {
	end, err := n.operands[0].ended()
	if err != nil {
		return nil, err
	}
	threshold := n.float("threshold", 0)
	if end.tail.Loss != engine.SigmoidLoss || end.tail.Decides || t.width(end) != end.last.width || !(threshold > 0 && threshold < 1) {
		return nil, errors.New("it does other than compare sigmoid outputs with a probability")
	}
	end.tail.Decides, end.tail.Threshold = true, threshold
	return end, nil
}

func (t *tracer) zipMap(n *node) (*value, error) {
	end, err := n.operands[0].ended()
	if err != nil {
		return nil, err
	}
	numbers := wire.Numbers(wire.Int64, attribute(n, "classlabels_int64s", []int64{}))
	classes := attribute(n, "classlabels_strings", numbers.Texts())
	if end.tail.Decides || end.tail.Classes != nil || len(classes) != t.width(end) {
		return nil, fmt.Errorf("its %d labels do not name %d scores", len(classes), t.width(end))
	}
	if len(classes) > 1 {
		end.tail.Classes = classes
	}
	return end, nil
}

// className looks the chosen class up in a constant list.
func (t *tracer) className(n *node) (*value, error) {
	names, index := n.operands[0].constant, n.operands[1]
	if names == nil || len(names.Shape) != 1 || index.tail == nil || !index.tail.Decides || index.tail.Threshold > 0 || index.tail.Classes != nil {
		return nil, errors.New("it does other than name the class that ArgMax chose")
	}
	if names.Len() != max(2, index.last.width) {
		return nil, fmt.Errorf("it has %d names for %d classes", names.Len(), max(2, index.last.width))
	}
	end, err := index.ended()
	if err != nil {
		return nil, err
	}
	end.tail.Classes = names.Texts()
	return end, t.spend(float64(2 * names.Len()))
}

// finish returns the step and the ending that all the outputs share.
func (t *tracer) finish(outputs []wire.Port) (last *step, all Ending, _ error) {
	for _, p := range outputs {
		if t.values[p.Name] == nil {
			return nil, all, fmt.Errorf("no supported node gives the output %.80q; export the network with its predictions as the only outputs", p.Name)
		}
		end, err := t.values[p.Name].ended()
		if errors.As(err, &refusal{}) {
			return nil, all, err
		} else if err != nil {
			return nil, all, fmt.Errorf("the output %.80q is not supported: %w; export the network without it", p.Name, err)
		}
		e := end.tail
		if last, all.Decides = cmp.Or(last, end.last), all.Decides || e.Decides; all.Classes == nil {
			all.Classes = e.Classes
		}
		all.Loss, all.Threshold = cmp.Or(all.Loss, e.Loss), cmp.Or(all.Threshold, e.Threshold)
		if last != end.last || e.Loss != "" && e.Loss != all.Loss || e.Threshold > 0 && e.Threshold != all.Threshold ||
			e.Classes != nil && !slices.Equal(e.Classes, all.Classes) {
			return nil, all, fmt.Errorf("the output %.80q is not the same prediction as %.80q; export the network with one of them", p.Name, outputs[0].Name)
		}
	}
	return last, all, nil
}
