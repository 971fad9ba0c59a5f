package mlp

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/ref"
)

// A learner is one network in training: one member of an ensemble.
type learner struct {
	*problem
	engine engine.Engine
	seed   uint64

	order  []int32 // of the training rows, in this epoch
	steps  []engine.Step
	params []float32 // as last exported
	best   []float32 // at the least validation loss; nil before any
	search *lbfgs    // nil for the other optimizers

	// What the last piece of work gave.
	loss float64
	err  error
}

func newLearner(p *problem, member, threads int) (*learner, error) {
	k, err := kernel.Chosen()
	if err != nil {
		return nil, err
	}
	l := &learner{problem: p, seed: p.config.Seed + uint64(member)*0x9e3779b97f4a7c15, order: count(p.train.Rows())}
	if l.params, err = p.firstParams(member, rand.New(rand.NewPCG(l.seed, 0))); err != nil {
		return nil, err
	}
	spec := p.spec
	spec.Seed, spec.Threads = l.seed, threads
	l.engine = cpu.New(spec, k)
	if p.config.Optimizer == LBFGS {
		l.search = &lbfgs{learner: l}
	}
	return l, errors.Join(
		l.engine.Load(engine.Train, p.parts[engine.Train]), l.engine.Load(engine.Valid, p.parts[engine.Valid]),
		l.engine.Restore(engine.State{Params: l.params}),
	)
}

// count returns 0, 1, … n−1.
func count(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// shuffle orders the rows for an epoch. The order depends on the seed and the
// epoch alone, so there is no random state to keep.
func (l *learner) shuffle(epoch int) {
	if l.config.InOrder || l.batch == len(l.order) {
		return
	}
	var random rand.PCG
	random.Seed(l.seed, uint64(epoch)+1)
	for i := range l.order {
		j := (random.Uint64() >> 32) * uint64(i+1) >> 32
		l.order[i] = l.order[j]
		l.order[j] = int32(i)
	}
}

// run takes the steps numbered from first up to end, which lie in one epoch.
func (l *learner) run(first, end int) (loss float64, err error) {
	c, perEpoch := &l.config, l.stepsPerEpoch()
	if first%perEpoch == 0 {
		l.shuffle(first / perEpoch)
	}
	l.steps = l.steps[:0]
	for number, total := first, c.Epochs*perEpoch; number < end; number++ {
		rows, rate, fade := l.order[number%perEpoch*l.batch:], c.Rate*c.Schedule.factor(number, total), 1.0
		if c.Fade {
			fade = fading(number, total)
		}
		l.steps = append(l.steps, engine.Step{
			Number: number, Rows: rows[:min(l.batch, len(rows))],
			Rate: rate, Shrink: rate * c.WeightDecay * fade, Dropout: c.Dropout * fade,
		})
	}
	return l.engine.Run(l.steps)
}

func (l *learner) export() error { return l.engine.Export(engine.State{Params: l.params}) }

// penalty returns the L2 term of the objective over all training rows, at params.
func (p *problem) penalty(params []float32) float64 {
	if p.config.L2 == 0 {
		return 0
	}
	return p.objective(ref.Penalty(p.spec.Network, params, p.config.L2), p.train.Rows())
}

func (l *learner) currentPenalty() (float64, error) {
	if l.config.L2 == 0 {
		return 0, nil
	}
	err := l.export()
	return l.penalty(l.params), err
}

func (l *learner) keepBest() error {
	err := l.export()
	l.best = append(l.best[:0], l.params...)
	return err
}

// mistakes counts the training outputs that are not strictly on their target's side of 0.
func (l *learner) mistakes() (float64, error) {
	rows, outputs, wrong := l.parts[engine.Train], l.spec.Outputs(), 0.0
	sums := make([]float32, len(l.order)*outputs)
	_, err := l.engine.Forward(engine.Train, l.order, sums)
	for i, z := range sums {
		row, output := int(l.order[i/outputs]), i%outputs
		yes := rows.Labels == nil && rows.Targets[row*outputs+output] == 1 ||
			rows.Labels != nil && int(rows.Labels[row]) == output+1/outputs // a lone unit stands for class 1
		if yes && z <= 0 || !yes && z >= 0 {
			wrong++
		}
	}
	return wrong, err
}

// result returns the weights to keep, with the input scale folded into the first
// layer, and the objective there. Training can go on afterwards.
func (l *learner) result() (params []float32, objective float64, err error) {
	if err := l.export(); err != nil {
		return nil, 0, err
	}
	params = slices.Clone(l.params)
	if l.best != nil {
		copy(params, l.best)
	}
	before := l.engine.Restore(engine.State{Params: params})
	total, err := l.engine.Forward(engine.Train, count(len(l.order)), nil)
	after := l.engine.Restore(engine.State{Params: l.params})
	objective = l.objective(total, len(l.order)) + l.penalty(params)

	groups, units := engine.Split(l.spec.Network, params), l.spec.Layers[0].Out
	for i, scale := range groups.InputScale {
		for j := range units {
			groups.Weights[0][i*units+j] *= scale
		}
	}
	return params[:len(params)-len(groups.InputScale)], objective, errors.Join(before, err, after)
}
