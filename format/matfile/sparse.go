package matfile

import (
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/tabular"
)

// An entry is one stored value of a sparse matrix. Indices count from 0.
type entry struct{ row, column, value float64 }

// fillSparse is densify for a matrix of the class sparse, which stays so if it is large and mostly zero.
func (f *file) fillSparse(v *Variable, count int, at func(k int) entry) error {
	const rowBytes, entryBytes = 16, 16
	if len(v.Shape) != 2 || v.Shape[1] > tabular.MaxSparseWidth || !tabular.MostlyZero(v.Shape[0], v.Shape[1], count) {
		return f.densify(v, count, at)
	}
	if _, err := f.budget.Take(rowBytes, v.Shape[0]); err != nil {
		return f.densify(v, count, at) // which marks it as too large
	}
	if _, err := f.budget.Take(entryBytes, count); err != nil {
		return err
	}
	if err := checkEntries(v.Shape, count, at); err != nil {
		return err
	}
	matrix, err := tabular.NewSparse(v.Shape[0], v.Shape[1], func(yield func(tabular.Entry) bool) {
		for k := range count {
			if e := at(k); !yield(tabular.Entry{Row: int(e.row), Column: int(e.column), Value: e.value}) {
				return
			}
		}
	})
	if err == nil {
		v.Array = (*data.Array)(matrix.Array())
	}
	return err
}

func checkEntries(shape []int, count int, at func(k int) entry) error {
	for k := range count {
		if e := at(k); !isIndex(e.row, shape[0]) || !isIndex(e.column, shape[1]) {
			return rawarray.Damaged("the entry (%v, %v) lies outside a %s matrix", e.row+1, e.column+1, rawarray.ShapeText(shape))
		}
	}
	return nil
}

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
	if err := checkEntries(v.Shape, count, at); err != nil {
		return err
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
