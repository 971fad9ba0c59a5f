package infer

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/plaintext"
)

// closingRows is how far from the end a file's own total or average may be.
const closingRows = 3

var (
	totalWords = []string{
		"total", "totals", "subtotal", "sub-total", "sum", "summe", "zwischensumme", "gesamt", "gesamtergebnis",
		"ergebnis",
	}
	averageWords = []string{"average", "avg", "mean", "median", "mittelwert", "durchschnitt"}
)

// parseCaption recognises a cell that calls its row a total or an average: "Total",
// "North Total". group is the other words.
func parseCaption(text []byte) (group string, total, ok bool) {
	const longest = 80
	if text = bytes.Trim(text, ": "); len(text) < 3 || len(text) > longest {
		return "", false, false
	}
	first, after, _ := bytes.Cut(text, []byte(" "))
	space := bytes.LastIndexByte(text, ' ')
	for _, part := range [...][2][]byte{{text[space+1:], text[:max(0, space)]}, {first, after}} {
		is := func(word string) bool { return len(word) == len(part[0]) && strings.EqualFold(word, string(part[0])) }
		if total = slices.ContainsFunc(totalWords, is); total || slices.ContainsFunc(averageWords, is) {
			return string(part[1]), total, true
		}
	}
	return "", false, false
}

// A Chunk is consecutive rows of a file.
type Chunk interface {
	Rows() int
	Width() int
	Text(row, column int) string
	Place(row int) message.Place
	// Search returns the row and column of each row's first text that matches.
	Search(match func(text []byte) bool) [][2]int
	// Value reads one cell.
	Value(row, column int, p *notation.Parser) float64
}

// Totals are the rows that sum up others, and those that only look so.
type Totals struct {
	Proven   []Example
	Doubtful Example // the first
	Doubts   int
}

// A Prover finds the Totals of chunks that it is given in order. A column may hold the
// word "Total" as an ordinary category, so a caption alone proves nothing. The rows
// called totals are proven if they all add up in one column; failing that, the last
// of a file is, if it closes the file and adds up.
type Prover struct {
	whole   bool         // there is only one chunk
	rows    int          // so far
	above   []string     // by column, the last text
	sums    []runningSum // by column and decimal mark
	refuted bool         // the rows called totals do not all add up
	called  []Example    // those rows; once refuted, only the last two
	closes  bool         // the last of them closes its file and adds up
	closing []Example
	odd     []Example               // captions that are unlike a category
	lone    map[bareCaption]Example // and those that are, if they do not recur
	seen    map[bareCaption]int     // how often each bare caption came in this file
}

// A bareCaption is a word such as "Total", alone in a cell.
type bareCaption struct {
	column int
	text   string
}

// FindTotals returns the Totals of a whole file.
func FindTotals(file Chunk) Totals {
	p := Prover{whole: true}
	p.Add(file, 0, 0, 0)
	return p.Totals()
}

// MayHoldTotals reports whether a Prover could find something in a chunk, whatever lies round it.
func MayHoldTotals(c Chunk) bool {
	p := Prover{rows: enoughToJudge}
	p.startFile()
	called := p.readCaptions(c, 0, 0)
	p.endFile()
	return called != nil || p.odd != nil
}

// Add takes in a chunk whose first row has the given number, with so many rows of its file above and below it.
func (p *Prover) Add(c Chunk, first int64, above, below int) {
	if above == 0 {
		p.startFile()
	}
	if p.above == nil {
		p.above, p.sums = make([]string, c.Width()), make([]runningSum, 2*c.Width())
	}
	called := p.readCaptions(c, first, below)
	if p.whole && called == nil && p.odd == nil && len(p.lone) == 0 {
		return
	}
	n := len(p.called)
	closing := called != nil && c.Rows()+below-called[len(called)-1] <= closingRows &&
		(n < 2 || p.called[n-2].Row != p.called[n-1].Row-1)
	p.closes, p.refuted = p.closes && called == nil, true
	for i := range min(len(p.sums), 2*c.Width()) {
		column, s := i/2, &p.sums[i]
		parser := notation.NewParser(notation.Format{Decimal: []notation.Decimal{notation.Point, notation.Comma}[i%2]})
		if above == 0 {
			s.startFile()
		}
		value := func(row int) float64 { return c.Value(row, column, &parser) }
		lastAddsUp := s.add(c.Rows(), called, p.whole && !closing, value)
		p.closes, p.refuted = p.closes || closing && lastAddsUp, p.refuted && s.refuted
		p.above[column] = p.textAbove(c, c.Rows(), column)
	}
	if p.rows += c.Rows(); below == 0 {
		p.endFile()
	}
}

// readCaptions returns the chunk's rows that are called totals.
func (p *Prover) readCaptions(c Chunk, first int64, below int) (called []int) {
	for _, at := range c.Search(func(text []byte) bool { _, _, ok := parseCaption(text); return ok }) {
		row, column := at[0], at[1]
		e, rowsBelow := Example{first + int64(row), c.Text(row, column), c.Place(row)}, c.Rows()-1-row+below
		group, total, _ := parseCaption([]byte(e.Text))
		// A spreadsheet's own phrase, or the name of the group above.
		odd := strings.EqualFold(group, "grand") || strings.HasPrefix(strings.ToLower(e.Text), "subtotal")
		if group != "" && !odd {
			above := p.textAbove(c, row, column)
			odd = group == above || above == "" && p.above == nil // to MayHoldTotals, anything may lie above
		}
		switch {
		case p.rows+row == 0:
		case odd:
			p.odd = append(p.odd, e)
		case group == "" && rowsBelow < closingRows && p.rows+c.Rows() >= enoughToJudge:
			p.lone[bareCaption{column, e.Text}] = e
		}
		if group == "" {
			p.seen[bareCaption{column, e.Text}]++
		}
		if total && (group == "" || odd || strings.EqualFold(group, "sub") || rowsBelow == 0) {
			if p.refuted {
				p.called = p.called[len(p.called)-1:]
			}
			called, p.called = append(called, row), append(p.called, e)
		}
	}
	return called
}

