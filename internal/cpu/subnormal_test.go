package cpu

import (
	"reflect"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/kernel"
)

// A subnormal number is slow only on some processors. So these tests give it a factor so
// large that, if it reached the product, the result would show it.
const subnormal, huge = 0x1p-130, 0x1p126

// withSubnormals returns a linear problem whose last dense input and first sparse one have
// huge weights, and are zero; and its rows with a subnormal number for some of those zeros.
func withSubnormals(dense, rows, every int) (*enginetest.Problem, engine.Rows) {
	p := enginetest.NewProblem([]int{dense, 1}, engine.Identity, engine.SquaredLoss, rows).UseSparse(3, 2)
	p.Params[dense-1], p.Params[dense] = huge, huge
	for i, index := range p.Rows.Sparse.Indices {
		if index == 0 {
			p.Rows.Sparse.Values[i] = 0
		}
	}
	for row := range rows {
		p.Rows.Inputs[row*dense+dense-1] = 0
	}
	spoilt := p.Rows
	spoilt.Inputs, spoilt.Sparse.Values = slices.Clone(spoilt.Inputs), slices.Clone(spoilt.Sparse.Values)
	for row := rows - 1; row >= 0; row -= every {
		spoilt.Inputs[row*dense+dense-1] = -subnormal
		indices, values := spoilt.Sparse.Row(row)
		if i := slices.Index(indices, 0); i >= 0 {
			values[i] = subnormal
		}
	}
	return p, spoilt
}

// keepsRows fails the test if, at its end, something has written to the rows.
func keepsRows(t *testing.T, rows engine.Rows) {
	was := slices.Concat(rows.Inputs, rows.Sparse.Values)
	t.Cleanup(func() {
		if !slices.Equal(was, slices.Concat(rows.Inputs, rows.Sparse.Values)) {
			t.Error("the caller's rows have changed")
		}
	})
}

func TestNoSubnormalInputReachesAProductInTraining(t *testing.T) {
	for _, k := range kernel.Available() {
		for _, c := range [][3]int{{1, 3, 1}, {37, 300, 1}, {37, 2000, 2000}} {
			p, spoilt := withSubnormals(c[0], c[1], c[2])
			keepsRows(t, spoilt)
			outcome := func(rows engine.Rows) []any {
				e, sums := p.Start(t, on(k)), make([]float32, len(p.Step.Rows))
				_, _ = e.Load(engine.Train, rows), e.Load(engine.Valid, rows)
				_, _ = e.Forward(engine.Valid, p.Step.Rows, sums)
				loss, state := p.Train(t, e, p.Steps(2))
				return []any{sums, loss, state}
			}
			if !reflect.DeepEqual(outcome(spoilt), outcome(p.Rows)) {
				t.Errorf("%s, %d inputs, %d rows: subnormal inputs are not as zeros", k.Name(), c[0], c[1])
			}
		}
	}
}

func TestNoSubnormalInputReachesAProductInPrediction(t *testing.T) {
	for _, k := range kernel.Available() {
		for _, c := range [][3]int{{1, 1, 1}, {37, 1, 1}, {400, 1, 1}, {37, 300, 1}, {400, 2000, 2000}} {
			p, spoilt := withSubnormals(c[0], c[1], c[2])
			keepsRows(t, spoilt)
			predictor := NewPredictor(k, p.Spec.Network, [][]float32{p.Params})
			got, want := make([]float32, c[1]), make([]float32, c[1])
			predictor.PredictSparse(got, spoilt.Inputs, spoilt.Sparse, engine.IdentityLink)
			predictor.PredictSparse(want, p.Rows.Inputs, p.Rows.Sparse, engine.IdentityLink)
			enginetest.Close(t, k.Name(), got, want, 0)
		}
	}
}

func TestAPredictorDropsSubnormalWeightsAndKeepsTheLeastNormalNumbers(t *testing.T) {
	const least = 0x1p-126
	n := engine.Network{Layers: []engine.Layer{{In: 3, Out: 1, Activation: engine.Identity}}}
	for _, k := range kernel.Available() {
		predictor, out := NewPredictor(k, n, [][]float32{{subnormal, least, huge}}), make([]float32, 1)
		if predictor.Predict(out, []float32{huge, huge, least}, Encoder{Width: 3}, engine.IdentityLink); out[0] != 2 {
			t.Errorf("%s: got %v, want 0 + 1 + 1", k.Name(), out[0])
		}
	}
}
