package study

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/modelfile"
)

// ImportanceOptions adjust [Importance]. A zero field means the default beside it.
type ImportanceOptions struct {
	Repeats int // shuffles of each column; 5
	Rows    int // a larger set is sampled down to this many; 5,000
	Seed    uint64
	// Progress is called after each column.
	Progress func(done, columns int)
}

// A ColumnImportance is how much worse a model does when one column's values are
// shuffled among the rows, summed up over the shuffles. Positive is worse.
type ColumnImportance struct {
	Column string  `json:"column"`
	Loss   Summary `json:"loss"`  // the rise in the model's loss
	Score  Summary `json:"score"` // the fall in accuracy, or the rise in RMSE
}

// Importance returns the permutation importance of each column that the model
// reads, with the greatest rise in loss first. All the inputs that come from one
// column, such as its categories, move together.
//
// Give it rows that the model was not trained on. Columns that stand in for each
// other share their importance, so each can look small.
func Importance(ctx context.Context, model *mlp.Model, set *data.Set, o ImportanceOptions) ([]ColumnImportance, error) {
	switch {
	case model == nil || set == nil || set.Rows() < 2:
		return nil, errors.New("importance needs a model, and at least 2 rows to shuffle")
	case o.Repeats < 0:
		return nil, fmt.Errorf("there cannot be %d repeats; give 1 or more", o.Repeats)
	case o.Rows < 0 || o.Rows == 1:
		return nil, fmt.Errorf("a sample of %d rows cannot be shuffled; give 2 or more", o.Rows)
	}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	if most := cmp.Or(o.Rows, 5000); set.Rows() > most {
		set = set.Subset(slices.Sorted(slices.Values(random.Perm(set.Rows())[:most])))
	}
	s, err := newShuffler(model, set)
	if err != nil {
		return nil, err
	}
	var columns []ColumnImportance
	for column, name := range model.Columns() {
		var losses, scores []float64
		for range cmp.Or(o.Repeats, 5) {
			loss, score, err := s.harm(column, random.Perm(set.Rows()))
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			losses, scores = append(losses, loss), append(scores, score)
		}
		columns = append(columns, ColumnImportance{name, summarise(losses), summarise(scores)})
		if o.Progress != nil {
			o.Progress(column+1, len(s.inputs.Columns))
		}
	}
	slices.SortStableFunc(columns, func(a, b ColumnImportance) int { return cmp.Compare(b.Loss.Mean, a.Loss.Mean) })
	return columns, nil
}

// A shuffler works on encoded rows, so that a table is encoded only once.
type shuffler struct {
	inputs          *encode.Inputs
	network         *mlp.Model // the model without its encoding
	set             *data.Set
	intact, changed []float32 // encoded rows
	before          *mlp.Evaluation
}

func newShuffler(model *mlp.Model, set *data.Set) (*shuffler, error) {
	if _, err := model.Evaluate(set); err != nil { // here the message still names the user's file
		return nil, err
	}
	var saved bytes.Buffer
	if err := model.Save(&saved); err != nil {
		return nil, err
	}
	parts, err := modelfile.Parse(saved.Bytes())
	if err != nil {
		return nil, err
	}
	s := &shuffler{inputs: parts.Inputs, set: set}
	if s.intact, _, err = s.inputs.Encode(set.Inputs()); err != nil {
		return nil, err
	}
	parts.Inputs = encode.Identity(s.inputs.Width(), 1)
	file, err := parts.Bytes()
	if err != nil {
		return nil, err
	}
	if s.network, err = mlp.Load(bytes.NewReader(file)); err != nil {
		return nil, err
	}
	s.changed = slices.Clone(s.intact)
	s.before, err = s.evaluate()
	return s, err
}

func (s *shuffler) evaluate() (*mlp.Evaluation, error) {
	table, err := data.FromRows(s.changed, s.inputs.Width())
	if err != nil {
		return nil, err
	}
	set, err := data.NewSet(table, s.set.Targets(), s.set.Task())
	if err != nil {
		return nil, err
	}
	return s.network.Evaluate(set)
}

// harm returns how much worse the model does when each row i takes a column's value from row order[i].
func (s *shuffler) harm(column int, order []int) (loss, score float64, err error) {
	width := s.inputs.Width()
	from, to := s.inputs.Span(column)
	copy(s.changed, s.intact)
	for row, source := range order {
		copy(s.changed[row*width+from:], s.intact[source*width+from:source*width+to])
	}
	s.inputs.FillTerms(s.changed)
	after, err := s.evaluate()
	if err != nil {
		return 0, 0, err
	}
	if s.network.Task() == data.Regress {
		return after.Loss - s.before.Loss, after.Score - s.before.Score, nil
	}
	return after.Loss - s.before.Loss, s.before.Score - after.Score, nil
}
