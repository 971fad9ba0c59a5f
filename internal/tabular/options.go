package tabular

import "fmt"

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

// A Decimal is the mark before a number's fraction. The other mark may then
// group thousands.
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

// A Header says whether a file's first row names its columns.
type Header string

// The answers; the zero Header is detected.
const (
	HeaderYes Header = "yes"
	HeaderNo  Header = "no"
)

// Options override what is otherwise inferred from a file. A column is given
// by its name or by its number from 1.
type Options struct {
	Header  Header
	Types   map[string]Kind // by column
	Missing []string        // further cells that mean "no value", in any column
	Drop    []string        // columns to leave out
	Use     []string        // columns to use although they look like ids, constants or free text
	Keep    []string        // columns whose Text must be exactly what the file holds
	Decimal Decimal
	Dates   DateOrder

	// Expect describes the file a model was trained on. It is set to read a
	// file for that model, where one row is too little to infer a header from.
	Expect *Layout
}

// A Layout is the outline of a file.
type Layout struct {
	Names   []string // the columns that matter; nil if the file had no header
	Columns int
}

func (o Options) validate() error {
	if o.Header != "" && o.Header != HeaderYes && o.Header != HeaderNo {
		return fmt.Errorf("--header is yes or no, not %q", o.Header)
	}
	for column, kind := range o.Types {
		if kind != KindNumber && kind != KindCategory && kind != KindDate {
			return fmt.Errorf("--type for column %q is number, category or date, not %q", column, kind)
		}
	}
	return Format{Kind: KindNumber, Decimal: o.Decimal, Dates: o.Dates}.Validate()
}

// A Format is how one column was written in the training file. A model stores
// it, so that later files are read by the same rules whatever their own rows
// would suggest.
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
		return fmt.Errorf("--decimal is point or comma, not %q", f.Decimal)
	case f.Dates != "" && f.Dates != DayFirst && f.Dates != MonthFirst && f.Dates != YearFirst:
		return fmt.Errorf("--dates is dmy, mdy or ymd, not %q", f.Dates)
	}
	return nil
}
