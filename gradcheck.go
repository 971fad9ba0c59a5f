package mlp

import (
	"context"

	"github.com/mlp/mlp/data"
)

// A GradientCheck compares the gradient that training follows, by backpropagation
// in float32, with finite differences of the objective in float64.
type GradientCheck struct {
	Rows        int          `json:"rows"`
	Derivatives []Derivative `json:"derivatives"`
	// Difference is ‖backpropagated − numerical‖ / ‖backpropagated + numerical‖.
	Difference float64 `json:"difference"`
	// Passed is whether Difference is below 1e-4. Float32 rounding gives about 1e-7,
	// but more where the gradient is near zero: up to 0.01 passes if that explains it.
	Passed bool `json:"passed"`
}

// A Derivative is that of the objective with respect to one parameter.
type Derivative struct {
	Layer          int     `json:"layer"` // from 1; 0 for the input scale
	Bias           bool    `json:"bias"`
	Index          int     `json:"index"` // in the layer's row-major weights, or in its biases
	Backpropagated float64 `json:"backpropagated"`
	Numerical      float64 `json:"numerical"`
}

// CheckGradient checks some parameters of every layer, on a few rows of a set. It
// first moves the starting weights a little at random: zeros have gradients of
// zero that would pass any check, and sit on the corners of ReLU. A
// gradient so near zero that rounding hides it is an error, not a failed check.
func CheckGradient(ctx context.Context, set *data.Set, c Config) (*GradientCheck, error) {
	t, err := NewTrainer(set, c)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	found, err := t.run.CheckGradient(ctx)
	if err != nil {
		return nil, err
	}
	check := &GradientCheck{Rows: found.Rows, Difference: found.Difference, Passed: found.Passed}
	for _, d := range found.Derivatives {
		check.Derivatives = append(check.Derivatives, Derivative(d))
	}
	return check, nil
}
