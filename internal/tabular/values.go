package tabular

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// A ColumnReader fills dst with one column's values, starting at a row.
// A missing value is NaN; a date is seconds since 1970.
type ColumnReader func(dst []float64, from int)

// Reader returns a column as numbers, dates or flags, or an error that names
// the first cell that is not one.
func (t *Table) Reader(column int, format Format) (ColumnReader, error) {
	column = t.sourceColumn(column)
	var value func(row int) float64
	suspect := true
	if t.array != nil {
		value = func(row int) float64 { return t.array.values.at(row*t.width + column) }
	} else {
		r, err := t.newReading(column, format)
		if err != nil {
			return nil, err
		}
		if r.plain && t.rows == nil {
			return r.cells.read, nil
		}
		value, suspect = r.value, r.suspect
	}
	for row := 0; suspect && row < t.Rows(); row++ {
		v := value(t.SourceRow(row))
		if math.IsInf(v, 0) || format.Kind == KindFlag && v != 0 && v != 1 && !math.IsNaN(v) {
			return nil, t.unreadable(t.SourceRow(row), column, format, "")
		}
	}
	return func(dst []float64, from int) {
		for i := range dst {
			dst[i] = value(t.SourceRow(from + i))
		}
	}, nil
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
func (t *Table) IsArray() bool { return t.array != nil && t.columns == nil }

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

// bad stands for a cell that is neither a value nor missing.
var bad = math.Inf(1)

// A reading turns one column's cells into values under one format.
type reading struct {
	cells   *cells
	format  Format
	entries []float64 // by dictionary entry
	missing []float64 // numbers that mean missing, such as -999
	other   form      // formComma or 0: the mark that is not the decimal one
	suspect bool      // some cell may be bad
	plain   bool      // every cell is a number, and its stored value
}

// newReading settles the decimal mark or date order, and reads the dictionary.
func (s *source) newReading(column int, format Format) (*reading, error) {
	format.Missing = union(format.Missing, s.options.Missing)
	if r := s.stored[column].last.Load(); r != nil && reflect.DeepEqual(r.format, format) {
		return r, nil
	}
	var err error
	format = s.asEarlier(column, format)
	switch format.Kind {
	case KindDate:
		between := s.stored[column].dateSeparator()
		format.Dates, err = s.dateOrder(column, format.orderWith(between))
		format.Between = cmp.Or(between, format.Between)
	case KindFlag:
	default:
		format.Decimal, format.Grouped, err = s.decimalMark(column, format)
	}
	c := &s.stored[column].cells
	r := &reading{cells: c, format: format, entries: make([]float64, c.texts.size()), other: formComma}
	r.suspect = c.marks.comma > 0 || format.Kind != KindNumber
	if format.Decimal == Comma {
		r.other, r.suspect = 0, c.marks.point > 0 || format.Kind != KindNumber
	}
	for _, token := range format.Missing {
		if value, ok := parseNumber(token, format.Decimal); ok {
			r.missing = append(r.missing, value)
		}
	}
	for i := range r.entries {
		r.entries[i] = r.parse(c.entry(i))
		r.suspect = r.suspect || r.entries[i] == bad
	}
	r.plain = !r.suspect && len(r.entries)+len(r.missing) == 0 &&
		(format.Decimal == Comma && c.marks.eitherPoint == 0 || format.Decimal != Comma && c.marks.eitherComma == 0)
	if err == nil {
		s.stored[column].last.Store(r)
	}
	return r, err
}

// union returns the sorted texts that are in a or b.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (r *reading) parse(text string) float64 {
	if slices.Contains(r.format.Missing, text) || meansMissing(text) {
		return math.NaN()
	}
	var value float64
	var ok bool
	switch r.format.Kind {
	case KindDate:
		value, ok = parseDate(text, r.format.Dates)
	case KindFlag:
		value, ok = parseFlag(text)
	default:
		value, ok = parseNumber(text, r.format.Decimal)
	}
	if !ok {
		return bad
	}
	if slices.Contains(r.missing, value) {
		return math.NaN()
	}
	return value
}

func (r *reading) value(row int) float64 {
	value, f := r.cells.at(row)
	if f == formText {
		return r.entries[int(value)]
	}
	if f&formDecimals != 0 && f&formComma == r.other {
		if !f.mayGroup(value) {
			return bad
		}
		value = math.Round(value * 1000)
	}
	if slices.Contains(r.missing, value) {
		return math.NaN()
	}
	if r.format.Kind == KindDate && !isWhole(value) {
		return dottedMonth(value, f)
	}
	if r.format.Kind == KindDate {
		return compactDate(value)
	}
	return value
}

// compactDate reads 20240131 in a column that is known to hold dates.
func compactDate(value float64) float64 {
	if digits := formatNumber(value); len(digits) == 8 && allDigits(digits) {
		if date, ok := parseDate(digits[:4]+"-"+digits[4:6]+"-"+digits[6:], ""); ok {
			return date
		}
	}
	return bad
}

// unreadable describes a bad cell. among counts the good ones, if that is known.
func (s *source) unreadable(row, column int, format Format, among string) error {
	text := strings.TrimSpace((&Table{source: s}).Text(row, column))
	wayOut := "fix the cell, or pass --missing " + argument(text)
	switch {
	case s.array != nil:
		wayOut = "fix the value, or make it NaN if it is missing"
	case format.Kind == KindNumber && isNumber(text):
		wayOut = "its decimal mark is not that of the others; fix the cell, or pass --decimal point or --decimal comma"
	case format.Kind == KindDate && isDate(text):
		wayOut = "its day and month are in another order; fix the cell, or pass --dates dmy, mdy or ymd"
	case format.Kind != KindDate && s.isTicked(column):
		wayOut = "if it marks a label, write 1 in the marked cells and 0 in the blank ones"
	case format.Kind == KindNumber && s.options.Expect == nil && s.holdsOnlyWords(column):
		wayOut = "no cell of the column is a number, so write it as numbers, or use it as categories"
	case among == "" && format.Kind == KindDate && isNumber(text):
		wayOut = "if it is a spreadsheet's serial number or a Unix time, write the column as dates, such as 2024-01-31; otherwise " + wayOut
	case among == "" && format.Kind == KindNumber && (isDate(text) || isFlag(text)):
		wayOut = "write the column as numbers, as it was in training"
	case among != "" && row == 0 && s.names == nil:
		wayOut += ", or --header=yes if this line is the header"
	case among != "" && !isInfinity(text):
		wayOut += fmt.Sprintf(" or --type %s=category", s.argument(column))
	}
	what := "which is not a " + string(format.Kind)
	if format.Kind == KindFlag {
		what = "which is not 0 or 1"
	}
	if among != "" {
		what = " among " + among
	} else {
		what = ", " + what
	}
	return fmt.Errorf("%s: %s holds %s%s; %s", s.place(row), s.label(column), quote(text), what, wayOut)
}

// isTicked reports whether a column holds ticks, and otherwise only blanks.
func (s *source) isTicked(column int) bool {
	c := &s.stored[column]
	for i := range c.texts.size() {
		if !slices.Contains([]string{"", "x", "X", "×", "✓", "✔"}, c.entry(i)) {
			return false
		}
	}
	return c.texts.size() > 1 && c.texts.cells() == s.height
}

// holdsOnlyWords reports whether --missing would leave a column no number.
func (s *source) holdsOnlyWords(column int) bool {
	c := &s.stored[column]
	for i := range c.texts.size() {
		if isNumber(c.entry(i)) {
			return false
		}
	}
	return s.height >= enoughToJudge && c.texts.cells() == s.height
}
