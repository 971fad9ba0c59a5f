package tabular

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

// closingRows is how far from the end a table's own total or average may be.
const closingRows = 3

var (
	totalWords   = []string{"total", "totals", "subtotal", "sub-total", "sum", "summe", "zwischensumme", "gesamt", "gesamtergebnis", "ergebnis"}
	averageWords = []string{"average", "avg", "mean", "median", "mittelwert", "durchschnitt"}
)

// A caption is a cell that calls its row a total or an average: "Total", "North Total".
type caption struct {
	row, column int
	total       bool
	group       string // the other words
}

func parseCaption(text []byte) (c caption, ok bool) {
	const longest = 80
	if text = bytes.Trim(text, ": "); len(text) < 3 || len(text) > longest {
		return c, false
	}
	first, after, _ := bytes.Cut(text, []byte(" "))
	space := bytes.LastIndexByte(text, ' ')
	for _, part := range [...][2][]byte{{text[space+1:], text[:max(0, space)]}, {first, after}} {
		is := func(word string) bool { return len(word) == len(part[0]) && strings.EqualFold(word, string(part[0])) }
		if c.total = slices.ContainsFunc(totalWords, is); c.total || slices.ContainsFunc(averageWords, is) {
			c.group = string(part[1])
			return c, true
		}
	}
	return c, false
}

// captions returns at most one for each row, in order. A column may hold such
// words as ordinary categories, so captions alone prove nothing.
func (s *source) captions() (found []caption) {
	for column := range s.width {
		c := &s.stored[column]
		var byEntry map[int]caption
		for i := range c.texts.size() {
			if one, ok := parseCaption(c.texts.entry(i)); ok {
				if byEntry == nil {
					byEntry = make(map[int]caption)
				}
				byEntry[i] = one
			}
		}
		for row := 0; row < s.height && byEntry != nil; row++ {
			if value, f := c.at(row); f == formText {
				if one, ok := byEntry[int(value)]; ok {
					one.row, one.column = row, column
					found = append(found, one)
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b caption) int { return a.row - b.row })
	return slices.CompactFunc(found, func(a, b caption) bool { return a.row == b.row })
}

// trimTotals removes rows of totals and subtotals. In a file for a model it only
// marks them, since every row gets a prediction; withoutTotals keeps them out of a set.
func (s *source) trimTotals() {
	captions := s.captions()
	totals := s.provenTotals(captions)
	if s.options.Expect != nil {
		s.totals = totals
		return
	}
	if len(totals) > 0 {
		s.notices = append(s.notices, s.totalsNotice(totals))
	}
	captions = slices.DeleteFunc(captions, func(c caption) bool { _, proven := slices.BinarySearch(totals, c.row); return proven })
	s.notices = append(s.notices, s.doubts(captions, true)...)
	if len(totals) > 0 {
		s.removeRows(totals)
	}
}

// provenTotals returns the rows called totals if they all add up in one column.
// Failing that, it returns the last of them if it closes the table and adds up.
func (s *source) provenTotals(captions []caption) []int {
	var rows []int
	for _, c := range captions {
		if c.total && (c.group == "" || s.standsOut(c, true) || strings.EqualFold(c.group, "sub") || c.row == s.height-1) {
			rows = append(rows, c.row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if len(rows) > 1 && s.addUp(rows) {
		return rows
	}
	if last := rows[len(rows)-1:]; last[0] >= s.height-closingRows && !slices.Contains(rows, last[0]-1) && s.addUp(last) {
		return last
	}
	return nil
}

func (s *source) addUp(totals []int) bool {
	for i := range s.width {
		if s.stored[i].addUp(totals, Point) || s.stored[i].addUp(totals, Comma) {
			return true
		}
	}
	return false
}

// addUp reports whether each of these cells sums the other rows since the top or
// since an earlier one. Most must sum two numbers or more, which chance seldom does.
func (c *cells) addUp(totals []int, mark Decimal) bool {
	const nested = 1000 // how many totals back a sum may start, besides the top
	type tally struct {
		sum   float64
		terms int
	}
	var now tally
	starts, row, telling := []tally{now}, 0, 0
	for _, at := range totals {
		total, ok := parseNumber(c.text(at), mark)
		if !ok {
			return false
		}
		for ; row < at; row++ {
			if value, ok := parseNumber(c.text(row), mark); ok && value != 0 {
				now = tally{now.sum + value, now.terms + 1}
			}
		}
		fits := func(start tally) bool { return math.Abs(now.sum-start.sum-total) <= 1e-3*math.Abs(total) }
		start := len(starts) - 1
		for start > 0 && !fits(starts[start]) {
			if start--; len(starts)-start > nested {
				start = 0
			}
		}
		if !fits(starts[start]) {
			return false
		}
		if total != 0 && now.terms-starts[start].terms >= 2 {
			telling++
		}
		starts, row = append(starts, now), at+1
	}
	return 2*telling > len(totals)
}

// standsOut reports whether a caption is unlike a category: it is a spreadsheet's
// own phrase, names the group above, or is alone of its kind at the file's end.
func (s *source) standsOut(c caption, ends bool) bool {
	if c.row == 0 {
		return false
	}
	cells := &s.stored[c.column]
	entry, _ := cells.at(c.row)
	above := c.row - 1
	for c.group != "" && above > 0 && cells.text(above) == "" { // merged cells
		above--
	}
	return strings.EqualFold(c.group, "grand") || strings.HasPrefix(strings.ToLower(cells.text(c.row)), "subtotal") ||
		c.group != "" && c.group == strings.TrimSpace(cells.text(above)) ||
		c.group == "" && ends && s.height >= enoughToJudge && c.row >= s.height-closingRows && cells.texts.counts[int(entry)] == 1
}

// doubts names the rows that look like totals or averages, but stay.
func (s *source) doubts(captions []caption, ends bool) []string {
	captions = slices.DeleteFunc(captions, func(c caption) bool { return !s.standsOut(c, ends) })
	if len(captions) == 0 {
		return nil
	}
	first, others := captions[0], ""
	if len(captions) > 1 {
		others = ", and the " + plaintext.Counted(len(captions)-1, "later row") + " like it"
	}
	return []string{fmt.Sprintf("%s holds %s, but is read as data; if it sums up other rows, remove it%s",
		s.place(first.row), quote(s.stored[first.column].text(first.row)), others)}
}

// SubtotalNotices names the rows of a chunk that look like subtotals, which only a whole file can prove.
func (t *Table) SubtotalNotices() []string {
	if t.zero() || !t.chunk {
		return nil
	}
	return t.doubts(t.captions(), false)
}

func (s *source) totalsNotice(rows []int) string {
	if len(rows) == 1 {
		return fmt.Sprintf("skipped line %d, a row of totals", s.line(rows[0]))
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strconv.Itoa(s.line(row))
	}
	return fmt.Sprintf("skipped %s of totals, on lines %s", plaintext.Counted(len(rows), "row"), list(lines))
}

func (t *Table) withoutTotals() *Table {
	if t.zero() || t.totals == nil || t.rows != nil {
		return t
	}
	s := *t.source
	s.notices = append(t.Notices(), t.totalsNotice(t.totals))
	return &Table{&s, s.rowsOtherThan(t.totals), t.columns}
}
