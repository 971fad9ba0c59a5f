package tabular

import (
	"iter"
	"slices"
)

// A Row is one row's cells, and the place that they came from.
type Row struct {
	File  string
	Line  int
	Cells []Cell
}

// Number returns a cell that came as a number, as from Parquet or a workbook, and false for one
// that came as text. No decimal mark applies to the former, as one would to its Text.
func (t *Table) Number(row, column int) (float64, bool) {
	row, column = t.SourceRow(row), t.sourceColumn(column)
	if t.array != nil {
		return t.array.values.at(row*t.width + column), true
	}
	if value, f := t.stored[column].at(row); f == formTyped {
		return value, true
	}
	return 0, false
}

// Gather returns a table of rows from any number of files that have t's columns. It
// is read by t's options, with further columns dropped, and its messages give each
// row's own file and line. A row's Cells are not kept.
func (t *Table) Gather(name string, drop []string, rows iter.Seq[Row]) (*Table, error) {
	b := &Builder{Normalize: t.normalize, Semicolons: t.semicolons, name: name, options: t.options, given: true}
	b.options.Drop = slices.Concat(b.options.Drop, drop)
	var header []string
	if t.Named() {
		header = t.Names()
	}
	for i := range header {
		if t.array == nil && t.stored[t.sourceColumn(i)].unnamed {
			header[i] = ""
		}
	}
	if err := b.begin(0, header, t.Width()); err != nil {
		return nil, err
	}
	for row := range rows {
		if n := len(b.lines); n == 0 || b.lines[n-1].file != row.File {
			b.lines = append(b.lines, lineRun{b.rows, row.Line, row.File})
		}
		if err := b.Add(row.Line, row.Cells); err != nil {
			return nil, err
		}
		b.lines[len(b.lines)-1].file = row.File
	}
	return b.Table()
}
