package data

import (
	"iter"
	"slices"
)

// A Row is the text of one row's cells, and the place that they came from.
type Row struct {
	File  string
	Line  int
	Cells []string
}

// Gather returns a table of rows from any number of files that have t's columns. It
// is read by t's options, with further columns dropped, and its messages give each
// row's own file and line. A row's Cells are not kept.
func (t *Table) Gather(name string, drop []string, rows iter.Seq[Row]) (*Table, error) {
	b := &Builder{Normalize: t.normalize, name: name, options: t.options, given: true}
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
	var cells []Cell
	for row := range rows {
		cells = cells[:0]
		for _, text := range row.Cells {
			cells = append(cells, TextCell(text))
		}
		if n := len(b.lines); n == 0 || b.lines[n-1].file != row.File {
			b.lines = append(b.lines, lineRun{b.rows, row.Line, row.File})
		}
		if err := b.Add(row.Line, cells); err != nil {
			return nil, err
		}
		b.lines[len(b.lines)-1].file = row.File
	}
	return b.Table()
}
