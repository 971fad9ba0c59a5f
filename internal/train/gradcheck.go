package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/ref"
)

// A GradientCheck is an mlp.GradientCheck.
type GradientCheck struct {
	Rows        int
	Derivatives []Derivative
	Difference  float64
	Passed      bool
}

// A Derivative is an mlp.Derivative.
type Derivative struct {
	Layer                     int
	Bias                      bool
	Index                     int
	Backpropagated, Numerical float64
}

// CheckGradient compares the first member's gradient with finite differences. It moves
// the weights, so the trainer is of no further use.
func (t *Trainer) CheckGradient(ctx context.Context) (*GradientCheck, error) {
	const mostRows, perGroup, step = 16, 12, 1e-6
	m, order := t.members[0], rowNumbers(t.data.Train.Rows())
	random := rand.New(rand.NewPCG(m.seed, 1))
	for i := range m.params {
		m.params[i] += float32(0.01 * random.NormFloat64())
	}
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	batch, state := engine.Step{Rows: order[:min(mostRows, len(order))], Dropout: t.plan.Dropout}, engine.State{Params: m.params}

	spec, gradient := m.plan.Spec, make([]float32, len(m.params))
	spec.Seed = m.seed
	exact := ref.New(spec)
	if err := errors.Join(m.engine.Restore(state), exact.Restore(state), exact.Load(engine.Train, t.data.TrainRows)); err != nil {
		return nil, err
	}
	if _, err := m.engine.Gradient(batch, gradient); err != nil {
		return nil, err
	}

	check, offset := &GradientCheck{Rows: len(batch.Rows)}, 0
	var sampled []int // places in m.params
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
	rounding, err := m.rounding(ctx, exact, batch.Rows, sampled)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return check.judged(rounding)
}

// rounding estimates the norm of the error that float32 leaves in some derivatives,
// however small they are. Each is Σ (p − t) · ∂z/∂w over rows and outputs, and a p
// near 1 is known only to within ε, so the error is up to ε Σ |∂z/∂w|.
func (m *member) rounding(ctx context.Context, exact *ref.Engine, rows []int32, sampled []int) (norm float64, _ error) {
	const epsilon, step = 0x1p-23, 1e-3
	forward := func(params []float32) ([]float32, error) {
		logits := make([]float32, len(rows)*m.plan.Spec.Outputs())
		if err := cmp.Or(ctx.Err(), exact.Restore(engine.State{Params: params})); err != nil {
			return nil, err
		}
		_, err := exact.Forward(engine.Train, rows, logits)
		return logits, err
	}
	before, err := forward(m.params)
	if err != nil {
		return 0, err
	}
	moved := slices.Clone(m.params)
	for _, i := range sampled {
		h := step * max(1, math.Abs(float64(moved[i])))
		moved[i] += float32(h)
		after, err := forward(moved)
		if err != nil {
			return 0, err
		}
		moved[i] = m.params[i]
		var slopes float64
		for j := range after {
			slopes += math.Abs(float64(after[j]-before[j])) / h
		}
		norm = math.Hypot(norm, epsilon*slopes*m.plan.Spec.RowFactor(len(rows)))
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
		return nil, message.New("the gradient is not finite at the starting weights, so there is nothing to compare").
			Advise("scale the inputs (%v)", message.Scale.To("standard"))
	}
	check.Difference = apart / together
	check.Passed = check.Difference < tolerance || apart <= rounding
	if together == 0 || check.Passed && check.Difference > loosest {
		return nil, message.New("the gradient at the starting weights is too near zero to compare in float32, "+
			"as when they already fit the rows or the units are saturated").
			Advise("start from random weights (no %v)", message.Start).Advise("scale large inputs (%v)", message.Scale.To("standard"))
	}
	return check, nil
}
