package mlp

import (
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
)

// Predict runs the model on row-major numbers, one for each of [Model.Columns] in
// its own units, with NaN for a missing one. It fills out with [Model.Outputs]
// values a row: probabilities under the softmax and sigmoid losses, values in the
// target's units for a regression, and otherwise scores. An answer that is not
// finite is an error; the other rows are answered all the same.
//
// The length of out must be exactly the number of rows times [Model.Outputs].
//
// It does not allocate, and uses several cores when there is enough to do.
func (m *Model) Predict(out, rows []float32) error { return model.Of(m).PredictNumbers(out, rows) }

// A Prediction is a model's answer for one row.
type Prediction struct {
	// Class is the predicted class, and Index its place in [Model.Classes]. For the
	// other tasks they are "" and −1.
	Class string
	Index int
	// Labels are those that a multi-label model says apply.
	Labels []string
	// Probabilities has one for each of [Model.Classes]; it is nil unless the loss is
	// softmax or sigmoid. One-vs-all sigmoid outputs are divided by their sum.
	Probabilities []float64
	// Values are the outputs as [Model.Predict] gives them: for a regression, the answer.
	Values []float64
	// Notices are the row's [Surprises], a line each. Only [Model.PredictRecord] fills
	// them; for a table they are counted over all rows.
	Notices []string
}

// Surprises count the cells that were unlike any in training: unseen categories,
// first empty cells, and values far out of range. The zero value has none.
type Surprises struct{ heldReport }

type heldReport = encode.Held

func surprisesOf(r encode.Report) Surprises { return Surprises{encode.Hold(r)} }

// Add counts those of later rows too.
func (s *Surprises) Add(later Surprises) {
	report := encode.ReportOf(s)
	report.Merge(encode.ReportOf(later))
	*s = surprisesOf(report)
}

// Notices returns a line for each column and kind of surprise.
func (s Surprises) Notices() []string { return message.Library.Lines(encode.ReportOf(s).Notices()) }

// Err returns an error if a category was unseen or a cell was empty for the first time.
func (s Surprises) Err() error { return encode.ReportOf(s).Strict() }

// PredictTable answers for each row of a table. Columns are matched by name, in any
// order; others are ignored. The answers take 16 bytes for each row and class, so with
// thousands of classes give it a [data.Table.Subset] at a time.
func (m *Model) PredictTable(table *data.Table) ([]Prediction, Surprises, error) {
	parts, predictions := model.Of(m), make([]Prediction, table.Rows())
	_, surprises, err := parts.Logits(table, func(row int, z []float64) { predictions[row] = Prediction(parts.Answer(z)) })
	if err != nil {
		return nil, Surprises{}, err
	}
	return predictions, surprisesOf(surprises), nil
}

// PredictRecord answers for one row given by column name. A value is any that a field
// may hold in [data.FromStructs]; nil is a missing one. An unseen category, a first
// missing value or one far out of range is answered all the same, with a line in
// the prediction's Notices. With an error, its Index is −1.
//
// A bool matches the categories true and false, yes and no, t and f, y and n, or 1 and 0,
// in any case. A time.Time is an instant: its hour and weekday are those in UTC, as for
// training times that had a zone. If they had none, or were plain dates, give the
// wall clock as t.Format(time.DateTime) or t.Format(time.DateOnly).
func (m *Model) PredictRecord(record map[string]any) (Prediction, error) {
	p, err := model.Of(m).PredictRecord(record)
	if err != nil {
		return Prediction{Index: -1}, err
	}
	return Prediction(p), nil
}
