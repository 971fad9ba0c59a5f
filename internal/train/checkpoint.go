package train

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/safetensors"
)

// Saved is a trainer's part of a checkpoint, less its tensors; see docs/checkpoints.md.
type Saved struct {
	Position
	// Ahead has, by member, the loss of a step that it took and others were stopped in.
	Ahead map[int]float64 `json:"ahead,omitempty"`
}

// memberState is what a checkpoint holds of a member.
type memberState struct {
	engine.State
	best, average []float32
	finished      [][]float32
}

// stateParts says what a member holds besides the engine's state.
type stateParts struct {
	best, average bool
	finished      int
}

// leastName is the tensor that holds Trainer.least.
const leastName = "least"

// tensors returns the parts of a member's state that the plan uses, by their names in the file.
func (s *memberState) tensors(p *Plan, member int, has stateParts) iter.Seq2[string, *[]float32] {
	return func(yield func(string, *[]float32) bool) {
		offer := func(used bool, name string, values *[]float32) bool {
			return !used || yield(fmt.Sprintf("member.%d.%s", member, name), values)
		}
		more := offer(true, "params", &s.Params) &&
			offer(p.Spec.Optimizer.Beta1 > 0, "first", &s.First) &&
			offer(p.Spec.Optimizer.Adam, "second", &s.Second) &&
			offer(has.best, "best", &s.best) && offer(has.average, "average", &s.average)
		if !more {
			return
		}
		s.finished = make([][]float32, has.finished)
		for round := range s.finished {
			if !offer(true, fmt.Sprint("round.", round+1), &s.finished[round]) {
				return
			}
		}
	}
}

// Save returns all that Restore needs.
func (t *Trainer) Save() (saved Saved, tensors []safetensors.Tensor, _ error) {
	saved = Saved{t.Position, map[int]float64{}}
	for i, m := range t.members {
		var state memberState
		for name, values := range state.tensors(&t.plan, i, stateParts{m.best != nil, m.average != nil, len(m.finished)}) {
			*values = make([]float32, len(m.params))
			tensors = append(tensors, safetensors.Tensor{Name: name, Shape: []int{len(m.params)}, Values: *values})
		}
		if err := m.engine.Export(state.State); err != nil {
			return saved, nil, err
		}
		copy(state.best, m.best)
		copy(state.average, m.average)
		for round, params := range m.finished {
			copy(state.finished[round], params)
		}
		if m.ahead {
			saved.Ahead[i] = m.aheadLoss
		}
		notFinite := func(x float32) bool { return x-x != 0 }
		if slices.ContainsFunc(state.Params, notFinite) || !finite(t.Total) || !finite(saved.Ahead[i]) {
			return saved, nil, t.plan.Diverged(t.History.Epochs() + 1)
		}
	}
	if t.least != nil {
		tensors = append(tensors, safetensors.Tensor{Name: leastName, Shape: []int{len(t.least)}, Values: t.least})
	}
	return saved, tensors, nil
}

// Begun reports whether any step has been taken.
func (t *Trainer) Begun() bool { return t.Step > 0 || t.History.Epochs() > 0 || t.anyAhead() }

// Restore takes a trainer that has not begun to where another was saved. That one's plan
// was the same, except that it was for so many epochs. Training goes on in the given precision.
// A damaged checkpoint changes nothing.
func (t *Trainer) Restore(saved Saved, file *safetensors.File, epochs int, precision engine.Precision) error {
	stages, err := t.stagesAt(saved.Position, epochs)
	if err != nil {
		return model.DamagedCheckpoint(err)
	}
	states, badStates := t.readStates(file, t.partsAt(saved.Position, stages))
	least, badLeast := t.readLeast(file, saved.History.Best > 0)
	if err := cmp.Or(badStates, badLeast); err != nil {
		return model.DamagedCheckpoint(err)
	}
	if t.failure = t.usePrecision(precision); t.failure != nil {
		return t.failure
	}
	t.Position, t.stages, t.least = saved.Position, stages, least
	h := &t.History
	if byPlan := h.Stop == "" || h.Stop == stopEpochs || h.Stop == stopPatience; byPlan && epochs != t.plan.Epochs && h.Epochs() > 0 {
		h.Stop = t.stopAfter(h.Epochs())
	}
	for i, m := range t.members {
		if t.failure = m.engine.Restore(states[i].State); t.failure != nil {
			return t.failure
		}
		m.params, m.best, m.average, m.finished = states[i].Params, states[i].best, states[i].average, states[i].finished
		m.aheadLoss, m.ahead = saved.Ahead[i]
	}
	return nil
}

