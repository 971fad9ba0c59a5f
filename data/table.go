// Package data holds tables, and the sets of inputs and targets that models are
// trained on.
//
//	table, err := csvfile.Read(f)        // or another package under format, or NewTable
//	set, err := table.Classes("species") // or Values, Labels, Set
//	folds, err := set.Folds(5, seed)     // or HoldOut, GroupFolds, TimeFolds
//	train := set.Subset(folds[0].Train)
//
// Numbers that are already in memory go straight to NewClassSet or NewValueSet.
//
// A Table keeps every cell as it was written. Whether a column holds numbers,
// categories or dates is inferred from all its rows when it is trained on, and
// is given by the model when it is predicted from. Tables and sets never
// change, and are safe to use from many goroutines.
//
// An int counts rows and columns from 0. A column given as a string is a name,
// or else a number from 1, as on the command line.
package data

import (
	"errors"
	"fmt"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// A Table is rows of cells under named columns.
type Table tabular.Table

func asTable(t *tabular.Table, err error) (*Table, error) { return (*Table)(t), err }

// A Column is a name and its values, for NewTable.
type Column struct {
	name    string
	numbers []float64
	texts   []string
}

// Numbers returns a column of numbers, in which NaN is a missing value.
func Numbers(name string, values []float64) Column { return Column{name: name, numbers: values} }

// Texts returns a column whose cells are read as those of a file would be.
func Texts(name string, values []string) Column { return Column{name: name, texts: values} }

// NewTable returns a table of the given columns.
func NewTable(columns ...Column) (*Table, error) {
	if len(columns) == 0 {
		return nil, errors.New("a table needs at least one column")
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	b := tabular.NewBuilder("", infer.Options{})
	if err := b.SetNames(names); err != nil {
		return nil, err
	}
	rows := len(columns[0].numbers) + len(columns[0].texts)
	for _, c := range columns {
		if n := len(c.numbers) + len(c.texts); n != rows {
			return nil, fmt.Errorf("column %q has %d rows, but column %q has %d", c.name, n, names[0], rows)
		}
	}
	cells := make([]tabular.Cell, len(columns))
	for row := range rows {
		for i, c := range columns {
			if len(c.numbers) > 0 {
				cells[i] = tabular.NumberCell(c.numbers[row])
			} else {
				cells[i] = tabular.TextCell(c.texts[row])
			}
		}
		if err := b.Add(0, cells); err != nil {
			return nil, err
		}
	}
	return asTable(b.Table())
}

// FromArray returns a table over a, without copying it. The first dimension is
// the rows and the others are flattened. Its columns have no names, are all
// used, and are matched by position. Three dimensions are taken as images.
func FromArray(a *Array) *Table { return (*Table)(tabular.FromArray((*tabular.Array)(a))) }

// FromRows is FromArray for row-major values, width to a row.
func FromRows[T Number](values []T, width int) (*Table, error) {
	if width < 1 || len(values)%width != 0 {
		return nil, fmt.Errorf("%d values do not make whole rows of %d", len(values), width)
	}
	a, err := NewArray(values, len(values)/width, width)
	if err != nil {
		return nil, err
	}
	return FromArray(a), nil
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return tabular.Of(t).Rows() }

// Width returns the number of columns.
func (t *Table) Width() int { return tabular.Of(t).Width() }

// Named reports whether the columns have names of their own.
func (t *Table) Named() bool { return tabular.Of(t).Named() }

// Names returns the columns' names. Without a header they are "column 1" and so on.
func (t *Table) Names() []string { return tabular.Of(t).Names() }

// Find returns the index of a column. Where no name is equal, the only one that
// differs just in case, spaces, _, . or # will do.
func (t *Table) Find(column string) (int, error) { return tabular.Of(t).Find(column) }

// Text returns a cell as it was written, less the spaces round it. Numbers of
// more than 15 digits with a fraction, and exponents, are exact only in the
// columns of Options.Keep, which also keep their spaces.
func (t *Table) Text(row, column int) string { return tabular.Of(t).Text(row, column) }

// Line returns the line of its file that a row starts on, or else its number from 1.
func (t *Table) Line(row int) int { return tabular.Of(t).Line(row) }

// Subset returns a view of the given rows, which must exist. No cell is copied.
func (t *Table) Subset(rows []int) *Table { return (*Table)(tabular.Of(t).Subset(rows)) }

// Notices returns what the reader decided that the user should know.
func (t *Table) Notices() []string { return message.Library.Lines(tabular.Of(t).Notices()) }

// Name returns what messages call the table: its file, as a rule.
func (t *Table) Name() string { return tabular.Of(t).Name() }

// WithName returns the table under the name that messages call it by.
func (t *Table) WithName(name string) *Table { return (*Table)(tabular.Of(t).WithName(name)) }

// ColumnInfo says how a column would be used in training, and why. It is
// inferred from all the rows of the file, even for a view of some.
type ColumnInfo struct {
	Name    string
	Kind    Kind
	Used    bool   // false if it is left out
	Why     string // "3 distinct texts", "an id"
	Missing int    // cells with no value; not counted in arrays
	Err     error  // why it cannot be read without a further option
}

// Columns describes every column.
func (t *Table) Columns() []ColumnInfo {
	infos := make([]ColumnInfo, t.Width())
	for i, c := range tabular.Of(t).Columns() {
		infos[i] = ColumnInfo{Name: c.Name, Kind: c.Format.ShownKind(), Used: c.Used || c.Optional, Why: c.Why.Error(),
			Missing: c.Missing, Err: c.Err}
		if c.Words {
			infos[i].Kind = KindText
		}
	}
	return infos
}

// An Image is the shape of the picture that each row holds.
type Image struct {
	Height      int  `json:"height"`
	Width       int  `json:"width"`
	ColumnMajor bool `json:"column_major,omitempty"` // pixels run down the columns, as in MATLAB
}

// Image returns the shape of the picture in each row, if that is known.
func (t *Table) Image() (Image, bool) {
	image, ok := tabular.Of(t).Image()
	return Image(image), ok
}

// WithImage returns the table with each row taken as a picture.
func (t *Table) WithImage(image Image) (*Table, error) {
	return asTable(tabular.Of(t).WithImage(tabular.Image(image)))
}
