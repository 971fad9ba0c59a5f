package matfile

import (
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rawarray"
)

// An entry is one stored value of a sparse matrix. Indices count from 0.
type entry struct{ row, column, value float64 }

// densify fills v.Array from count entries. A sound matrix that is too large
// when dense is only marked, so that the other variables can be used.
func (f *file) densify(v *Variable, count int, at func(k int) entry) error {
	if len(v.Shape) != 2 {
		return rawarray.Damaged("a sparse matrix has the shape %v", v.Shape)
	}
	size, err := f.budget.Take(8, v.Shape...)
	if err != nil {
		v.Unusable = "it is too large as a dense matrix: " + message.Page.Word(err) + ", or raise the limit"
		return nil // the variable records it, and the others stay readable
	}
	for k := range count {
		if e := at(k); !isIndex(e.row, v.Shape[0]) || !isIndex(e.column, v.Shape[1]) {
			return rawarray.Damaged("the entry (%v, %v) lies outside a %s matrix", e.row+1, e.column+1, rawarray.ShapeText(v.Shape))
		}
	}
	values := make([]float64, size)
	for k := range count {
		e := at(k)
		values[int(e.row)*v.Shape[1]+int(e.column)] += e.value
	}
	v.Array, err = data.NewArray(values, v.Shape...)
	return err
}

// isIndex reports whether x is one of 0, 1, …, length−1.
func isIndex(x float64, length int) bool {
	return x >= 0 && x < float64(length) && x == math.Trunc(x)
}
