package mlp

import (
	"cmp"
	"math/rand/v2"

	"github.com/mlp/mlp/internal/engine"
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
	sums   []float32 // scratch: the last sums for the validation rows
	search *lbfgs    // nil for the other optimizers

	windowOrder []int32 // instead of order, for rows that are spread

	// What the last piece of work gave.
	loss float64
	err  error
	// Whether it has done a step that other members were interrupted in, and its loss.
	ahead     bool
	aheadLoss float64
}

func newLearner(p *problem, member, threads int) (_ *learner, err error) {
	l := &learner{problem: p, seed: p.config.Seed + uint64(member)*0x9e3779b97f4a7c15, order: count(p.train.Rows())}
	if l.params, err = p.firstParams(member, rand.New(rand.NewPCG(l.seed, 0))); err != nil {
		return nil, err
	}
	spec := p.spec
	spec.Interruption = p.interruption
	spec.Seed, spec.Threads = l.seed, threads
	if l.engine, err = newEngine(p.config.Device, spec); err != nil {
		return nil, err
	}
	if p.config.Optimizer == LBFGS {
		l.search = &lbfgs{learner: l}
	}
	if err := cmp.Or(
		l.engine.Load(engine.Train, p.parts[engine.Train]), l.engine.Load(engine.Valid, p.parts[engine.Valid]),
		l.engine.Restore(engine.State{Params: l.params}),
	); err != nil {
		return nil, cmp.Or(err, l.engine.Close())
	}
	return l, nil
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
func (l *learner) shuffle(s stage, epoch int) {
	if l.spread == nil { // or else each window is shuffled as it comes
		l.permute(l.order[:s.rows], l.config.InOrder || s.batch == s.rows, uint64(epoch))
	}
}

// permute fills order with 0, 1, …: rising, or else shuffled by the seed and a key.
func (l *learner) permute(order []int32, rising bool, key uint64) {
	if rising {
		for i := range order {
			order[i] = int32(i)
		}
		return
	}
	var random rand.PCG
	random.Seed(l.seed, key+1)
	for i := range order {
		j := (random.Uint64() >> 32) * uint64(i+1) >> 32
		order[i] = order[j]
		order[j] = int32(i)
	}
}

// run takes the steps numbered from first up to end, which lie in one epoch of a
// stage. kept is the epoch that validation has chosen.
func (l *learner) run(s stage, first, end, kept int) (loss float64, err error) {
	c, perEpoch := &l.config, s.stepsPerEpoch()
	if first == s.firstStep && s.firstEpoch > 0 {
		if err := l.engine.Restore(engine.State{Params: l.best}); err != nil {
			return 0, err
		}
	}
	if step := first - s.firstStep; step%perEpoch == 0 {
		l.shuffle(s, s.firstEpoch+step/perEpoch)
	}
	l.steps = l.steps[:0]
	for step := first - s.firstStep; step < end-s.firstStep; step++ {
		rate, fade := l.pace(s, step, kept)
		l.steps = append(l.steps, engine.Step{
			Number: s.firstStep + step, Rows: l.batch(s, step%perEpoch),
			Rate: rate, Shrink: rate * c.WeightDecay * fade, Dropout: c.Dropout * fade,
		})
	}
	return l.take(s, (first-s.firstStep)%perEpoch)
}

func (l *learner) export() error { return l.engine.Export(engine.State{Params: l.params}) }

// penalty returns the L2 term of the objective over all training rows, at params.
func (p *problem) penalty(params []float32) float64 {
	if p.config.L2 == 0 {
		return 0
	}
	return p.objective(ref.Penalty(p.spec.Network, params, p.config.L2), p.trainRows())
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
