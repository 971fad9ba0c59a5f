package encode

import (
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// LooksLikePixels reports whether the inputs are pictures: their shape is known,
// or they are many numbers of which most cover one range, and either neighbours
// are alike or that range is a byte's.
func LooksLikePixels(t *data.Table) bool {
	const leastColumns = 7 * 7
	if _, ok := t.Image(); ok {
		return true
	}
	if t.Width() < leastColumns || tabular.Of(t).IsMostlyZero() {
		return false
	}
	columns, ok := varyingColumns(sample(t, min(1000, max(16, (1<<19)/t.Width()))))
	if !ok || len(columns) < leastColumns {
		return false
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, values := range columns {
		low, high = min(low, slices.Min(values)), max(high, slices.Max(values))
	}
	covering, likeness := 0, 0.0
	for i, values := range columns {
		covering += count(slices.Max(values)-slices.Min(values) >= (high-low)/2)
		if i > 0 {
			likeness += correlation(columns[i-1], values) / float64(len(columns)-1)
		}
	}
	return 2*covering > len(columns) && (likeness > 0.3 || low == 0 && high == 255)
}

// varyingColumns returns the used columns that are not constant, if all are
// numbers with none missing.
func varyingColumns(t *data.Table) (columns [][]float64, ok bool) {
	for i, info := range tabular.Of(t).Columns() {
		if !info.Used {
			continue
		}
		if info.Format.Kind != data.KindNumber || t.Rows() == 0 {
			return nil, false
		}
		values, err := tabular.Of(t).ReadColumn(i, info.Format)
		if err != nil || !allFinite(values...) {
			return nil, false
		}
		if slices.Min(values) < slices.Max(values) {
			columns = append(columns, values)
		}
	}
	return columns, true
}

func correlation(x, y []float64) float64 {
	var a, b summary
	for i := range x {
		a.add(x[i])
		b.add(y[i])
	}
	meanX, meanY, product := a.mean(), b.mean(), 0.0
	for i := range x {
		product += (x[i] - meanX) * (y[i] - meanY)
	}
	return product / float64(len(x)) / (a.deviation() * b.deviation())
}
