package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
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
// shuffled among the rows, over several shuffles. Positive is worse.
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
			o.Progress(column+1, len(s.model.Inputs.Columns))
		}
	}
	slices.SortStableFunc(columns, func(a, b ColumnImportance) int { return cmp.Compare(b.Loss.Mean, a.Loss.Mean) })
	return columns, nil
}
