package scan

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// A sample has an even random sample of the rows, and every row that was first to show a
// class, a category or a missing cell, so that the encoding has a place for each.
//
// No guess rests on it. But the encoding and the held-out rows do, and so a checkpoint
// resumes only while the same rows are chosen.
type sample struct {
	Tallies []tally // by column
	Kept    []row

	room   int    // rows in the random sample, if their cells are short
	cutoff uint64 // the greatest hash that may still be in it
	drawn  int    // bytes kept since the last trim, a short row counting as a whole share

	longFirsts int // the bytes of very long rows that were first
}

type row struct {
	ID    int64
	Line  int
	First bool   // to show something
	Cells []byte // each as its form, and a number's bits or a text's length and the text

	Entries []tabular.Entry // of a sparse row, by the features' numbers
}

// Long rows get fewer places: the random sample's cells take at most this much on average.
const meanCellBytes = 24

// Of a target's numbers, this many earn a row unless they are known to be classes.
const mostUnknownClasses = 1024

// sampleRoom returns how many rows of so many cells are drawn at random.
func sampleRoom(cells int, r Request) int {
	const leastRows, bytesPerCell = 256, 192 // as text, in a table and encoded, with much to spare
	return max(leastRows, int(r.Memory)/bytesPerCell/cells)
}

func newSample(width int, targets []int, r Request) sample {
	s := sample{room: sampleRoom(width, r), cutoff: math.MaxUint64}
	for range width { // a wide table cannot afford a row for each value of each column
		s.Tallies = append(s.Tallies, newTally(min(levels, max(2, s.room/width)), levels))
	}
	if len(targets) == 1 && r.Task == data.Classify {
		s.Tallies[targets[0]] = newTally(infer.MaxClasses+1, infer.MaxClasses+1)
	} else if len(targets) == 1 && r.Task == "" {
		s.Tallies[targets[0]] = newTally(mostUnknownClasses, infer.MaxClasses+1)
	}
	return s
}

func (s *sample) add(c chunk, targets []int) {
	rows := c.own.Rows()
	values, newInput, newTarget := make([]float64, rows), make([]bool, rows), make([]bool, rows)
	for column := 0; column < len(s.Tallies) && rows > 0; column++ {
		if slices.Contains(targets, column) {
			s.Tallies[column].add(c.own, column, values, newTarget)
		} else if !c.own.Dropped(column) {
			s.Tallies[column].add(c.own, column, values, newInput)
		}
	}
	for i := range rows {
		if !newInput[i] && !newTarget[i] && hashOf(c.id(i)) > s.cutoff {
			continue
		}
		cells := pack(c.own, i)
		first := newTarget[i] || newInput[i] && s.affordsFirst(len(cells))
		s.Kept = append(s.Kept, row{c.id(i), c.own.Line(i), first, cells, c.entries(i)})
		if s.drawn += max(len(cells), s.rowBytes()); s.drawn > s.room/4*s.rowBytes() {
			s.keepLeast(s.tickets())
		}
	}
}

// affordsFirst reports whether a row of so many bytes may be kept for a new value of an input.
// Very long ones may until they take a quarter as much as the random sample.
func (s *sample) affordsFirst(bytes int) bool {
	const veryLong = 4096 // beyond a row's share
	if bytes < s.rowBytes()+veryLong {
		return true
	}
	s.longFirsts += bytes
	return s.longFirsts <= s.room/4*s.rowBytes()
}

func hashOf(id int64) uint64 { return infer.Mix(uint64(id)) }

// rowBytes returns a row's share of the random sample's bytes.
func (s *sample) rowBytes() int { return meanCellBytes * len(s.Tallies) }

// A ticket is a row's claim to a place in the random sample.
type ticket struct {
	Hash  uint64
	Bytes int
}

func (s *sample) tickets() []ticket {
	tickets := make([]ticket, len(s.Kept))
	for i, r := range s.Kept {
		tickets[i] = ticket{hashOf(r.ID), len(r.Cells)}
	}
	return tickets
}

// keepLeast leaves the rows that were first, and as many as there is room for of those whose
// hashes are the least given. That sample does not depend on who read which rows.
func (s *sample) keepLeast(tickets []ticket) {
	const leastRows = 16 // however long
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Compare(a.Hash, b.Hash) })
	s.drawn = 0
	left := s.room * s.rowBytes()
	for i, t := range tickets {
		if left -= t.Bytes; i == s.room || i >= leastRows && left < 0 {
			s.cutoff = min(s.cutoff, t.Hash-1)
			break
		}
	}
	s.Kept = slices.DeleteFunc(s.Kept, func(r row) bool { return !r.First && hashOf(r.ID) > s.cutoff })
}

// agree leaves this process's part of the sample of all rows.
func (s *sample) agree(g cluster.Group) error {
	s.keepLeast(s.tickets())
	cutoffs, err := cluster.Gather(g, s.cutoff)
	if err != nil {
		return err
	}
	s.cutoff = slices.Min(cutoffs)
	tickets, err := cluster.Gather(g, s.tickets())
	s.keepLeast(slices.Concat(tickets...))
	return err
}

// bytes returns the size of the kept rows' cells.
func (s *sample) bytes() (total float64) {
	for _, r := range s.Kept {
		total += float64(len(r.Cells))
	}
	return total
}

func (s *sample) merge(other *sample) {
	s.Kept = append(s.Kept, other.Kept...)
	for i := range s.Tallies {
		s.Tallies[i].merge(&other.Tallies[i])
	}
}

func pack(t *tabular.Table, row int) []byte {
	cells := make([]byte, 0, 1024)
	for column := range t.Width() {
		cell := t.Cell(row, column)
		if cells = append(cells, byte(cell.Form)); cell.Form == notation.Text {
			cells = append(binary.AppendUvarint(cells, uint64(len(cell.Text))), cell.Text...)
		} else {
			// Reversed, the bits of a round number are short.
			cells = binary.AppendUvarint(cells, bits.ReverseBytes64(math.Float64bits(cell.Value)))
		}
	}
	return slices.Clone(cells)
}

func unpack(packed []byte) (first tabular.Cell, rest []byte) {
	form := notation.Form(packed[0])
	word, n := binary.Uvarint(packed[1:])
	if rest = packed[1+n:]; form == notation.Text {
		return tabular.TextCell(string(rest[:word])), rest[word:]
	}
	return tabular.Cell{Value: math.Float64frombits(bits.ReverseBytes64(word)), Form: form}, rest
}

// rows sorts the sample as the files hold it, and yields it.
func (s *sample) rows(files []string) iter.Seq2[message.Place, []tabular.Cell] {
	slices.SortFunc(s.Kept, func(a, b row) int { return cmp.Compare(a.ID, b.ID) })
	return func(yield func(message.Place, []tabular.Cell) bool) {
		cells := make([]tabular.Cell, len(s.Tallies))
		for _, r := range s.Kept {
			for i, rest := 0, r.Cells; i < len(cells); i++ {
				cells[i], rest = unpack(rest)
			}
			if !yield(message.Place{File: plaintext.Terminal(files[r.ID>>rowBits]), Line: r.Line}, cells) {
				return
			}
		}
	}
}
