package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/modelfile"
	"github.com/mlp/mlp/internal/safetensors"
)

// A savedRun is a checkpoint less its tensors; see docs/checkpoints.md.
type savedRun struct {
	Config  Config       `json:"config"`
	Data    *fingerprint `json:"data"`
	History History      `json:"history"`
	Step    int          `json:"step"`
	Total   float64      `json:"total"`
	Penalty float64      `json:"penalty"`
	// Ahead has, by member, the loss of a step that it took and others were stopped in.
	Ahead map[int]float64 `json:"ahead,omitempty"`
}

// Checkpoint writes all that [Trainer.Resume] needs: the weights, the optimizer's
// state, the best weights so far and the place in the run. Call it between epochs,
// after a context has ended them, or from Config.Progress. The first call also reads
// through the rows, to know them again.
func (t *Trainer) Checkpoint(w io.Writer) error {
	rows, err := t.fingerprint()
	if err != nil {
		return err
	}
	run := savedRun{t.problem.config, rows, t.history, t.step, t.total, t.penalty, map[int]float64{}}
	var tensors []safetensors.Tensor
	for member, l := range t.learners {
		var state memberState
		for _, kept := range state.tensors(t.problem, member, l.best != nil) {
			*kept.values = make([]float32, len(l.params))
			tensors = append(tensors, safetensors.Tensor{Name: kept.name, Shape: []int{len(l.params)}, Values: *kept.values})
		}
		if err := l.engine.Export(state.State); err != nil {
			return err
		}
		if !allFinite(state.Params) || !finite(t.total) || l.ahead && !finite(l.aheadLoss) {
			return run.Config.diverged(len(t.history.Loss) + 1)
		}
		if copy(state.best, l.best); l.ahead {
			run.Ahead[member] = l.aheadLoss
		}
	}
	file, err := modelfile.CheckpointBytes(run, tensors)
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return x-x != 0 })
}

type memberState struct {
	engine.State
	best []float32
}

type namedValues struct {
	name   string
	values *[]float32
}

// tensors lists the parts of s that a checkpoint holds.
func (s *memberState) tensors(p *problem, member int, validated bool) (list []namedValues) {
	add := func(held bool, name string, values *[]float32) {
		if held {
			list = append(list, namedValues{fmt.Sprintf("member.%d.%s", member, name), values})
		}
	}
	add(true, "params", &s.Params)
	add(p.spec.Optimizer.Beta1 > 0, "first", &s.First)
	add(p.spec.Optimizer.Adam, "second", &s.Second)
	add(validated, "best", &s.best)
	return list
}

// Resume takes a trainer that has not begun to where [Trainer.Checkpoint] left
// another. Training then ends with the same bytes as if it had never stopped, except
// that L-BFGS starts its search afresh from the weights.
//
// Other rows or settings are refused by name, a setting with a [ConfigError], and the
// trainer is left as it was. Epochs may change if no step so far depended on it: with
// ScheduleConstant, no Fade and no Reserve.
func (t *Trainer) Resume(r io.Reader) error {
	if t.step > 0 || len(t.history.Loss) > 0 || t.anyAhead() {
		return errors.New("the trainer has begun; resume on a new one")
	}
	file, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	var run savedRun
	tensors, err := modelfile.ParseCheckpoint(file, &run)
	if err != nil {
		return err
	}
	rows, err := t.fingerprint()
	if err != nil {
		return err
	}
	if run.Data == nil {
		return modelfile.DamagedCheckpoint(errors.New("it describes no data"))
	}
	// The auto recipe follows the data's outline, and the order of the rows follows the seed.
	if err := cmp.Or(rows.sameOutline(run.Data), run.allows(t.problem.config), rows.sameValues(run.Data)); err != nil {
		return err
	}
	states, err := run.states(t.problem, tensors)
	if err = cmp.Or(err, run.checkPlace(t.problem)); err != nil {
		return modelfile.DamagedCheckpoint(err)
	}
	t.failure = t.restore(&run, states)
	return t.failure
}

func (run *savedRun) states(p *problem, file *safetensors.File) ([]memberState, error) {
	states := make([]memberState, p.config.Ensemble)
	for member := range states {
		for _, want := range states[member].tensors(p, member, run.History.Kept > 0) {
			tensor, err := file.Tensor(want.name)
			if err != nil {
				return nil, err
			}
			if *want.values = tensor.Values; len(tensor.Values) != p.spec.Size() {
				return nil, fmt.Errorf("tensor %q has %d values, not %d", want.name, len(tensor.Values), p.spec.Size())
			}
		}
	}
	return states, nil
}

// firstStepOf returns the number of steps before an epoch, counted from 0.
func (p *problem) firstStepOf(epoch int) int {
	s := p.stageOf(epoch)
	return s.firstStep + (epoch-s.firstEpoch)*s.stepsPerEpoch()
}

// checkPlace reports counts that no run of this problem passes through.
func (run *savedRun) checkPlace(p *problem) error {
	h, done, validated := &run.History, len(run.History.Loss), 0
	if p.config.Reserve > 0 {
		validated = min(done, p.stages[0].epochs)
	} else if p.valid != nil {
		validated = done
	}
	begin := p.firstStepOf(done)
	switch {
	case len(h.ValidLoss) != validated || h.Kept < min(1, validated) || h.Kept > validated:
		return fmt.Errorf("epoch %d cannot be the best of %d", h.Kept, len(h.ValidLoss))
	case run.Step < 0, h.Stop == "" && (done >= run.Config.Epochs || run.Step < begin || run.Step > begin+p.stageOf(done).stepsPerEpoch()):
		return fmt.Errorf("step %d does not lie in epoch %d", run.Step, done+1)
	}
	return nil
}

func (t *Trainer) restore(run *savedRun, states []memberState) error {
	p, done := t.problem, len(run.History.Loss)
	t.history, t.step, t.total, t.penalty = run.History, run.Step, run.Total, run.Penalty
	if h := &t.history; p.config.Epochs != run.Config.Epochs && done > 0 && (h.Stop == "" || h.Stop == StopEpochs || h.Stop == StopPatience) {
		h.Stop = t.stopAfter(done)
	}
	for member, l := range t.learners {
		if err := l.engine.Restore(states[member].State); err != nil {
			return err
		}
		l.params, l.best = states[member].Params, states[member].best
		l.aheadLoss, l.ahead = run.Ahead[member]
		l.shuffle(p.stageOf(done), done)
	}
	p.notices = append(p.notices, t.resumedNotice())
	return nil
}

func (t *Trainer) resumedNotice() string {
	c, done := &t.problem.config, len(t.history.Loss)
	switch {
	case t.history.Stop != "":
		return fmt.Sprintf("the checkpoint's run ended with epoch %d, so nothing is left to train", done)
	case c.Optimizer == LBFGS:
		return fmt.Sprintf("L-BFGS starts afresh from the weights of iteration %d, so it may end a little apart from an unbroken run", t.step)
	}
	return fmt.Sprintf("resuming in epoch %d of %d", done+1, c.Epochs)
}
