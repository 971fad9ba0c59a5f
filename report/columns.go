package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/plot"
	"github.com/mlp/mlp/study"
)

// mostListed is the longest that a table of classes or of columns gets.
const mostListed = 300

// readColumns returns, for each input column of the data, the model's encoding of it or nil.
func (w *writer) readColumns() []*encode.Column { return describe.Readers(w.Model, w.Set.Inputs()) }

// inputNames returns the names of the data's input columns and of the model's. Sparse rows have too many.
func (w *writer) inputNames() []string {
	if w.parts.Inputs.Sparse != nil {
		return nil
	}
	return append(w.Set.Inputs().Names(), w.Model.Columns()...)
}

func (w *writer) columns() section {
	s := section{ID: "columns", Heading: "How each column was read"}
	in, inputs := w.parts.Inputs, w.Set.Inputs()
	s.Lead = fmt.Sprintf("The model reads %s as %s. %s", plaintext.Counted(len(in.Columns), "column"), plaintext.Counted(in.Width(), "input"), scalings[in.Scale])
	if in.IsNumeric() && w.rowsAreImages() {
		s.Lead += " Every column is a number: a pixel of the row's image."
		return s
	}
	s.Table = &table{Head: []string{"Column", "Read as", "Values in training", "Missing here"}, Numbers: 1}
	infos, read := tabular.Of(inputs).Columns(), w.readColumns()
	for column, c := range read[:min(len(read), mostListed)] {
		info := infos[column]
		row := []string{w.column(info.Name), "left out", "", ""}
		if c != nil {
			row[1], row[2], row[3] = readAs(c), trainingValues(c), plaintext.Thousands(info.Missing)
		} else if !info.Used && info.Why != nil {
			row[1] += " (" + message.Page.Word(info.Why) + ")"
		}
		if tabular.Of(inputs).IsArray() {
			row[3] = "not counted"
		}
		s.Table.Rows = append(s.Table.Rows, row)
	}
	for _, name := range w.Set.Targets().Names() {
		s.Table.Foot = append(s.Table.Foot, []string{w.column(name), "the target", w.shownList(w.Model.Classes()), ""})
	}
	if more := len(read) - mostListed; more > 0 {
		s.Gaps = []string{fmt.Sprintf("There are %d more; mlp inspect lists them all.", more)}
	}
	return s
}

var scalings = map[string]string{
	encode.ScaleNone:     "Numbers are taken as they are.",
	encode.ScaleStandard: "Numbers are scaled to mean 0 and standard deviation 1.",
	encode.ScaleMinMax:   "Numbers are scaled to lie from 0 to 1.",
	encode.ScaleShared:   "Numbers share one scale, from 0 to 1.",
	encode.ScaleRobust:   "Numbers are scaled by their median and quartiles.",
	encode.ScaleRamps:    "Numbers are scaled by their median and quartiles, and also cut into ramps between quantiles.",
}

func readAs(c *encode.Column) string {
	text := string(c.Kind())
	if c.Format.Decimal == data.DecimalComma {
		text += ", with a decimal comma"
	}
	if c.Format.Dates != "" {
		text += ", " + string(c.Format.Dates)
	}
	if c.MarkMissing {
		text += "; gaps filled in"
	}
	if c.Pooled {
		text += "; rare ones are pooled"
	}
	return text
}

func trainingValues(c *encode.Column) string {
	date := func(seconds float64) string { return time.Unix(int64(seconds), 0).UTC().Format(time.DateOnly) }
	switch {
	case c.Text != nil:
		return plaintext.Counted(len(c.Text.Terms), "term")
	case c.Nominal:
		return plaintext.Counted(c.Levels(), "id")
	case c.Format.Kind == data.KindCategory:
		short := shortNames(c.Categories[:min(len(c.Categories), mostListed)])
		return listed(c.Categories, func(name string) string { return cmp.Or(short[name], name, "(missing)") })
	case c.Format.Kind == data.KindDate:
		return date(c.Min) + " to " + date(c.Max)
	case c.Min == 0 && c.Max == 0:
		return "" // given weights record no range
	}
	return bound(c.Min) + " to " + bound(c.Max)
}

// bound writes a cell's value, which may be a year or a latitude: ungrouped, to seven digits.
func bound(x float64) string {
	if size := math.Abs(x); size >= 1e6 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 7, 64)
}

// importance takes fewer rows and shuffles for a larger model, so that a report takes seconds.
func (w *writer) importance(ctx context.Context) section {
	const usualWork, mostWork = 1e11, 2e12 // multiply-adds
	const scoringWork = 2e5                // what scoring a row costs beside the network, on that scale
	const fewestRows, mostRows = 200, 5000
	s := section{ID: "importance", Heading: "What the model relies on"}
	rowWork := float64(len(w.parts.Inputs.Columns)) * (scoringWork + float64(len(w.parts.Members)*len(w.parts.Members[0])))
	o := study.ImportanceOptions{Repeats: 5, Seed: w.Seed, Progress: w.Progress}
	if o.Rows = int(min(mostRows, usualWork/rowWork/float64(o.Repeats))); o.Rows < fewestRows {
		o.Rows, o.Repeats = fewestRows, 2
	}
	rows := min(o.Rows, w.Set.Rows())
	if rowWork*float64(rows*o.Repeats) > mostWork {
		s.Lead = "With so many columns and so large a model this takes long, so it is left to mlp importance."
		return s
	}
	columns, err := study.Importance(ctx, w.Model, w.Set, o)
	if err != nil {
		s.add(nil, err)
		return s
	}
	s.Lead = fmt.Sprintf("Each column was shuffled %d times among %s. Columns that stand in for each other share their importance, so each can look small.",
		o.Repeats, plaintext.Counted(rows, "row"))
	w.importances = columns
	var options []plot.Option
	if image, ok := w.Set.Inputs().Image(); ok {
		options = []plot.Option{plot.ImageSize(image.Height, image.Width), plot.ColumnMajor(image.ColumnMajor)}
	}
	s.add(plot.Importance(w.Model, columns, append(options, w.Plots...)...))
	return s
}
