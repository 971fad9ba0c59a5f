package mlp

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/modelfile"
)

// Model returns the best model so far: that of the least validation loss, or the
// latest if there is no validation or a run with Config.Reserve has finished. Once
// training has failed it returns that error, except as [Trainer.Feed] says.
func (t *Trainer) Model() (*Model, error) {
	valid, err := t.validEvaluation()
	if err = cmp.Or(err, t.leaveWindow()); err != nil {
		return nil, err
	}
	p, record := t.problem, training{t.problem.config, t.history}
	h := &record.History
	best := valid != nil && (p.config.Reserve == 0 || h.Stop == "")
	if valid != nil {
		h.ValidEpoch, h.ValidScore, h.ValidBaseline = h.Kept, valid.Score, valid.Baseline
	}
	if h.Stop = cmp.Or(h.Stop, StopInterrupted); !best {
		h.Kept = len(h.Loss)
	}
	h.Objective, err = t.meanInTime(func(l *learner) (float64, error) {
		params, err := l.weights(best, cmp.Or(h.Temperature, 1))
		if err != nil {
			return 0, err
		}
		return l.objectiveAt(params, t.measured(len(l.order)))
	})
	if err != nil || !finite(h.Objective) {
		return nil, cmp.Or(err, p.config.diverged(max(1, len(h.Loss))))
	}
	parts, err := t.parts(best)
	if err != nil {
		return nil, err
	}
	if parts.Training, err = json.Marshal(record); err != nil {
		return nil, err
	}
	return newModel(parts)
}

// parts returns a model of the best or the latest weights, without its history.
func (t *Trainer) parts(best bool) (*modelfile.Model, error) {
	p := t.problem
	parts := &modelfile.Model{
		Inputs: p.inputs, Layers: p.spec.Layers, Target: p.target,
		Loss: p.spec.Loss, SumLoss: p.spec.Sum, HuberDelta: p.spec.HuberDelta,
	}
	for _, l := range t.learners {
		params, err := l.weights(best, cmp.Or(t.history.Temperature, 1))
		if err != nil {
			return nil, err
		}
		parts.Members = append(parts.Members, p.foldInputScale(params))
	}
	return parts, nil
}

// weights returns the best or the latest parameters, with the last layer divided by
// a temperature.
func (l *learner) weights(best bool, temperature float64) ([]float32, error) {
	err := l.export()
	params := slices.Clone(l.params)
	if best {
		copy(params, l.best)
	}
	groups, last := engine.Split(l.spec.Network, params), len(l.spec.Layers)-1
	for _, group := range [][]float32{groups.Weights[last], groups.Biases[last]} {
		for i := range group {
			group[i] /= float32(temperature)
		}
	}
	return params, err
}

// objectiveAt returns the objective over some training rows at params. Training can go on afterwards.
func (l *learner) objectiveAt(params []float32, rows []int32) (float64, error) {
	before := errors.Join(l.export(), l.engine.Restore(engine.State{Params: params}))
	total, err := l.engine.Forward(engine.Train, rows, nil)
	after := l.engine.Restore(engine.State{Params: l.params})
	return l.objective(total, len(rows)) + l.penalty(params), errors.Join(before, err, after)
}

// foldInputScale moves the learned input scale into the first layer, in place.
func (p *problem) foldInputScale(params []float32) []float32 {
	groups, units := engine.Split(p.spec.Network, params), p.spec.Layers[0].Out
	for i, scale := range groups.InputScale {
		for j := range units {
			groups.Weights[0][i*units+j] *= scale
		}
	}
	return params[:len(params)-len(groups.InputScale)]
}

// Validated returns the model of the epoch that validation has chosen so far, and
// the validation rows, which it was never trained on. With Config.Reserve that is
// the model before those rows joined. It has no history. Both are nil if no epoch
// has been validated.
func (t *Trainer) Validated() (*Model, *data.Set, error) {
	if t.failure != nil && !t.salvaged || t.history.Kept == 0 {
		return nil, nil, t.failure
	}
	parts, err := t.parts(true)
	if err != nil {
		return nil, nil, err
	}
	m, err := newModel(parts)
	return m, t.problem.valid, err
}

// validEvaluation measures the validated model, if there is one.
func (t *Trainer) validEvaluation() (*Evaluation, error) {
	m, rows, err := t.Validated()
	if m == nil {
		return nil, err
	}
	return m.Evaluate(t.measuredSet(rows))
}
