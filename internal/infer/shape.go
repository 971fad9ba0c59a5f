package infer

import (
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/notation"
)

// A Record is a row as a reader gave it.
type Record struct {
	Line   int
	Cells  []notation.Cell
	Padded bool // empty cells may be left off its end
	Gap    int  // rows of empty cells just above it
	Apart  bool // a blank line lies above it, but not above the row before
}

// Cell returns an empty cell beyond the row's end.
func (r Record) Cell(i int) notation.Cell {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return notation.Cell{}
}

func (r Record) text(i int) string { return strings.TrimSpace(r.Cell(i).String()) }

func (r Record) has(i int) bool { return r.Cell(i).Form != notation.Text || r.text(i) != "" }

// Length counts the cells up to the last that is not empty.
func (r Record) Length() int {
	n := len(r.Cells)
	for n > 0 && !r.has(n-1) {
		n--
	}
	return n
}

func (r Record) filled() (n int) {
	for i := range r.Cells {
		if r.has(i) {
			n++
		}
	}
	return n
}

// String joins the cells that are not empty, for a message.
func (r Record) String() string {
	var texts []string
	for i := range r.Cells {
		if r.has(i) {
			texts = append(texts, r.text(i))
		}
	}
	return strings.Join(texts, ", ")
}

// repeats overlooks the byte-order mark that joining files leaves before a first cell.
func (r Record) repeats(other Record) bool {
	if len(r.Cells) != len(other.Cells) || !slices.Equal(r.Cells[1:], other.Cells[1:]) {
		return false
	}
	const marks = "\ufeff\""
	return strings.Trim(r.text(0), marks) == strings.Trim(other.text(0), marks)
}

// A class is the rough kind of a cell, or of most cells of a column.
type class uint8

const (
	missingClass class = iota
	wordClass
	numberClass
	dateClass
	measureClass // with a unit, or a time
	classes
)

func (c class) isValue() bool { return c > wordClass }

// A Shape is what a table's rows have in common. The table is the run of rows that share
// it, and the lines round them are titles, headers and remarks.
type Shape struct {
	Filled int // cells with something in them, in the median row

	width   int
	columns []class
	rows    []Record // those that it was taken from
	missing []string
}

// shapeOf looks at the later half of a file's first rows, which is most likely past any titles.
func shapeOf(head []Record, missing []string) Shape {
	const looked = 15
	s, later := Shape{missing: missing}, head[len(head)/2:]
	rowsOfWidth := make(map[int]int)
	for _, r := range later {
		if rowsOfWidth[len(r.Cells)]++; r.Padded {
			s.width = max(s.width, len(r.Cells))
		} else if n, most := rowsOfWidth[len(r.Cells)], rowsOfWidth[s.width]; n > most ||
			n == most && len(r.Cells) > s.width {
			s.width = len(r.Cells)
		}
	}
	later = slices.DeleteFunc(slices.Clone(later), func(r Record) bool { return !r.Padded && len(r.Cells) != s.width })
	var filled []int
	for i := range min(len(later), looked) {
		r := later[i*len(later)/min(len(later), looked)]
		s.rows, filled = append(s.rows, r), append(filled, r.filled())
	}
	slices.Sort(filled)
	s.Filled, s.columns = filled[len(filled)/2], make([]class, s.width)
	for column := range s.columns {
		var counts [classes]int
		for _, r := range s.rows {
			counts[s.classOf(r, column)]++
		}
		for c := wordClass; c < classes; c++ {
			if counts[c] > 0 && (s.columns[column] == missingClass || counts[c] >= counts[s.columns[column]]) {
				s.columns[column] = c
			}
		}
	}
	return s
}

func (s *Shape) classOf(r Record, column int) class {
	if r.Cell(column).Form != notation.Text {
		return numberClass
	}
	text := r.text(column)
	switch {
	case slices.Contains(s.missing, text) || notation.MeansMissing(text):
		return missingClass
	case notation.IsNumber(text) || notation.IsInfinity(text):
		return numberClass
	case notation.IsDate(text):
		return dateClass
	}
	number, _, isMeasure := notation.CutUnit(text)
	if _, isTime := notation.ParseTime(text, notation.Hours); isTime || isMeasure && notation.IsNumber(number) {
		return measureClass
	}
	return wordClass
}

func (s *Shape) column(i int) class {
	if i < len(s.columns) {
		return s.columns[i]
	}
	return missingClass
}

// votes counts the cells of a row by what they suggest it is.
type votes struct {
	names     int // words above values, or dates above numbers
	values    int // numbers, dates and measures
	fractions int // of those, numbers that are not whole
	recurring int // words that other rows have too
	novel     int // words that none has, in a column whose own words recur
}

func (s *Shape) vote(r Record, others []Record) (v votes) {
	others = slices.DeleteFunc(slices.Clone(others), r.repeats)
	for i := range r.Cells {
		c, column, text := s.classOf(r, i), s.column(i), r.text(i)
		switch {
		case c == missingClass:
		case c == numberClass:
			if v.values++; strings.ContainsAny(text, ".,") {
				v.fractions++
			}
		case c == dateClass && column != numberClass, c == measureClass && column == measureClass:
			v.values++
		case countText(others, i, text) > 0:
			v.recurring++
		case column.isValue():
			v.names++
		case column == wordClass && countText(s.rows, i, s.rows[0].text(i)) > 1:
			v.novel++
		}
	}
	return v
}

func countText(rows []Record, column int, text string) (n int) {
	for _, r := range rows {
		if r.text(column) == text {
			n++
		}
	}
	return n
}

func (s *Shape) isRagged(r Record) bool { return !r.Padded && len(r.Cells) != s.width }

// Fits reports whether a row is like the table's own.
func (s *Shape) Fits(r Record) bool {
	v := s.vote(r, s.rows)
	return !s.isRagged(r) && v.values+v.recurring > v.names && !s.IsRemark(r)
}

// IsRemark reports whether a row could be a line below the table: a source, a note, a count
// of rows. A row that was merely cut short, or that has a stray word, is none.
func (s *Shape) IsRemark(r Record) bool {
	const fewCells, sentence = 2, 4
	ragged, filled := s.isRagged(r), r.filled()
	short := ragged || filled <= fewCells && filled < s.Filled
	if !short && !r.Apart {
		return false
	}
	first := 0
	for first < len(r.Cells) && !r.has(first) {
		first++
	}
	v, opening := s.vote(r, s.rows), s.classOf(r, first)
	switch {
	case v.recurring > 0 || opening != wordClass && (opening != measureClass || s.column(first) == measureClass):
		return false
	case !short:
		return v.names > 0 && v.values == 0
	case s.column(first).isValue():
		return true
	case r.Apart:
		return ragged || 2*filled <= s.Filled
	case v.values > 0:
		return false
	case ragged:
		return 2*filled <= s.width || v.names > 0
	}
	text := r.text(first)
	return 2*filled < s.Filled && (strings.Contains(text, ":") || len(strings.Fields(text)) >= sentence)
}
