package infer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/plaintext"
)

// A Record is a row as a reader gave it.
type Record struct {
	Line   int
	Cells  []notation.Cell
	Padded bool // empty cells may be left off its end
	Gap    int  // rows of empty cells just above it
}

// Cell returns an empty cell beyond the row's end.
func (r Record) Cell(i int) notation.Cell {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return notation.Cell{}
}

func (r Record) text(i int) string { return strings.TrimSpace(r.Cell(i).String()) }

// Length counts the cells up to the last that is not empty.
func (r Record) Length() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].Form == notation.Text && r.text(n-1) == "" {
		n--
	}
	return n
}

func (r Record) filled() (n int) {
	for i := range r.Cells {
		if r.text(i) != "" {
			n++
		}
	}
	return n
}

// A Head is how a table begins.
type Head struct {
	Line    int      // its first
	Names   []string // nil if there is no header
	Width   int
	Body    []Record
	Notices []*message.Message

	options Options
}

// FindHead finds the table in a file's first rows, of which one must have a value.
func FindHead(rows []Record, options Options) *Head {
	h := &Head{options: options}
	at, header := h.findHeader(rows)
	h.Line, h.Width, h.Body = rows[at].Line, len(rows[at].Cells), rows[at:]
	if at > 0 {
		h.note("skipped %s above the table, which starts on line %d", plaintext.Counted(at, "row"), h.Line)
	}
	for _, r := range h.Body {
		if r.Padded {
			h.Width = max(h.Width, r.Length())
		}
	}
	if header {
		h.Body = h.Body[1:]
		h.Names = h.headerNames(rows[at], h.Width, h.Body)
		h.Width = len(h.Names)
	} else if expect := options.Expect; options.Header == "" && (expect == nil || expect.Names != nil) {
		h.noteDoubt(h.Line, "data, as it does not look like a header", HeaderYes)
	}
	return h
}

func (h *Head) note(format string, args ...any) {
	h.Notices = append(h.Notices, message.New(format, args...))
}

// noteDoubt says how a line is read, and which answer overrides that.
func (h *Head) noteDoubt(line int, how string, otherwise Header) {
	h.note("line %d is read as %s%v", line, how, message.Optional("; %v overrides", message.Header.To(otherwise)))
}

// headerNames returns the header's cells. A header one cell short of every row
// lacks either a last separator or, as R writes it, a name for the row names.
func (h *Head) headerNames(header Record, width int, body []Record) []string {
	names := make([]string, width)
	for i := range names {
		names[i] = header.text(i)
	}
	rowNames := make(map[string]bool)
	lastFilled := false
	for _, r := range body {
		if len(r.Cells) != width+1 || r.Padded {
			return names
		}
		rowNames[r.text(0)] = true
		lastFilled = lastFilled || r.Length() > width
	}
	if !lastFilled || len(body) < 2 || len(rowNames) < len(body) || !namesRows(body) {
		return names
	}
	h.note("the header is one cell short, so the first column is taken as row names")
	return slices.Insert(names, 0, "")
}

