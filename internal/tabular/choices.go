package tabular

import (
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
)

// Choices are what the user said about reading a set, in place of guesses. A model keeps them,
// since other rows would not show which were needed.
type Choices struct {
	Columns []Choice           `json:"columns,omitempty"`
	Weight  string             `json:"weight,omitempty"`
	Header  infer.Header       `json:"header,omitempty"`
	Missing []string           `json:"missing,omitempty"`
	Decimal notation.Decimal   `json:"decimal,omitempty"`
	Dates   notation.DateOrder `json:"dates,omitempty"`
}

// A Choice is about one input column.
type Choice struct {
	Column string        `json:"column"` // its name, or else its number from 1
	Index  int           `json:"index"`  // its place among the inputs, from 0
	Kind   notation.Kind `json:"type,omitempty"`
	Drop   bool          `json:"drop,omitempty"`
	Use    bool          `json:"use,omitempty"`
}

// Choices returns those that the set was read by.
func (s *Set) Choices() *Choices {
	t, o := s.inputs, s.inputs.outline.Options
	c := &Choices{Weight: s.weightColumn, Header: o.Header, Missing: o.Missing, Decimal: o.Decimal, Dates: o.Dates}
	for column := 0; column < t.Width() && t.outline.Given != nil; column++ {
		given := t.outline.Given[t.sourceColumn(column)]
		if given.Use = given.Use && t.guesses.NeedsUse(t.sourceColumn(column)); given.Kind != "" || given.Drop || given.Use {
			c.Columns = append(c.Columns, Choice{t.Argument(column), column, given.Kind, given.Drop, given.Use})
		}
	}
	return c
}
