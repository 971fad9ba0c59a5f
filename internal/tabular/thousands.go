package tabular

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"unicode"
)

// mayGroupByPoints reports whether a column such as 1.983, 925 shows signs of
// points that group thousands. It is for columns in which no cell settles the mark.
// Decimal points in other columns outweigh the signs.
func (s *source) mayGroupByPoints(column int) bool {
	if s.commaLead() < 0 {
		return false
	}
	possible, signs := s.signsOfGrouping(column)
	return possible && (signs || s.semicolons || s.dottedDates())
}

// signsOfGrouping looks at a column alone. A bare 1983 rules grouping out. A
// bare 925 beside 1.983 is a sign of it, as is a currency that goes with it.
func (s *source) signsOfGrouping(column int) (possible, signs bool) {
	c := &s.stored[column]
	leastPointed, mostBare := math.Inf(1), 0.0
	see := func(value float64, pointed bool) {
		if pointed {
			leastPointed = min(leastPointed, math.Abs(value))
		} else if !s.isMissing(formatNumber(value)) {
			mostBare = max(mostBare, math.Abs(value))
		}
	}
	for row := range s.height {
		if value, f := c.at(row); f != formText {
			see(value, f&formDecimals != 0 || !isWhole(value))
		}
	}
	signs = strings.Contains(s.columnName(column), "€")
	for i, count := range c.texts.counts {
		text := c.entry(i)
		if value, ok := parseNumber(text, Point); ok && count > 0 {
			see(value, strings.Contains(text, "."))
			signs = signs || strings.ContainsFunc(text, func(r rune) bool { return r != '$' && r != '£' && unicode.Is(unicode.Sc, r) })
		}
	}
	return mostBare < 1000, signs || mostBare >= 100 && mostBare > leastPointed
}

// hasDottedDates reports whether a column starts with dates such as 31.01.2024.
func (s *source) hasDottedDates() bool {
	const looked = 5
	for i := range s.width {
		c := &s.stored[i]
		for j := range min(looked, c.texts.size()) {
			if bytes.Count(c.texts.entry(j), []byte(".")) >= 2 && isDate(c.entry(j)) {
				return true
			}
		}
	}
	return false
}

// thousandsNotice is for a column whose signs of grouping were outweighed.
func (s *source) thousandsNotice(column int) string {
	if m, _ := s.stored[column].countMarks(); s.options.Decimal != "" || m.eitherPoint == 0 || m.point+m.comma > 0 {
		return ""
	}
	if possible, signs := s.signsOfGrouping(column); !possible || !signs {
		return ""
	}
	return fmt.Sprintf("the points in %s are read as decimal points, like those of other columns; if they mark thousands, remove them, or pass --decimal point to confirm",
		s.label(column))
}
