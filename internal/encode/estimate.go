package encode

import "github.com/mlp/mlp/data"

// EstimateRows returns how many of a set's rows EstimateWidth looks at.
func EstimateRows(set *data.Set) int {
	const cells, leastRows = 1 << 18, 64
	return min(set.Rows(), max(leastRows, cells/max(1, set.Inputs().Width())))
}

// EstimateWidth returns about how many inputs Fit will give, from evenly spaced rows.
// For rows that stay sparse it is SparseRowValues.
func EstimateWidth(set *data.Set, options Options) int {
	if StaysSparse(set.Inputs(), options) {
		return SparseRowValues(set.Inputs())
	}
	rows := make([]int, EstimateRows(set))
	for i := range rows {
		rows[i] = i * (set.Rows() / len(rows))
	}
	inputs, err := Fit(set.Subset(rows), options)
	if err != nil {
		return set.Inputs().Width() // the real Fit will say what is wrong
	}
	return inputs.Width()
}
