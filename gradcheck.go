package mlp

import (
	"cmp"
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
	var sampled []int // places in l.params
	sample := func(layer int, bias bool, group []float32) {
		for _, i := range slices.Sorted(slices.Values(random.Perm(len(group))[:min(perGroup, len(group))])) {
			if ctx.Err() == nil {
				check.Derivatives = append(check.Derivatives, Derivative{layer, bias, i, float64(group[i]), exact.Difference(batch, offset+i, step)})
				sampled = append(sampled, offset+i)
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
	rounding, err := l.rounding(ctx, exact, batch.Rows, sampled)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return check.judged(rounding)
}

// rounding estimates the norm of the error that float32 leaves in some derivatives,
// however small they are. Each is Σ (p − t) · ∂z/∂w over rows and outputs, and a p
// near 1 is known only to within ε, so the error is up to ε Σ |∂z/∂w|.
func (l *learner) rounding(ctx context.Context, exact *ref.Engine, rows []int32, sampled []int) (norm float64, _ error) {
	const epsilon, step = 0x1p-23, 1e-3
	forward := func(params []float32) ([]float32, error) {
		sums := make([]float32, len(rows)*l.spec.Outputs())
		if err := cmp.Or(ctx.Err(), exact.Restore(engine.State{Params: params})); err != nil {
			return nil, err
		}
		_, err := exact.Forward(engine.Train, rows, sums)
		return sums, err
	}
	before, err := forward(l.params)
	if err != nil {
		return 0, err
	}
	moved := slices.Clone(l.params)
	for _, i := range sampled {
		h := step * max(1, math.Abs(float64(moved[i])))
		moved[i] += float32(h)
		after, err := forward(moved)
		if err != nil {
			return 0, err
		}
		moved[i] = l.params[i]
		var slopes float64
		for j := range after {
			slopes += math.Abs(float64(after[j]-before[j])) / h
		}
		norm = math.Hypot(norm, epsilon*slopes*l.spec.RowFactor(len(rows)))
	}
	return norm, nil
}

func (check *GradientCheck) judged(rounding float64) (*GradientCheck, error) {
	const tolerance, loosest = 1e-4, 0.01
	var apart, together float64
	for _, d := range check.Derivatives {
		apart, together = math.Hypot(apart, d.Backpropagated-d.Numerical), math.Hypot(together, d.Backpropagated+d.Numerical)
	}
	if !finite(together) {
		return nil, errors.New("the gradient is not finite at the starting weights, so there is nothing to compare; scale the inputs (--scale standard)")
	}
	check.Difference = apart / together
	check.Passed = check.Difference < tolerance || apart <= rounding
	if together == 0 || check.Passed && check.Difference > loosest {
		return nil, errors.New("the gradient at the starting weights is too near zero to compare in float32, as when they already fit the rows or the units are saturated; start from random weights (no --init), or scale large inputs (--scale standard)")
	}
	return check, nil
}
