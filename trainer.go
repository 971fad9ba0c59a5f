package mlp

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/mlp/mlp/data"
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
	problem   *problem
	learners  []*learner
	parallel  int // learners at work at once
	validRows []int32

	step    int     // the number taken, over all epochs
	total   float64 // Σ weight·loss in this epoch so far
	penalty float64 // the L2 term when this epoch began
	history History
	failure error

	salvaged    bool         // whether the best weights have outlived the failure
	interrupted bool         // whether a context ended the last epoch
	lastEnded   func() error // the last epoch's context's
	known       *fingerprint // of the data, once a checkpoint has needed it
}

// NewTrainer splits and encodes a set, and draws the first weights. Close the
// trainer when done with it.
func NewTrainer(set *data.Set, c Config) (*Trainer, error) { return newTrainer(set, c, nil) }

func newTrainer(set *data.Set, c Config, s *spread) (*Trainer, error) {
	p, err := newProblem(set, c, s)
	if err != nil {
		return nil, err
	}
	threads := min(cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	t := &Trainer{problem: p, parallel: min(threads, p.config.Ensemble), history: History{TrainRows: p.trainRows()}}
	if p.clustered() { // every process must sum the members' gradients in one order
		t.parallel = 1
	}
	for p.config.Ensemble%t.parallel != 0 { // so that no core idles in the last round
		t.parallel--
	}
	if p.valid != nil {
		t.validRows, t.history.ValidRows = count(p.valid.Rows()), p.valid.Rows()
	}
	for member := range p.config.Ensemble {
		l, err := newLearner(p, member, threads/t.parallel)
		if err != nil {
			t.Close()
			return nil, err
		}
		t.learners = append(t.learners, l)
	}
	return t, nil
}

// Close stops the trainer's workers. Models taken from it stay usable. It does
// nothing to a trainer that is nil or closed.
func (t *Trainer) Close() {
	if t == nil || t.problem == nil {
		return
	}
	for _, l := range t.learners {
		_ = l.engine.Close() // nothing is left to lose
	}
	t.problem.spread.close()
	t.learners, t.failure, t.salvaged = nil, errors.New("the trainer is closed"), false
}

// Config returns the settings in use, defaults filled in.
func (t *Trainer) Config() Config { return t.problem.config.clone() }

// Sets returns the rows that are trained on, and those that only validate, if any.
// For the rows of Config.Reserve, which do both, see [Trainer.Validated].
func (t *Trainer) Sets() (train, valid *data.Set) {
	if t.problem.config.Reserve > 0 {
		return t.problem.train, nil
	}
	return t.problem.train, t.problem.valid
}

// Notices returns what was decided in preparing the set that a user should know, and
// then the [Surprises] of all batches given to [Trainer.Feed], counted together.
func (t *Trainer) Notices() []string {
	notices := slices.Clone(t.problem.notices)
	for _, notice := range t.problem.fed.Notices() {
		notices = append(notices, "in the batches fed, "+notice)
	}
	return notices
}

// mean does some work on every learner, and averages what that gives.
func (t *Trainer) mean(work func(*learner) (float64, error)) (mean float64, err error) {
	share := func(first int) {
		for i := first; i < len(t.learners); i += t.parallel {
			l := t.learners[i]
			l.loss, l.err = work(l)
		}
	}
	var others sync.WaitGroup
	for first := 1; first < t.parallel; first++ {
		others.Go(func() { share(first) })
	}
	share(0)
	others.Wait()
	for _, l := range t.learners {
		mean, err = mean+l.loss/float64(len(t.learners)), cmp.Or(err, l.err)
	}
	return mean, err
}
