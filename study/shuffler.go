package study

import (
	"errors"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/modelfile"
	"github.com/mlp/mlp/internal/ref"
	"github.com/mlp/mlp/metrics"
)

// A shuffler measures a model as mlp.Model.Evaluate does, but encodes the set only
// once, and runs the network only on the rows that a shuffle changes.
type shuffler struct {
	model          *modelfile.Model
	predictor      *cpu.Predictor
	width, outputs int
	encoded        []float32 // rows×width

	labels     []int32   // for classes; −1 for one that the model lacks
	scaled     []float32 // for other tasks, the targets as the loss takes them
	truth      []float64 // and as they were given
	lossFactor float64

	intact, shuffled marks
	block, sums      []float32 // rows on their way through the network
	z, targets       []float64 // of one row
}

// marks are how well each row was answered.
type marks struct {
	loss   []float64
	wrong  []float64 // 0 or 1, for classes and labels
	values []float64 // rows×outputs, for a regression
}

func newMarks(rows, outputs int) marks {
	return marks{make([]float64, rows), make([]float64, rows), make([]float64, rows*outputs)}
}

func newShuffler(model *mlp.Model, set *data.Set) (*shuffler, error) {
	whole, err := model.Evaluate(set) // which refuses a set that does not suit the model
	if err != nil {
		return nil, err
	}
	parts, unread := modelfile.Of(model)
	k, noKernel := kernel.Chosen()
	if err := errors.Join(unread, noKernel); err != nil {
		return nil, err
	}
	const blockValues = 1 << 17 // so that a block stays in cache
	rows, width, outputs := set.Rows(), parts.Inputs.Width(), model.Outputs()
	blockRows := max(1, blockValues/max(width, outputs))
	s := &shuffler{
		model: parts, predictor: cpu.NewPredictor(k, parts.Network(), parts.Members), width: width, outputs: outputs,
		truth: whole.Targets, intact: newMarks(rows, outputs), shuffled: newMarks(rows, outputs),
		block: make([]float32, blockRows*width), sums: make([]float32, blockRows*outputs),
		z: make([]float64, outputs), targets: make([]float64, outputs),
	}
	if err := s.encode(set); err != nil {
		return nil, err
	}
	all := make([]int, rows)
	for row := range all {
		all[row] = row
	}
	return s, s.answer(s.intact, all, func([]float32, int) {})
}

func (s *shuffler) encode(set *data.Set) (err error) {
	if s.encoded, _, err = s.model.Inputs.Encode(set.Inputs()); err != nil {
		return err
	}
	if s.model.Target.Task == data.Classify {
		s.labels, _, err = s.model.Target.Labels(set)
	} else {
		s.scaled, err = s.model.Target.Values(set)
	}
	counted := set.Rows()
	for _, label := range s.labels {
		if label < 0 {
			counted--
		}
	}
	s.lossFactor = s.model.Objective().RowFactor(max(1, counted))
	return err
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
	err = s.answer(s.shuffled, changed, func(inputs []float32, row int) {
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
	if loss *= s.lossFactor; s.model.Target.Task != data.Regress {
		return loss, score / float64(len(order)), nil
	}
	before, errBefore := metrics.RMSE(s.truth, s.intact.values, s.outputs)
	after, errAfter := metrics.RMSE(s.truth, s.shuffled.values, s.outputs)
	return loss, after - before, errors.Join(errBefore, errAfter)
}

// answer marks some rows, after a change to a copy of each one's inputs.
func (s *shuffler) answer(m marks, rows []int, change func(inputs []float32, row int)) error {
	for block := range slices.Chunk(rows, len(s.block)/s.width) {
		for i, row := range block {
			inputs := s.block[i*s.width:][:s.width]
			copy(inputs, s.row(row))
			change(inputs, row)
		}
		sums := s.sums[:len(block)*s.outputs]
		s.predictor.Predict(sums, s.block[:len(block)*s.width], cpu.Encoder{Width: s.width}, engine.IdentityLink)
		if !s.predictor.Finite(sums) {
			return errors.New("a shuffled row's numbers are so large that the network overflows; check their units")
		}
		for i, row := range block {
			for j := range s.z {
				s.z[j] = float64(sums[i*s.outputs+j])
			}
			if s.labels != nil {
				s.markClass(m, row)
			} else {
				s.markValues(m, row)
			}
		}
	}
	return nil
}

// markClass judges z as the sums of a row.
func (s *shuffler) markClass(m marks, row int) {
	label := int(s.labels[row])
	if m.wrong[row] = 1; label < 0 {
		return
	}
	if s.model.Class(s.z) == label {
		m.wrong[row] = 0
	}
	if clear(s.targets); s.outputs == 1 {
		s.targets[0] = float64(label)
	} else {
		s.targets[label] = 1
	}
	m.loss[row] = ref.RowLoss(s.model.Objective(), s.z, s.targets)
}

// markValues is markClass for regression and for labels.
func (s *shuffler) markValues(m marks, row int) {
	m.wrong[row] = 0
	for j, sum := range s.z {
		at := row*s.outputs + j
		s.targets[j] = float64(s.scaled[at])
		if s.model.Target.Task == data.Multilabel && (sum > s.model.Boundary()) != (s.truth[at] == 1) {
			m.wrong[row] = 1
		}
	}
	m.loss[row] = ref.RowLoss(s.model.Objective(), s.z, s.targets)
	if s.model.Target.Task == data.Regress {
		for j, v := range ref.Link(s.model.Loss.Link(), s.z) {
			m.values[row*s.outputs+j] = s.model.Target.Inverse(j, v)
		}
	}
}
