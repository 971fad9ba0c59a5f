package tabular

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/notation"
)

// MaxSparseWidth is the limit on the columns of a sparse matrix.
const MaxSparseWidth = 100_000_000

// An Entry is a cell of a sparse matrix. Rows and columns count from 0.
type Entry struct {
	Row, Column int
	Value       float64
}

// A Sparse is a matrix of which only the cells that are not 0 are stored, row by row (CSR).
type Sparse struct {
	width  int
	starts []int // of each row's cells, and then their number
	cells  []sparseCell
}

type sparseCell struct {
	column int32
	value  float64
}

// NewSparse returns the matrix with some entries, which it goes through twice. They may come
// in any order, and those of one cell are added up.
func NewSparse(rows, width int, entries iter.Seq[Entry]) (*Sparse, error) {
	// One more column may hold labels, and the number of cells must fit an int.
	if rows < 0 || width < 0 || width > MaxSparseWidth+1 || rows > math.MaxInt/(width+2) {
		return nil, fmt.Errorf("a sparse matrix cannot be %d×%d; the limit is 100,000,000 columns", rows, width)
	}
	s := &Sparse{width: width, starts: make([]int, rows+1)}
	for e := range entries {
		if e.Row < 0 || e.Row >= rows || e.Column < 0 || e.Column >= width {
			return nil, fmt.Errorf("the entry (%d, %d), counting from 0, lies outside a %d×%d matrix", e.Row, e.Column, rows, width)
		}
		s.starts[e.Row+1]++
	}
	for row := range rows {
		s.starts[row+1] += s.starts[row]
	}
	s.cells = make([]sparseCell, s.starts[rows])
	next := slices.Clone(s.starts)
	for e := range entries {
		s.cells[next[e.Row]] = sparseCell{int32(e.Column), e.Value}
		next[e.Row]++
	}
	s.compact()
	return s, nil
}

// compact sorts each row, adds up the entries of each cell, and drops the zeros.
func (s *Sparse) compact() {
	kept := s.cells[:0]
	for row := range s.rows() {
		cells := s.row(row)
		s.starts[row] = len(kept)
		slices.SortStableFunc(cells, func(a, b sparseCell) int { return cmp.Compare(a.column, b.column) })
		for len(cells) > 0 {
			sum := cells[0]
			for cells = cells[1:]; len(cells) > 0 && cells[0].column == sum.column; cells = cells[1:] {
				sum.value += cells[0].value
			}
			if sum.value != 0 {
				kept = append(kept, sum)
			}
		}
	}
	s.starts[s.rows()], s.cells = len(kept), kept
}

func (s *Sparse) rows() int { return len(s.starts) - 1 }

func (s *Sparse) row(row int) []sparseCell { return s.cells[s.starts[row]:s.starts[row+1]] }

// MostlyZero reports whether a matrix with so many entries is better trained on as sparse rows.
// Dense inputs are centred and get ramps, which is worth their cost on a narrow table.
func MostlyZero(rows, width, entries int) bool {
	const mostDenseWidth, mostDenseCells, mostShare = 2048, 1 << 28, 0.05
	cells := float64(rows) * float64(width)
	large := width > mostDenseWidth || cells > mostDenseCells
	return width > maxColumns || large && float64(entries) <= mostShare*cells
}

// Array returns the matrix as an array, which takes no more room.
func (s *Sparse) Array() *Array {
	cells := &sparseCells{Sparse: s, features: s.width, mostlyZero: MostlyZero(s.rows(), s.width, len(s.cells))}
	return &Array{shape: []int{s.rows(), s.width}, values: cells}
}

// IsSparse reports whether the array stores only its entries.
func (a *Array) IsSparse() bool {
	_, is := a.values.(*sparseCells)
	return is
}

// sparseCells are the elements of an array: some columns of a matrix, and then any labels.
type sparseCells struct {
	*Sparse
	first, features int // the matrix's columns that are shown; they may reach past its width
	mostlyZero      bool

	numbered bool   // the columns are named by their numbers; see sparse_labelled.go
	labels   *Table // or nil
}

func (c *sparseCells) stride() int {
	if c.labels != nil {
		return c.features + 1
	}
	return c.features
}

func (c *sparseCells) count() int { return c.rows() * c.stride() }

func (c *sparseCells) at(i int) float64 {
	row, column := i/c.stride(), i%c.stride()
	if column == c.features {
		parser := notation.NewParser(numbers)
		return c.labels.Value(row, 0, &parser)
	}
	cells := c.row(row)
	at, found := slices.BinarySearchFunc(cells, c.first+column, func(cell sparseCell, column int) int {
		return int(cell.column) - column
	})
	if !found {
		return 0
	}
	return cells[at].value
}

func (c *sparseCells) text(i int) string {
	if i%c.stride() == c.features {
		return c.labels.Text(i/c.stride(), 0)
	}
	return notation.FormatNumber(c.at(i))
}

// read takes whole rows, and is not for cells with labels.
func (c *sparseCells) read(dst []float64, from int) {
	clear(dst)
	for ; len(dst) > 0; dst, from = dst[c.features:], from+c.features {
		for _, cell := range c.row(from / c.features) {
			if column := int(cell.column) - c.first; column >= 0 && column < c.features {
				dst[column] = cell.value
			}
		}
	}
}

// sparse returns the cells of a table that stores only its entries, and otherwise nil.
func (t *Table) sparse() *sparseCells {
	if t.zero() || t.array == nil {
		return nil
	}
	cells, _ := t.array.values.(*sparseCells)
	return cells
}

// IsSparse reports whether the table stores only its entries. It may then have millions of
// columns, and should be read by Entries.
func (t *Table) IsSparse() bool { return t.sparse() != nil }

// IsMostlyZero reports whether the table is sparse, and its file or matrix is [MostlyZero].
func (t *Table) IsMostlyZero() bool { return t.IsSparse() && t.sparse().mostlyZero }

// Entries yields the cells of a sparse table's row that are not 0, less its label. Each comes
// with its column's Position, and those rise.
func (t *Table) Entries(row int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		c := t.sparse()
		for _, cell := range c.row(t.SourceRow(row)) {
			position := int(cell.column) - c.first
			shown := position >= 0 && position < c.features
			if shown && t.columns != nil {
				_, shown = slices.BinarySearch(t.columns, position)
			}
			if shown && !yield(position, cell.value) {
				return
			}
		}
	}
}

// EntryCount returns the number of entries in the rows of a sparse table.
func (t *Table) EntryCount() (count int) {
	c := t.sparse()
	for row := range t.Rows() {
		count += len(c.row(t.SourceRow(row)))
	}
	return count
}

// CellsPerRow returns about how many cells a row stores.
func (t *Table) CellsPerRow() int {
	if c := t.sparse(); c != nil {
		return 1 + len(c.cells)/max(1, c.rows())
	}
	return t.Width()
}
