package tabular

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// trimEmptyColumns removes what a separator at the end of each line leaves:
// last columns with neither a name nor a value.
func (s *source) trimEmptyColumns() {
	least := 1
	if s.names == nil && s.options.Expect != nil {
		least = max(1, s.options.Expect.Columns) // the model's last column may be empty here
	}
	for s.width > least {
		c := &s.stored[s.width-1]
		empty := s.height == 0 || c.texts.size() == 1 && c.entry(0) == "" && int(c.texts.counts[0]) == s.height
		expected := s.options.Expect != nil && slices.Contains(s.options.Expect.Names, positionalName(s.width-1))
		if !empty || s.names != nil && !c.unnamed || expected {
			return
		}
		s.width--
	}
}

// trimTotals removes a row of totals. In a file for a model it only marks it,
// since every row gets a prediction; withoutTotals keeps it out of a set.
func (s *source) trimTotals() {
	if !s.endsInTotals() {
		return
	}
	if s.totals = s.options.Expect != nil; s.totals {
		return
	}
	s.notices = append(s.notices, s.totalsNotice())
	s.height--
	for i := range s.stored {
		s.stored[i].forget(s.height)
	}
}

func (s *source) totalsNotice() string {
	return fmt.Sprintf("skipped line %d, a row of totals", s.line(s.height-1))
}

func (t *Table) withoutTotals() *Table {
	if t.zero() || !t.totals || t.rows != nil {
		return t
	}
	s := *t.source
	s.notices = append(t.Notices(), t.totalsNotice())
	rows := make([]int, t.height-1)
	for i := range rows {
		rows[i] = i
	}
	return &Table{&s, rows, t.columns}
}

// endsInTotals reports whether the last row is called a total and sums a column.
func (s *source) endsInTotals() bool {
	last := s.height - 1
	if last < 2 {
		return false
	}
	called := func(row int) bool {
		for i := range s.width {
			word := strings.ToLower(strings.Trim(s.stored[i].text(row), ": "))
			if slices.Contains([]string{"total", "totals", "grand total", "sum"}, word) {
				return true
			}
		}
		return false
	}
	if !called(last) || called(last-1) {
		return false
	}
	for i := range s.width {
		if s.stored[i].sumsTo(last) {
			return true
		}
	}
	return false
}

// sumsTo reports whether a cell is the sum of those above, to its last digit.
func (c *cells) sumsTo(last int) bool {
	for _, mark := range [...]Decimal{Point, Comma} {
		total, ok := parseNumber(c.text(last), mark)
		if !ok || total == 0 {
			continue
		}
		sum := 0.0
		for row := range last {
			if value, ok := parseNumber(c.text(row), mark); ok {
				sum += value
			}
		}
		if math.Abs(sum-total) <= 1e-3*math.Abs(total) {
			return true
		}
	}
	return false
}

// forget takes a cell out of the counts.
func (c *cells) forget(row int) {
	if value, f := c.at(row); f == formText {
		c.texts.counts[int(value)]--
	} else if f&formDecimals != 0 {
		c.marks.count(f&formComma != 0, f.mayGroup(value), -1)
	}
}
