package summary

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/tabular"
)

// Cells are one column of a table, read as a model reads it: as numbers, or else as categories.
type Cells struct {
	Numbers []float64 // NaN is missing, and a date is seconds since 1970

	Names []string // "" is missing; two may be the same
	Codes []int32  // each row's place in Names
}

// Rows returns the number of cells.
func (c Cells) Rows() int { return len(c.Numbers) + len(c.Codes) }

// A Reader reads a table by a model's columns.
type Reader struct {
	inputs *encode.Inputs
	table  *tabular.Table
	found  []int
}

// NewReader finds the model's columns in a table.
func NewReader(in *encode.Inputs, table *data.Table) (Reader, error) {
	found, err := in.Match(table)
	return Reader{in, tabular.Of(table), found}, err
}

// Read returns one of the model's columns. In one that the table may lack, every cell is missing.
func (r Reader) Read(column int) (cells Cells, err error) {
	at, c := r.found[column], &r.inputs.Columns[column]
	switch categorical := !c.IsQuantity(); {
	case at < 0 && categorical:
		return Cells{Names: []string{""}, Codes: make([]int32, r.table.Rows())}, nil
	case at < 0:
		return Cells{Numbers: slices.Repeat([]float64{math.NaN()}, r.table.Rows())}, nil
	case c.Format.Kind != data.KindCategory:
		if cells.Numbers, err = r.table.ReadColumn(at, c.Format); categorical {
			return asNames(cells.Numbers), err
		}
		return cells, err
	}
	cells.Names, cells.Codes = r.table.Categories(at, c.Format)
	for code, name := range cells.Names {
		cells.Names[code] = r.inputs.Spelling(column, name)
	}
	return cells, nil
}

func asNames(ids []float64) Cells {
	cells, codes := Cells{Names: []string{""}, Codes: make([]int32, len(ids))}, map[float64]int32{}
	for row, id := range ids {
		if math.IsNaN(id) {
			continue
		}
		if codes[id] == 0 {
			codes[id] = int32(len(cells.Names))
			cells.Names = append(cells.Names, strconv.FormatFloat(id, 'f', -1, 64))
		}
		cells.Codes[row] = codes[id]
	}
	return cells
}

// Text returns a cell as it was written.
func (r Reader) Text(row, column int) string {
	if r.found[column] < 0 {
		return ""
	}
	return r.table.Text(row, r.found[column])
}

// SampleRows draws at most n of so many rows at random, the same every time, and sorts them.
// Evenly spaced rows could all fall on one hour of the day.
func SampleRows(rows, n int) []int {
	if rows <= n {
		return tabular.EvenRows(rows, rows)
	}
	random, chosen := rand.New(rand.NewPCG(1, 0)), make(map[int]bool, n)
	sample := make([]int, 0, n)
	for last := rows - n; last < rows; last++ { // Floyd's algorithm
		row := random.IntN(last + 1)
		if chosen[row] {
			row = last
		}
		chosen[row], sample = true, append(sample, row)
	}
	slices.Sort(sample)
	return sample
}
