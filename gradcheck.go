package mlp

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// A GradientCheck compares the gradient that training follows, by backpropagation
// in float32, with finite differences of the objective in float64.
type GradientCheck struct {
	Rows        int          `json:"rows"`
	Derivatives []Derivative `json:"derivatives"`
	// Difference is ‖backpropagated − numerical‖ / ‖backpropagated + numerical‖.
	Difference float64 `json:"difference"`
	// Passed is whether Difference is below 1e-4. Float32 rounding gives about 1e-7.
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
// zero that would pass any check, and sit on the corners of ReLU.
func CheckGradient(ctx context.Context, set *data.Set, c Config) (*GradientCheck, error) {
	p, err := newProblem(set, c, nil)
	if err != nil {
		return nil, err
	}
	l, err := newLearner(p, 0, 1)
	if err != nil {
		return nil, err
	}
	defer func() { _ = l.engine.Close() }()
	return l.checkGradient(ctx)
}

func (l *learner) checkGradient(ctx context.Context) (*GradientCheck, error) {
	const mostRows, perGroup, step = 16, 12, 1e-6
	random := rand.New(rand.NewPCG(l.seed, 1))
	for i := range l.params {
		l.params[i] += float32(0.01 * random.NormFloat64())
	}
	random.Shuffle(len(l.order), func(i, j int) { l.order[i], l.order[j] = l.order[j], l.order[i] })
	batch, state := engine.Step{Rows: l.order[:min(mostRows, len(l.order))], Dropout: l.config.Dropout}, engine.State{Params: l.params}

	spec, gradient := l.spec, make([]float32, len(l.params))
	spec.Seed = l.seed
	exact := ref.New(spec)
	if err := errors.Join(l.engine.Restore(state), exact.Restore(state), exact.Load(engine.Train, l.parts[engine.Train])); err != nil {
		return nil, err
	}
	if _, err := l.engine.Gradient(batch, gradient); err != nil {
		return nil, err
	}

	check, offset := &GradientCheck{Rows: len(batch.Rows)}, 0
	sample := func(layer int, bias bool, group []float32) {
		for _, i := range slices.Sorted(slices.Values(random.Perm(len(group))[:min(perGroup, len(group))])) {
			if ctx.Err() == nil {
				check.Derivatives = append(check.Derivatives, Derivative{layer, bias, i, float64(group[i]), exact.Difference(batch, offset+i, step)})
			}
		}
		offset += len(group)
	}
	groups := engine.Split(spec.Network, gradient)
	for layer := range spec.Layers {
		sample(layer+1, false, groups.Weights[layer])
		sample(layer+1, true, groups.Biases[layer])
	}
	sample(0, false, groups.InputScale)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return check.judged()
}

func (check *GradientCheck) judged() (*GradientCheck, error) {
	const tolerance = 1e-4
	var apart, together float64
	for _, d := range check.Derivatives {
		apart, together = math.Hypot(apart, d.Backpropagated-d.Numerical), math.Hypot(together, d.Backpropagated+d.Numerical)
	}
	if !finite(together) || together == 0 {
		return nil, errors.New("the gradient is zero or not finite at the starting weights, so there is nothing to compare; scale the inputs (--scale standard)")
	}
	check.Difference = apart / together
	check.Passed = check.Difference < tolerance
	return check, nil
}
