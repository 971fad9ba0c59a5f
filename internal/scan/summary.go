package scan

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// A Summary stands for all rows of a Source, and is the same in every process.
type Summary struct {
	Rows int
	// Sample has, in the files' order, an even random sample of the rows, and every row
	// that was first to show a class, a category, a missing cell or a way of writing.
	// So what is inferred from it holds for all rows.
	Sample  *data.Table
	IDs     []ID                   // of the sample's rows
	Moments map[int]encode.Moments // of all rows, by column; none where chunks disagreed
	Notices []string
}

// A Request says what a summary is for.
type Request struct {
	Options data.Options
	Targets []string
	Task    data.Task
	Weight  string
	Memory  int64 // bytes that this process may use; 0 for all it is allowed
}

// A part sums up some rows. Parts merge.
type part struct {
	File    string // the first, whose columns all must have
	Names   []string
	Rows    int
	Tallies []tally
	Kept    []row

	first   *data.Table
	targets []int
	room    int    // rows in the random sample
	cutoff  uint64 // the greatest hash that may still be in it
	drawn   int    // rows kept since the last trim
}

type row struct {
	ID      ID
	Line    int
	Telling bool
	Cells   []byte // each as 0 and a number's bits, or as 1 more than a text's length and the text
}

// summarise reads this process's rows, and merges what all processes find.
func summarise(ctx context.Context, s *Source, r Request) (*Summary, error) {
	p := &part{cutoff: math.MaxUint64}
	if err := s.Each(ctx, r.Options, func(c Chunk) error { return p.add(c, r) }); err != nil {
		return nil, err
	}
	if p.first == nil {
		return nil, fmt.Errorf("%q gave no table, not even an empty one", s.Names)
	}
	p.trim()
	hashes, err := cluster.Gather(s.Group, p.hashes())
	if err != nil {
		return nil, err
	}
	p.keepLeast(slices.Concat(hashes...))
	parts, err := cluster.Gather(s.Group, p)
	if err != nil {
		return nil, err
	}
	whole := parts[0]
	for _, other := range parts[1:] {
		if err := whole.merge(other); err != nil {
			return nil, err
		}
	}
	whole.first, whole.targets = p.first, p.targets
	return whole.summary(s.Names, r)
}

func (p *part) begin(t *data.Table, r Request) error {
	const leastRows, mostClasses, mostInferred = 256, 65_536, 1024
	const bytesPerCell = 192 // as text, in a table and encoded, with much to spare
	p.File, p.Names, p.first = t.Name(), t.Names(), t
	p.room = max(leastRows, int(r.Memory)/bytesPerCell/max(1, t.Width()))
	for range t.Width() { // a wide table cannot afford a row for each value of each column
		p.Tallies = append(p.Tallies, newTally(min(levels, max(2, p.room/t.Width())), levels))
	}
	for _, name := range r.Targets {
		column, err := t.Find(name)
		if err != nil {
			return err
		}
		p.targets = append(p.targets, column)
	}
	for column := t.Width() - 1; column >= 0 && len(p.targets) == 0; column-- {
		if !tabular.Of(t).Dropped(column) {
			p.targets = []int{column}
		}
	}
	if len(p.targets) == 1 && r.Task == data.Classify {
		p.Tallies[p.targets[0]] = newTally(mostClasses+1, mostClasses+1)
	} else if len(p.targets) == 1 && r.Task == "" {
		p.Tallies[p.targets[0]] = newTally(mostInferred, mostClasses+1)
	}
	return nil
}

func (p *part) add(c Chunk, r Request) error {
	if p.first == nil {
		if err := p.begin(c.Table, r); err != nil {
			return err
		}
	}
	if err := p.sameColumns(c.Name(), c.Names()); err != nil || c.Rows() == 0 {
		return err
	}
	values, telling := make([]float64, c.Rows()), make([]bool, c.Rows())
	for column, info := range tabular.Of(c.Table).Columns() {
		if !tabular.Of(c.Table).Dropped(column) || slices.Contains(p.targets, column) {
			p.Tallies[column].add(c, column, info, values, telling)
		}
	}
	for i, tells := range telling {
		if !tells && Hash(uint64(c.ID(i))) > p.cutoff {
			continue
		}
		p.Kept = append(p.Kept, row{c.ID(i), c.Line(i), tells, pack(c.Table, i)})
		if p.drawn++; p.drawn > p.room/4 {
			p.trim()
		}
	}
	p.Rows += c.Rows()
	return nil
}

func (p *part) sameColumns(file string, names []string) error {
	const wayOut = "files that are read together need the same columns, in the same order"
	for i := range min(len(names), len(p.Names)) {
		if names[i] != p.Names[i] {
			return fmt.Errorf("%s: column %d is %.80q, but in %s it is %.80q; %s", file, i+1, names[i], p.File, p.Names[i], wayOut)
		}
	}
	if len(names) != len(p.Names) {
		return fmt.Errorf("%s: there are %d columns, but %s begins with %d; %s", file, len(names), p.File, len(p.Names), wayOut)
	}
	return nil
}

