package tabular

import (
	"math"
	"reflect"
	"strings"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// A Format is how a column is written.
type Format = notation.Format

// A ColumnReader fills dst with one column's values, starting at a row.
// A missing value is NaN; a date is seconds since 1970.
type ColumnReader func(dst []float64, from int)

// Reader returns a column as numbers, dates or flags, or an error that names
// the first cell that is not one.
func (t *Table) Reader(column int, format Format) (ColumnReader, error) {
	at := t.sourceColumn(column)
	value, suspect := func(row int) float64 { return t.array.values.at(row*t.width + at) }, true
	if t.array == nil {
		var err error
		if format, err = t.guesses.Settle(at, format); err != nil {
			return nil, err
		}
		c := &t.stored[at]
		r := c.reading(format)
		if c.texts.size() == 0 && c.plain.ReadsAsStored(format) {
			return func(dst []float64, from int) { c.read(dst, from, t.rows) }, nil
		}
		value, suspect = r.value, r.suspect
	}
	for row := 0; suspect && row < t.Rows(); row++ {
		v := value(t.SourceRow(row))
		if math.IsInf(v, 0) || format.Kind == notation.KindFlag && v != 0 && v != 1 && !math.IsNaN(v) {
			return nil, t.unreadable(row, column, format)
		}
	}
	return func(dst []float64, from int) {
		for i := range dst {
			dst[i] = value(t.SourceRow(from + i))
		}
	}, nil
}

func (t *Table) unreadable(row, column int, format Format) error {
	at, text := t.sourceColumn(column), strings.TrimSpace(t.Text(row, column))
	if t.array == nil {
		return t.guesses.Unreadable(at, infer.Example{Text: text, Place: t.Place(row)}, format, "")
	}
	wanted := "a " + string(format.Kind)
	if format.Kind == notation.KindFlag {
		wanted = "0 or 1"
	}
	return message.New("%s holds %s, which is not %s", t.label(column), message.Quote(text), wanted).
		At(t.Place(row)).
		Advise("fix the value, or make it NaN if it is missing")
}

// ReadColumn returns all that Reader would give.
func (t *Table) ReadColumn(column int, format Format) ([]float64, error) {
	read, err := t.Reader(column, format)
	if err != nil {
		return nil, err
	}
	values := make([]float64, t.Rows())
	read(values, 0)
	return values, nil
}

// IsArray reports whether the table is whole rows of an Array, which ReadRow gives.
func (t *Table) IsArray() bool { return t.array != nil && t.columns == nil && !t.Named() }

// ReadRow copies a row of an array into dst[:t.Width()].
func (t *Table) ReadRow(dst []float64, row int) {
	t.array.values.read(dst[:t.width], t.SourceRow(row)*t.width)
}

// Float32s returns the caller's own slice if the table is all of a float32
// array, and otherwise nil.
func (t *Table) Float32s() []float32 {
	if !t.IsArray() || t.rows != nil {
		return nil
	}
	values, _ := t.array.values.(typed[float32])
	return values
}

// A reading turns one column's cells into values under one format.
type reading struct {
	notation.Parser
	column  *column
	entries []float64 // by dictionary entry
	suspect bool      // some cell may be bad
}

func (c *column) reading(format Format) *reading {
	if r := c.last.Load(); r != nil && reflect.DeepEqual(r.Format, format) {
		return r
	}
	r := &reading{notation.NewParser(format), c, make([]float64, c.texts.size()), !c.plain.Fits(format)}
	for i := range r.entries {
		r.entries[i] = r.Text(c.entry(i))
		r.suspect = r.suspect || r.entries[i] == notation.Bad
	}
	c.last.Store(r)
	return r
}

func (r *reading) value(row int) float64 {
	value, f := r.column.at(row)
	if f == notation.Text {
		return r.entries[int(value)]
	}
	return r.Plain(value, f)
}

// formatsSoFar returns how each column was last read, in this chunk or an earlier one.
func (s *source) formatsSoFar() []Format {
	formats := make([]Format, len(s.stored))
	copy(formats, s.outline.Earlier)
	for i := range formats {
		if r := s.stored[i].last.Load(); r != nil {
			formats[i] = r.Format
		}
	}
	return formats
}
