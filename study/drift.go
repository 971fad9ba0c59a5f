package study

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/summary"
	"github.com/mlp/mlp/internal/tabular"
)

// A DriftReport says how some rows differ from a model's training data.
type DriftReport struct {
	Rows    int           `json:"rows"`
	Drifted []string      `json:"drifted"` // the names of the columns that have
	Columns []ColumnDrift `json:"columns"` // in the order of [mlp.Model.Columns]
	// Predictions has one for each class, label or target, unless there are over 256.
	Predictions []PredictionDrift `json:"predictions"`
}

// A ColumnDrift is the clearest change in a column: that in the share of some of its cells.
type ColumnDrift struct {
	Column  string  `json:"column"`
	Drifted bool    `json:"drifted"`
	Cells   string  `json:"cells"`  // which, in words: `missing`, `above 52.5`, `"France"`
	Before  float64 `json:"before"` // their share in training; of numbers, among those not missing
	After   float64 `json:"after"`
	// PValue is the chance of so clear a change in this column, had nothing moved.
	PValue float64 `json:"p_value"`
}

// A PredictionDrift is the change in the mean of a predicted value or probability.
type PredictionDrift struct {
	Of      string  `json:"of"` // the class, label or target
	Drifted bool    `json:"drifted"`
	Before  float64 `json:"before"`
	After   float64 `json:"after"`
}

// falseAlarms bounds the chance that rows drawn as the training rows were have any column named.
const falseAlarms = 0.01

// Drift compares a table with the summary of a model's training data, by column and by
// prediction. If its rows are drawn as the training rows were, it names no column 99 times
// in 100. Give a model without a summary some rows with [mlp.Model.WithReference].
func Drift(m *mlp.Model, table *data.Table) (*DriftReport, error) {
	monitor, err := NewDriftMonitor(m)
	if err != nil {
		return nil, err
	}
	if err := monitor.Add(table); err != nil {
		return nil, err
	}
	return monitor.Report()
}

// A DriftMonitor is [Drift] for rows that come in parts. It keeps only counts. It is for one goroutine.
type DriftMonitor struct {
	model   *model.Model
	counts  [][]int // in the bins of each column's histogram
	outputs summary.Moments
}

// NewDriftMonitor returns a monitor that has seen no rows.
func NewDriftMonitor(m *mlp.Model) (*DriftMonitor, error) {
	d := &DriftMonitor{model: model.Of(m)}
	if err := d.model.NeedSummary(); err != nil {
		return nil, err
	}
	for _, column := range d.model.Summary.Columns {
		d.counts = append(d.counts, make([]int, len(column.Counts)))
	}
	return d, nil
}

// Add counts the rows of a table. After an error it has counted none of them.
func (d *DriftMonitor) Add(table *data.Table) error {
	logits, _, err := d.model.Logits(table, func(int, []float64) {}) // which finds any bad cell
	if err != nil {
		return err
	}
	reader, err := summary.NewReader(d.model.Inputs, table)
	if err != nil {
		return err
	}
	for column, counts := range d.counts {
		cells, err := reader.Read(column)
		if err != nil {
			return err
		}
		for _, bin := range d.model.Summary.Columns[column].Bins(cells) {
			counts[bin]++
		}
	}
	return logits.Each(func(_ int, z []float64) { d.outputs.Add(d.model.Expectations(z)) })
}

// Report compares all the rows so far with the training data.
func (d *DriftMonitor) Report() (*DriftReport, error) {
	if d.outputs.Rows == 0 {
		return nil, errors.New("there are no rows to compare with the training data")
	}
	r := &DriftReport{Rows: d.outputs.Rows, Drifted: []string{}, Predictions: d.predictions()}
	significant := falseAlarms / float64(len(d.counts))
	for i, counts := range d.counts {
		column, h := &d.model.Inputs.Columns[i], &d.model.Summary.Columns[i].Histogram
		shift := h.Compare(counts, significant)
		drifted := shift.P < significant
		r.Columns = append(r.Columns, ColumnDrift{column.Name, drifted, describeCells(h, shift, column.Kind()), shift.Before, shift.After, shift.P})
		if drifted {
			r.Drifted = append(r.Drifted, column.Name)
		}
	}
	return r, nil
}

func (d *DriftMonitor) predictions() []PredictionDrift {
	before, drifts := d.model.Summary.Outputs, []PredictionDrift{}
	if before == nil {
		return drifts
	}
	for j, name := range outputNames(d.model) {
		moved := before.Moved(&d.outputs, j, falseAlarms/float64(len(before.Means)))
		drifts = append(drifts, PredictionDrift{name, moved, before.Means[j], d.outputs.Means[j]})
	}
	return drifts
}

func describeCells(h *summary.Histogram, shift summary.Shift, kind data.Kind) string {
	switch {
	case shift.Above && kind == data.KindDate:
		return "after " + tabular.TimeCell(time.Unix(int64(h.Edges[shift.Bin]), 0)).Text
	case shift.Above:
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.7g", h.Edges[shift.Bin]), 64)
		return "above " + tabular.NumberCell(rounded).String()
	case shift.Bin == h.MissingBin():
		return "missing"
	case shift.Bin < len(h.Categories):
		return message.Quote(h.Categories[shift.Bin])
	case kind == data.KindCategory || kind == data.KindText:
		return "new or rare categories"
	}
	return "not missing"
}
