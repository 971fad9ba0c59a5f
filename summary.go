package mlp

import (
	"errors"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/summary"
)

// HasSummary reports whether the model has a summary of its training data, which explanations
// and drift checks need. Training keeps one for up to 4,096 columns. It holds no rows.
func (m *Model) HasSummary() bool { return model.Of(m).Summary != nil }

// WithReference returns the model with a summary of these rows in place of that of its
// training data. Explanations then start from them, and drift is measured from them.
func (m *Model) WithReference(table *data.Table) (*Model, error) {
	return m.with(func(parts *model.Model) error {
		if table.Rows() == 0 {
			return errors.New("the reference data has no rows")
		}
		columns, err := summary.New(parts.Inputs, table)
		if err == nil {
			parts.Summary, err = parts.WithOutputs(columns, table)
		}
		return err
	})
}

// summarise gives a model of the trainer's the summary of its rows, and its intervals. A
// model does without what cannot be made, as when a row overflows: it is of use all the same.
func (t *Trainer) summarise(parts *model.Model) {
	table := t.data.Train.Inputs()
	if t.columns == nil && len(parts.Inputs.Columns) <= model.MostSummarised {
		t.columns, _ = summary.New(parts.Inputs, table)
	}
	if t.columns != nil {
		parts.Summary, _ = parts.WithOutputs(t.columns, table)
	}
	parts.Intervals, _ = t.fitIntervals()
}

// newCategories tells of the categories in a set that a starting model has no input for.
func (m *Model) newCategories(set *data.Set) (notices []*message.Message) {
	parts := model.Of(m)
	isCategory := func(c encode.Column) bool { return c.Format.Kind == data.KindCategory }
	if !slices.ContainsFunc(parts.Inputs.Columns, isCategory) {
		return nil
	}
	_, surprises, _ := parts.Logits(set.Inputs(), func(int, []float64) {}) // training will say what is wrong
	for _, found := range surprises.Findings() {
		what, known := map[encode.Surprise]string{encode.Unseen: "new", encode.Pooled: "new or rare"}[found.What]
		if known {
			notices = append(notices, message.New("%s has %s categories in %d of the rows, first %s at %v; the starting model cannot tell them apart",
				message.Column(found.Name), what, found.Rows, found.Example, found.Place).
				Advise("train without %v to learn them", message.Start))
		}
	}
	return notices
}
