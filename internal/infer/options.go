package infer

import (
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Options override guesses. They are data.Options, which describes each.
type Options struct {
	Header                   Header
	Types                    map[string]notation.Kind
	Missing, Drop, Use, Keep []string
	Decimal                  notation.Decimal
	Dates                    notation.DateOrder
	DateLayouts              map[string]string
	Skip, SkipLast           int
	Expect                   *Layout // set if the file is read for a model
}

// A Header says whether a file's first row names its columns.
type Header string

// The answers; the zero Header is detected.
const (
	HeaderYes Header = "yes"
	HeaderNo  Header = "no"
)

// A Layout is the outline of the file that a model was trained on.
type Layout struct {
	Names   []string // the columns that matter; nil if the file had no header
	Columns int      // how many it had
	Inputs  int      // how many of them the model reads; 0 if that is not known
	// Sparse says that the model takes sparse rows. Names then has only the first column's.
	Sparse bool
}

// Validate reports an option that holds none of its constants.
func (o Options) Validate() error {
	if o.Header != "" && o.Header != HeaderYes && o.Header != HeaderNo {
		return message.New("%v is yes or no, not %q", message.Header, o.Header)
	}
	for column, kind := range o.Types {
		if kind != notation.KindNumber && kind != notation.KindCategory && kind != notation.KindDate &&
			kind != notation.KindTime && kind != notation.KindText {
			return message.New("%v for column %q is number, category, date, time or text, not %q", message.Type, column, kind)
		}
	}
	for _, layout := range o.DateLayouts {
		if err := (notation.Format{Kind: notation.KindDate, Layout: layout}).Validate(); err != nil {
			return err
		}
	}
	if o.Skip < 0 || o.SkipLast < 0 {
		return message.New("%v and %v are numbers of lines, 0 or more", message.Skip, message.SkipLast)
	}
	return notation.Format{Kind: notation.KindNumber, Decimal: o.Decimal, Dates: o.Dates}.Validate()
}
