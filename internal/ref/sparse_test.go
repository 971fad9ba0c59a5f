package ref_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/ref"
)

func open(spec engine.Spec) engine.Engine { return ref.New(spec) }

func TestSparseStepsMatchPyTorchsEmbeddingBag(t *testing.T) {
	var record struct { // by testdata/embeddingbag.py
		Network engine.Network
		Rows    engine.Rows
		Start   []float32
		Rate    float64
		Batches [][]int32
		Cases   []struct {
			Optimizer      engine.Optimizer
			Losses, Params []float64
		}
	}
	text, err := os.ReadFile("testdata/embeddingbag.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &record); err != nil || len(record.Cases) == 0 {
		t.Fatalf("the record has %d cases: %v", len(record.Cases), err)
	}
	for _, c := range record.Cases {
		p := enginetest.Problem{Params: record.Start, Rows: record.Rows}
		p.Spec.Network, p.Spec.Loss, p.Spec.Optimizer = record.Network, engine.SoftmaxLoss, c.Optimizer
		p.Spec.Optimizer.WeightRates, p.Spec.Optimizer.BiasRate = []float64{1, 1}, 1
		e, losses := p.Start(t, open), make([]float64, len(record.Batches))
		var state engine.State
		for i, batch := range record.Batches {
			losses[i], state = p.Train(t, e, []engine.Step{{Number: i, Rows: batch, Rate: record.Rate}})
		}
		enginetest.Close(t, "losses", losses, c.Losses, 1e-8)
		enginetest.Close(t, "parameters", state.Params, c.Params, 1e-7)
	}
}

func sparseProblem() *enginetest.Problem {
	return enginetest.NewProblem([]int{2, 4, 3}, engine.Tanh, engine.SoftmaxLoss, 6).UseSparse(12, 2).UseEverything()
}

func gradientOf(t *testing.T, e engine.Engine, p *enginetest.Problem) []float32 {
	t.Helper()
	gradient := make([]float32, len(p.Params))
	if _, err := e.Gradient(p.Step, gradient); err != nil {
		t.Fatal(err)
	}
	return gradient
}

func TestTheSparseGradientMatchesFiniteDifferences(t *testing.T) {
	p := sparseProblem()
	e := p.Start(t, open)
	for param, got := range gradientOf(t, e, p) {
		if want := e.(*ref.Engine).Difference(p.Step, param, h); !near(float64(got), want, 1e-6) {
			t.Errorf("parameter %d has the derivative %v, want %v", param, got, want)
		}
	}
}

func TestSparseRowsHaveTheGradientOfTheSameRowsWrittenOut(t *testing.T) {
	p := sparseProblem()
	p.Spec.InputScale = false
	p.Randomise()
	full := *p
	full.Spec.SparseInputs, full.Rows.Inputs = 0, nil
	for row := range p.Step.Rows {
		full.Rows.Inputs = append(full.Rows.Inputs, p.FullRow(row)...)
	}
	enginetest.Close(t, "gradient", gradientOf(t, p.Start(t, open), p), gradientOf(t, full.Start(t, open), &full), 1e-6)
}
