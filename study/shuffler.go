package study

import (
	"errors"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/metrics"
)

// A shuffler measures a model as mlp.Model.Evaluate does, but encodes the set only
// once, and runs the network only on the rows that a shuffle changes.
type shuffler struct {
	model          *model.Model
	truth          *model.Truth
	width, outputs int
	encoded        []float32 // rows×width

	intact, shuffled marks
	block, logits    []float32 // rows on their way through the network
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
	s = &shuffler{model: model.Of(m), width: model.Of(m).Inputs.Width(), outputs: m.Outputs()}
	if s.truth, err = s.model.Truth(set); err != nil {
		return nil, err
	}
	if s.encoded, _, err = s.model.Inputs.Encode(set.Inputs()); err != nil {
		return nil, err
	}
	const blockValues = 1 << 17 // so that a block stays in cache
	blockRows := max(1, blockValues/max(s.width, s.outputs))
	s.block, s.logits = make([]float32, blockRows*s.width), make([]float32, blockRows*s.outputs)
	all := make([]int, set.Rows())
	for row := range all {
		all[row] = row
	}
	for _, marks := range []*marks{&s.intact, &s.shuffled} {
		marks.loss, marks.wrong = make([]float64, len(all)), make([]float64, len(all))
		marks.values = make([]float64, len(s.truth.Values))
	}
	return s, s.mark(s.intact, all, func([]float32, int) {})
}

func (s *shuffler) row(i int) []float32 { return s.encoded[i*s.width:][:s.width] }

// harm returns how much worse the model does when each row i takes a column's value from row order[i].
func (s *shuffler) harm(column int, order []int) (loss, score float64, err error) {
	from, to := s.model.Inputs.Span(column)
	changed := make([]int, 0, len(order))
	for row, source := range order {
		if !slices.Equal(s.row(row)[from:to], s.row(source)[from:to]) {
			changed = append(changed, row)
		}
	}
	copy(s.shuffled.values, s.intact.values)
	err = s.mark(s.shuffled, changed, func(inputs []float32, row int) {
		copy(inputs[from:to], s.row(order[row])[from:to])
		s.model.Inputs.FillTerms(inputs)
	})
	if err != nil {
		return 0, 0, err
	}
	for _, row := range changed {
		loss += s.shuffled.loss[row] - s.intact.loss[row]
		score += s.shuffled.wrong[row] - s.intact.wrong[row]
	}
	if loss *= s.truth.LossFactor(); s.model.Target.Task != data.Regress {
		return loss, score / float64(len(order)), nil
	}
	before, errBefore := metrics.RMSE(s.truth.Values, s.intact.values, s.outputs)
	after, errAfter := metrics.RMSE(s.truth.Values, s.shuffled.values, s.outputs)
	return loss, after - before, errors.Join(errBefore, errAfter)
}

// mark answers some rows, after a change to a copy of each one's inputs.
func (s *shuffler) mark(m marks, rows []int, change func(inputs []float32, row int)) error {
	z := make([]float64, s.outputs)
	for block := range slices.Chunk(rows, len(s.block)/s.width) {
		for i, row := range block {
			inputs := s.block[i*s.width:][:s.width]
			copy(inputs, s.row(row))
			change(inputs, row)
		}
		if s.model.Forward(s.logits[:len(block)*s.outputs], s.block[:len(block)*s.width]) >= 0 {
			return errors.New("a shuffled row's numbers are so large that the network overflows; check their units")
		}
		for i, row := range block {
			for j := range z {
				z[j] = float64(s.logits[i*s.outputs+j])
			}
			m.loss[row], m.wrong[row] = s.truth.Loss(row, z), 0
			if s.model.Target.Task == data.Regress {
				copy(m.values[row*s.outputs:], s.model.Decide(z).Values)
			} else if !s.truth.Right(row, z) {
				m.wrong[row] = 1
			}
		}
	}
	return nil
}
