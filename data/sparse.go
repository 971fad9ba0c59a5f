package data

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/internal/tabular"
)

// FromSparse returns a table of rows that are mostly zero, given as in SciPy's CSR matrix: the
// entries of row i are values[k] in the column indices[k], for starts[i] ≤ k < starts[i+1].
// They are copied, may come in any order, and are added up where they share a cell.
//
// As with [FromArray], the columns have no names and are matched by position. If they are
// many, the time and memory of training and predicting follow the entries, not the width.
func FromSparse[T Number](width int, starts []int, indices []int32, values []T) (*Table, error) {
	rows := len(starts) - 1
	switch {
	case len(indices) != len(values):
		return nil, fmt.Errorf("there are %d indices for %d values; each value needs one", len(indices), len(values))
	case rows < 0 || starts[0] < 0 || !slices.IsSorted(starts) || starts[rows] > len(values):
		return nil, errors.New("starts must have the place of each row's first value, in order, and then that of the last row's end")
	}
	matrix, err := tabular.NewSparse(rows, width, func(yield func(tabular.Entry) bool) {
		for row := range rows {
			for k := starts[row]; k < starts[row+1]; k++ {
				if !yield(tabular.Entry{Row: row, Column: int(indices[k]), Value: float64(values[k])}) {
					return
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return FromArray((*Array)(matrix.Array())), nil
}
