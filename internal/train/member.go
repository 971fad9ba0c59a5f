package train

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/rows"
)

// A member is one network of an ensemble, in training.
type member struct {
	plan   *Plan
	engine engine.Engine
	index  int
	seed   uint64
	search *lbfgs // nil for the other optimizers

	params []float32 // as last exported
	best   []float32 // at the least validation loss; nil before any
	// average follows params, and stands in for them in validation and in models. It is nil unless Steady.
	average  []float32
	finished [][]float32 // the networks of the rounds so far

	held     *engine.Rows // the engine's training rows
	order    []int32      // of the rows of a window
	orderFor windowID
	steps    []engine.Step // scratch
	logits   []float32     // scratch

	outcome outcome // of the last piece of work
	// Whether it has finished an update that other members were interrupted in, and its loss.
	ahead     bool
	aheadLoss float64
}

type outcome struct {
	value float64
	err   error
}

type windowID struct {
	held         *engine.Rows
	epoch, first int
}

func (t *Trainer) newMember(index, threads int) (_ *member, err error) {
	const goldenRatio = 0x9e3779b97f4a7c15
	m := &member{plan: &t.plan, index: index, seed: t.plan.Seed + uint64(index)*goldenRatio}
	m.params = t.plan.firstParams(index, rand.New(rand.NewPCG(m.seed, 0)))
	if t.plan.Steady {
		m.average = slices.Clone(m.params)
	}
	spec := t.plan.Spec
	spec.Seed, spec.Threads, spec.Interruption = m.seed, threads, t.interruption
	if m.engine, err = t.plan.NewEngine(spec); err != nil {
		return nil, err
	}
	if t.plan.LBFGS {
		m.search = &lbfgs{member: m, all: rowNumbers(t.plan.trainRows), interrupted: t.interruption}
	}
	err = cmp.Or(m.hold(&t.data.TrainRows), m.engine.Load(engine.Valid, t.data.ValidRows), m.engine.Restore(engine.State{Params: m.params}))
	if err != nil {
		return nil, cmp.Or(err, m.engine.Close())
	}
	return m, nil
}

// rowNumbers returns 0, 1, … n−1.
func rowNumbers(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// hold gives the engine its training rows, unless it has them.
func (m *member) hold(rows *engine.Rows) error {
	if rows == m.held {
		return nil
	}
	m.held = rows
	return m.engine.Load(engine.Train, *rows)
}

// run takes the steps from ≤ i < to of a window's pass, and returns their Σ weight·loss.
// best is the epoch that validation has chosen.
func (m *member) run(s stage, w rows.Window, from, to, best int) (float64, error) {
	if err := m.hold(w.Held); err != nil {
		return 0, err
	}
	before := s.stepsBefore(w.Epoch)
	if before+from == s.firstStep {
		if err := m.begin(s); err != nil {
			return 0, err
		}
	}
	m.orderRows(w)
	m.steps = m.steps[:0]
	for i := from; i < to; i++ {
		step, batch := m.plan.step(s, before+i, best), w.BatchAt(i)
		step.Rows, step.Before, step.After = m.order[batch.From:batch.To], batch.Before, batch.After
		m.steps = append(m.steps, step)
	}
	total, err := m.engine.Run(m.steps)
	if err == nil && m.average != nil {
		err = m.updateAverage(s, w.Epoch, to)
	}
	return total, err
}

// begin gives the engine the weights that a stage starts from.
func (m *member) begin(s stage) error {
	switch {
	case s.refits:
		return m.engine.Restore(engine.State{Params: m.best})
	case s.round > 0:
		const roundStreams = 1 << 63 // apart from those that shuffle
		fresh := memberState{}
		for _, values := range fresh.tensors(m.plan, m.index, stateParts{}) {
			*values = make([]float32, len(m.params))
		}
		fresh.Params = m.plan.firstParams(m.index, rand.New(rand.NewPCG(m.seed, roundStreams+uint64(s.round))))
		return m.engine.Restore(fresh.State)
	}
	return nil
}

// latest returns the weights that stand for the member now. They are not a copy.
func (m *member) latest() ([]float32, error) {
	if err := m.export(); err != nil || m.average == nil {
		return m.params, err
	}
	return m.average, nil
}

// orderRows shuffles a window's rows, if it has not already. The order depends on the
// seed and the window's place alone, so there is no random state to keep.
func (m *member) orderRows(w rows.Window) {
	id := windowID{w.Held, w.Epoch, w.First}
	if id == m.orderFor {
		return
	}
	m.order, m.orderFor = slices.Grow(m.order[:0], w.Used)[:w.Used], id
	var random rand.PCG
	random.Seed(m.seed, uint64(w.First)<<32+uint64(w.Epoch)+1)
	for i := range m.order { // Fisher and Yates's shuffle, inside out
		j := uint64(i)
		if w.Shuffle {
			j = (random.Uint64() >> 32) * uint64(i+1) >> 32
		}
		m.order[i] = m.order[j]
		m.order[j] = int32(i)
	}
}

func (m *member) export() error { return m.engine.Export(engine.State{Params: m.params}) }

// penalty returns the L2 term at the current weights.
func (m *member) penalty() (float64, error) {
	if m.plan.L2 == 0 {
		return 0, nil
	}
	err := m.export()
	return m.plan.penalty(m.params), err
}

func (m *member) keepBest() error {
	latest, err := m.latest()
	m.best = append(m.best[:0], latest...)
	return err
}

// mistakes counts the outputs, for all the rows held, that are not strictly on their target's side of 0.
func (m *member) mistakes() (wrong float64, _ error) {
	all, targets := rowNumbers(m.plan.trainRows), make([]float64, m.plan.Spec.Outputs())
	logits := model.NewLogits(len(all), len(targets), len(all), func(dst []float32, from, to int) error {
		_, err := m.engine.Forward(engine.Train, all[from:to], dst)
		return err
	})
	err := logits.Each(func(row int, z []float64) {
		m.held.FillTargets(targets, row)
		for j, target := range targets {
			if target == 1 && z[j] <= 0 || target != 1 && z[j] >= 0 {
				wrong++
			}
		}
	})
	return wrong, err
}
