package tabular

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mlp/mlp/internal/plaintext"
)

// maxColumns is the most inputs that a model can have, and its targets.
const maxColumns = 1_000_000 + 65_536

// A Builder makes tables from the rows of a file. It skips empty rows and
// title rows and finds the header, so a reader hands it every row it meets.
type Builder struct {
	// Normalize, if set, gives the one spelling under which names and
	// categories are compared, such as Unicode's NFC.
	Normalize func(string) string

	Semicolons bool // they part the cells, as is usual where commas are decimal
	More       bool // the next Table is not the end of the file

	name    string
	options Options
	head    []record // the first rows, until the header is found
	started bool
	given   bool // the names came from SetNames, so every row is data
	names   []string
	unnamed []bool
	width   int
	needed  int // cells that a row must have
	stored  []column
	stage   stage
	rows    int
	taken   int // rows of earlier tables
	lines   []lineRun
	notices []string
	empties int // rows of empty cells since the last row with a value
	skipped int // such rows between others

	lastLine int     // of the last row, or of the header
	previous *source // the last chunk, if the file is for a model
}

// NewBuilder returns a Builder whose messages call the file name.
func NewBuilder(name string, options Options) *Builder {
	return &Builder{name: name, options: options}
}

// SetNames names the columns of a file that stores names apart from its rows.
// It comes before the first row; every row is then data, even an empty one.
func (b *Builder) SetNames(names []string) error {
	if b.started || len(b.head) > 0 {
		return namedError(b.name, "the columns must be named before the first row")
	}
	if len(names) == 0 {
		return namedError(b.name, "there are no columns")
	}
	b.given = true
	return b.begin(0, names, len(names))
}

// Note adds a reader's own notices to those of the next table.
func (b *Builder) Note(notices ...string) { b.notices = append(b.notices, notices...) }

// AddBytes adds a row of text, which it does not keep. The row must be as long
// as the header.
func (b *Builder) AddBytes(line int, row [][]byte) error {
	if !b.started || len(row) != b.width {
		cells := make([]Cell, len(row))
		for i, text := range row {
			cells[i].text = string(text)
		}
		return b.addRecord(record{line: line, cells: cells})
	}
	if b.width > 1 && !b.given && !slices.ContainsFunc(row, hasText) {
		b.empties++
		return nil
	}
	values, forms := b.stage.row(b.width)
	keeps := len(b.options.Keep) > 0
	for i, text := range row {
		value, f, ok := scanPlain(text)
		if !ok || keeps && b.stored[i].verbatim {
			value, f = b.stored[i].fromText(text)
		}
		values[i], forms[i] = value, f
	}
	b.endRow(line)
	return nil
}

func hasText(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }

// Add adds a row of typed cells, which it does not keep. As in a spreadsheet,
// the row may leave off its last cells if they are empty.
func (b *Builder) Add(line int, row []Cell) error {
	return b.addRecord(record{line: line, cells: row, padded: true})
}

func (b *Builder) addRecord(r record) error {
	switch {
	case !b.given && (r.padded || len(r.cells) != 1 || b.width > 1) && r.length() == 0:
		b.empties++
		return nil
	case !b.started:
		r.cells, r.gap, b.empties = slices.Clone(r.cells), b.empties, 0
		if b.head = append(b.head, r); len(b.head) < headRows && len(b.head)*len(r.cells) < headCells {
			return nil
		}
		return b.start()
	case r.length() > b.width || len(r.cells) < b.needed && !r.padded:
		return b.ragged(r)
	}
	values, forms := b.stage.row(b.width)
	for i := range b.stored {
		values[i], forms[i] = b.stored[i].fromCell(r.cell(i))
	}
	b.endRow(r.line)
	return nil
}

func (b *Builder) ragged(r record) error {
	model, wayOut := "the header", "mend the row, put quotes round cells that hold the separator, or pass --separator"
	if b.names == nil {
		model = "the first row"
	}
	if r.padded {
		wayOut = "name the column, or clear the cell"
	}
	return fmt.Errorf("%s: the row has %s, but %s has %d; %s",
		linePlace(b.name, r.line), plaintext.Counted(len(r.cells), "cell"), model, b.width, wayOut)
}

