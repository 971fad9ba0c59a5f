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

	interrupted bool         // whether a context ended the last epoch
	lastEnded   func() error // the last epoch's context's
	known       *fingerprint // of the data, once a checkpoint has needed it
}

// NewTrainer splits and encodes a set, and draws the first weights. Close the
// trainer when done with it.
func NewTrainer(set *data.Set, c Config) (*Trainer, error) { return newTrainer(set, c, nil) }

func newTrainer(set *data.Set, c Config, s *spread) (*Trainer, error) {
	p, err := newSpreadProblem(set, c, s)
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

// Close stops the trainer's workers. Models taken from it stay usable.
func (t *Trainer) Close() {
	for _, l := range t.learners {
		_ = l.engine.Close() // nothing is left to lose
	}
	t.problem.spread.close()
	t.learners, t.failure = nil, errors.New("the trainer is closed")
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

// Notices returns what was decided in preparing the set that a user should know.
func (t *Trainer) Notices() []string { return slices.Clone(t.problem.notices) }

// Epochs trains, and yields after each epoch. An error comes last. After a break,
// or after ctx ends, another call carries on exactly where this one stopped.
func (t *Trainer) Epochs(ctx context.Context) iter.Seq2[Epoch, error] {
	return func(yield func(Epoch, error) bool) {
		ctx := t.problem.share(ctx)
		for t.history.Stop == "" {
			epoch, err := t.epoch(ctx)
			if t.interrupted = err != nil && errors.Is(err, ctx.Err()); err != nil && !t.interrupted {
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
	t.problem.ended, t.lastEnded = ctx.Err, ctx.Err
	defer func() { t.problem.ended = nil }()
	var stop Stop
	if c.Optimizer == LBFGS {
		e.Loss, stop, err = t.iterate()
	} else {
		e.Loss, stop, err = t.descend(ctx)
	}
	if e.Validated = t.validRows != nil && e.Number <= t.problem.stages[0].epochs; err == nil && e.Validated {
		e.ValidLoss, err = t.validate(e.Number)
	}
	if err != nil {
		return e, err
	}
	h.Loss = append(h.Loss, e.Loss)
	h.Stop = cmp.Or(stop, t.stopAfter(e.Number))
	return e, nil
}

// stopAfter returns why the settings end training after an epoch, if they do.
func (t *Trainer) stopAfter(epoch int) Stop {
	switch c := &t.problem.config; {
	case epoch == c.Epochs:
		return StopEpochs
	case c.Patience > 0 && epoch-t.history.Kept >= c.Patience:
		return StopPatience
	}
	return ""
}

// descend takes the steps that are left in this epoch, in runs short enough to
// notice ctx ending and to show progress.
func (t *Trainer) descend(ctx context.Context) (loss float64, stop Stop, err error) {
	p, s := t.problem, t.problem.stageOf(len(t.history.Loss))
	perEpoch, begin := s.stepsPerEpoch(), p.firstStepOf(len(t.history.Loss))
	if t.step == begin && !t.anyAhead() {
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
	length := p.runLength(s)
	for t.step < begin+perEpoch {
		first, end := t.step, min(t.step+length, begin+perEpoch)
		if end, err = t.beforeRun(ctx, s, end); err != nil {
			return 0, "", err
		}
		total, err := t.advance(func(l *learner) (float64, error) { return l.run(s, first, end, t.history.Kept) })
		if err != nil {
			return 0, "", err
		}
		t.step, t.total = end, t.total+total
		rows := min((end-begin)*s.batch, s.rows)
		loss = p.objective(t.total, rows) + t.penalty
		if err := t.report(loss, rows); err != nil {
			return 0, "", err
		}
		if end < begin+perEpoch && ctx.Err() != nil {
			return 0, "", ctx.Err()
		}
	}
	return p.objective(t.total, s.rows) + t.penalty, "", nil
}

// runLength returns the number of steps in a run.
func (p *problem) runLength(s stage) int {
	const runWork, mostSteps = 1 << 28, 1 << 12 // forward multiply-adds, and steps
	steps := runWork / float64(p.spec.Size()) / float64(max(s.batch, 8))
	if p.config.Device != nil {
		steps *= 64 // it is that much faster, and idles between runs
	}
	return max(1, int(min(mostSteps, steps)))
}

func (t *Trainer) iterate() (loss float64, stop Stop, err error) {
	if t.step == len(t.history.Loss) { // or else only the validation is left
		if t.total, err = t.advance(func(l *learner) (float64, error) { return l.search.iterate() }); err != nil {
			return 0, "", err
		}
		t.step++
	}
	if !slices.ContainsFunc(t.learners, func(l *learner) bool { return !l.search.converged }) {
		stop = StopConverged
	}
	return t.total, stop, t.report(t.total, t.problem.train.Rows())
}

// report tells of the loss over the rows done in this epoch, unless it has diverged.
func (t *Trainer) report(loss float64, rows int) error {
	p, finished := t.problem, len(t.history.Loss)
	if !finite(loss) {
		return p.config.diverged(finished + 1)
	}
	if p.config.Progress != nil {
		s, last := p.stageOf(finished), p.lastStage()
		p.config.Progress(Progress{
			Epoch: finished + 1, Epochs: p.config.Epochs, Loss: loss,
			Done: float64(t.step) / float64(last.firstStep+last.steps()),
			Rows: int64(s.firstEpoch)*int64(p.stages[0].rows) + int64(finished-s.firstEpoch)*int64(s.rows) + int64(rows),
		})
	}
	return nil
}

// Model returns the best model so far: that of the least validation loss, or the
// latest if there is no validation or a run with Config.Reserve has finished.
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