// namesRows reports whether the first cells are words, or count from 1. Other
// numbers are more likely the first half of one that a decimal comma split.
func namesRows(body []Record) bool {
	for i, r := range body {
		if text := r.text(0); notation.IsNumber(text) && text != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

// findHeader returns the table's first row and whether that is a header.
func (h *Head) findHeader(head []Record) (at int, header bool) {
	if h.options.Header == HeaderNo {
		return skipRemarks(head), false
	}
	if at, ok := h.findExpected(head); ok {
		return at, true
	}
	if at, ok := h.findBelowTitles(head); ok {
		return at, true
	}
	at = skipRemarks(head)
	return at, h.options.Header == HeaderYes || h.isHeader(head[at], head[at+1:])
}

// findExpected looks for the row that holds most of the names a model expects.
func (h *Head) findExpected(head []Record) (at int, ok bool) {
	if h.options.Expect == nil {
		return 0, false
	}
	expected := make(map[string]bool)
	for _, name := range h.options.Expect.Names {
		expected[foldName(name)] = true
	}
	most := 0
	for i, r := range head {
		found := make(map[string]bool)
		for j := range r.Cells {
			if name := foldName(r.text(j)); expected[name] {
				found[name] = true
			}
		}
		if len(found) > most && (i == 0 || !notation.IsNumber(r.text(0))) {
			at, most = i, len(found)
		}
	}
	return at, 2*most > len(expected)
}

// skipRemarks passes over lines of a single cell above rows of several.
func skipRemarks(head []Record) int {
	isNoRemark := func(r Record) bool { return len(r.Cells) > 1 || r.Padded || notation.IsNumber(r.text(0)) }
	at := slices.IndexFunc(head, isNoRemark)
	if at <= 0 || len(head[at].Cells) == 1 || len(head[len(head)-1].Cells) == 1 {
		return 0
	}
	return at
}

// findBelowTitles looks for a header under rows that fill less of the table's
// width: a title, export details, names of column groups.
func (h *Head) findBelowTitles(head []Record) (at int, ok bool) {
	var used []bool // columns with a value in the later rows
	for _, r := range head[len(head)/2:] {
		used = append(used, make([]bool, max(0, r.Length()-len(used)))...)
		for i := range r.Length() {
			used[i] = used[i] || r.text(i) != ""
		}
	}
	spans := func(r Record) bool {
		for i := 1; i < len(used); i++ { // an index column has no name
			if used[i] && r.text(i) == "" {
				return false
			}
		}
		return true
	}
	at = slices.IndexFunc(head, spans)
	if at <= 0 {
		return 0, false
	}
	v := h.vote(head[at], head[at+1:])
	if v.values > v.names || v.recurring > 0 || h.options.Expect != nil && (v.values > 0 || v.names == 0) {
		return 0, false
	}
	for _, r := range head[:at] {
		if v.names == 0 && (r.filled() > 1 && len(r.Cells) >= len(used)-1 || len(head) == at+1 && len(r.Cells) > 1) {
			return 0, false // nothing shows that this is not the header, or data
		}
	}
	return at, true
}

// votes counts the cells of a row by what they suggest it is.
type votes struct {
	names     int // words above numbers or dates
	values    int // numbers or dates
	fractions int // of those, numbers that are not whole
	recurring int // words that come again further down
}

func (h *Head) vote(first Record, body []Record) (v votes) {
	for i := range first.Cells {
		switch text := first.text(i); {
		case h.isMissing(text):
		case isValue(text):
			if v.values++; strings.ContainsAny(text, ".,") && notation.IsNumber(text) {
				v.fractions++
			}
		case slices.ContainsFunc(body, func(r Record) bool { return r.text(i) == text }):
			v.recurring++
		case h.holdsValues(body, i):
			v.names++
		}
	}
	return v
}

func (h *Head) isMissing(text string) bool {
	return text == "" || slices.Contains(h.options.Missing, text) || notation.MeansMissing(text)
}

func isValue(text string) bool {
	return notation.IsNumber(text) || notation.IsInfinity(text) || notation.IsDate(text)
}

// holdsValues reports whether a column is mostly numbers or dates.
func (h *Head) holdsValues(body []Record, column int) bool {
	balance := 0
	for _, r := range body {
		if text := r.text(column); isValue(text) {
			balance++
		} else if !h.isMissing(text) {
			balance--
		}
	}
	return balance > 0
}

func (h *Head) isHeader(first Record, body []Record) bool {
	v, expect := h.vote(first, body), h.options.Expect
	switch {
	case numbersColumns(first, body):
		h.noteDoubt(first.Line, "a header that numbers the columns", HeaderNo)
		return true
	case expect != nil && v.values > 0, v.fractions > 0 && v.values > v.names:
		return false
	case v.names > 0 && v.values > 0:
		h.noteDoubt(first.Line, "a header, although it holds numbers", HeaderNo)
		return true
	case v.names > 0:
		return true
	case v.values > 0 || expect != nil && expect.Names == nil || 2*v.recurring >= len(first.Cells):
		return false
	}
	if len(body) > 0 && expect == nil {
		h.noteDoubt(first.Line, "a header, although the rows below are words too", HeaderNo)
	}
	return true
}

// numbersColumns recognises the header that pandas gives unnamed columns: 0, 1, 2.
func numbersColumns(first Record, body []Record) bool {
	start := 0
	if first.text(0) == "" {
		start = 1
	}
	n := 0
	for first.text(start+n) == strconv.Itoa(n) {
		n++
	}
	if n < 2 || start+n < len(first.Cells)-1 {
		return false
	}
	hasWhole := func(r Record) bool { return notation.AllDigits(r.text(start)) && notation.AllDigits(r.text(start+1)) }
	return len(body) > 0 && (n >= 8 || !slices.ContainsFunc(body, hasWhole))
}