// usePrecision replaces members that have not begun, if their engines are for another.
func (t *Trainer) usePrecision(precision engine.Precision) error {
	if cmp.Or(precision, engine.F32) == cmp.Or(t.plan.Spec.Precision, engine.F32) {
		return nil
	}
	t.plan.Spec.Precision = precision
	for i, old := range t.members {
		m, err := t.newMember(i, t.plan.Threads/t.parallel)
		if err != nil {
			return err
		}
		t.members[i], _ = m, old.engine.Close() // it has done nothing
	}
	return nil
}

// partsAt returns what the members hold at a position.
func (t *Trainer) partsAt(p Position, stages []stage) stateParts {
	has := stateParts{best: p.History.Best > 0, average: t.plan.Steady && p.History.Stop != stopFed}
	for _, s := range stages {
		if has.average && s.round > 0 && s.end() <= p.History.Epochs() {
			has.finished++
		}
	}
	return has
}

func (t *Trainer) readLeast(file *safetensors.File, validated bool) ([]float32, error) {
	if !t.plan.Steady || !validated {
		return nil, nil
	}
	tensor, err := file.Tensor(leastName)
	if err == nil && len(tensor.Values) != len(t.validRows) {
		err = fmt.Errorf("tensor %q has %d values, not %d", leastName, len(tensor.Values), len(t.validRows))
	}
	return tensor.Values, err
}

func (t *Trainer) readStates(file *safetensors.File, has stateParts) ([]memberState, error) {
	states := make([]memberState, len(t.members))
	for i := range states {
		for name, values := range states[i].tensors(&t.plan, i, has) {
			tensor, err := file.Tensor(name)
			if err != nil {
				return nil, err
			}
			if *values = tensor.Values; len(*values) != t.plan.Spec.Size() {
				return nil, fmt.Errorf("tensor %q has %d values, not %d", name, len(*values), t.plan.Spec.Size())
			}
		}
	}
	return states, nil
}

// stagesAt returns the stages that a position leads to. It reports counts that no run of this
// plan, for so many epochs, passes through.
func (t *Trainer) stagesAt(p Position, epochs int) ([]stage, error) {
	h, done, validated := &p.History, p.History.Epochs(), 0
	overdue := p.Scouted == 0 && t.plan.Scouting > 0 && done >= t.plan.Scouting && h.Stop != stopFed
	if overdue || p.Scouted < 0 || p.Scouted > min(done, t.plan.Scouting) || p.Scouted > 0 && t.valid != nil && h.Best < 1 {
		return nil, fmt.Errorf("validation cannot have ended with epoch %d", p.Scouted)
	}
	stages := planStages(&t.plan, t.data, p)
	switch {
	case t.data.Reserved > 0 && h.Stop == stopFed: // perhaps before the first stage was over
		validated = min(len(h.ValidLoss), len(h.Loss))
	case t.data.Reserved > 0:
		validated = min(done, stages[0].epochs)
	case t.valid != nil:
		validated = len(h.Loss)
	}
	s := stageAt(stages, done)
	if t.plan.Steady { // its epochs cannot change
		epochs = stages[len(stages)-1].end()
	}
	inEpoch := done < epochs && p.Step >= s.stepsBefore(done) && p.Step <= s.stepsBefore(done+1)
	switch {
	case len(h.ValidLoss) != validated || h.Best < min(1, validated) || h.Best > validated:
		return nil, fmt.Errorf("epoch %d cannot be the best of %d", h.Best, len(h.ValidLoss))
	case p.Step < 0 || h.Stop == "" && !inEpoch:
		return nil, fmt.Errorf("step %d does not lie in epoch %d", p.Step, done+1)
	}
	return stages, nil
}
