package tabular

import (
	"errors"
	"fmt"
)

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
	b := NewBuilder("", Options{})
	if err := b.SetNames(names); err != nil {
		return nil, err
	}
	rows := len(columns[0].numbers) + len(columns[0].texts)
	for _, c := range columns {
		if n := len(c.numbers) + len(c.texts); n != rows {
			return nil, fmt.Errorf("column %q has %d rows, but column %q has %d", c.name, n, names[0], rows)
		}
	}
	cells := make([]Cell, len(columns))
	for row := range rows {
		for i, c := range columns {
			if len(c.numbers) > 0 {
				cells[i] = NumberCell(c.numbers[row])
			} else {
				cells[i] = TextCell(c.texts[row])
			}
		}
		if err := b.Add(row+1, cells); err != nil {
			return nil, err
		}
	}
	b.lines = nil // messages count rows, not lines
	return b.Table()
}

// FromArray returns a table over a, without copying it. The first dimension is
// the rows and the others are flattened. Its columns have no names, are all
// used, and are matched by position. Three dimensions are taken as images.
func FromArray(a *Array) *Table {
	s := &source{array: a, height: 1, width: 1}
	for i, n := range a.shape {
		if i == 0 {
			s.height = n
		} else {
			s.width *= n
		}
	}
	if len(a.shape) == 3 || len(a.shape) == 4 && a.shape[3] == 1 {
		s.image = Image{Height: a.shape[1], Width: a.shape[2]}
	} else if len(a.shape) == 4 && a.shape[1] == 1 {
		s.image = Image{Height: a.shape[2], Width: a.shape[3]}
	}
	return &Table{source: s}
}

// FromRows returns a table over row-major values, without copying them.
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
