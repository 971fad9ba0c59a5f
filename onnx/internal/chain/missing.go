package chain

import (
	"errors"
	"math"

	"github.com/mlp/mlp/internal/ref"
)

// imputer replaces each NaN by its column's constant, as scikit-learn's SimpleImputer does.
func (t *tracer) imputer(n *node) (*value, error) {
	x, err := n.settled(0)
	if err != nil {
		return nil, err
	}
	fills := ref.Widen(attribute(n, "imputed_value_floats", []float32(nil)))
	if len(fills) == 0 || !math.IsNaN(n.float("replaced_value_float", 0)) {
		return nil, errors.New("it replaces another value than NaN, so fit the imputer on data whose missing values are NaN")
	}
	if fills, err = t.spread(fills, []int{len(fills)}, x); err != nil {
		return nil, err
	}
	return x.filled(fills), nil
}

func (v *value) filled(fills []float64) *value {
	return after(&step{before: v.last, width: v.last.width, fills: fills}, v.shape)
}

// isNaN gives a value that only Where can use.
func (t *tracer) isNaN(n *node) (*value, error) {
	x, err := n.settled(0)
	if err != nil {
		return nil, err
	}
	return &value{shape: x.shape, blame: n, missingIn: x.last}, nil
}

// where is an imputer in the form where(isnan(x), constant, x).
func (t *tracer) where(n *node) (*value, error) {
	x, err := n.settled(2)
	if err != nil {
		return nil, err
	}
	if n.operands[0].missingIn != x.last {
		return nil, errors.New("it does other than replace NaN")
	}
	fills, err := t.row(n, 1, x)
	if err != nil {
		return nil, err
	}
	return x.filled(fills), nil
}

// fill notes the raw values that stand for missing ones, by undoing the scaling so far.
func (f *folder) fill(fills []float64) error {
	switch {
	case f.layers != nil:
		return errors.New("the graph replaces NaN after its first layer; only missing inputs can be replaced")
	case f.network.Fills != nil: // no NaN is left
		return nil
	}
	for j, scale := range f.scale {
		f.network.Fills = append(f.network.Fills, (fills[j%len(fills)]-f.shift[j])/scale)
	}
	return nil
}
