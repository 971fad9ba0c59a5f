package train

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
)

// A Snapshot is the best model so far, and what mlp.History says of it beyond the trainer's History.
type Snapshot struct {
	Model                     *model.Model
	Kept                      int
	Objective, Temperature    float64
	ValidScore, ValidBaseline float64
}

// Snapshot returns the model of least validation loss, or the latest if there is no
// validation or a refit has finished.
func (t *Trainer) Snapshot() (s Snapshot, _ error) {
	validated, err := t.Validated()
	if err != nil {
		return s, err
	}
	if validated != nil {
		scores, err := validated.Score(t.measuredSet(t.data.Valid))
		if err != nil {
			return s, err
		}
		s.ValidScore, s.ValidBaseline = scores.Score, scores.Baseline
	}
	refitted := t.data.Reserved > 0 && t.History.Stop != "" && !t.salvaged
	best := validated != nil && !refitted
	if s.Objective, err = t.objectiveInTime(best); err != nil {
		return s, err
	}
	if !finite(s.Objective) {
		return s, t.plan.Diverged(max(1, t.History.Epochs()))
	}
	if best {
		s.Model, s.Kept, s.Temperature = validated, t.History.Best, t.temperature(true)
		return s, nil
	}
	s.Kept, s.Temperature = len(t.History.Loss), t.temperature(false)
	s.Model, err = t.model(false)
	return s, err
}

// Validated returns the model of the epoch that validation has chosen so far, or nil.
func (t *Trainer) Validated() (*model.Model, error) {
	if t.failure != nil && !t.salvaged || t.History.Best == 0 {
		return nil, t.failure
	}
	return t.model(true)
}

// model returns one of the best or the latest weights.
func (t *Trainer) model(best bool) (*model.Model, error) {
	spec := &t.plan.Spec
	fitted := &model.Model{
		Inputs: t.data.Inputs, Layers: spec.Layers, Target: t.data.Target.Stored(),
		Loss: spec.Loss, SumLoss: spec.Sum, HuberDelta: spec.HuberDelta, Quantile: spec.QuantileLevel,
	}
	if !best {
		fitted.Inputs = t.data.Final
	}
	var ofRounds [][]float32
	for _, m := range t.members {
		params, err := m.calibrated(best || len(m.finished) > 0, t.temperature(best))
		if err != nil {
			return nil, err
		}
		fitted.Members = append(fitted.Members, foldInputScale(spec.Network, params))
		for i := 0; i < len(m.finished) && !best; i++ {
			ofRounds = append(ofRounds, foldInputScale(spec.Network, cooled(spec.Network, m.finished[i], t.temperature(best))))
		}
	}
	fitted.Members = append(fitted.Members, ofRounds...)
	return fitted, fitted.Compile()
}

// temperature returns that of the best or the final weights. The more members, the less
// their mean is overconfident, so rounds take it part of the way to 1.
func (t *Trainer) temperature(best bool) float64 {
	if best || len(t.members[0].finished) == 0 {
		return t.History.Temperature
	}
	return math.Pow(t.History.Temperature, 0.7)
}

// calibrated returns a copy of the best or the latest parameters, cooled.
func (m *member) calibrated(best bool, temperature float64) ([]float32, error) {
	params, err := m.latest()
	if best {
		params = m.best
	}
	return cooled(m.plan.Spec.Network, params, temperature), err
}

// cooled returns a copy of parameters, with the last layer divided by a temperature unless that is 0.
func cooled(n engine.Network, params []float32, temperature float64) []float32 {
	params = slices.Clone(params)
	groups, last := engine.Split(n, params), len(n.Layers)-1
	for _, group := range [][]float32{groups.Weights[last], groups.Biases[last]} {
		for i := range group {
			group[i] /= float32(cmp.Or(temperature, 1))
		}
	}
	return params
}

// foldInputScale moves the learned input scale into the first layer, in place.
func foldInputScale(n engine.Network, params []float32) []float32 {
	groups, units := engine.Split(n, params), n.Layers[0].Out
	for i, scale := range groups.InputScale {
		for j := range units {
			groups.Weights[0][i*units+j] *= scale
		}
	}
	return params[:len(params)-len(groups.InputScale)]
}

// objectiveInTime is objective, but if the last epoch's context ends in the middle of
// it, it starts again on a sample.
func (t *Trainer) objectiveInTime(best bool) (float64, error) {
	if t.interrupted || t.lastContext == nil || t.lastContext() != nil {
		return t.objective(best)
	}
	stopWatching := t.watch()
	objective, err := t.objective(best)
	stopWatching()
	if err == nil || !errors.Is(err, t.lastContext()) {
		return objective, err
	}
	t.interrupted = true
	defer func() { t.interrupted = false }()
	return t.objective(best)
}

// objective measures the best or the latest weights on the training rows in memory.
// Training can go on afterwards.
func (t *Trainer) objective(best bool) (float64, error) {
	measured := t.measured(t.data.Train.Rows())
	return t.meanOverMembers(func(m *member) (float64, error) {
		params, err := m.calibrated(best, t.temperature(best))
		if err = cmp.Or(err, m.hold(&t.data.TrainRows)); err != nil {
			return 0, err
		}
		before := m.engine.Restore(engine.State{Params: params})
		total, err := m.engine.Forward(engine.Train, measured, nil)
		after := m.engine.Restore(engine.State{Params: m.params})
		return t.plan.objective(total, len(measured)) + t.plan.penalty(params), errors.Join(before, err, after)
	})
}

// measured returns which of so many rows a snapshot is measured on: all, or after an
// interruption, when someone is waiting, a sample that takes a moment.
func (t *Trainer) measured(rows int) []int32 {
	const work, mostRows = 1<<31 - 1, 1 << 17 // forward multiply-adds
	size := max(64, min(mostRows, work/t.plan.rowWork()/len(t.members)))
	if !t.interrupted || rows <= size {
		return rowNumbers(rows)
	}
	sample := make([]int32, size)
	for i := range sample {
		sample[i] = int32(i * rows / size)
	}
	return sample
}

// measuredSet is measured for the rows of a set.
func (t *Trainer) measuredSet(set *data.Set) *data.Set {
	sample := t.measured(set.Rows())
	if len(sample) == set.Rows() {
		return set
	}
	rows := make([]int, len(sample))
	for i, row := range sample {
		rows[i] = int(row)
	}
	return set.Subset(rows)
}
