package train

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/mlp/mlp/internal/rows"
)

// A Trainer is a run of training. It is for one goroutine.
type Trainer struct {
	Position
	plan     Plan
	data     *rows.Data
	stages   []stage
	members  []*member
	parallel int // members at work at once

	valid     *answers // nil without validation rows
	validRows []int32
	least     []float32 // if Steady, each validation row's loss in the epoch where their sum was least
	rowsDone  int64     // over all epochs

	failure     error
	hasDiverged bool         // whether that was a loss that is not finite
	salvaged    bool         // whether the best weights have outlived the failure
	interrupted bool         // whether a context ended the last epoch
	lastContext func() error // the Err of the last epoch's context
	watching    bool         // whether the engines are to heed that
}

// A Position is where a run has come to, less its weights.
type Position struct {
	History History `json:"history"`
	Step    int     `json:"step"`              // the number taken, over all epochs
	Total   float64 `json:"total"`             // Σ weight·loss in this epoch so far
	Penalty float64 `json:"penalty"`           // the L2 term when this epoch began
	Scouted int     `json:"scouted,omitempty"` // the epochs that Plan.Scouting took, once it is over
}

// New draws the first weights. The trainer takes over the data, which must be encoded.
func New(plan Plan, d *rows.Data) (*Trainer, error) {
	plan.trainRows = d.Source.Rows()
	t := &Trainer{plan: plan, data: d, stages: planStages(&plan, d, Position{}), parallel: min(plan.Threads, plan.Members)}
	t.History.TrainRows = plan.trainRows
	if d.Group.Size() > 1 { // every process must sum the members' gradients in one order
		t.parallel = 1
	}
	for plan.Members%t.parallel != 0 { // so that no core idles in the last round
		t.parallel--
	}
	if d.Valid != nil {
		t.prepareValidation()
	}
	for i := range plan.Members {
		m, err := t.newMember(i, plan.Threads/t.parallel)
		if err != nil {
			t.Close()
			return nil, err
		}
		t.members = append(t.members, m)
	}
	return t, nil
}

// Close stops the workers, and releases the rows.
func (t *Trainer) Close() {
	for _, m := range t.members {
		_ = m.engine.Close() // nothing is left to lose
	}
	t.data.Source.Close()
	t.members, t.failure, t.salvaged = nil, errors.New("the trainer is closed"), false
}

// Err returns why the trainer can go no further, if it cannot.
func (t *Trainer) Err() error { return t.failure }

// interruption is the engines' Spec.Interruption.
func (t *Trainer) interruption() error {
	if !t.watching {
		return nil
	}
	return t.lastContext()
}

// watch lets the last epoch's context interrupt the engines, until the result is called.
// In a cluster it cannot: processes stop only where all have agreed to.
func (t *Trainer) watch() (stop func()) {
	t.watching = t.data.Group.Size() == 1
	return func() { t.watching = false }
}

// meanOverMembers does some work on every member, and averages what that gives.
func (t *Trainer) meanOverMembers(work func(*member) (float64, error)) (mean float64, err error) {
	worker := func(first int) {
		for i := first; i < len(t.members); i += t.parallel {
			m := t.members[i]
			m.outcome.value, m.outcome.err = work(m)
		}
	}
	var others sync.WaitGroup
	for first := 1; first < t.parallel; first++ {
		others.Go(func() { worker(first) })
	}
	worker(0)
	others.Wait()
	for _, m := range t.members {
		mean += m.outcome.value / float64(len(t.members))
		err = cmp.Or(err, m.outcome.err)
	}
	return mean, err
}

// updateMembers does work that moves every member's weights, and averages its loss. If
// some are interrupted, those that had finished do not repeat it in the next call.
func (t *Trainer) updateMembers(work func(*member) (float64, error)) (float64, error) {
	loss, err := t.meanOverMembers(func(m *member) (_ float64, err error) {
		if !m.ahead {
			m.aheadLoss, err = work(m)
			m.ahead = err == nil
		}
		return m.aheadLoss, err
	})
	if err == nil {
		t.levelMembers()
	}
	return loss, err
}

// levelMembers takes all the members to be at the same step.
func (t *Trainer) levelMembers() {
	for _, m := range t.members {
		m.ahead = false
	}
}

func (t *Trainer) anyAhead() bool {
	return slices.ContainsFunc(t.members, func(m *member) bool { return m.ahead })
}
