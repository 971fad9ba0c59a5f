package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/safetensors"
	"github.com/mlp/mlp/internal/train"
)

// A savedRun is a checkpoint less its tensors; see docs/checkpoints.md.
type savedRun struct {
	Config Config            `json:"config"`
	Data   *rows.Fingerprint `json:"data"`
	train.Saved
}

// Checkpoint writes all that [Trainer.Resume] needs: the weights, the optimizer's
// state, the best weights so far and the place in the run. Call it between epochs,
// after a context has ended them, or from Config.Progress. The first call also reads
// through the rows, to know them again.
func (t *Trainer) Checkpoint(w io.Writer) error {
	known, err := t.fingerprint()
	if err != nil {
		return err
	}
	if short := limit.Room("a checkpoint", t.run.CheckpointFootprint()); short != nil {
		return short.Advise("train without one")
	}
	saved, tensors, err := t.run.Save()
	if err != nil {
		return err
	}
	file, err := model.CheckpointBytes(savedRun{t.config, known, saved}, tensors)
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

func (t *Trainer) fingerprint() (_ *rows.Fingerprint, err error) {
	if t.run.Err() == nil && t.known == nil {
		t.known, err = t.data.Fingerprint(model.Of(t.config.Start).Members)
	}
	return t.known, cmp.Or(t.run.Err(), err)
}

// Resume takes a trainer that has not begun to where [Trainer.Checkpoint] left
// another. Training then ends with the same bytes as if it had never stopped, except
// that L-BFGS starts its search afresh from the weights.
//
// Other rows or settings are refused by name, a setting with a [ConfigError], and the
// trainer is left as it was. Epochs may change if no step so far depended on it: with
// ScheduleConstant, no Fade, no Effort and no Reserve. PrecisionAuto resumes a run in F32 as it began.
func (t *Trainer) Resume(r io.Reader) error {
	if t.run.Begun() {
		return errors.New("the trainer has begun; resume on a new one")
	}
	file, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	var run savedRun
	tensors, err := model.ParseCheckpoint(file, &run)
	if err != nil {
		return err
	}
	if run.Data == nil {
		return model.DamagedCheckpoint(errors.New("it describes no data"))
	}
	if tensors.Metadata["version"] == "1" {
		return t.resumeVersion1(&run, tensors)
	}
	return t.resume(&run, tensors)
}

func (t *Trainer) resume(run *savedRun, tensors *safetensors.File) error {
	known, err := t.fingerprint()
	if err != nil {
		return err
	}
	c := t.config
	precisionNotices := t.matchPrecisions(&c, &run.Config)
	// The auto recipe follows the data's outline, and the order of the rows follows the seed.
	if err := cmp.Or(known.SameOutline(run.Data), run.allows(c), known.SameValues(run.Data)); err != nil {
		return err
	}
	if err := t.run.Restore(run.Saved, tensors, run.Config.Epochs, engine.Precision(c.Precision)); err != nil {
		return err
	}
	t.config = c
	t.note(append(precisionNotices, t.resumedNotice())...)
	return nil
}

func (t *Trainer) resumedNotice() *message.Message {
	done := t.run.History.Epochs()
	switch {
	case t.run.History.Stop != "":
		return message.New("the checkpoint's run ended with epoch %d, so nothing is left to train", done)
	case t.config.Optimizer == LBFGS:
		return message.New("L-BFGS starts afresh from the weights of iteration %d, so it may end a little apart from an unbroken run", t.run.Step)
	}
	return message.New("resuming in epoch %d of %d", done+1, t.run.LastEpoch())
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
			return &ConfigError{field.Name, fmt.Sprintf("is %.200q, but the checkpoint's is %.200q; %s", is, was, rows.WayToResume)}
		}
	}
	return run.allowsEpochs(c)
}

// allowsEpochs reports a number of epochs that the steps so far rule out.
func (run *savedRun) allowsEpochs(c Config) error {
	saved, begun := &run.Config, run.History.Epochs()
	if run.History.Stop == "" {
		begun++
	}
	const tied = "is %d, but the checkpoint's is %d, and %s; resume with %[2]d, then start another run from the model's weights"
	because := func(when bool, reason string) error {
		return refuse(when && c.Epochs != saved.Epochs, "Epochs", tied, c.Epochs, saved.Epochs, reason)
	}
	return cmp.Or(
		because(Stop(run.History.Stop) == StopFed, "it has gone on to new batches"),
		because(c.Schedule != ScheduleConstant, fmt.Sprintf("the %s schedule spread the rates so far over that many", c.Schedule)),
		because(c.Reserve > 0 || saved.Reserve > 0, "the epoch in which the reserved rows join depends on that"),
		because(c.isSteady(), "the averaging of the weights depends on that"),
		because(c.Fade, "the fading of dropout and weight decay depends on that"),
		refuse(c.Epochs != saved.Epochs && c.Epochs < begun, "Epochs", "is %d, but the checkpoint has reached epoch %d; give at least that", c.Epochs, begun),
	)
}
