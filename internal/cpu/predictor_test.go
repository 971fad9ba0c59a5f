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
	predictor, encoder := NewPredictor(k, n, members), Encoder{Width: n.Inputs()}
	all, single := make([]float32, rows*n.Outputs()), make([]float32, n.Outputs())
	predictor.Predict(all, p.Rows.Inputs, encoder, link)
	for i := 0; i < rows; i += 1 + rows/20 {
		row, mean := p.Rows.Inputs[i*n.Inputs():][:n.Inputs()], make([]float64, n.Outputs())
		for _, params := range members {
			for j, z := range ref.Values(n, ref.Widen(params), row)[len(n.Layers)] {
				mean[j] += z / float64(len(members))
			}
		}
		predictor.Predict(single, row, encoder, link)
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
