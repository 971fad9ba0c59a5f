package chain

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/onnx/internal/wire"
)

// reshaped returns the value under another shape, which must keep each row whole.
func (t *tracer) reshaped(v *value, shape []int) (*value, error) {
	if product(shape) != product(v.shape) || len(shape) > wire.MaxRank {
		return nil, errors.New("the new shape does not hold the same values")
	}
	if v.constant != nil {
		c := *v.constant
		c.Shape = shape
		return constantOf(&c), nil
	}
	changed := *v
	if changed.shape = shape; t.rows == 1 || v.tail != nil || len(shape) > 0 && shape[0] == t.rows {
		return &changed, nil
	}
	// skl2onnx ends a regression by stacking all rows' values in one column.
	if product(shape[:min(1, len(shape))]) != product(shape) {
		return nil, errors.New("it mixes the rows")
	}
	changed.tail = &Ending{}
	return &changed, v.unsettled()
}

func (t *tracer) reshape(n *node) (*value, error) {
	v := n.operands[0]
	shape, err := n.indexes(1)
	if err != nil {
		return nil, err
	}
	for i, length := range shape {
		if length == 0 && i < len(v.shape) && n.whole("allowzero", 0) == 0 {
			shape[i] = v.shape[i]
		}
	}
	if free := slices.Index(shape, -1); free >= 0 {
		shape[free] = 1
		shape[free] = length(product(v.shape) / product(shape))
	}
	if slices.ContainsFunc(shape, func(length int) bool { return length < 1 }) {
		return nil, errors.New("an axis of the new shape has no length")
	}
	return t.reshaped(v, shape)
}

// length returns an axis's length, or 0 for one that cannot be.
func length(size float64) int {
	if size >= 1 && size <= min(math.MaxInt, 1<<53) {
		return int(size)
	}
	return 0
}

func (t *tracer) flatten(n *node) (*value, error) {
	v := n.operands[0]
	axis := n.axis(1, len(v.shape))
	if axis < 0 || axis > len(v.shape) {
		return nil, fmt.Errorf("there is no axis %d", axis)
	}
	return t.reshaped(v, []int{length(product(v.shape[:axis])), length(product(v.shape[axis:]))})
}

// axes returns those of Squeeze or Unsqueeze: an attribute before opset 13, and then an input.
func (n *node) axes() ([]int, error) {
	axes, err := n.indexes(1)
	for _, axis := range attribute(n, "axes", []int64{}) {
		axes = append(axes, clamp(float64(axis)))
	}
	return axes, err
}

func (t *tracer) squeeze(n *node) (*value, error) {
	v := n.operands[0]
	axes, err := n.axes()
	if err != nil {
		return nil, err
	}
	var shape []int
	for i, length := range v.shape {
		if dropped := axes == nil && length == 1 || slices.Contains(axes, i) || slices.Contains(axes, i-len(v.shape)); !dropped {
			shape = append(shape, length)
		}
	}
	return t.reshaped(v, shape)
}

func (t *tracer) unsqueeze(n *node) (*value, error) {
	v := n.operands[0]
	axes, err := n.axes()
	if err != nil {
		return nil, err
	}
	rank, rest := len(v.shape)+len(axes), v.shape
	var shape []int
	for i := range min(rank, wire.MaxRank+1) {
		switch {
		case slices.Contains(axes, i) || slices.Contains(axes, i-rank):
			shape = append(shape, 1)
		case len(rest) == 0:
			return nil, errors.New("its axes repeat or are out of range")
		default:
			shape, rest = append(shape, rest[0]), rest[1:]
		}
	}
	return t.reshaped(v, shape)
}

// width returns how many numbers a row of the value has.
func (t *tracer) width(v *value) int { return int(product(v.shape) / float64(t.rows)) }

// alongRow reports whether an axis runs along the whole of a row.
func (t *tracer) alongRow(v *value, axis int) bool {
	return axis >= 0 && axis < len(v.shape) && (axis > 0 || t.rows == 1) && v.shape[axis] == t.width(v)
}

// spread broadcasts a constant over a value, and returns one number, or one for each in a row.
func (t *tracer) spread(values []float64, shape []int, over *value) ([]float64, error) {
	extra := len(over.shape) - len(shape)
	fits := extra >= 0
	for i := 0; fits && i < len(shape); i++ {
		fits = shape[i] == 1 || shape[i] == over.shape[extra+i] && (extra+i > 0 || t.rows == 1)
	}
	if !fits {
		return nil, fmt.Errorf("a constant of shape %v does not fit rows of %d numbers", shape, t.width(over))
	}
	if len(values) == 1 {
		return values, nil
	}
	if err := t.spend(float64(t.width(over))); err != nil {
		return nil, err
	}
	row := make([]float64, t.width(over))
	for j := range row {
		at, stride, rest := 0, 1, j
		for i, length := range slices.Backward(shape) {
			at, stride, rest = at+rest%length*stride, stride*length, rest/over.shape[extra+i]
		}
		row[j] = values[at]
	}
	return row, nil
}