func pack(t *data.Table, row int) []byte {
	cells := make([]byte, 0, 1024)
	for column := range t.Width() {
		if x, ok := tabular.Of(t).Number(row, column); ok {
			cells = binary.LittleEndian.AppendUint64(append(cells, 0), math.Float64bits(x))
			continue
		}
		text := t.Text(row, column)
		cells = append(binary.AppendUvarint(cells, uint64(len(text)+1)), text...)
	}
	return slices.Clone(cells)
}

func unpack(packed []byte) (first tabular.Cell, rest []byte) {
	length, n := binary.Uvarint(packed)
	if rest = packed[n:]; length == 0 {
		return tabular.NumberCell(math.Float64frombits(binary.LittleEndian.Uint64(rest))), rest[8:]
	}
	return tabular.TextCell(string(rest[:length-1])), rest[length-1:]
}

func (p *part) hashes() []uint64 {
	hashes := make([]uint64, len(p.Kept))
	for i, r := range p.Kept {
		hashes[i] = Hash(uint64(r.ID))
	}
	return hashes
}

func (p *part) trim() { p.keepLeast(p.hashes()) }

// keepLeast leaves the telling rows, and those whose hashes are among the least given.
// That sample does not depend on who read which rows.
func (p *part) keepLeast(hashes []uint64) {
	if p.drawn = 0; len(hashes) > p.room {
		slices.Sort(hashes)
		p.cutoff = hashes[p.room-1]
		p.Kept = slices.DeleteFunc(p.Kept, func(r row) bool { return !r.Telling && Hash(uint64(r.ID)) > p.cutoff })
	}
}

func (p *part) merge(other *part) error {
	if err := p.sameColumns(other.File, other.Names); err != nil {
		return err
	}
	p.Rows, p.Kept = p.Rows+other.Rows, append(p.Kept, other.Kept...)
	for i := range p.Tallies {
		p.Tallies[i].merge(&other.Tallies[i])
	}
	return nil
}

func (p *part) summary(files []string, r Request) (_ *Summary, err error) {
	slices.SortFunc(p.Kept, func(a, b row) int { return cmp.Compare(a.ID, b.ID) })
	s, name := &Summary{Rows: p.Rows, Moments: map[int]encode.Moments{}}, p.File
	if len(files) > 1 {
		name = fmt.Sprintf("%s and %d more", name, len(files)-1)
	}
	for _, kept := range p.Kept {
		s.IDs = append(s.IDs, kept.ID)
	}
	var drop []string
	for column := 0; column < len(p.Names) && len(p.Kept) < p.Rows; column++ {
		if p.countsRows(column, r) {
			drop = append(drop, Argument(p.first, column))
			s.Notices = append(s.Notices, fmt.Sprintf("left out column %.80q (an id: it counts the rows); --use %.80q keeps it", p.Names[column], drop[len(drop)-1]))
		}
	}
	sample, err := tabular.Of(p.first).Gather(name, drop, p.rows(files))
	if s.Sample = (*data.Table)(sample); err != nil || len(p.Kept) == p.Rows {
		return s, err
	}
	for column, info := range tabular.Of(s.Sample).Columns() {
		if t := &p.Tallies[column]; !t.Mixed && t.Moments.Count > 0 && agree(t.Format, info.Format) {
			s.Moments[column] = t.Moments
		}
	}
	return s, nil
}

// countsRows finds the one kind of id that a sample cannot show.
func (p *part) countsRows(column int, r Request) bool {
	t := &p.Tallies[column]
	isThis := func(name string) bool { found, err := p.first.Find(name); return err == nil && found == column }
	for name := range r.Options.Types {
		if isThis(name) {
			return false
		}
	}
	return !t.Mixed && !t.Skips && t.Format.Kind == data.KindNumber && (t.Moments.Min == 0 || t.Moments.Min == 1) && t.Moments.Max >= 9 &&
		t.Moments.Max-t.Moments.Min+1 == float64(p.Rows) && // not an hour that starts again in each file
		!slices.Contains(p.targets, column) && !slices.ContainsFunc(r.Options.Use, isThis) && !isThis(r.Weight)
}

// Argument names a column as options and Table.Find take it.
func Argument(t *data.Table, column int) string {
	if t.Named() {
		return t.Names()[column]
	}
	position, _ := tabular.Of(t).Position(column)
	return strconv.Itoa(position + 1)
}

func (p *part) rows(files []string) iter.Seq[tabular.Row] {
	return func(yield func(tabular.Row) bool) {
		cells := make([]tabular.Cell, len(p.Names))
		for _, r := range p.Kept {
			for i, rest := 0, r.Cells; i < len(cells); i++ {
				cells[i], rest = unpack(rest)
			}
			if !yield(tabular.Row{File: plaintext.Terminal(files[r.ID.File()]), Line: r.Line, Cells: cells}) {
				return
			}
		}
	}
}
