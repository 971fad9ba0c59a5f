package tabular

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

// The header is looked for in this much of a file.
const (
	headRows  = 100
	headCells = 1 << 20
)

// A record is a row as a reader gave it.
type record struct {
	line   int
	cells  []Cell
	padded bool // empty cells may be left off its end
	gap    int  // rows of empty cells just above it
}

func (r record) cell(i int) Cell {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return Cell{}
}

func (r record) text(i int) string { return strings.TrimSpace(r.cell(i).String()) }

// length counts the cells up to the last that is not empty.
func (r record) length() int {
	n := len(r.cells)
	for n > 0 && !r.cells[n-1].typed && r.text(n-1) == "" {
		n--
	}
	return n
}

func (r record) filled() (n int) {
	for i := range r.cells {
		if r.text(i) != "" {
			n++
		}
	}
	return n
}

// start finds the header among the first rows, then adds the rows below it.
func (b *Builder) start() error {
	head := b.head
	if !slices.ContainsFunc(head, func(r record) bool { return r.length() > 0 }) {
		return namedError(b.name, "the file is empty")
	}
	at, header := b.findHeader(head)
	if at > 0 {
		b.notef("skipped %s above the table, which starts on line %d", plaintext.Counted(at, "row"), head[at].line)
	}
	first, body := head[at], head[at:]
	width := len(first.cells)
	for _, r := range body {
		if r.padded {
			width = max(width, r.length())
		}
	}
	var names []string
	if header {
		body = body[1:]
		names = b.headerNames(first, width, body)
		width = len(names)
	} else if expect := b.options.Expect; b.options.Header == "" && (expect == nil || expect.Names != nil) {
		b.notef("line %d is read as data, as it does not look like a header; --header=yes overrides", first.line)
	}
	if err := b.begin(first.line, names, width); err != nil {
		return err
	}
	b.head, b.empties = nil, 0
	for _, r := range body {
		if b.rows > 0 {
			b.empties = r.gap
		}
		if err := b.addRecord(r); err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) notef(format string, args ...any) {
	b.notices = append(b.notices, fmt.Sprintf(format, args...))
}

// headerNames returns the header's cells. A header one cell short of every row
// lacks either a last separator or, as R writes it, a name for the row names.
func (b *Builder) headerNames(header record, width int, body []record) []string {
	names := make([]string, width)
	for i := range names {
		names[i] = header.text(i)
	}
	rowNames := make(map[string]bool)
	lastFilled := false
	for _, r := range body {
		if len(r.cells) != width+1 || r.padded {
			return names
		}
		rowNames[r.text(0)] = true
		lastFilled = lastFilled || r.length() > width
	}
	if !lastFilled || len(body) < 2 || len(rowNames) < len(body) || !namesRows(body) {
		return names
	}
	b.notef("the header is one cell short, so the first column is taken as row names")
	return slices.Insert(names, 0, "")
}

// namesRows reports whether the first cells are words, or count from 1. Other
// numbers are more likely the first half of one that a decimal comma split.
func namesRows(body []record) bool {
	for i, r := range body {
		if text := r.text(0); isNumber(text) && text != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

// findHeader returns the table's first row and whether that is a header.
func (b *Builder) findHeader(head []record) (at int, header bool) {
	if b.options.Header == HeaderNo {
		return skipRemarks(head), false
	}
	if at, ok := b.findExpected(head); ok {
		return at, true
	}
	if at, ok := b.findBelowTitles(head); ok {
		return at, true
	}
	at = skipRemarks(head)
	return at, b.options.Header == HeaderYes || b.isHeader(head[at], head[at+1:])
}

// findExpected looks for the row that holds most of the names a model expects.
func (b *Builder) findExpected(head []record) (at int, ok bool) {
	if b.options.Expect == nil {
		return 0, false
	}
	expected := make(map[string]bool)
	for _, name := range b.options.Expect.Names {
		expected[foldName(name)] = true
	}
	most := 0
	for i, r := range head {
		found := make(map[string]bool)
		for j := range r.cells {
			if name := foldName(r.text(j)); expected[name] {
				found[name] = true
			}
		}
		if len(found) > most && (i == 0 || !isNumber(r.text(0))) {
			at, most = i, len(found)
		}
	}
	return at, 2*most > len(expected)
}

// skipRemarks passes over lines of a single cell above rows of several.
func skipRemarks(head []record) int {
	at := slices.IndexFunc(head, func(r record) bool { return len(r.cells) > 1 || r.padded || isNumber(r.text(0)) })
	if at <= 0 || len(head[at].cells) == 1 || len(head[len(head)-1].cells) == 1 {
		return 0
	}
	return at
}

// findBelowTitles looks for a header under rows that fill less of the table's
// width: a title, export details, names of column groups.
func (b *Builder) findBelowTitles(head []record) (at int, ok bool) {
	var used []bool // columns with a value in the later rows
	for _, r := range head[len(head)/2:] {
		used = append(used, make([]bool, max(0, r.length()-len(used)))...)
		for i := range r.length() {
			used[i] = used[i] || r.text(i) != ""
		}
	}
	spans := func(r record) bool {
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
	v := b.vote(head[at], head[at+1:])
	if v.values > v.names || v.recurring > 0 || b.options.Expect != nil && (v.values > 0 || v.names == 0) {
		return 0, false
	}
	for _, r := range head[:at] {
		if v.names == 0 && (r.filled() > 1 && len(r.cells) >= len(used)-1 || len(head) == at+1 && len(r.cells) > 1) {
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

func (b *Builder) vote(first record, body []record) (v votes) {
	for i := range first.cells {
		switch text := first.text(i); {
		case b.isMissing(text):
		case isValue(text):
			if v.values++; strings.ContainsAny(text, ".,") && isNumber(text) {
				v.fractions++
			}
		case slices.ContainsFunc(body, func(r record) bool { return r.text(i) == text }):
			v.recurring++
		case b.holdsValues(body, i):
			v.names++
		}
	}
	return v
}

func (b *Builder) isMissing(text string) bool {
	return text == "" || slices.Contains(b.options.Missing, text) || meansMissing(text)
}

func isValue(text string) bool { return isNumber(text) || isInfinity(text) || isDate(text) }

// holdsValues reports whether a column is mostly numbers or dates.
func (b *Builder) holdsValues(body []record, column int) bool {
	balance := 0
	for _, r := range body {
		if text := r.text(column); isValue(text) {
			balance++
		} else if !b.isMissing(text) {
			balance--
		}
	}
	return balance > 0
}

func (b *Builder) isHeader(first record, body []record) bool {
	v, expect := b.vote(first, body), b.options.Expect
	switch {
	case numbersColumns(first, body):
		b.notef("line %d is read as a header that numbers the columns; --header=no overrides", first.line)
		return true
	case expect != nil && v.values > 0, v.fractions > 0 && v.values > v.names:
		return false
	case v.names > 0 && v.values > 0:
		b.notef("line %d is read as a header, although it holds numbers; --header=no overrides", first.line)
		return true
	case v.names > 0:
		return true
	case v.values > 0 || expect != nil && expect.Names == nil || 2*v.recurring >= len(first.cells):
		return false
	}
	if len(body) > 0 && expect == nil {
		b.notef("line %d is read as a header, although the rows below are words too; --header=no overrides", first.line)
	}
	return true
}

// numbersColumns recognises the header that pandas gives unnamed columns: 0, 1, 2.
func numbersColumns(first record, body []record) bool {
	start := 0
	if first.text(0) == "" {
		start = 1
	}
	n := 0
	for first.text(start+n) == strconv.Itoa(n) {
		n++
	}
	if n < 2 || start+n < len(first.cells)-1 {
		return false
	}
	hasWhole := func(r record) bool { return allDigits(r.text(start)) && allDigits(r.text(start+1)) }
	return len(body) > 0 && (n >= 8 || !slices.ContainsFunc(body, hasWhole))
}
