package mlp

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/summary"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/train"
)

// Fit trains a model on a set. If ctx ends first, it returns the best model so
// far together with ctx's error.
func Fit(ctx context.Context, set *data.Set, c Config) (*Model, error) {
	t, err := NewTrainer(set, c)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	var stopped error
	for _, stopped = range t.Epochs(ctx) {
		if stopped != nil && !errors.Is(stopped, ctx.Err()) {
			return nil, stopped
		}
	}
	m, err := t.Model()
	return m, cmp.Or(err, stopped)
}

// A Trainer is a [Fit] that the caller steps through. It is for one goroutine.
type Trainer struct {
	config  Config // with its defaults
	origin  origin
	data    *rows.Data
	run     *train.Trainer
	known   *rows.Fingerprint // of the data, once it has been needed
	fed     encode.Report     // the surprises of all batches fed
	columns *summary.Summary  // of the data, once it has been needed
	notices

	chosePrecision bool // for the CPU, as it was PrecisionAuto
}

// NewTrainer splits and encodes a set, and draws the first weights. Close the
// trainer when done with it.
func NewTrainer(set *data.Set, c Config) (*Trainer, error) {
	return newTrainer(whole(set), c, func(o rows.Options) (*rows.Data, error) { return rows.FromSet(set, o) })
}

// Close stops the trainer's workers. Models taken from it stay usable. It does
// nothing to a trainer that is nil or closed.
func (t *Trainer) Close() {
	if t != nil && t.run != nil {
		t.run.Close()
	}
}

// Config returns the settings in use, defaults filled in.
func (t *Trainer) Config() Config { return t.config.clone() }

// Sets returns the rows that are trained on, and those that only validate, if any.
// For the rows of Config.Reserve, which do both, see [Trainer.Validated].
func (t *Trainer) Sets() (train, valid *data.Set) {
	if t.data.Reserved > 0 {
		return t.data.Train, nil
	}
	return t.data.Train, t.data.Valid
}

// Notices returns what was decided in preparing the set that a user should know, and
// then the [Surprises] of all batches given to [Trainer.Feed], counted together. The
// last says if [Trainer.Model] would now discard the latest batches.
func (t *Trainer) Notices() []string {
	lines := message.Library.Lines(message.Of(t))
	for _, line := range surprisesOf(t.fed).Notices() {
		lines = append(lines, "in the batches fed, "+line)
	}
	if t.run.Discarding() {
		lines = append(lines, "the latest batches did not lower the validation loss, so Model discards what they taught; "+
			"if the data has changed since those rows were set aside, train without Config.Holdout, Valid and Patience")
	}
	return lines
}

func (t *Trainer) note(more ...*message.Message) {
	t.notices = message.Hold(append(message.Of(t), more...)...)
}

// Epochs trains, and yields after each epoch. An error comes last. After a break,
// or after ctx ends, another call carries on exactly where this one stopped.
func (t *Trainer) Epochs(ctx context.Context) iter.Seq2[Epoch, error] {
	return func(yield func(Epoch, error) bool) {
		for t.run.History.Stop == "" {
			epoch, err := t.run.Epoch(ctx)
			if !yield(Epoch(epoch), err) || err != nil {
				return
			}
		}
	}
}

// Feed trains for one epoch on rows that have newly arrived, and carries on the
// optimizer's state. It ends the epochs on the trainer's own set, however many have run.
// Config.Progress is told how far it is through these rows.
//
// That first set fixes the encoding and the classes. A later one may lack classes, but
// one with a new class is refused, and changes nothing. [Trainer.Notices] counts the
// batches' unseen categories and values far out of range.
//
// Any Config will do but one with LBFGS. A stream has no known end, so under a Schedule
// other than ScheduleConstant the rate is a tenth of Rate, and Fade has run its course.
// If ctx ends, the steps taken until then remain.
//
// The rows of Valid or Holdout are measured after each call, and [Trainer.Model] gives
// the weights that did best on them, even once a batch has ended training with a
// [DivergedError]. Those rows never change, so leave them out if the data may.
func (t *Trainer) Feed(ctx context.Context, set *data.Set) (Epoch, error) {
	refused := Epoch{Number: t.run.History.Epochs() + 1}
	needsAll := refuse(t.config.Optimizer == LBFGS, "Optimizer", "is L-BFGS, which needs all rows at once; choose another to feed batches")
	if err := cmp.Or(t.run.Err(), ctx.Err(), needsAll); err != nil {
		return refused, err
	}
	source, surprises, err := t.data.Fed(set)
	if err != nil {
		return refused, err
	}
	t.fed.Merge(surprises)
	epoch, err := t.run.Feed(ctx, source)
	return Epoch(epoch), err
}

// Model returns the best model so far: that of the least validation loss, or the
// latest if there is no validation or a run with Config.Reserve has finished. Once
// training has failed it returns that error, except as [Trainer.Feed] says.
func (t *Trainer) Model() (*Model, error) {
	s, err := t.run.Snapshot()
	if err != nil {
		return nil, err
	}
	s.Model.Choices = tabular.OfSet(t.data.Train).Choices()
	h := t.run.History // its lists are only ever added to, so the model can share them
	s.Model.Training = &training{t.config.stored(), History{
		Loss: h.Loss, ValidLoss: h.ValidLoss, Kept: s.Kept, Objective: s.Objective,
		Stop: cmp.Or(Stop(h.Stop), StopInterrupted), TrainRows: h.TrainRows, ValidRows: h.ValidRows,
		ValidEpoch: h.Best, ValidScore: s.ValidScore, ValidBaseline: s.ValidBaseline, Temperature: s.Temperature,
		Forgotten: h.Forgotten,
	}}
	t.summarise(s.Model)
	return model.Publish[Model](s.Model)
}

// Validated returns the model of the epoch that validation has chosen so far, and
// the validation rows, which it was never trained on. With Config.Reserve that is
// the model before those rows joined. It has no history. Both are nil if no epoch
// has been validated.
func (t *Trainer) Validated() (*Model, *data.Set, error) {
	parts, err := t.run.Validated()
	if parts == nil || err != nil {
		return nil, nil, err
	}
	m, err := model.Publish[Model](parts)
	return m, t.data.Valid, err
}
