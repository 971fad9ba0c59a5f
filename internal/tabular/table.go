// Package tabular implements the tables and sets of package data: it stores cells, pairs
// inputs with targets, and splits rows. It guesses nothing: it sums its cells up for
// package infer, and reads them by the answers.
//
// What data does not pass on is for the rest of this module: a Builder for the
// readers of files, and a table's columns as numbers or codes for the encoding.
package tabular

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// A Table is rows of cells under named columns. Its methods count rows and
// columns from 0; only a column given as text, such as "3", counts from 1.
type Table struct {
	*source
	rows    []int // rows of the source; nil for all
	columns []int // columns of the source; nil for all
}

// Of converts a *data.Table, at no cost: tabular.Of(t).ReadRow(dst, 0).
type Of = *Table

// A source is the cells that a table and its views share.
type source struct {
	outline       infer.Outline
	height, width int
	lines         []lineRun // nil if messages count rows
	normalize     func(string) string
	notes         Notes
	fromText      bool         // it was a file of text or a sheet, which may hold totals
	totals        infer.Totals // in a file for a model, where they stay, since every row gets a prediction

	stored []column // either this,
	array  *Array   // or this
	image  Image

	columnsBefore, columnsAfter int // of the file, where its labels and sparse features are stored apart

	classifier *infer.Classifier
	guesses    *infer.Table // nil for an array
	profile    *Profile     // of all the rows that these are a sample of
}

// A lineRun says that from this row on, rows lie on consecutive lines.
type lineRun struct {
	row, line int
	file      string // if not the table's own
}

// An Image is the shape of the picture that each row holds.
type Image struct {
	Height      int  `json:"height"`
	Width       int  `json:"width"`
	ColumnMajor bool `json:"column_major,omitempty"`
}

// with returns the table with a changed copy of its source.
func (t *Table) with(change func(*source)) *Table {
	s := *t.source
	change(&s)
	return &Table{&s, t.rows, t.columns}
}

// guessAnew bases the guesses on the source's own cells.
func (s *source) guessAnew() {
	if s.array == nil && s.profile == nil {
		s.guesses = infer.NewTable(s.outline, ownCells{&Table{source: s}})
	}
}

// WithName returns the table under the name that messages call it by.
func (t *Table) WithName(name string) *Table {
	return t.with(func(s *source) {
		s.outline.Name = name
		s.guessAnew()
	})
}

// WithImage returns the table with each row taken as a picture.
func (t *Table) WithImage(image Image) (*Table, error) {
	if image.Height < 1 || image.Width < 1 || t.Width()%image.Height != 0 || t.Width()/image.Height != image.Width {
		return nil, t.Errorf("rows of %d values are not images of %d×%d", t.Width(), image.Height, image.Width)
	}
	return t.with(func(s *source) { s.image = image }), nil
}

// Widen returns a chunk with as many of the empty columns that it lost as make it so wide.
func (t *Table) Widen(width int) *Table {
	if t.Width() >= width || width > len(t.stored) {
		return t
	}
	return t.with(func(s *source) {
		s.width, s.outline.Given = width, s.outline.Given[:width]
		s.guessAnew()
	})
}

// Image returns the shape of the picture in each row, if that is known.
func (t *Table) Image() (Image, bool) {
	return t.image, t.image.Height > 0 && t.image.Height*t.image.Width == t.Width()
}

// Name returns what messages call the table: its file, as a rule.
func (t *Table) Name() string { return t.outline.Name }

// zero reports whether the table is nil, or was not made by this package.
func (t *Table) zero() bool { return t == nil || t.source == nil }

// Rows returns the number of rows.
func (t *Table) Rows() int {
	if t.zero() {
		return 0
	}
	if t.rows != nil {
		return len(t.rows)
	}
	return t.height
}

// Width returns the number of columns.
func (t *Table) Width() int {
	if t.zero() {
		return 0
	}
	if t.columns != nil {
		return len(t.columns)
	}
	return t.width
}

// Named reports whether the columns have names of their own.
func (t *Table) Named() bool {
	_, numbered := t.Features()
	return numbered || t.outline.Names != nil
}

// Names returns the columns' names. Without a header they are "column 1" and so on.
func (t *Table) Names() []string {
	names := make([]string, t.Width())
	for i := range names {
		names[i] = t.ColumnName(i)
	}
	return names
}

// Position returns a column's place in the file, from 0, and how many columns
// the file has. They differ from column and Width once targets are set apart.
func (t *Table) Position(column int) (position, of int) {
	return t.columnsBefore + t.sourceColumn(column), t.columnsBefore + t.width + t.columnsAfter
}

