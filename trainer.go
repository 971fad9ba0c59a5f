package mlp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/modelfile"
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
}

// NewTrainer splits and encodes a set, and draws the first weights. Close the
// trainer when done with it.
func NewTrainer(set *data.Set, c Config) (*Trainer, error) {
	p, err := newProblem(set, c)
	if err != nil {
		return nil, err
	}
	threads := min(cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	t := &Trainer{problem: p, parallel: min(threads, p.config.Ensemble), history: History{TrainRows: p.train.Rows()}}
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

// Close stops the trainer's workers. Models taken from it stay usable.
func (t *Trainer) Close() {
	for _, l := range t.learners {
		_ = l.engine.Close() // nothing is left to lose
	}
	t.learners, t.failure = nil, errors.New("the trainer is closed")
}

// Sets returns the rows that are trained on, and those that validate, if any.
func (t *Trainer) Sets() (train, valid *data.Set) { return t.problem.train, t.problem.valid }

// Notices returns what was decided in preparing the set that a user should know.
func (t *Trainer) Notices() []string { return slices.Clone(t.problem.notices) }

// Epochs trains, and yields after each epoch. An error comes last. After a break,
// or after ctx ends, another call carries on exactly where this one stopped.
func (t *Trainer) Epochs(ctx context.Context) iter.Seq2[Epoch, error] {
	return func(yield func(Epoch, error) bool) {
		for t.history.Stop == "" {
			epoch, err := t.epoch(ctx)
			if err != nil && !errors.Is(err, ctx.Err()) {
				t.failure = err
			}
			if !yield(epoch, err) || err != nil {
				return
			}
		}
	}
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

func (t *Trainer) epoch(ctx context.Context) (e Epoch, err error) {
	c, h := &t.problem.config, &t.history
	e.Number = len(h.Loss) + 1
	if err := cmp.Or(t.failure, ctx.Err()); err != nil {
		return e, err
	}
	var stop Stop
	if c.Optimizer == LBFGS {
		e.Loss, stop, err = t.iterate()
	} else {
		e.Loss, stop, err = t.descend(ctx)
	}
	if err == nil && t.validRows != nil {
		e.ValidLoss, err = t.validate(e.Number)
	}
	if err != nil {
		return e, err
	}
	h.Loss = append(h.Loss, e.Loss)
	switch {
	case stop != "":
		h.Stop = stop
	case e.Number == c.Epochs:
		h.Stop = StopEpochs
	case c.Patience > 0 && e.Number-h.Kept >= c.Patience:
		h.Stop = StopPatience
	}
	return e, nil
}

// descend takes the steps that are left in this epoch, in runs short enough to
// notice ctx ending and to show progress.
func (t *Trainer) descend(ctx context.Context) (loss float64, stop Stop, err error) {
	const runWork, mostSteps = 1 << 28, 1 << 12 // forward multiply-adds, and steps, in a run
	p, perEpoch := t.problem, t.problem.stepsPerEpoch()
	if t.step%perEpoch == 0 {
		t.total = 0
		if t.penalty, err = t.mean((*learner).currentPenalty); err != nil {
			return 0, "", err
		}
		if p.config.Loss == PerceptronLoss {
			if wrong, err := t.mean((*learner).mistakes); err != nil || wrong == 0 {
				return t.penalty, StopNoMistakes, err
			}
		}
	}
	begin := t.step - t.step%perEpoch
	length := max(1, min(mostSteps, runWork/p.spec.Size()/max(p.batch, 8)))
	for t.step < begin+perEpoch {
		first, end := t.step, min(t.step+length, begin+perEpoch)
		total, err := t.mean(func(l *learner) (float64, error) { return l.run(first, end) })
		t.step, t.total = end, t.total+total
		rows := min((end-begin)*p.batch, p.train.Rows())
		loss = p.objective(t.total, rows) + t.penalty
		if err := cmp.Or(err, t.report(loss, rows)); err != nil {
			return 0, "", err
		}
		if end < begin+perEpoch && ctx.Err() != nil {
			return 0, "", ctx.Err()
		}
	}
	return loss, "", nil
}

func (t *Trainer) iterate() (loss float64, stop Stop, err error) {
	loss, err = t.mean(func(l *learner) (float64, error) { return l.search.iterate() })
	t.step++
	if !slices.ContainsFunc(t.learners, func(l *learner) bool { return !l.search.converged }) {
		stop = StopConverged
	}
	return loss, stop, cmp.Or(err, t.report(loss, t.problem.train.Rows()))
}

// report tells of the loss over the rows done in this epoch, unless it has diverged.
func (t *Trainer) report(loss float64, rows int) error {
	p, finished := t.problem, len(t.history.Loss)
	if !finite(loss) {
		return &DivergedError{finished + 1, p.config.Rate}
	}
	if p.config.Progress != nil {
		p.config.Progress(Progress{
			Epoch: finished + 1, Epochs: p.config.Epochs, Loss: loss,
			Done: float64(t.step) / float64(p.config.Epochs*p.stepsPerEpoch()),
			Rows: int64(finished)*int64(p.train.Rows()) + int64(rows),
		})
	}
	return nil
}

func (t *Trainer) validate(epoch int) (float64, error) {
	h := &t.history
	total, err := t.mean(func(l *learner) (float64, error) { return l.engine.Forward(engine.Valid, t.validRows, nil) })
	loss := t.problem.objective(total, len(t.validRows))
	if err != nil || !finite(loss) {
		return 0, cmp.Or(err, error(&DivergedError{epoch, t.problem.config.Rate}))
	}
	if h.Kept == 0 || loss < h.ValidLoss[h.Kept-1] {
		h.Kept = epoch
		_, err = t.mean(func(l *learner) (float64, error) { return 0, l.keepBest() })
	}
	h.ValidLoss = append(h.ValidLoss, loss)
	return loss, err
}

// Model returns the best model so far: that of the least validation loss, or with
// no validation the latest.
func (t *Trainer) Model() (*Model, error) {
	if t.failure != nil {
		return nil, t.failure
	}
	p, record := t.problem, training{t.problem.config, t.history}
	h := &record.History
	h.Stop, h.Kept = cmp.Or(h.Stop, StopInterrupted), cmp.Or(h.Kept, len(h.Loss))
	parts := &modelfile.Model{
		Inputs: p.inputs, Layers: p.spec.Layers, Target: p.target,
		Loss: p.spec.Loss, SumLoss: p.spec.Sum, HuberDelta: p.spec.HuberDelta,
	}
	for _, l := range t.learners {
		params, objective, err := l.result()
		if err != nil {
			return nil, err
		}
		parts.Members = append(parts.Members, params)
		h.Objective += objective / float64(len(t.learners))
	}
	if !finite(h.Objective) {
		return nil, &DivergedError{max(1, len(h.Loss)), p.config.Rate}
	}
	var err error
	if parts.Training, err = json.Marshal(record); err != nil {
		return nil, err
	}
	return newModel(parts)
}
