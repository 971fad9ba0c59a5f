package study

import (
	"errors"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/metrics"
)

// A shuffler measures a model as mlp.Model.Evaluate does, but encodes the set only
// once, and runs the network only on what a shuffle changes.
type shuffler struct {
	model *model.Model
	truth *model.Truth
	rows  *model.Encoded
	batch *model.Batch

	intact, shuffled marks
}

// marks are how well each row was answered.
type marks struct {
	loss   []float64
	wrong  []float64 // 0 or 1, for classes and labels
	values []float64 // rows×outputs, for a regression
}

func newShuffler(m *mlp.Model, set *data.Set) (s *shuffler, err error) {
	if _, err := m.Score(set); err != nil { // which refuses a set that does not suit the model
		return nil, err
	}
	mixer, err := model.Of(m).NewMixer()
	if err != nil {
		return nil, err
	}
	s = &shuffler{model: model.Of(m), batch: mixer.NewBatch(0)}
	if s.truth, err = s.model.Truth(set); err != nil {
		return nil, err
	}
	if s.rows, err = mixer.EncodeStarts(set.Inputs()); err != nil {
		return nil, err
	}
	for _, marks := range []*marks{&s.intact, &s.shuffled} {
		marks.loss, marks.wrong = make([]float64, set.Rows()), make([]float64, set.Rows())
		marks.values = make([]float64, len(s.truth.Values))
	}
	for row := range set.Rows() {
		s.mark(s.intact, row, s.rows.Logits(row))
	}
	return s, nil
}

// harm returns how much worse the model does when each row i takes a column's value from row order[i].
func (s *shuffler) harm(column int, order []int) (loss, score float64, err error) {
	changed, marked := make([]int, 0, len(order)), 0
	copy(s.shuffled.values, s.intact.values)
	for row, source := range order {
		if s.rows.Differs(row, column, s.rows, source) {
			changed = append(changed, row)
			s.batch.Start(s.rows, row)
			s.batch.Take(column, s.rows, source)
		}
		if !s.batch.Full() && row < len(order)-1 {
			continue
		}
		err := s.batch.Run(func(z []float64) {
			s.mark(s.shuffled, changed[marked], z)
			marked++
		})
		if err != nil {
			return 0, 0, err
		}
	}
	for _, row := range changed {
		loss += s.shuffled.loss[row] - s.intact.loss[row]
		score += s.shuffled.wrong[row] - s.intact.wrong[row]
	}
	if loss *= s.truth.LossFactor(); s.model.Target.Task != data.Regress {
		return loss, score / float64(len(order)), nil
	}
	outputs := s.model.Target.Width()
	before, errBefore := metrics.RMSE(s.truth.Values, s.intact.values, outputs)
	after, errAfter := metrics.RMSE(s.truth.Values, s.shuffled.values, outputs)
	return loss, after - before, errors.Join(errBefore, errAfter)
}

// mark judges a row's logits.
func (s *shuffler) mark(m marks, row int, z []float64) {
	m.loss[row], m.wrong[row] = s.truth.Loss(row, z), 0
	if s.model.Target.Task == data.Regress {
		copy(m.values[row*len(z):], s.model.Decide(z).Values)
	} else if !s.truth.Right(row, z) {
		m.wrong[row] = 1
	}
}
