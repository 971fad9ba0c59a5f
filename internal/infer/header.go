package infer

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/plaintext"
)

// A Head is how a table begins.
type Head struct {
	Shape
	Line    int      // its first
	Names   []string // nil if there is no header
	Headers []Record // the row that they are from, and any of codes or units below it
	Width   int
	Body    []Record
	Notices []*message.Message

	options Options
}

// FindHead finds the table in a file's first rows, none of which is empty. bareCommas
// says that a comma between digits may have been taken for a separator.
func FindHead(rows []Record, options Options, bareCommas bool) *Head {
	h := &Head{Shape: shapeOf(rows, options.Missing), options: options}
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
		h.takeHeaders()
		h.takeNames(bareCommas)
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

// RepeatsHeader reports whether a row is one of the headers again, as where files were joined.
func (h *Head) RepeatsHeader(r Record) bool {
	return len(r.Cells) > 1 && slices.ContainsFunc(h.Headers, r.repeats) && !h.Fits(r)
}

// takeHeaders moves the header, and the rows of codes or units below it, out of the body.
func (h *Head) takeHeaders() {
	n := 1
	for n+1 < len(h.Body) && h.continuesHeader(h.Body[n], h.Body[n+1:]) {
		n++
	}
	if h.Headers, h.Body = h.Body[:n:n], h.Body[n:]; n == 1 {
		return
	}
	second := h.Headers[1]
	notice := message.New("skipped %s of names or units below the header, from line %d: %s",
		plaintext.Counted(n-1, "row"), second.Line, message.Quote(second.String()))
	if h.options.Expect == nil && distinctNames(second) == len(h.Headers[0].Cells)-1 {
		notice.Advise("%v takes the names from that line", message.Skip.To(second.Line-1))
	}
	h.Notices = append(h.Notices, notice)
}

// continuesHeader reports whether a row has words where the table has values, and nothing of a
// row of data. One such word is as likely a slip, unless the other cells bear it out.
func (h *Head) continuesHeader(r Record, body []Record) bool {
	v := h.vote(r, body)
	if h.width == 1 || h.isRagged(r) || v.values > 0 || v.recurring > 0 || v.names == 0 {
		return false
	}
	return v.names+v.novel > 1 || r.filled() == 1
}

// takeNames sets the names. A header one cell short of every row lacks either a last
// separator or, as R writes it, a name for the row names.
func (h *Head) takeNames(bareCommas bool) {
	h.Names = make([]string, h.Width)
	for i := range h.Names {
		h.Names[i] = h.Headers[0].text(i)
	}
	// Below two levels of names, pandas gives the index's name a row of its own.
	if last := h.Headers[len(h.Headers)-1]; len(h.Headers) > 2 && last.Length() == 1 {
		h.Names[0] = last.text(0)
	}
	rows := slices.DeleteFunc(slices.Clone(h.Body), func(r Record) bool { return h.isRagged(r) || r.Padded })
	fillsLast := func(r Record) bool { return r.Length() > h.Width }
	if h.width == h.Width+1 && slices.ContainsFunc(rows, fillsLast) && haveRowNames(rows, bareCommas) {
		h.note("the header is one cell short, so the first column is taken as row names")
		h.Names, h.Width = slices.Insert(h.Names, 0, ""), h.width
	}
}

// haveRowNames reports whether the first cells differ, and are mostly words or whole numbers. Where
// they could be the first half of a number that a decimal comma split, they must also count upwards.
func haveRowNames(rows []Record, bareCommas bool) bool {
	seen, fractions, last := make(map[string]bool), 0, 0
	for i, r := range rows {
		text := r.text(0)
		if seen[text] = true; !notation.IsNumber(text) {
			continue
		}
		n, err := strconv.Atoi(text)
		if bareCommas && (n <= last || len(rows) < enoughToJudge && n != i+1) {
			return false
		}
		if last = n; err != nil {
			fractions++
		}
	}
	return len(rows) > 1 && len(seen) == len(rows) && 2*fractions < len(rows)
}

// findHeader returns the table's first row and whether that is a header.
func (h *Head) findHeader(head []Record) (at int, header bool) {
	if h.options.Header == HeaderNo {
		return h.skipTitles(head), false
	}
	if at, ok := h.findExpected(head); ok {
		return at, true
	}
	if at, ok := h.findAboveValues(head); ok {
		return at, true
	}
	// Only words lie below, or there is no header. Either way, titles fill less than a row.
	below := slices.IndexFunc(head, func(r Record) bool { return r.filled() > 1 && len(r.Cells)+1 >= h.width })
	if below > 0 && below+1 < len(head) && h.options.Expect == nil {
		if v := h.vote(head[below], head[below+1:]); v.values+v.recurring == 0 && head[below].filled()+1 >= h.Filled {
			return below, true
		}
	}
	at = h.skipTitles(head)
	return at, h.options.Header == HeaderYes || h.isHeaderOfWords(head[at], head[at+1:])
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
	for i := 0; i < len(head) && most < len(expected); i++ {
		r, found := head[i], make(map[string]bool)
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

// isTitle reports whether a row is one text above rows of several cells. In a file for a
// model, a row that has room for them all is data, as it needs a prediction.
func (h *Head) isTitle(r Record) bool {
	if h.width == 1 || r.filled() > 1 || h.classOf(r, max(0, r.Length()-1)) == numberClass {
		return false
	}
	return len(r.Cells) == 1 && !r.Padded || h.Filled > 2 && h.options.Expect == nil
}

func (h *Head) skipTitles(head []Record) int {
	return max(0, slices.IndexFunc(head, func(r Record) bool { return !h.isTitle(r) }))
}

// findAboveValues chooses the header among the rows above the first that is plainly data:
// the one that gives the most columns a name of their own.
func (h *Head) findAboveValues(head []Record) (at int, ok bool) {
	start, best, doubt := h.firstData(head), math.Inf(-1), ""
	for i, r := range head[:start] {
		v, body := h.vote(r, head[start:]), head[start:]
		score, how := float64(distinctNames(r)), ""
		switch {
		case h.isTitle(r):
			continue
		case h.labelsColumns(r, body):
			how = "a header that numbers the columns"
		case v.names == 0, v.values > 0 && h.options.Expect != nil:
			continue
		case v.values > v.names && (v.fractions > 0 || i > 0), v.recurring > 0 && i > 0:
			continue
		case v.values > 0:
			score, how = score-float64(v.values), "a header, although it holds numbers"
		}
		if !r.Padded && r.Length() > h.width { // prose with commas
			score = 0
		}
		if holdsCodes(r) {
			score -= 0.5
		}
		if score > best || r.Apart && score >= best-0.5 {
			at, ok, best, doubt = i, true, score, how
		}
	}
	if doubt != "" && h.options.Header == "" {
		h.noteDoubt(head[at].Line, doubt, HeaderNo)
	}
	return at, ok
}

// firstData returns the first full row that has values and no names, or 0. It passes over a
// short list of settings, which has such rows too, if a blank line and a header follow that.
func (h *Head) firstData(head []Record) int {
	if !slices.ContainsFunc(h.columns, class.isValue) {
		return 0
	}
	from := 0
	for i, r := range head[:len(head)/2] {
		if r.Apart && !h.isRagged(r) && r.filled() >= h.Filled && !r.repeats(head[0]) {
			if v := h.vote(r, head[i+1:]); v.names > 0 && v.values+v.recurring == 0 {
				from = i
			}
		}
	}
	for i := from; i < len(head); i++ {
		if r := head[i]; !h.isRagged(r) && r.filled() >= h.Filled {
			if v := h.vote(r, head[i+1:]); v.values > 0 && v.names == 0 && !h.labelsColumns(r, head[i+1:]) {
				return i
			}
		}
	}
	return len(head) / 2
}

// distinctNames leaves out the first cell, as an index has no name.
func distinctNames(r Record) int {
	names := map[string]bool{"": true, r.text(0): true}
	known := len(names)
	for i := range r.Cells {
		names[r.text(i)] = true
	}
	return len(names) - known
}

var columnCode = regexp.MustCompile(`^\pL{1,3}_?\d+$`)

// holdsCodes recognises X1, X2, X3, which yield to a row of names.
func holdsCodes(r Record) bool {
	codes := 0
	for i := range r.Cells {
		if columnCode.MatchString(r.text(i)) {
			codes++
		}
	}
	return 2*codes > len(r.Cells)
}

func (h *Head) isHeaderOfWords(first Record, body []Record) bool {
	v, expect := h.vote(first, body), h.options.Expect
	switch {
	case h.labelsColumns(first, body):
		h.noteDoubt(first.Line, "a header that numbers the columns", HeaderNo)
		return true
	case v.values > 0:
		return false
	case v.names > 0:
		return true
	case expect != nil && expect.Names == nil || 2*v.recurring >= len(first.Cells):
		return false
	}
	if len(body) > 0 && expect == nil {
		h.noteDoubt(first.Line, "a header, although the rows below are words too", HeaderNo)
	}
	return true
}
