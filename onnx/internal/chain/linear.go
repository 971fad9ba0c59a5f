package chain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/ref"
)

var one, zero = []float64{1}, []float64{0}

// dense computes alpha·x·W + beta·C; a MatMul has neither factor nor C.
func (t *tracer) dense(n *node) (*value, error) {
	x, err := n.settled(0)
	if err != nil {
		return nil, err
	}
	w, err := n.weights(1)
	if err != nil {
		return nil, err
	}
	if len(w.Shape) != 2 || n.whole("transA", 0) != 0 {
		return nil, errors.New("it does other than multiply the rows by a matrix")
	}
	s := &step{before: x.last, weights: w, turned: n.whole("transB", 0) != 0, factor: n.float("alpha", 1)}
	in, out := w.Shape[0], w.Shape[1]
	if s.turned {
		in, out = out, in
	}
	if s.width = out; !t.alongRow(x, len(x.shape)-1) || t.width(x) != in {
		return nil, fmt.Errorf("its weights take %d inputs, but it is given rows of shape %v", in, x.shape[min(1, len(x.shape)):])
	}
	y := after(s, append(slices.Clone(x.shape[:len(x.shape)-1]), out))
	if n.Op == "MatMul" || n.operands[2] == nil {
		return y, nil
	}
	biases, err := t.row(n, 2, y)
	if err != nil {
		return nil, err
	}
	return y.affine(one, times(n.float("beta", 1), biases)), nil
}

// row returns a constant operand as it is broadcast over a row of a value.
func (t *tracer) row(n *node, operand int, over *value) ([]float64, error) {
	c, err := n.weights(operand)
	if err != nil {
		return nil, err
	}
	return t.spread(c.Float64s(), c.Shape, over)
}

func times(factor float64, values []float64) []float64 {
	return each(values, func(v float64) float64 { return factor * v })
}

func each(values []float64, f func(float64) float64) []float64 {
	mapped := make([]float64, len(values))
	for i, v := range values {
		mapped[i] = f(v)
	}
	return mapped
}

func (t *tracer) arithmetic(n *node) (*value, error) {
	at := slices.IndexFunc(n.operands, func(v *value) bool { return v.constant != nil })
	if at < 0 {
		return combine(n)
	}
	x, err := n.flowing(1 - at)
	if err != nil {
		return nil, err
	}
	c, err := t.row(n, at, x)
	if err != nil {
		return nil, err
	}
	if len(c) > 1 && x.last == nil {
		return nil, x.unsettled()
	}
	switch {
	case n.Op == "Add":
		return x.affine(one, c), nil
	case n.Op == "Mul":
		return x.affine(c, zero), nil
	case n.Op == "Sub" && at == 1:
		return x.affine(one, times(-1, c)), nil
	case n.Op == "Sub":
		return x.affine([]float64{-1}, c), nil
	case at == 1 && !slices.Contains(c, 0):
		return x.affine(each(c, func(v float64) float64 { return 1 / v }), zero), nil
	}
	return nil, errors.New("it divides by zero, or by the rows")
}

func (t *tracer) negate(n *node) (*value, error) {
	x, err := n.flowing(0)
	if err != nil {
		return nil, err
	}
	return x.affine([]float64{-1}, zero), nil
}

// batchNormalization computes γ·(x − mean)/√(variance + ε) + β along axis 1.
// Its momentum matters only in training.
func (t *tracer) batchNormalization(n *node) (*value, error) {
	x, err := n.settled(0)
	if err != nil {
		return nil, err
	}
	if n.whole("training_mode", 0) != 0 || len(n.Outputs) > 1 {
		return nil, errors.New("it is in training mode, so call eval() before exporting")
	}
	var rows [4][]float64
	for i := range rows {
		c, err := n.weights(i + 1)
		if err != nil {
			return nil, err
		}
		if len(x.shape) < 2 || c.Len() != x.shape[1] || n.whole("spatial", 1) != 1 {
			return nil, fmt.Errorf("its input %.80q does not have one value for each channel", n.Inputs[i+1])
		}
		shape := append([]int{c.Len()}, slices.Repeat([]int{1}, len(x.shape)-2)...)
		if rows[i], err = t.spread(c.Float64s(), shape, x); err != nil {
			return nil, err
		}
	}
	scale, shift, mean, variance := rows[0], rows[1], rows[2], rows[3]
	for j := range scale {
		scale[j] /= math.Sqrt(variance[j] + n.float("epsilon", 1e-5))
		shift[j] -= mean[j] * scale[j]
	}
	return x.affine(scale, shift), nil
}

// scaler computes (x − offset)·scale.
func (t *tracer) scaler(n *node) (*value, error) {
	x, err := n.settled(0)
	if err != nil {
		return nil, err
	}
	offset, scale := ref.Widen(attribute(n, "offset", []float32{0})), ref.Widen(attribute(n, "scale", []float32{1}))
	offset, offsetErr := t.spread(offset, []int{len(offset)}, x)
	scale, scaleErr := t.spread(scale, []int{len(scale)}, x)
	if err := cmp.Or(offsetErr, scaleErr); err != nil {
		return nil, err
	}
	return x.affine(one, times(-1, offset)).affine(scale, zero), nil
}
