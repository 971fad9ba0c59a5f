package study

import (
	"context"
	"errors"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/summary"
)

// A Dependence is how a model's mean prediction moves when every row is given the same
// value in one column: its partial dependence.
type Dependence struct {
	Column string
	Kind   data.Kind
	Rows   int // that the means are over

	// The values tried, as they were written: up to 32 quantiles, or the 20 commonest categories.
	Cells []string
	// Numbers are the same as numbers, with dates as seconds since 1970; nil for categories.
	Numbers []float64

	Outputs []string    // the classes, labels or targets
	Means   [][]float64 // for each output, its mean probability or value at each of Cells
}

// PartialDependence measures a [Dependence] on a sample of at most 1,000 of a table's rows.
// Where the column goes with others, some of the rows that it makes up are unlike any real ones.
func PartialDependence(ctx context.Context, m *mlp.Model, table *data.Table, column string) (*Dependence, error) {
	const mostRows = 1000
	parts := model.Of(m)
	if err := parts.Err(); err != nil {
		return nil, err
	}
	if table.Rows() == 0 {
		return nil, errors.New("there are no rows to vary a column in")
	}
	mixer, err := parts.NewMixer()
	if err != nil {
		return nil, err
	}
	at := infer.MatchNames(m.Columns(), []string{column})[0]
	if at < 0 {
		return nil, message.New("the model reads no %s; it reads %s", message.Column(column), message.QuoteList(m.Columns()))
	}
	d := &Dependence{Column: m.Columns()[at], Kind: parts.Inputs.Columns[at].Kind(), Outputs: outputNames(parts)}
	examples, err := d.chooseValues(parts, table, at)
	if err != nil {
		return nil, err
	}
	values, err := mixer.Encode(table.Subset(examples))
	if err != nil {
		return nil, err
	}
	rows, err := mixer.EncodeStarts(table.Subset(summary.SampleRows(table.Rows(), mostRows)))
	if err != nil {
		return nil, err
	}
	d.Rows, d.Means = rows.Rows, make([][]float64, len(d.Outputs))
	batch := mixer.NewBatch(0)
	for value := range values.Rows {
		for row := range rows.Rows {
			batch.Start(rows, row)
			batch.Take(at, values, value)
		}
		var outputs summary.Moments
		if err := errors.Join(ctx.Err(), batch.Run(func(z []float64) { outputs.Add(parts.Expectations(z)) })); err != nil {
			return nil, err
		}
		for j, mean := range outputs.Means {
			d.Means[j] = append(d.Means[j], mean)
		}
	}
	return d, nil
}

// chooseValues sets Cells and Numbers, and returns a row that has each.
func (d *Dependence) chooseValues(m *model.Model, table *data.Table, column int) (rows []int, _ error) {
	const quantiles, mostCategories = 32, 20
	reader, err := summary.NewReader(m.Inputs, table)
	if err != nil {
		return nil, err
	}
	cells, err := reader.Read(column)
	if err != nil {
		return nil, err
	}
	h := summary.NewHistogram(cells, quantiles)
	for _, edge := range h.Edges {
		rows = append(rows, slices.Index(cells.Numbers, edge))
	}
	for _, category := range h.Categories[:min(len(h.Categories), mostCategories)] {
		rows = append(rows, slices.IndexFunc(cells.Codes, func(code int32) bool { return cells.Names[code] == category }))
	}
	if d.Numbers = h.Edges; rows == nil {
		return nil, message.New("%s has no values to try in these rows; give rows in which it is filled", message.Column(d.Column))
	}
	for _, row := range rows {
		d.Cells = append(d.Cells, reader.Text(row, column))
	}
	return rows, nil
}
