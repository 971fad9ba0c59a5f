package mlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
)

// Feed trains for one epoch on rows that have newly arrived, and carries on the
// optimizer's state. It ends the epochs on the trainer's own set, however many have run.
//
// That first set fixes the encoding and the classes. A later one may lack classes, but
// one with a new class is refused, and changes nothing. If there are validation rows
// they are measured after each call, and [Trainer.Model] gives the best so far, even
// once a batch has ended training with a [DivergedError]. [Trainer.Notices] counts the
// batches' unseen categories and values far out of range.
//
// A stream has no known end, so the Config must have ScheduleConstant, no Fade
// and no Reserve, and not LBFGS. If ctx ends, the steps taken until then remain.
func (t *Trainer) Feed(ctx context.Context, set *data.Set) (e Epoch, err error) {
	p, h := t.problem, &t.history
	e.Number = len(h.Loss) + 1
	if err := cmp.Or(t.failure, ctx.Err(), p.config.checkFeeding()); err != nil {
		return e, err
	}
	if p.spread != nil {
		return e, errors.New("a trainer of rows on disk or in a cluster cannot be fed; give its model as Config.Start to a new one")
	}
	rows, err := p.newRows(set)
	if err != nil {
		return e, err
	}
	h.Stop, t.interrupted = StopFed, false
	e.Loss, err = t.descendOn(ctx, rows, set.Rows())
	if e.Validated = t.validRows != nil; err == nil && e.Validated {
		e.ValidLoss, err = t.validate(e.Number)
	}
	if err == nil {
		h.Loss = append(h.Loss, e.Loss)
	} else if t.interrupted = errors.Is(err, ctx.Err()); !t.interrupted {
		t.failure = err
		_, diverged := errors.AsType[*DivergedError](err)
		t.salvaged = diverged && h.Kept > 0 && t.salvage() == nil
	}
	return e, err
}

// salvage moves the best weights to new learners, where Model can measure them. An
// engine that has diverged keeps NaNs in places that Restore does not reach.
func (t *Trainer) salvage() error {
	for member, old := range t.learners {
		l, err := newLearner(t.problem, member, 1)
		if err != nil {
			return err
		}
		_ = old.engine.Close() // nothing is left to lose
		l.best, t.learners[member] = old.best, l
	}
	return nil
}

func (c *Config) checkFeeding() error {
	const noEnd = "needs a run of known length, which new batches do not have; change it, and give Config.Start to keep a model's weights"
	return cmp.Or(
		refuse(c.Schedule != ScheduleConstant, "Schedule", "%q "+noEnd, c.Schedule), refuse(c.Fade, "Fade", noEnd), refuse(c.Reserve > 0, "Reserve", noEnd),
		refuse(c.Optimizer == LBFGS, "Optimizer", "is L-BFGS, which needs all rows at once; choose another to feed batches"),
	)
}

// newRows encodes and weighs a set as the training rows were, and counts its surprises.
func (p *problem) newRows(set *data.Set) (rows engine.Rows, err error) {
	if set == nil || set.Rows() == 0 {
		return rows, errors.New("there are no rows to train on")
	}
	if set.Task() != p.target.Task {
		return rows, fmt.Errorf("the new rows are for the task %s, but the trainer's is %s; make their set as the first was made", set.Task(), p.target.Task)
	}
	inputs, surprises, err := p.inputs.Encode(set.Inputs())
	if err != nil {
		return rows, err
	}
	if rows, err = p.withTargets(inputs, set); err != nil {
		return rows, err
	}
	classWeights, err := p.classWeights()
	if err == nil {
		err = p.weigh(&rows, set, classWeights)
	}
	if err == nil {
		p.fed.Merge(surprises)
	}
	return rows, err
}

// descendOn takes an epoch of steps on n rows that stand in for the training rows.
func (t *Trainer) descendOn(ctx context.Context, rows engine.Rows, n int) (loss float64, err error) {
	p, total := t.problem, 0.0
	s := p.config.stageOver(n)
	s.firstEpoch, s.epochs, s.firstStep = len(t.history.Loss), 1, t.step
	for _, l := range t.learners {
		own := l.order
		defer func() { l.order, err = own, cmp.Or(err, l.engine.Load(engine.Train, p.parts[engine.Train])) }()
		l.order, l.ahead = make([]int32, n), false
		l.shuffle(s, s.firstEpoch)
		err = cmp.Or(err, l.engine.Load(engine.Train, rows))
	}
	penalty, failed := t.mean((*learner).currentPenalty)
	for err = cmp.Or(err, failed); err == nil && t.step < s.firstStep+s.steps(); {
		if t.step > s.firstStep && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		first, end := t.step, min(t.step+p.runLength(s), s.firstStep+s.steps())
		loss, err = t.mean(func(l *learner) (float64, error) { return l.runFed(s, first, end) })
		if t.step, total = end, total+loss; !finite(total) {
			return 0, p.config.diverged(s.firstEpoch + 1)
		}
	}
	return p.objective(total, n) + penalty, err
}

// runFed takes the steps numbered from first up to end, at the full rate.
func (l *learner) runFed(s stage, first, end int) (float64, error) {
	c := &l.config
	l.steps = l.steps[:0]
	for step := first; step < end; step++ {
		l.steps = append(l.steps, engine.Step{
			Number: step, Rows: l.batch(s, step-s.firstStep), Rate: c.Rate, Shrink: c.Rate * c.WeightDecay, Dropout: c.Dropout,
		})
	}
	return l.engine.Run(l.steps)
}
