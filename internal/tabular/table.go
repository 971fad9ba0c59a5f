// Package tabular implements the tables and sets of package data: it stores cells,
// finds headers, infers how columns are read, and splits rows.
//
// What data does not pass on is for the rest of this module: a Builder for the
// readers of files, and a table's columns as numbers or codes for the encoding.
package tabular

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"sync"
	"sync/atomic"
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
	name          string
	height, width int
	names         []string // nil if the columns have none
	lines         []lineRun
	options       Options
	normalize     func(string) string
	notices       []string
	totals        []int    // rows that sum others
	chunk         bool     // the file has further rows
	semicolons    bool     // they part the file's cells
	earlier       []Format // by column, how the file's earlier chunks were read

	stored []column // either this,
	array  *Array   // or this
	image  Image

	commaLead   func() int  // decimal commas less decimal points, in all columns
	dottedDates func() bool // some column holds 31.01.2024
}

// A column is stored cells, what the options say of them, and what they suggest.
type column struct {
	cells
	kind      Kind
	drop, use bool
	unnamed   bool // the header's cell was empty
	once      sync.Once
	inferred  ColumnInfo
	last      atomic.Pointer[reading] // parsing a dictionary of dates is slow, so it is done once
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

// WithName returns the table under the name that messages call it by.
func (t *Table) WithName(name string) *Table {
	s := *t.source
	s.name = name
	return &Table{&s, t.rows, t.columns}
}

// WithImage returns the table with each row taken as a picture.
func (t *Table) WithImage(image Image) (*Table, error) {
	if image.Height < 1 || image.Width < 1 || t.Width()%image.Height != 0 || t.Width()/image.Height != image.Width {
		return nil, t.errorf("rows of %d values are not images of %d×%d", t.Width(), image.Height, image.Width)
	}
	s := *t.source
	s.image = image
	return &Table{&s, t.rows, t.columns}, nil
}

// Image returns the shape of the picture in each row, if that is known.
func (t *Table) Image() (Image, bool) {
	return t.image, t.image.Height > 0 && t.image.Height*t.image.Width == t.Width()
}

// Name returns what messages call the table: its file, as a rule.
func (t *Table) Name() string { return t.name }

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
func (t *Table) Named() bool { return t.names != nil }

// Names returns the columns' names. Without a header they are "column 1" and so on.
func (t *Table) Names() []string {
	names := make([]string, t.Width())
	for i := range names {
		names[i] = t.columnName(t.sourceColumn(i))
	}
	return names
}

// Position returns a column's place in the file, from 0, and how many columns
// the file has. They differ from column and Width once targets are set apart.
func (t *Table) Position(column int) (position, of int) { return t.sourceColumn(column), t.width }

// Notices returns what the reader decided that the user should know.
func (t *Table) Notices() []string { return slices.Clone(t.notices) }

// Text returns a cell as it was written, less the spaces round it. Numbers of
// more than 15 digits with a fraction, and exponents, are exact only in the
// columns of Options.Keep, which also keep their spaces.
func (t *Table) Text(row, column int) string {
	row, column = t.SourceRow(row), t.sourceColumn(column)
	if t.array == nil {
		return t.stored[column].text(row)
	}
	return t.array.values.text(row*t.width + column)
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

// Line returns the line of its file that a row starts on, or else its number from 1.
func (t *Table) Line(row int) int { return t.line(t.SourceRow(row)) }

// Place returns a row's place as messages give it: "sales.csv:5001".
func (t *Table) Place(row int) string { return t.place(t.SourceRow(row)) }

func (t *Table) sourceColumn(column int) int {
	if t.columns != nil {
		return t.columns[column]
	}
	return column
}

// pick returns a view of the given columns, and one of all the others.
func (t *Table) pick(columns []int) (picked, rest *Table) {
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

func (s *source) columnName(column int) string {
	if s.names != nil {
		return s.names[column]
	}
	return positionalName(column)
}

func positionalName(column int) string { return "column " + strconv.Itoa(column+1) }

// label names a column in a message.
func (s *source) label(column int) string {
	if name := s.columnName(column); name != positionalName(column) {
		return "column " + quote(name)
	}
	return positionalName(column)
}

// argument names a column as a flag takes it.
func (s *source) argument(column int) string {
	if name := s.columnName(column); name != positionalName(column) {
		return argument(name)
	}
	return strconv.Itoa(column + 1)
}

func (s *source) line(row int) int {
	run := s.runOf(row)
	return run.line + row - run.row
}

func (s *source) runOf(row int) lineRun {
	i := sort.Search(len(s.lines), func(i int) bool { return s.lines[i].row > row })
	if i == 0 {
		return lineRun{line: 1}
	}
	return s.lines[i-1]
}

func (s *source) place(row int) string {
	if s.lines != nil {
		return linePlace(cmp.Or(s.runOf(row).file, s.name), s.line(row))
	}
	return fmt.Sprintf("%s, row %d", cmp.Or(s.name, "the table"), row+1)
}

// isMissing reports whether --missing names a text.
func (s *source) isMissing(text string) bool { return slices.Contains(s.options.Missing, text) }

func (s *source) errorf(format string, args ...any) error {
	return namedError(s.name, format, args...)
}