func (b *Builder) endRow(line int) {
	if n := len(b.lines); n == 0 || b.lines[n-1].line+b.rows-b.lines[n-1].row != line {
		b.lines = append(b.lines, lineRun{row: b.rows, line: line})
	}
	if b.width == 1 && !b.given && b.options.Expect != nil {
		b.empties = max(b.empties, line-b.lastLine-1) // a blank line may be an empty cell
	}
	b.skipped, b.empties, b.lastLine = b.skipped+b.empties, 0, line
	if b.rows++; b.rows&(1<<blockShift(b.width)-1) == 0 {
		b.stage.flush(b.stored)
	}
}

// begin fixes the columns. header is nil if there is none.
func (b *Builder) begin(line int, header []string, width int) error {
	if err := b.options.validate(); err != nil {
		return err
	}
	if width > maxColumns {
		return namedError(b.name, "%s are more than the limit of 1,000,000 inputs", plaintext.Counted(width, "column"))
	}
	b.started, b.width, b.needed, b.unnamed = true, width, width, make([]bool, width)
	if b.lastLine = line; header != nil {
		if err := b.setHeader(line, header); err != nil {
			return err
		}
	}
	return b.newColumns()
}

func (b *Builder) setHeader(line int, header []string) error {
	b.names = make([]string, b.width)
	seen := make(map[string]int, b.width)
	for i, name := range header {
		if name = strings.TrimSpace(name); b.Normalize != nil {
			name = b.Normalize(name)
		}
		if b.unnamed[i] = name == ""; name == "" {
			name = positionalName(i)
		}
		if first, twice := seen[name]; twice {
			place := b.name
			if line > 0 {
				place = linePlace(b.name, line)
			}
			return namedError(place, "columns %d and %d are both named %s; rename one, or pass --header=no if this row is data",
				first+1, i+1, quote(name))
		}
		b.names[i], seen[name] = name, i
	}
	for b.needed > 1 && b.unnamed[b.needed-1] {
		b.needed--
	}
	return nil
}

// newColumns makes the empty columns of the next table.
func (b *Builder) newColumns() error {
	b.stored = make([]column, b.width)
	for i := range b.stored {
		b.stored[i].unnamed, b.stored[i].shift = b.unnamed[i], blockShift(b.width)
	}
	t := &Table{source: b.source()}
	var failure error
	each := func(flag string, names []string, apply func(*column, string)) {
		for _, name := range names {
			if at, err := t.Find(name); err == nil {
				apply(&b.stored[at], name)
			} else if failure == nil {
				failure = fmt.Errorf("%s: %w", flag, err)
			}
		}
	}
	each("--type", slices.Sorted(maps.Keys(b.options.Types)), func(c *column, name string) { c.kind = b.options.Types[name] })
	each("--drop", b.options.Drop, func(c *column, _ string) { c.drop = true })
	each("--use", b.options.Use, func(c *column, _ string) { c.use = true })
	each("--keep", b.options.Keep, func(c *column, _ string) { c.verbatim = true })
	return failure
}

func (b *Builder) source() *source {
	return &source{
		name: b.name, height: b.rows, width: b.width, names: b.names, lines: b.lines,
		options: b.options, normalize: b.Normalize, notices: b.notices, stored: b.stored,
		semicolons: b.Semicolons, chunk: b.More || b.taken > 0,
	}
}

// Rows returns how many rows the next Table will have. It stays 0 during the
// first few rows, until the header has been found.
func (b *Builder) Rows() int { return b.rows }

// Table returns the rows added since the last call, so a file can be taken in
// chunks. Each notice is given once.
func (b *Builder) Table() (*Table, error) {
	if !b.started {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	b.stage.flush(b.stored)
	for i := range b.stored {
		b.stored[i].texts.slots = nil
	}
	s := b.source()
	if b.skipped > 0 {
		s.notices = append(s.notices, fmt.Sprintf("skipped %s in which every cell is empty", plaintext.Counted(b.skipped, "row")))
	}
	if !b.given {
		s.trimEmptyColumns()
	}
	if !b.given && !s.chunk {
		s.trimTotals()
	}
	s.commaLead, s.dottedDates = sync.OnceValue(s.countCommaLead), sync.OnceValue(s.hasDottedDates)
	if b.options.Expect != nil {
		s.earlier, b.previous = b.previous.formatsSoFar(), s
		s.notePercentages()
	}
	b.taken += b.rows
	b.rows, b.skipped, b.lines, b.notices = 0, 0, nil, nil
	return &Table{source: s}, b.newColumns()
}
