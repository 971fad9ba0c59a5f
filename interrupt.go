package mlp

import (
	"errors"
	"slices"

	"github.com/mlp/mlp/data"
)

// interruption is the engine's Spec.Interruption. Only an epoch and meanInTime can be interrupted.
func (p *problem) interruption() error {
	if p.ended == nil {
		return nil
	}
	return p.ended()
}

// advance is mean for work that moves the weights. If that is interrupted, the
// members that had finished it do not repeat it in the next call.
func (t *Trainer) advance(work func(*learner) (float64, error)) (float64, error) {
	mean, err := t.mean(func(l *learner) (_ float64, err error) {
		if !l.ahead {
			l.aheadLoss, err = work(l)
			l.ahead = err == nil
		}
		return l.aheadLoss, err
	})
	for _, l := range t.learners {
		l.ahead = l.ahead && err != nil
	}
	return mean, err
}

func (t *Trainer) anyAhead() bool {
	return slices.ContainsFunc(t.learners, func(l *learner) bool { return l.ahead })
}

// meanInTime is mean for work on the measured rows. If the last epoch's context ends
// in the middle of it, it starts again on a sample.
func (t *Trainer) meanInTime(work func(*learner) (float64, error)) (float64, error) {
	if t.interrupted || t.problem.spread != nil || t.lastEnded == nil || t.lastEnded() != nil {
		return t.mean(work)
	}
	t.problem.ended = t.lastEnded
	mean, err := t.mean(work)
	if t.problem.ended = nil; err == nil || !errors.Is(err, t.lastEnded()) {
		return mean, err
	}
	t.interrupted = true
	defer func() { t.interrupted = false }()
	return t.mean(work)
}

// measured returns which of so many rows a model's record is measured on: all, or
// after an interruption, when someone is waiting, a sample that takes a moment.
func (t *Trainer) measured(rows int) []int32 {
	const work, mostRows = 1<<31 - 1, 1 << 17 // forward multiply-adds
	size := max(64, min(mostRows, work/t.problem.spec.Size()/len(t.learners)))
	if !t.interrupted || rows <= size {
		return count(rows)
	}
	sample := make([]int32, size)
	for i := range sample {
		sample[i] = int32(i * rows / size)
	}
	return sample
}

// measuredSet is measured for the rows of a set.
func (t *Trainer) measuredSet(set *data.Set) *data.Set {
	sample := t.measured(set.Rows())
	if len(sample) == set.Rows() {
		return set
	}
	rows := make([]int, len(sample))
	for i, row := range sample {
		rows[i] = int(row)
	}
	return set.Subset(rows)
}
