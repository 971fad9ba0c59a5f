package cpu

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/ref"
)

// predicts compares a predictor with ref, and its rows one at a time with all at once.
func predicts(t *testing.T, k *kernel.Set, p *enginetest.Problem, link engine.Link, members ...[]float32) {
	t.Helper()
	n, rows := p.Spec.Network, len(p.Step.Rows)
	predictor, in := NewPredictor(k, n, members), n.DenseInputs()
	predict := func(out []float32, from, to int) {
		dense, sparse := p.Rows.Inputs[from*in:to*in], p.Rows.Sparse
		if n.SparseInputs == 0 {
			predictor.Predict(out, dense, Encoder{Width: in}, link)
			return
		}
		sparse.Starts = sparse.Starts[from : to+1]
		predictor.PredictSparse(out, dense, sparse, link)
	}
	all, single := make([]float32, rows*n.Outputs()), make([]float32, n.Outputs())
	predict(all, 0, rows)
	for i := 0; i < rows; i += 1 + rows/20 {
		row, mean := p.FullRow(i), make([]float64, n.Outputs())
		for _, params := range members {
			for j, z := range ref.Values(n, ref.Widen(params), row)[len(n.Layers)] {
				mean[j] += z / float64(len(members))
			}
		}
		predict(single, i, i+1)
		enginetest.Close(t, "prediction", single, ref.Link(link, mean), 2e-5)
		if together := all[i*len(single):][:len(single)]; !slices.Equal(single, together) {
			t.Fatalf("row %d gives %v alone and %v among others", i, single, together)
		}
	}
}

func TestPredictionsMatchTheReference(t *testing.T) {
	for _, k := range kernel.Available() {
		t.Run(k.Name(), func(t *testing.T) {
			for i, f := range engine.Activations {
				for _, link := range engine.Links {
					p := enginetest.NewProblem([]int{1 + 7*i, 3 + 29*i, 20, 2 + 9*i}, f, engine.SquaredLoss, 1+i*i)
					predicts(t, k, p, link, p.Params)
				}
			}
			for _, width := range []int{1, 9, 17, 25, 33} { // all but the last are summed in halves
				p := enginetest.NewProblem([]int{129 + width, width, 300, width}, engine.ReLU, engine.SquaredLoss, 19)
				clear(p.Rows.Inputs[:100])             // a first half with no terms
				clear(p.Rows.Inputs[200:][:width+200]) // a second with none, and a row with few
				predicts(t, k, p, engine.IdentityLink, p.Params)
			}
			p := enginetest.NewProblem([]int{40, 200, 70}, engine.ReLU, engine.SquaredLoss, 1001)
			other := slices.Clone(p.Params)
			slices.Reverse(other)
			predicts(t, k, p, engine.SoftmaxLink, p.Params, other, p.Params)
			p = enginetest.NewProblem([]int{700, 900, 700, 3}, engine.ReLU, engine.SquaredLoss, 3)
			predicts(t, k, p, engine.SoftmaxLink, p.Params)
			clear(p.Rows.Inputs)
			predicts(t, k, p, engine.IdentityLink, p.Params)
		})
	}
}

func TestSparsePredictionsMatchTheReference(t *testing.T) {
	for _, k := range kernel.Available() {
		t.Run(k.Name(), func(t *testing.T) {
			for i, f := range engine.Activations {
				for _, widths := range [][]int{{0, 1 + 11*i, 20, 3}, {1 + 7*i, 3 + 13*i, 2}, {i % 2, 1 + i}} {
					p := enginetest.NewProblem(widths, f, engine.SquaredLoss, 1+3*i).UseSparse(50, 4)
					predicts(t, k, p, engine.Links[i%len(engine.Links)], p.Params)
				}
			}
			// Rows, and then columns, that are shared among threads.
			p := enginetest.NewProblem([]int{3, 70, 4}, engine.ReLU, engine.SquaredLoss, 701).UseSparse(60, 9)
			other := slices.Clone(p.Params)
			slices.Reverse(other)
			predicts(t, k, p, engine.SoftmaxLink, p.Params, other)
			p = enginetest.NewProblem([]int{130, 12, 2}, engine.Mish, engine.SquaredLoss, 5).UseSparse(9, 2)
			predicts(t, k, p, engine.IdentityLink, p.Params)
			p = enginetest.NewProblem([]int{600, 900}, engine.ReLU, engine.SquaredLoss, 2).UseSparse(5, 2)
			predicts(t, k, p, engine.IdentityLink, p.Params)
		})
	}
}

func TestPredictSparseServesADenseNetworkToo(t *testing.T) {
	p := enginetest.NewProblem([]int{5, 9, 2}, engine.Tanh, engine.SquaredLoss, 7)
	predictor := NewPredictor(chosen(t), p.Spec.Network, [][]float32{p.Params})
	got, want := make([]float32, 7*2), make([]float32, 7*2)
	predictor.PredictSparse(got, p.Rows.Inputs, engine.SparseRows{}, engine.SoftmaxLink)
	predictor.Predict(want, p.Rows.Inputs, Encoder{Width: 5}, engine.SoftmaxLink)
	enginetest.Close(t, "predictions", got, want, 0)
}

func BenchmarkPredict(b *testing.B) {
	for i, s := range shapes[:5] {
		p := enginetest.NewProblem(s.widths, s.f, engine.SoftmaxLoss, 4096)
		predictor, in := NewPredictor(chosen(b), p.Spec.Network, [][]float32{p.Params}), p.Spec.Inputs()
		for _, rows := range []int{1, 2, 7, 4096} {
			b.Run(fmt.Sprintf("%d:%v/rows=%d", i, s.widths, rows), func(b *testing.B) {
				out, from := make([]float32, rows*p.Spec.Outputs()), 0
				for b.Loop() {
					predictor.Predict(out, p.Rows.Inputs[from*in:][:rows*in], Encoder{Width: in}, engine.SoftmaxLink)
					from = (from + 1) % min(64, 4097-rows)
				}
			})
		}
	}
}
