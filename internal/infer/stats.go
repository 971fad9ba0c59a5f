package infer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Stats sum up a column: its cells, in groups by their traits.
type Stats struct {
	Groups []Group
	Skips  bool // the values do not go up by one from row to row

	Units      Symbols // of the measures
	Currencies Symbols // of the numbers
}

// A Group is a column's cells that have the same traits.
type Group struct {
	Traits   Traits
	Cells    int
	Min, Max float64   // of their values; see Classifier.ofText
	Least    float64   // of their squares
	Examples []Example // the first plain number, or the first distinct texts
}

// An Example is a cell that a message may name.
type Example struct {
	Row   int64 // sorts examples as the files hold them
	Text  string
	Place message.Place
}

const (
	mostExamples   = 100
	longestExample = 400 // bytes: more than a message quotes
)

// group returns the group with the traits, which it makes if need be.
func (s *Stats) group(traits Traits) *Group {
	for i := range s.Groups {
		if s.Groups[i].Traits == traits {
			return &s.Groups[i]
		}
	}
	s.Groups = append(s.Groups, Group{Traits: traits, Min: math.Inf(1), Max: math.Inf(-1), Least: math.Inf(1)})
	return &s.Groups[len(s.Groups)-1]
}

func (g *Group) add(value float64, cells int) {
	g.Cells += cells
	if value < g.Min || value > g.Max || value*value < g.Least {
		g.Min, g.Max, g.Least = min(g.Min, value), max(g.Max, value), min(g.Least, value*value)
	}
}

// AddPlain counts the plain numbers among consecutive cells, the first of which is on the given row.
func (s *Stats) AddPlain(c *Classifier, values []float64, forms []notation.Form, row int) {
	var g *Group
	last, lastWhole := notation.Text, false // while these stay, so does the group
	for i, value := range values {
		f, fraction := forms[i], value-float64(int64(value))
		if f == notation.Text {
			continue
		}
		// Otherwise the traits depend on the value too: -999, 1.234, 10.2023, 20240131.
		usual := c.point.Missing == nil && f.Decimals() != 3 && (fraction-0.2)*(fraction-0.2) > 2e-4 &&
			value*value < 1e14
		if !usual || f != last || (fraction == 0) != lastWhole {
			if g = s.group(c.ofPlain(value, f)); g.Cells == 0 {
				g.Examples = []Example{{Row: int64(row + i), Text: notation.Cell{Value: value, Form: f}.String()}}
			}
			if last, lastWhole = f, fraction == 0; !usual {
				last = notation.Text
			}
		}
		g.add(value, 1)
	}
}

// AddText counts the cells that hold a text, the first of which is on the given row.
func (s *Stats) AddText(c *Classifier, text string, cells, row int) {
	traits, value, unit := c.ofText(text)
	s.Units.add(unit)
	if traits&number != 0 {
		s.Currencies.add(notation.Currency(text))
	}
	g := s.group(traits)
	if g.add(value, cells); len(g.Examples) < mostExamples {
		text = strings.Clone(text[:min(len(text), longestExample)])
		g.Examples = append(g.Examples, Example{Row: int64(row), Text: text})
	}
}

// Merge adds the statistics of other rows, whose numbers it raises by offset.
func (s *Stats) Merge(other *Stats, offset int64) {
	s.Skips = s.Skips || other.Skips
	s.Units.merge(other.Units)
	s.Currencies.merge(other.Currencies)
	for _, its := range other.Groups {
		g := s.group(its.Traits)
		g.Cells += its.Cells
		g.Min, g.Max, g.Least = min(g.Min, its.Min), max(g.Max, its.Max), min(g.Least, its.Least)
		for _, e := range its.Examples {
			e.Row += offset
			g.Examples = append(g.Examples, e)
		}
		g.Examples = sortByRow(g.Examples)
		if g.Traits&plain != 0 {
			g.Examples = g.Examples[:1]
			continue
		}
		seen := make(map[string]bool)
		g.Examples = slices.DeleteFunc(g.Examples, func(e Example) bool {
			again := seen[e.Text]
			seen[e.Text] = true
			return again || len(seen) > mostExamples
		})
	}
}

// Locate gives the examples their places.
func (s *Stats) Locate(place func(row int) message.Place) {
	for _, g := range s.Groups {
		for i := range g.Examples {
			g.Examples[i].Place = place(int(g.Examples[i].Row))
		}
	}
}

func byRow(a, b Example) int { return cmp.Compare(a.Row, b.Row) }

func sortByRow(examples []Example) []Example {
	slices.SortFunc(examples, byRow)
	return examples
}

// A selection is some of a column's groups.
type selection []Group

// with selects the cells that have all of some traits, and none of others.
func (s *Stats) with(all, none Traits) (selected selection) {
	for _, g := range s.Groups {
		if g.Traits&all == all && g.Traits&none == 0 {
			selected = append(selected, g)
		}
	}
	return selected
}

// count is the number of cells that with selects.
func (s *Stats) count(all, none Traits) (cells int) {
	for i := range s.Groups {
		if g := &s.Groups[i]; g.Traits&all == all && g.Traits&none == 0 {
			cells += g.Cells
		}
	}
	return cells
}

// Rows returns the number of cells.
func (s *Stats) Rows() int { return s.count(0, 0) }

// examples returns the first distinct cells, in order.
func (selected selection) examples() (examples []Example) {
	for _, g := range selected {
		examples = append(examples, g.Examples...)
	}
	return sortByRow(examples)[:min(len(examples), mostExamples)]
}

// span returns the least and the greatest value under a decimal mark.
func (selected selection) span(mark notation.Decimal) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, g := range selected {
		if g.Traits&ambiguous != 0 && (g.Traits&hasComma != 0) != (mark == notation.Comma) {
			g.Min, g.Max = math.Round(1000*g.Min), math.Round(1000*g.Max)
		}
		low, high = min(low, g.Min), max(high, g.Max)
	}
	return low, high
}

// A census counts a column's cells under one format.
type census struct {
	good, bad, missing int
	fractions          bool
}

func (s *Stats) census(format notation.Format) census {
	value, fraction, missing := under(format)
	if format.Layout != "" { // the traits know nothing of it, so reading the cells finds the bad ones
		value = 0
	}
	n := census{good: s.count(value, missing), fractions: s.count(value|fraction, missing) > 0}
	if format.Kind != notation.KindCategory && format.Layout == "" {
		n.bad = s.count(0, value|missing)
	}
	n.missing = s.Rows() - n.good - n.bad
	return n
}

// Missing counts the cells that are missing under a format.
func (s *Stats) Missing(format notation.Format) int { return s.census(format).missing }

// Fits reports whether it is certain that every cell is a number or a date of the format, or missing.
func (s *Stats) Fits(format notation.Format) bool {
	judged := format.Kind == notation.KindNumber || format.Kind == notation.KindDate && format.Layout == ""
	return judged && s.census(format).bad == 0
}

// firstBad returns the first cell that is neither a value nor missing. There must be one.
func (s *Stats) firstBad(format notation.Format) Example {
	value, _, missing := under(format)
	return s.with(0, value|missing).examples()[0]
}

// ReadsAsStored reports whether every cell is a plain number that the format leaves as it is.
func (s *Stats) ReadsAsStored(format notation.Format) bool {
	otherMark := hasComma
	if format.Decimal == notation.Comma {
		otherMark = hasPoint
	}
	asWritten := format.Kind == notation.KindNumber && format.Clock == "" && len(format.Missing) == 0
	return asWritten && s.count(plain, otherMark) == s.Rows()
}
