package train

import (
	"cmp"

	"github.com/mlp/mlp/internal/engine"
)

// markGap returns how many steps of a pass lie between two updates of the average. The pass's end is one more.
func (s stage) markGap() int {
	const leastGap, mostMarks = 16, 8
	steps := s.pass(0).Steps()
	marks := min(max(1, steps/leastGap), mostMarks)
	return (steps + marks - 1) / marks
}

// nextMark returns the first update after so many steps of a pass.
func (s stage) nextMark(done int) int {
	return min((done/s.markGap()+1)*s.markGap(), s.pass(0).Steps())
}

// updateAverage moves the average toward the weights, if so many steps of an epoch are a mark.
// It looks back over half the steps so far, and at most over a thirteenth of the schedule. So
// an epoch taken at a high rate gives weights as quiet as if the rate had come down.
func (m *member) updateAverage(s stage, epoch, done int) error {
	if s.nextMark(done-1) != done {
		return nil
	}
	since, taken := done-(done-1)/s.markGap()*s.markGap(), s.stepsBefore(epoch)+done-s.firstStep
	share := float32(float64(since) / min(float64(taken)/2, float64(s.scheduled())/13))
	err := m.export()
	if share >= 1 {
		copy(m.average, m.params)
		return err
	}
	for i, w := range m.params {
		m.average[i] += share * (w - m.average[i])
	}
	return err
}

// withAverages does some work while the engines hold the members' averages, if they have any.
func (t *Trainer) withAverages(work func() error) error {
	if t.members[0].average == nil {
		return work()
	}
	_, err := t.meanOverMembers(func(m *member) (float64, error) {
		return 0, cmp.Or(m.export(), m.engine.Restore(engine.State{Params: m.average}))
	})
	if err == nil {
		err = work()
	}
	_, unrestored := t.meanOverMembers(func(m *member) (float64, error) { return 0, m.engine.Restore(engine.State{Params: m.params}) })
	return cmp.Or(unrestored, err)
}
