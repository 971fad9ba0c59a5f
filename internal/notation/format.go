// Package notation reads one cell: a number, a measure, a date, a time or a yes or no, as people and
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
// true/false columns of a multi-label target. KindText is in no Format, as words are
// read as categories are.
const (
	KindNumber   Kind = "number"
	KindCategory Kind = "category"
	KindDate     Kind = "date"
	KindFlag     Kind = "flag"
	KindText     Kind = "text"
)

// KindTime is what users call times of day and durations. Their Format is of KindNumber, with a Clock.
const KindTime Kind = "time"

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
	Unit    string    `json:"unit,omitempty"`   // what may stand beside a number, as CutUnit gives it
	Clock   Clock     `json:"clock,omitempty"`  // set if the numbers are times, in days
	Layout  string    `json:"layout,omitempty"` // of dates, as NewLayout takes it
}

// ShownKind returns the kind as a user would give it.
func (f Format) ShownKind() Kind {
	if f.Clock != "" {
		return KindTime
	}
	return f.Kind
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
	case f.Clock != "" && f.Clock != Hours && f.Clock != Minutes:
		return fmt.Errorf("%q is not a way to write times", f.Clock)
	case f.Layout != "":
		if _, err := NewLayout(f.Layout); err != nil {
			return message.New("%v %s: %v", message.DateLayout, message.Quote(f.Layout), err)
		}
	}
	return nil
}

// Bad stands for a cell that is neither a value nor missing.
var Bad = math.Inf(1)

// A Parser gives the values of cells under one format: a number, a date as seconds
// since 1970, a time as days, 0 or 1 for a flag, NaN for a missing cell, or Bad.
type Parser struct {
	Format
	missing []float64 // numbers that mean missing, such as -999
	layout  *Layout
}

// NewParser returns the Parser for a format.
func NewParser(format Format) Parser {
	p := Parser{Format: format}
	if format.Layout != "" {
		p.layout, _ = NewLayout(format.Layout) // Validate reports an error
	}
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
	switch {
	case p.Kind == KindDate:
		value, ok = p.date(text)
	case p.Kind == KindFlag:
		value, ok = parseFlag(text)
	case p.Clock != "":
		if value, ok = ParseTime(text, p.Clock); ok {
			return value // 24:00 is not the missing number 1
		}
	default:
		value, ok = p.number(text)
	}
	switch {
	case !ok:
		return Bad
	case p.IsMissing(value):
		return math.NaN()
	}
	return value
}

// date falls back from the layout on spellings that leave no doubt, such as a program's own.
func (p *Parser) date(text string) (float64, bool) {
	if p.layout != nil {
		if seconds, ok := p.layout.Parse(text); ok {
			return seconds, true
		}
	}
	return ParseDate(text, p.Dates)
}

func (p *Parser) number(text string) (float64, bool) {
	value, ok := ParseNumber(text, p.Decimal)
	if ok || p.Unit == "" {
		return value, ok
	}
	if number, unit, found := CutUnit(text); found && unit == p.Unit {
		return ParseNumber(number, p.Decimal)
	}
	return 0, false
}

// Plain reads a number that ScanPlain gave, or that is Typed.
func (p *Parser) Plain(value float64, f Form) float64 {
	if p.layout != nil && !p.IsMissing(value) {
		return p.Text(Cell{Value: value, Form: f}.String())
	}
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
	case p.Clock != "":
		ok = f == Typed // a written 90 may be seconds as well as days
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
