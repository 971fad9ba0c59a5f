package mlp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
	"github.com/mlp/mlp/internal/tabular"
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
func (m *Model) Predict(out, rows []float32) error {
	if m.empty() {
		return errNoModel
	}
	width, outputs := m.encoder.Width, m.Outputs()
	switch {
	case !m.numeric:
		return errors.New("the model reads text or dates as well as numbers; use PredictRecord or PredictTable")
	case len(rows)%width != 0:
		return fmt.Errorf("%d numbers do not make whole rows of the model's %d columns", len(rows), width)
	case len(out) != len(rows)/width*outputs:
		return fmt.Errorf("%d rows of %d outputs need room for %d values, but out has %d", len(rows)/width, outputs, len(rows)/width*outputs, len(out))
	}
	m.predictor.Predict(out, rows, m.encoder, m.parts.Loss.Link())
	if target := m.parts.Target; target.Task == data.Regress {
		for row := out; len(row) > 0; row = row[outputs:] {
			for j, v := range row[:outputs] {
				row[j] = float32(target.Inverse(j, float64(v)))
			}
		}
	}
	if !m.predictor.Finite(out) {
		row := slices.IndexFunc(out, func(v float32) bool { return !finite(float64(v)) }) / outputs
		return fmt.Errorf("row %d, counting from 0, has numbers so large that the network overflows; check their units", row)
	}
	return nil
}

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
type Surprises struct{ report encode.Report }

// Add counts those of later rows too.
func (s *Surprises) Add(later Surprises) { s.report.Merge(later.report) }

// Notices returns a line for each column and kind of surprise.
func (s Surprises) Notices() []string { return s.report.Notices() }

// Err returns an error if a category was unseen or a cell was empty for the first time.
func (s Surprises) Err() error { return s.report.Strict() }

// PredictTable answers for each row of a table. Columns are matched by name, in any
// order; others are ignored.
func (m *Model) PredictTable(table *data.Table) ([]Prediction, Surprises, error) {
	sums, surprises, err := m.sums(table)
	if err != nil {
		return nil, surprises, err
	}
	return m.interpretAll(sums), surprises, nil
}

// PredictRecord answers for one row given by column name. A value is a number, a
// string, a bool or a time.Time; nil is a missing one. An unseen category, a first
// missing value or one far out of range is answered all the same, with a line in
// the prediction's Notices. With an error, its Index is −1.
//
// A bool matches the categories true and false, yes and no, t and f, or y and n, in
// any case. A time.Time is an instant: its hour and weekday are those in UTC, as for
// training times that had a zone. If they had none, or were plain dates, give the
// wall clock as t.Format(time.DateTime) or t.Format(time.DateOnly).
func (m *Model) PredictRecord(record map[string]any) (Prediction, error) {
	if m.empty() {
		return Prediction{Index: -1}, errNoModel
	}
	if p, ok := m.predictOrdinary(record); ok {
		return p, nil
	}
	table, err := m.parts.Inputs.Records(record)
	if err != nil {
		return Prediction{Index: -1}, err
	}
	predictions, surprises, err := m.PredictTable(table)
	if err != nil {
		return Prediction{Index: -1}, forRecord(err)
	}
	surprises.report.ByPosition = false // the table is ours, and its columns are the model's
	predictions[0].Notices = surprises.Notices()
	return predictions[0], nil
}

// forRecord replaces advice on reading a file, which a record cannot take.
func forRecord(err error) error {
	text := err.Error()
	at := strings.LastIndex(text, "fix the cell, or ")
	if at < 0 {
		return err
	}
	return errors.New(text[:at] + "fix the value, or give nil if it is not known")
}

// rowBuffers holds room for one row's inputs and sums.
var rowBuffers = sync.Pool{New: func() any { return new([]float32) }}

// predictOrdinary answers without a table, which costs more to build than a small
// network does to run. It leaves odd values, and all errors, to PredictTable.
func (m *Model) predictOrdinary(record map[string]any) (Prediction, bool) {
	width, outputs := m.parts.Inputs.Width(), m.Outputs()
	buffer := rowBuffers.Get().(*[]float32)
	defer rowBuffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], width+outputs)
	inputs, sums := (*buffer)[:width], (*buffer)[width:width+outputs]
	if !m.parts.Inputs.EncodeOrdinary(inputs, record) {
		return Prediction{}, false
	}
	m.predictor.Predict(sums, inputs, cpu.Encoder{Width: width}, engine.IdentityLink)
	if slices.ContainsFunc(sums, func(z float32) bool { return !finite(float64(z)) }) {
		return Prediction{}, false
	}
	return m.interpret(ref.Widen(sums)), true
}

// sums returns the last layer's sums for a table, rows×outputs. It encodes a part
// at a time, since the encoded rows can be many times the table's size.
func (m *Model) sums(table *data.Table) (sums []float32, surprises Surprises, _ error) {
	if m.empty() {
		return nil, surprises, errNoModel
	}
	if table.Width() == 0 {
		return nil, surprises, errors.New("there is no table to predict from")
	}
	const partValues = 1 << 21
	width, outputs := m.parts.Inputs.Width(), m.Outputs()
	sums = make([]float32, table.Rows()*outputs)
	for from, size := 0, max(1, partValues/width); from == 0 || from < table.Rows(); from += size {
		part := table
		if table.Rows() > size {
			part = table.Subset(span(from, min(from+size, table.Rows())))
		}
		inputs, report, err := m.parts.Inputs.Encode(part)
		if err != nil {
			return nil, surprises, err
		}
		surprises.report.Merge(report)
		m.predictor.Predict(sums[from*outputs:][:part.Rows()*outputs], inputs, cpu.Encoder{Width: width}, engine.IdentityLink)
	}
	if i := slices.IndexFunc(sums, func(z float32) bool { return !finite(float64(z)) }); i >= 0 {
		return nil, surprises, fmt.Errorf("%s: this row's numbers are so large that the network overflows; check their units", tabular.Of(table).Place(i/outputs))
	}
	return sums, surprises, nil
}

func span(from, to int) []int {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return rows
}
