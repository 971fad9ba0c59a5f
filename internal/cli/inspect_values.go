package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// columnValues sum up a column's cells, less the missing ones. A date is in seconds since 1970.
type columnValues struct {
	Distinct int      `json:"distinct"`
	Min      *float64 `json:"min,omitempty"`
	Max      *float64 `json:"max,omitempty"`
	// Outliers lie over three interquartile ranges beyond the quartiles: Tukey's "far out".
	Outliers     int    `json:"outliers"`
	WorstOutlier string `json:"worst_outlier,omitempty"` // its place
}

func valuesOf(t *tabular.Table, column int, format tabular.Format) (v columnValues) {
	if format.Kind == data.KindCategory {
		names, _ := t.Categories(column, format)
		return columnValues{Distinct: len(slices.DeleteFunc(names, func(name string) bool { return name == "" }))}
	}
	values, _ := t.ReadColumn(column, format) // the column's use says why not
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if slices.Sort(sorted); len(sorted) == 0 {
		return v
	}
	last := len(sorted) - 1
	low, high, worst := sorted[last/4], sorted[last-last/4], 0.0
	for row, x := range values {
		if beyond := max(low-x, x-high); high > low && beyond > 3*(high-low) {
			if v.Outliers++; beyond > worst {
				worst, v.WorstOutlier = beyond, t.Place(row).String()
			}
		}
	}
	v.Min, v.Max = new(max(sorted[0], -math.MaxFloat64)), new(min(sorted[last], math.MaxFloat64))
	v.Distinct = len(slices.Compact(sorted))
	return v
}

// cells returns the distinct values, the range and the outliers, for a table.
func (v columnValues) cells(kind data.Kind) []string {
	cells := []string{plaintext.Thousands(v.Distinct), "", ""}
	switch {
	case v.Min == nil:
	case kind == data.KindDate:
		cells[1] = date(*v.Min) + " to " + date(*v.Max)
	case kind == data.KindTime:
		cells[1] = fmt.Sprintf("%.4g to %.4g days", *v.Min, *v.Max)
	default:
		cells[1] = fmt.Sprintf("%.7g to %.7g", *v.Min, *v.Max)
	}
	if v.Outliers > 0 {
		cells[2] = plaintext.Thousands(v.Outliers)
	}
	return cells
}
