package mlp

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
)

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
