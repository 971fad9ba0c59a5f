package encode

import (
	"errors"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Sparse is the encoding of rows that are mostly zero. It stands in place of Inputs.Columns.
//
// Only the columns that held a value in training have an input, so the first layer follows
// their number and not the width. Input i is x/Divisors[i], for x in column Positions[i].
// Nothing is subtracted, as zeros must stay zeros. A missing value is 0.
type Sparse struct {
	Width     int       `json:"width"`
	First     int       `json:"first,omitempty"` // the number in the first column's name, if Inputs.Named
	Positions []int32   `json:"positions"`       // from 0, rising
	Divisors  []float32 `json:"divisors"`

	once   sync.Once
	blocks []positionBlock
}

// A positionBlock says which of 64 columns have inputs, and how many inputs come before.
type positionBlock struct {
	used   uint64
	before int32
}

// input returns that of a column, if it has one.
func (s *Sparse) input(position int) (input int32, ok bool) {
	s.once.Do(s.index)
	if position < 0 || position/64 >= len(s.blocks) {
		return 0, false
	}
	block, bit := s.blocks[position/64], uint64(1)<<(position%64)
	return block.before + int32(bits.OnesCount64(block.used&(bit-1))), block.used&bit != 0
}

func (s *Sparse) index() {
	s.blocks = make([]positionBlock, slices.Max(s.Positions)/64+1)
	for input, position := range slices.Backward(s.Positions) {
		block := &s.blocks[position/64]
		block.used, block.before = block.used|1<<(position%64), int32(input)
	}
}

// SparseWidth returns how many of an encoded row's inputs are sparse: all or none.
func (in *Inputs) SparseWidth() int {
	if in == nil || in.Sparse == nil {
		return 0
	}
	return len(in.Sparse.Positions)
}

// SparseName returns the name of a sparse encoding's column.
func (in *Inputs) SparseName(position int) string {
	if in.Named {
		return tabular.FeatureName(in.Sparse.First + position)
	}
	return infer.PositionalName(position)
}

// Magnitudes has the largest absolute value of each column of sparse rows that holds any.
// Its keys are the features' numbers, or else the columns' positions.
type Magnitudes map[int32]float32

// Add takes in the rows of a sparse table. A value that is too large is left to Encode to refuse.
func (m Magnitudes) Add(t *data.Table) {
	features, _ := tabular.Of(t).Features()
	for row := range t.Rows() {
		for position, x := range tabular.Of(t).Entries(row) {
			key, size := int32(features.First+position), float32(min(math.Abs(x), largest))
			if size > m[key] {
				m[key] = size
			}
		}
	}
}

// Merge adds those of other rows.
func (m Magnitudes) Merge(other Magnitudes) {
	for key, size := range other {
		m[key] = max(m[key], size)
	}
}

// StaysSparse reports whether Fit gives a table the Sparse encoding.
func StaysSparse(t *data.Table, options Options) bool {
	return tabular.Of(t).IsMostlyZero() && !options.Dense
}

// SparseRowValues returns about how many float32s a sparse table's row takes once encoded.
func SparseRowValues(t *data.Table) int { return 2 * tabular.Of(t).CellsPerRow() }

func fitSparse(t *data.Table, options Options) (*Inputs, error) {
	if options.Poly > 1 {
		return nil, tabular.Of(t).Errorf("the rows are sparse, and have too many columns for %v", message.Poly).Advise("leave it out")
	}
	magnitudes := options.Magnitudes
	if magnitudes == nil {
		magnitudes = Magnitudes{}
		magnitudes.Add(t)
	}
	if len(magnitudes) == 0 {
		return nil, tabular.Of(t).Errorf("every input of the rows to train on is 0")
	}
	features, _ := tabular.Of(t).Features()
	last, fileColumns := tabular.Of(t).Position(t.Width() - 1)
	s := &Sparse{Width: last + 1, First: features.First, Positions: slices.Sorted(maps.Keys(magnitudes))}
	s.Divisors = make([]float32, len(s.Positions))
	for i, key := range s.Positions {
		s.Positions[i], s.Divisors[i] = key-int32(s.First), magnitudes[key]
	}
	switch options.Scale {
	case ScaleNone:
		s.Divisors = slices.Repeat([]float32{1}, len(s.Divisors))
	case ScaleShared:
		s.Divisors = slices.Repeat([]float32{slices.Max(s.Divisors)}, len(s.Divisors))
	}
	return &Inputs{Sparse: s, Scale: options.Scale, Named: t.Named(), FileColumns: fileColumns, SetColumns: s.Width}, nil
}

func (in *Inputs) validateSparse() error {
	s := in.Sparse
	switch {
	case len(in.Columns) > 0 || in.Poly > 1 || in.Image != nil:
		return errors.New("the encoding is both sparse and dense")
	case s.Width > tabular.MaxSparseWidth+1 || s.First < 0 || s.First > 1 || in.SetColumns != s.Width || in.FileColumns < s.Width:
		return errors.New("the width of the sparse encoding is impossible")
	case len(s.Positions) == 0 || len(s.Positions) != len(s.Divisors):
		return errors.New("the sparse encoding needs some columns, and a divisor for each")
	}
	previous := int32(-1)
	for i, position := range s.Positions {
		if position <= previous || int(position) >= s.Width || !(s.Divisors[i] > 0 && s.Divisors[i] <= largest) {
			return errors.New("the sparse encoding's columns are out of order, or a divisor is not positive")
		}
		previous = position
	}
	return Options{Scale: in.Scale}.validate()
}

// sparseLayout returns what a reader needs to know of a sparse encoding.
func (in *Inputs) sparseLayout() *data.Layout {
	layout := &data.Layout{Columns: in.FileColumns, Inputs: in.Sparse.Width, Sparse: true}
	if in.Named {
		layout.Names = []string{in.SparseName(0)}
	}
	return layout
}

// ErrSparse is the error for work that takes each of a model's columns in turn.
var ErrSparse = errors.New("the model takes sparse rows, and this works on the columns of a table; to use it, save the columns that matter as CSV, and train on those")

// Densified returns the encoding that gives an input for every column of a sparse one, in order.
func (in *Inputs) Densified() *Inputs {
	s := in.Sparse
	dense := Identity(s.Width, 1)
	dense.Named, dense.FileColumns, dense.Scale = in.Named, in.FileColumns, in.Scale
	for position := range dense.Columns {
		dense.Columns[position].Name = in.SparseName(position)
	}
	for i, position := range s.Positions {
		dense.Columns[position].Factor = 1 / float64(s.Divisors[i])
	}
	return dense
}
