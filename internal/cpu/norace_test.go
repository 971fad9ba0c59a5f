//go:build !race

package cpu

import (
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
)

// The race detector makes sync.Pool drop items.
func TestASparsePredictionAllocatesNothing(t *testing.T) {
	p := enginetest.NewProblem([]int{3, 70, 4}, engine.ReLU, engine.SquaredLoss, 500).UseSparse(60, 9)
	predictor := NewPredictor(chosen(t), p.Spec.Network, [][]float32{p.Params})
	for _, rows := range []int{1, 500} {
		out, sparse := make([]float32, rows*4), p.Rows.Sparse
		sparse.Starts = sparse.Starts[:rows+1]
		predict := func() { predictor.PredictSparse(out, p.Rows.Inputs[:rows*3], sparse, engine.SoftmaxLink) }
		if n := testing.AllocsPerRun(10, predict); n != 0 {
			t.Errorf("%d rows: %v allocations", rows, n)
		}
	}
}
