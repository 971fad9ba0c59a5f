package data

import (
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
)

// Options override what is otherwise inferred from a file. The zero value of
// each field leaves it to be inferred.
type Options struct {
	Header  Header
	Types   map[string]Kind // by column
	Missing []string        // further cells that mean "no value", in any column
	Drop    []string        // columns to leave out
	Use     []string        // columns to use although they look like ids, constants or free text
	Keep    []string        // columns whose Text must be exactly what the file holds
	Decimal Decimal
	Dates   DateOrder

	// DateLayouts gives, by column, how dates are spelled, in strftime's notation: "%d.%m.%Y %Hh%M".
	DateLayouts map[string]string
	// Skip and SkipLast are how many lines at the top and at the end of a text file, or rows of a
	// sheet, are no part of the table. SkipLast counts back from the last one that is not blank.
	Skip, SkipLast int

	// Expect is set by a model's ReadOptions, so that a file to predict from, which
	// may be too short to infer from, is read as the training file was.
	Expect *Layout
}

// A Layout outlines a training file. It is a struct of Names, the columns that a
// model reads or nil if the file had no header; Columns, the number that it had; and
// Inputs, the number that the model reads.
type Layout = infer.Layout

// A Kind is a string that says how a column's cells are read.
type Kind = notation.Kind

// The kinds of column.
const (
	KindNumber   Kind = notation.KindNumber   // "number"
	KindCategory Kind = notation.KindCategory // "category"
	KindDate     Kind = notation.KindDate     // "date"
	KindTime     Kind = notation.KindTime     // "time": a time of day or a duration, read as a number of days
	KindText     Kind = notation.KindText     // "text": words, in any script
)

// A Decimal is a string that names the mark before a number's fraction. The
// other mark may then group thousands.
type Decimal = notation.Decimal

// The decimal marks.
const (
	DecimalPoint Decimal = notation.Point // "point"
	DecimalComma Decimal = notation.Comma // "comma"
)

// A DateOrder is a string that settles dates such as 01/02/2024.
type DateOrder = notation.DateOrder

// The orders of day, month and year. A year of four digits may always lead.
const (
	DayFirst   DateOrder = notation.DayFirst   // "dmy"
	MonthFirst DateOrder = notation.MonthFirst // "mdy"
	YearFirst  DateOrder = notation.YearFirst  // "ymd"
)

// A Header is a string that says whether a file's first row names its columns.
type Header = infer.Header

// The answers; the zero Header is detected.
const (
	HeaderYes Header = infer.HeaderYes // "yes"
	HeaderNo  Header = infer.HeaderNo  // "no"
)
