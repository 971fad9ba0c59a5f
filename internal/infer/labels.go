package infer

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/notation"
)

// labelsColumns recognises a header of numbers: years, wavelengths, or pandas' 0, 1, 2. They
// run in one direction, and are unlike the cells below them.
func (h *Head) labelsColumns(r Record, body []Record) bool {
	const long = 8 // so many numbers are in order by chance in one row of 20,000
	columns := r.numberedColumns()
	if len(columns) == 0 || len(body) == 0 || !r.inOrder(columns) {
		return false
	}
	first, last := r.number(columns[0]), r.number(columns[len(columns)-1])
	counts := len(columns) > 1 && len(columns)+2 >= r.filled() && first == 0 && last == float64(len(columns)-1)
	if !counts && (h.options.Expect != nil || len(columns) == 1 && !isYear(first)) {
		return false
	}
	foreign := 0
	for _, column := range columns {
		if isForeign(r.number(column), column, body, counts || len(columns) > 1 && isYear(first) && isYear(last)) {
			foreign++
		}
	}
	if counts {
		return foreign > 0 || len(columns) >= long
	}
	return 2*foreign > len(columns) && (len(columns) > 2 || isYear(first)) ||
		len(columns) >= long && len(body) >= enoughToJudge && !slices.ContainsFunc(body, func(below Record) bool { return below.inOrder(columns) })
}

// numberedColumns returns those that hold a number, less a last one out of order, which may name a target.
func (r Record) numberedColumns() (columns []int) {
	for i := range r.Cells {
		if !math.IsNaN(r.number(i)) {
			columns = append(columns, i)
		}
	}
	if len(columns) > 2 && !r.inOrder(columns) {
		return columns[:len(columns)-1]
	}
	return columns
}

// number returns NaN for a cell that is none.
func (r Record) number(column int) float64 {
	for _, mark := range [...]notation.Decimal{notation.Point, notation.Comma} {
		if x, ok := notation.ParseNumber(r.text(column), mark); ok {
			return x
		}
	}
	return math.NaN()
}

// inOrder reports whether some cells are numbers that only rise, or only fall.
func (r Record) inOrder(columns []int) bool {
	rises, falls, last := true, true, r.number(columns[0])
	for i := 1; i < len(columns) && (rises || falls); i++ {
		x := r.number(columns[i])
		rises, falls, last = rises && x > last, falls && x < last, x
	}
	return rises || falls
}

func isYear(x float64) bool { return notation.IsWhole(x) && x >= 1800 && x <= 2100 }

// isForeign reports whether a number is unlike a column's cells: far outside them or, if it is
// likely to be a name, of another sort.
func isForeign(x float64, column int, body []Record, likelyName bool) bool {
	var values []float64
	for _, r := range body {
		if value := r.number(column); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	switch {
	case likelyName && isYear(x):
		return 2*len(slices.DeleteFunc(values, isYear)) > len(values) || values == nil
	case likelyName:
		return !slices.ContainsFunc(values, notation.IsWhole)
	case len(values) < enoughToJudge:
		return false
	}
	low, high := slices.Min(values), slices.Max(values)
	return high > low && max(low-x, x-high) > high-low
}