// textAbove passes over the empty cells that merging leaves.
func (p *Prover) textAbove(c Chunk, row, column int) string {
	for row--; row >= 0; row-- {
		if text := strings.TrimSpace(c.Text(row, column)); text != "" {
			return text
		}
	}
	if column < len(p.above) {
		return p.above[column]
	}
	return ""
}

func (p *Prover) startFile() {
	p.closes, p.lone, p.seen = false, map[bareCaption]Example{}, map[bareCaption]int{}
}

func (p *Prover) endFile() {
	if p.closes {
		p.closing = append(p.closing, p.called[len(p.called)-1])
	}
	for caption, e := range p.lone {
		if p.seen[caption] == 1 {
			p.odd = append(p.odd, e)
		}
	}
}

// Totals returns the verdict on all the chunks.
func (p *Prover) Totals() Totals {
	t := Totals{Proven: p.closing}
	// Most must sum two numbers or more, which chance seldom does.
	proves := func(s runningSum) bool { return !s.refuted && 2*s.telling > len(p.called) }
	if len(p.called) > 1 && slices.ContainsFunc(p.sums, proves) {
		t.Proven = p.called
	}
	for _, e := range slices.Backward(sortByRow(p.odd)) {
		if !t.Has(e.Row) {
			t.Doubtful, t.Doubts = e, t.Doubts+1
		}
	}
	return t
}

// Has reports whether a row is proven.
func (t Totals) Has(row int64) bool { return t.HasAny(row, row+1) }

// HasAny reports whether one is from ≤ row < to.
func (t Totals) HasAny(from, to int64) bool {
	i, _ := slices.BinarySearchFunc(t.Proven, Example{Row: from}, byRow)
	return i < len(t.Proven) && t.Proven[i].Row < to
}

// A partialSum is of a column's numbers other than 0, from the top.
type partialSum struct {
	sum   float64
	terms int
}

func (s *partialSum) add(value float64) {
	if value != 0 && !math.IsNaN(value) && value != notation.Bad {
		s.sum, s.terms = s.sum+value, s.terms+1
	}
}

// since reports whether total is the sum of what came after start, and whether that is two numbers or more.
func (s partialSum) since(start partialSum, total float64) (fits, telling bool) {
	fits = total != notation.Bad && math.Abs(s.sum-start.sum-total) <= 1e-3*math.Abs(total)
	return fits, fits && total != 0 && s.terms-start.terms >= 2
}

// A runningSum checks the totals in one column, read with one decimal mark.
type runningSum struct {
	data    partialSum   // of the rows that are not called totals
	starts  []partialSum // where a total may sum from: the top of each file, and each earlier total
	telling int
	refuted bool

	all, fileTop partialSum // of every row, for a closing total
}

func (s *runningSum) startFile() { s.starts, s.fileTop = append(s.starts, s.data), s.all }

// add takes in a chunk, and reports whether the last of its totals sums all the rows above it,
// in its file or in all files. If told to, it stops once refuted, or past the last total.
func (s *runningSum) add(rows int, totals []int, stop bool, value func(row int) float64) (lastAddsUp bool) {
	for row := range rows {
		if stop && (s.refuted || len(totals) == 0) {
			break
		}
		x := value(row)
		if len(totals) > 0 && totals[0] == row {
			_, inFile := s.all.since(s.fileTop, x)
			_, inAll := s.all.since(partialSum{}, x)
			totals, lastAddsUp = totals[1:], inFile || inAll
			s.refuted = s.refuted || !s.check(x)
		} else {
			s.data.add(x)
		}
		s.all.add(x)
	}
	return lastAddsUp
}

// check reports whether a total sums the rows since some start.
func (s *runningSum) check(total float64) bool {
	const nested = 1000 // how many totals back a sum may start, besides the top
	for i := len(s.starts) - 1; i >= 0; i-- {
		if len(s.starts)-i > nested {
			i = 0
		}
		if fits, telling := s.data.since(s.starts[i], total); fits {
			if s.starts = append(s.starts, s.data); telling {
				s.telling++
			}
			return true
		}
	}
	return false
}

// Notices names the totals of the table with the given name.
func (t Totals) Notices(name string) (notices []*message.Message) {
	var lines []string
	for _, e := range t.Proven {
		if lines = append(lines, e.Place.String()); e.Place.File == name {
			lines[len(lines)-1] = strconv.Itoa(e.Place.Line)
		}
	}
	if len(lines) == 1 {
		notices = append(notices, message.New("skipped %v, a row of totals", lineOf(name, t.Proven[0].Place)))
	} else if len(lines) > 1 {
		rows := plaintext.Counted(len(lines), "row")
		notices = append(notices, message.New("skipped %s of totals, on lines %s", rows, message.List(lines)))
	}
	if t.Doubts == 0 {
		return notices
	}
	others := ""
	if t.Doubts > 1 {
		others = ", and the " + plaintext.Counted(t.Doubts-1, "later row") + " like it"
	}
	return append(notices, message.New("%v holds %s, but is read as data", t.Doubtful.Place,
		message.Quote(t.Doubtful.Text)).
		Advise("if it sums up other rows, remove it%s", others))
}
