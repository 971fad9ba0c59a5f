package mlp_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// A subnormal number is slow only on some processors. Here its weight is so large that,
// if it reached the product, the answer would show it.
func TestSubnormalInputsCountAsZeroOnEveryPath(t *testing.T) {
	const subnormal, huge = 0x1p-130, 0x1p126
	spoilt, zeroed := []float32{subnormal, 1, -subnormal, 2, 0, 3}, []float32{0, 1, 0, 2, 0, 3}
	original := slices.Clone(spoilt)
	setOf := func(rows []float32) *data.Set { return sure(data.NewValueSet(rows, 2, []float32{2, 4, 7})) }
	for _, scale := range []float64{1, 0.5} { // 1 passes the caller's slice through
		layers := []mlp.Layer{{Weights: [][]float32{{huge}, {1}}}}
		model := sure(mlp.NewModel(mlp.Weights{Layers: layers, Task: data.Regress, InputScale: scale}))
		answers := func(rows []float32) []any {
			table, _, err := model.PredictTable(setOf(rows).Inputs())
			record := sure(model.PredictRecord(map[string]any{model.Columns()[0]: rows[0], model.Columns()[1]: 1}))
			config := mlp.Config{Start: model, NoBias: true, Scale: mlp.ScaleNone, Epochs: 2}
			fed := trainerOf(t, setOf(zeroed), config)
			fedLoss := sure(fed.Feed(t.Context(), setOf(rows))).Loss
			trained := fitted(t, setOf(rows), config).Layers()
			return []any{outputsOf(model, rows...), outputsOf(model, rows[:2]...), table, err, record, fedLoss, trained}
		}
		if got, want := answers(spoilt), answers(zeroed); !reflect.DeepEqual(got, want) {
			t.Errorf("with inputs scaled by %v: got %v, want %v", scale, got, want)
		}
	}
	if !slices.Equal(spoilt, original) {
		t.Errorf("the caller's rows have become %v", spoilt)
	}
}
