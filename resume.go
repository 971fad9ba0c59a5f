package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/mlp/mlp/internal/modelfile"
	"github.com/mlp/mlp/internal/safetensors"
)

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

// allows reports a setting under which the run would not have come to where it is.
func (run *savedRun) allows(c Config) error {
	saved := run.Config
	for _, both := range []*Config{&c, &saved} { // two ways to say the same
		both.Poly, both.Precision = max(1, both.Poly), cmp.Or(both.Precision, F32)
	}
	now, then := reflect.ValueOf(c), reflect.ValueOf(saved)
	for i := range now.NumField() {
		field := now.Type().Field(i)
		// Epochs comes last, since its default follows the others. Too few switch Reserve off.
		if field.Tag.Get("json") == "-" || field.Name == "Epochs" || field.Name == "Reserve" && c.Epochs != saved.Epochs {
			continue
		}
		if is, was := fmt.Sprint(now.Field(i)), fmt.Sprint(then.Field(i)); is != was {
			return &ConfigError{field.Name, fmt.Sprintf("is %.200q, but the checkpoint's is %.200q; %s", is, was, wayToResume)}
		}
	}
	return run.allowsEpochs(c)
}

func (run *savedRun) allowsEpochs(c Config) error {
	saved, begun := &run.Config, len(run.History.Loss)
	if run.History.Stop == "" {
		begun++
	}
	const tied = "is %d, but the checkpoint's is %d, and %s; resume with %[2]d, then start another run from the model (--init)"
	because := func(when bool, reason string) error {
		return refuse(when && c.Epochs != saved.Epochs, "Epochs", tied, c.Epochs, saved.Epochs, reason)
	}
	return cmp.Or(
		because(run.History.Stop == StopFed, "it has gone on to new batches"),
		because(c.Schedule != ScheduleConstant, fmt.Sprintf("the %s schedule spread the rates so far over that many", c.Schedule)),
		because(c.Reserve > 0 || saved.Reserve > 0, "the epoch in which the reserved rows join depends on that"),
		because(c.Fade, "the fading of dropout and weight decay depends on that"),
		refuse(c.Epochs != saved.Epochs && c.Epochs < begun, "Epochs", "is %d, but the checkpoint has reached epoch %d; give at least that", c.Epochs, begun),
	)
}