// Dropped reports whether Options.Drop names a column.
func (t *Table) Dropped(column int) bool {
	return t.array == nil && t.outline.Given[t.sourceColumn(column)].Drop
}

// Text returns a cell as it was written; see data.Table.Text.
func (t *Table) Text(row, column int) string {
	if t.array != nil {
		return t.array.values.text(t.SourceRow(row)*t.width + t.sourceColumn(column))
	}
	return t.Cell(row, column).String()
}

// Cell returns a cell as it is stored.
func (t *Table) Cell(row, column int) Cell {
	column = t.sourceColumn(column)
	value, f := t.at(t.SourceRow(row), column)
	switch {
	case f == notation.Text:
		return TextCell(string(t.stored[column].texts.entry(int(value))))
	case math.IsNaN(value):
		return Cell{}
	}
	return Cell{Value: value, Form: f}
}

// Value reads one cell.
func (t *Table) Value(row, column int, p *notation.Parser) float64 {
	return p.Cell(t.Cell(row, column))
}

func (s *source) at(row, column int) (float64, notation.Form) {
	if s.array != nil {
		return s.array.values.at(row*s.width + column), notation.Typed
	}
	return s.stored[column].at(row)
}

// Search returns the row and column of each row's first text that matches, in order. It
// passes over files that store their names apart, which are no reports and have no captions.
func (t *Table) Search(match func(text []byte) bool) (found [][2]int) {
	for column := 0; column < t.Width() && t.fromText; column++ {
		c, matches := &t.stored[t.sourceColumn(column)], make(map[int]bool)
		for i := range c.texts.size() {
			if match(c.texts.entry(i)) {
				matches[i] = true
			}
		}
		for row := 0; row < t.Rows() && len(matches) > 0; row++ {
			if value, f := c.at(t.SourceRow(row)); f == notation.Text && matches[int(value)] {
				found = append(found, [2]int{row, column})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b [2]int) int { return a[0] - b[0] })
	return slices.CompactFunc(found, func(a, b [2]int) bool { return a[0] == b[0] })
}

// Subset returns a view of the given rows, which must exist. No cell is copied.
func (t *Table) Subset(rows []int) *Table {
	view := &Table{t.source, make([]int, len(rows)), t.columns}
	for i, row := range rows {
		view.rows[i] = t.SourceRow(row)
	}
	return view
}

// SourceRow returns a row's place in the table that this one is a view of.
func (t *Table) SourceRow(row int) int {
	if t.rows != nil {
		return t.rows[row]
	}
	return row
}

// Slice returns a view of the rows from ≤ row < to.
func (t *Table) Slice(from, to int) *Table {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return t.Subset(rows)
}

// EvenRows returns at most n of so many rows, evenly spaced.
func EvenRows(rows, n int) []int {
	chosen := make([]int, min(rows, n))
	for i := range chosen {
		chosen[i] = i * rows / len(chosen)
	}
	return chosen
}

// Line returns the line of its file that a row starts on, or else its number from 1.
func (t *Table) Line(row int) int {
	place := t.Place(row)
	return max(place.Line, place.Row)
}

// Place returns a row's place.
func (t *Table) Place(row int) message.Place {
	row = t.SourceRow(row)
	if t.lines == nil {
		return message.Place{File: t.Name(), Row: row + 1}
	}
	run := t.lines[sort.Search(len(t.lines), func(i int) bool { return t.lines[i].row > row })-1]
	return message.Place{File: cmp.Or(run.file, t.Name()), Line: run.line + row - run.row}
}

func (t *Table) sourceColumn(column int) int {
	if t.columns != nil {
		return t.columns[column]
	}
	return column
}

// pick returns a view of the given columns, and one of all the others.
func (t *Table) pick(columns []int) (picked, rest *Table) {
	if t.Labels() != nil && slices.Equal(columns, []int{t.width - 1}) {
		return t.pickLabels()
	}
	picked, rest = &Table{t.source, t.rows, []int{}}, &Table{t.source, t.rows, []int{}}
	for _, column := range columns {
		picked.columns = append(picked.columns, t.sourceColumn(column))
	}
	for column := range t.Width() {
		if !slices.Contains(columns, column) {
			rest.columns = append(rest.columns, t.sourceColumn(column))
		}
	}
	return picked, rest
}

// Errorf returns a message about the whole table.
func (t *Table) Errorf(format string, args ...any) *message.Message {
	return message.New(format, args...).In(t.Name())
}

// Mend advises to fix a bad cell, or else to give a setting, as suits where the rows came from.
func (t *Table) Mend(m *message.Message, otherwise string, args ...any) error {
	return t.outline.Mend(m, "", otherwise, args...)
}
