package train

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/rows"
)

// Epoch runs what is left of the plan's next epoch. After ctx has ended it, another call
// carries on exactly where this one stopped.
func (t *Trainer) Epoch(ctx context.Context) (Epoch, error) {
	return t.epoch(ctx, t.stageOf(t.History.Epochs()))
}

// Feed runs one epoch on other rows, and ends the plan's own epochs.
func (t *Trainer) Feed(ctx context.Context, source rows.Source) (Epoch, error) {
	s := t.plan.stageOver(source, source.Rows(), 1)
	s.fed, s.validates = true, t.valid != nil && t.data.Reserved == 0
	s.firstEpoch, s.firstStep, s.firstRow = t.History.Epochs(), t.Step, t.rowsDone
	t.History.Stop = stopFed
	t.levelMembers()
	for _, m := range t.members { // only the networks that go on learning are kept
		m.average, m.finished = nil, nil
	}
	e, err := t.epoch(ctx, s)
	t.History.forget(t.plan.Epochs)
	if t.hasDiverged && t.History.Best > 0 {
		t.salvaged = t.salvage() == nil
	}
	return e, err
}

// Discarding reports whether validation has passed over the latest fed epoch.
func (t *Trainer) Discarding() bool {
	h := &t.History
	return h.Stop == stopFed && t.data.Reserved == 0 && h.Best < len(h.ValidLoss)
}

// salvage moves the best weights to new members, where they can be measured. An
// engine that has diverged keeps NaNs in places that Restore does not reach.
func (t *Trainer) salvage() error {
	for i, old := range t.members {
		m, err := t.newMember(i, 1)
		if err != nil {
			return err
		}
		_ = old.engine.Close() // nothing is left to lose
		m.best, m.average, t.members[i] = old.best, nil, m
	}
	return nil
}

// epoch is the one loop. An error that is not the context's ends training.
func (t *Trainer) epoch(ctx context.Context, s stage) (e Epoch, err error) {
	h := &t.History
	e = Epoch{Number: h.Epochs() + 1, Validated: s.validates}
	if t.failure != nil {
		return e, t.failure
	}
	t.lastContext = ctx.Err
	defer t.watch()()

	var stop string
	switch err = cluster.Ended(ctx, t.data.Group); {
	case err != nil:
	case t.plan.LBFGS:
		e.Loss, stop, err = t.iterate(s)
	default:
		e.Loss, stop, err = t.descend(ctx, s)
	}
	turned := false
	if err == nil && s.validates {
		e.ValidLoss, turned, err = t.validate(e.Number)
	}
	t.interrupted = errors.Is(err, context.Canceled) || err != nil && errors.Is(err, ctx.Err())
	switch {
	case err == nil:
		h.Loss = append(h.Loss, e.Loss)
		t.endStage(s, turned)
		h.Stop = cmp.Or(h.Stop, stop, t.stopAfter(e.Number))
	case !t.interrupted:
		t.failure = err
	}
	return e, err
}

// endStage does what is due if the latest epoch was the last of its stage. turned is as validate gives it.
func (t *Trainer) endStage(s stage, turned bool) {
	const graceSteps = 100
	done := t.History.Epochs()
	switch {
	case s.fed:
	case t.plan.Scouting > 0 && t.Scouted == 0:
		if done == s.end() || turned && t.Step >= 2*s.stepsBefore(t.History.Best)+graceSteps {
			t.Scouted = done
			t.stages = planStages(&t.plan, t.data, t.Position)
		}
	case s.round > 0 && done == s.end():
		for _, m := range t.members {
			m.finished = append(m.finished, slices.Clone(m.average))
		}
	}
}

// stopAfter returns why the plan ends training after an epoch, if it does.
func (t *Trainer) stopAfter(epoch int) string {
	switch {
	case epoch == t.Scouted && epoch < t.plan.Scouting && t.data.Reserved == 0:
		return stopPatience
	case epoch == t.LastEpoch():
		return stopEpochs
	case t.plan.Patience > 0 && epoch-t.History.Best >= t.plan.Patience:
		return stopPatience
	}
	return ""
}

// descend takes the steps that are left in this epoch, and returns its objective.
func (t *Trainer) descend(ctx context.Context, s stage) (loss float64, stop string, err error) {
	pass := s.pass(t.History.Epochs())
	before := s.stepsBefore(pass.Epoch)
	if t.Step == before && !t.anyAhead() {
		if stop, err = t.beginPass(s); stop != "" || err != nil {
			return t.Penalty, stop, err
		}
	}
	for from := t.Step - before; from < pass.Steps(); from = t.Step - before {
		window, err := s.source.Window(pass, from)
		if err != nil {
			return 0, "", err
		}
		to := min(from+t.plan.runLength(s.batch), window.End)
		if t.members[0].average != nil {
			to = min(to, s.nextMark(from))
		}
		total, err := t.updateMembers(func(m *member) (float64, error) { return m.run(s, window, from, to, t.History.Best) })
		if err != nil {
			return 0, "", err
		}
		t.Step, t.Total = before+to, t.Total+total
		done := pass.RowsBefore(to)
		err = t.report(s, t.plan.objective(t.Total, done)+t.Penalty, done)
		if err == nil && to < pass.Steps() {
			err = cluster.Ended(ctx, t.data.Group)
		}
		if err != nil {
			return 0, "", err
		}
	}
	return t.plan.objective(t.Total, s.rows) + t.Penalty, "", nil
}

// beginPass starts an epoch's sums. It stops a perceptron that has every row right.
func (t *Trainer) beginPass(s stage) (stop string, err error) {
	t.Total = 0
	t.Penalty, err = t.meanOverMembers((*member).penalty)
	if err != nil || t.plan.Spec.Loss != engine.PerceptronLoss || s.fed {
		return "", err
	}
	if wrong, err := t.meanOverMembers((*member).mistakes); err != nil || wrong > 0 {
		return "", err
	}
	return stopNoMistakes, nil
}

// iterate is descend for L-BFGS, whose epoch is one step.
func (t *Trainer) iterate(s stage) (loss float64, stop string, err error) {
	if t.Step == t.History.Epochs() { // or else only the validation is left
		if t.Total, err = t.updateMembers(func(m *member) (float64, error) { return m.search.iterate() }); err != nil {
			return 0, "", err
		}
		t.Step++
	}
	if !slices.ContainsFunc(t.members, func(m *member) bool { return !m.search.converged }) {
		stop = stopConverged
	}
	return t.Total, stop, t.report(s, t.Total, s.rows)
}

// report tells of the loss over the rows done in this epoch, unless it has diverged.
func (t *Trainer) report(s stage, loss float64, done int) error {
	epoch := t.History.Epochs()
	if !finite(loss) {
		return t.diverged(epoch + 1)
	}
	if t.rowsDone = s.rowsBefore(epoch) + int64(done); t.plan.Progress == nil {
		return nil
	}
	first, last := t.stages[0], t.stages[len(t.stages)-1]
	if s.fed {
		first, last = s, s
	}
	t.plan.Progress(Progress{
		Epoch: epoch + 1, Epochs: last.end(), Loss: loss, Rows: t.rowsDone,
		Done: float64(t.Step-first.firstStep) / float64(last.stepsBefore(last.end())-first.firstStep),
	})
	return nil
}

// diverged returns the error for an epoch whose loss is not finite.
func (t *Trainer) diverged(epoch int) error {
	t.hasDiverged = true
	return t.plan.Diverged(epoch)
}
