// Package notation reads one cell: a number, a date or a yes or no, as people and
// programs write them. Which of these a column holds is for package infer to guess.
package notation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/message"
)

// A Kind says how a column's cells are read.
type Kind string

// The kinds of column. KindFlag is never inferred: it reads the 0/1, yes/no or
// true/false columns of a multi-label target.
const (
	KindNumber   Kind = "number"
	KindCategory Kind = "category"
	KindDate     Kind = "date"
	KindFlag     Kind = "flag"
)

// A Decimal is the mark before a number's fraction. The other mark may then group thousands.
type Decimal string

// The decimal marks.
const (
	Point Decimal = "point"
	Comma Decimal = "comma"
)

// A DateOrder settles dates such as 01/02/2024.
type DateOrder string

// The orders of day, month and year. A year of four digits may always lead.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// A Format is how one column was written in the training file. A model stores it, so
// that later files are read by the same rules whatever their own rows would suggest.
type Format struct {
	Kind    Kind      `json:"kind"`
	Decimal Decimal   `json:"decimal,omitempty"`
	Grouped bool      `json:"grouped,omitempty"` // thousands were marked
	Dates   DateOrder `json:"dates,omitempty"`
	Between string    `json:"between,omitempty"` // what parted day and month, such as "/"
	Missing []string  `json:"missing,omitempty"`
}

// Validate reports a field that holds none of its constants.
func (f Format) Validate() error {
	switch {
	case f.Kind != KindNumber && f.Kind != KindCategory && f.Kind != KindDate && f.Kind != KindFlag:
		return fmt.Errorf("%q is not a kind of column", f.Kind)
	case f.Decimal != "" && f.Decimal != Point && f.Decimal != Comma:
		return message.New("%v is point or comma, not %q", message.Decimal, f.Decimal)
	case f.Dates != "" && f.Dates != DayFirst && f.Dates != MonthFirst && f.Dates != YearFirst:
		return message.New("%v is dmy, mdy or ymd, not %q", message.Dates, f.Dates)
	}
	return nil
}

// Bad stands for a cell that is neither a value nor missing.
var Bad = math.Inf(1)

// A Parser gives the values of cells under one format: a number, a date as seconds
// since 1970, 0 or 1 for a flag, NaN for a missing cell, or Bad.
type Parser struct {
	Format
	missing []float64 // numbers that mean missing, such as -999
}

// NewParser returns the Parser for a format.
func NewParser(format Format) Parser {
	p := Parser{Format: format}
	for _, token := range format.Missing {
		if value, ok := ParseNumber(token, format.Decimal); ok {
			p.missing = append(p.missing, value)
		}
	}
	return p
}

// IsMissing reports whether the format takes a number to mean missing.
func (p *Parser) IsMissing(value float64) bool { return slices.Contains(p.missing, value) }

// Text reads a cell that has no spaces round it.
func (p *Parser) Text(text string) float64 {
	if slices.Contains(p.Missing, text) || MeansMissing(text) {
		return math.NaN()
	}
	var value float64
	var ok bool
	switch p.Kind {
	case KindDate:
		value, ok = ParseDate(text, p.Dates)
	case KindFlag:
		value, ok = parseFlag(text)
	default:
		value, ok = ParseNumber(text, p.Decimal)
	}
	switch {
	case !ok:
		return Bad
	case p.IsMissing(value):
		return math.NaN()
	}
	return value
}

// Plain reads a number that ScanPlain gave, or that is Typed.
func (p *Parser) Plain(value float64, f Form) float64 {
	if f.Decimals() > 0 && f.HasComma() != (p.Decimal == Comma) {
		if !f.MayGroup(value) {
			return Bad
		}
		value = math.Round(value * 1000)
	}
	ok := true
	switch {
	case p.IsMissing(value):
		return math.NaN()
	case p.Kind == KindDate:
		value, ok = NumberAsDate(value, f)
	case p.Kind == KindFlag:
		ok = value == 0 || value == 1
	}
	if !ok {
		return Bad
	}
	return value
}

// Cell reads any cell.
func (p *Parser) Cell(c Cell) float64 {
	if c.Form == Text {
		return p.Text(strings.TrimSpace(c.Text))
	}
	return p.Plain(c.Value, c.Form)
}
