// Package enginetest is the conformance suite that holds every engine to ref.
package enginetest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
)

// A Problem is a network with random weights, and random rows to train it on.
type Problem struct {
	Spec   engine.Spec
	Params []float32
	Rows   engine.Rows
	// Step is the pattern for each step; its Rows lists every row.
	Step engine.Step
}

// NewProblem returns a problem with the given layer widths, trained by SGD.
func NewProblem(widths []int, f engine.Activation, loss engine.Loss, rows int) *Problem {
	p := &Problem{Step: engine.Step{Rate: 0.004}}
	p.Spec = engine.Spec{
		Objective: engine.Objective{Loss: loss, HuberDelta: 0.7, QuantileLevel: 0.8},
		Optimizer: engine.Optimizer{BiasRate: 1, ScaleRate: 1},
		Seed:      7, Batch: rows, Threads: 1,
	}
	for l := 1; l < len(widths); l++ {
		p.Spec.Layers = append(p.Spec.Layers, engine.Layer{In: widths[l-1], Out: widths[l], Bias: true, Activation: f})
		p.Spec.Optimizer.WeightRates = append(p.Spec.Optimizer.WeightRates, 1)
	}
	p.Spec.Layers[len(widths)-2].Activation = engine.Identity
	p.Randomise()

	random, outputs := rand.New(rand.NewPCG(2, uint64(rows))), p.Spec.Outputs()
	p.Rows.Inputs = normals(random, rows*widths[0], 1)
	for _, row := range random.Perm(rows) {
		p.Step.Rows = append(p.Step.Rows, int32(row))
		if loss == engine.SoftmaxLoss || loss == engine.PerceptronLoss {
			p.Rows.Labels = append(p.Rows.Labels, random.Int32N(int32(max(2, outputs))))
			continue
		}
		for range outputs {
			p.Rows.Targets = append(p.Rows.Targets, random.Float32())
		}
	}
	return p
}

// Randomise draws parameters for the network as it now is.
func (p *Problem) Randomise() {
	random := rand.New(rand.NewPCG(1, uint64(p.Spec.Size())))
	p.Params = normals(random, p.Spec.Size(), 0.3)
	groups := engine.Split(p.Spec.Network, p.Params)
	for l, layer := range p.Spec.Layers {
		copy(groups.Weights[l], normals(random, layer.In*layer.Out, 0.6/math.Sqrt(float64(max(1, layer.In)))))
	}
	for i := range groups.InputScale {
		groups.InputScale[i]++
	}
}

func normals(random *rand.Rand, n int, deviation float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(deviation * random.NormFloat64())
	}
	return values
}

// UseAdam switches the problem to Adam's usual settings.
func (p *Problem) UseAdam() *Problem {
	o := &p.Spec.Optimizer
	o.Adam, o.Beta1, o.Beta2, o.Epsilon, p.Step.Rate = true, 0.9, 0.999, 1e-8, 1e-3
	return p
}

// UseEverything turns on every option of the objective and of a step.
func (p *Problem) UseEverything() *Problem {
	p.Spec.InputScale, p.Spec.L2, p.Spec.Smoothing = true, 0.01, 0.1
	p.Spec.Optimizer.BiasRate, p.Spec.Optimizer.ScaleRate, p.Spec.Optimizer.WeightRates[0] = 0.1, 6, 0.5
	p.Step.Dropout, p.Step.Shrink = 0.25, 0.01
	for i := range p.Step.Rows {
		p.Rows.Weights = append(p.Rows.Weights, float32((i+1)%4)/2)
	}
	p.Randomise()
	return p
}

// UseSparse adds so many sparse inputs. Rows have from no entries to twice the given number,
// in no order and at times repeated; low indices are common and high ones rare.
func (p *Problem) UseSparse(inputs, entries int) *Problem {
	p.Spec.Layers[0].In, p.Spec.SparseInputs = p.Spec.Layers[0].In+inputs, inputs
	random := rand.New(rand.NewPCG(3, uint64(inputs)))
	for row := range p.Step.Rows {
		indices := make([]int32, (row+1)%(2*entries+1))
		for i := range indices {
			indices[i] = random.Int32N(1 + random.Int32N(int32(inputs)))
		}
		if row == 1 {
			indices[0] = int32(inputs - 1)
		}
		p.Rows.Sparse.Append(indices, normals(random, len(indices), 1))
	}
	p.Randomise()
	return p
}

// FullRow returns a row with its sparse inputs written out.
func (p *Problem) FullRow(row int) []float32 {
	full, dense := make([]float32, p.Spec.Inputs()), p.Spec.DenseInputs()
	copy(full, p.Rows.Inputs[row*dense:][:dense])
	if p.Spec.SparseInputs > 0 {
		indices, values := p.Rows.Sparse.Row(row)
		for i, index := range indices {
			full[dense+int(index)] += values[i]
		}
	}
	return full
}

// Steps returns so many steps, each over every row. With sparse inputs each leaves out
// another third of the rows, so that inputs are touched, rest, and are touched again.
func (p *Problem) Steps(count int) []engine.Step {
	steps := make([]engine.Step, count)
	for i := range steps {
		steps[i] = p.Step
		steps[i].Number = i
		if n := len(p.Step.Rows); p.Spec.SparseInputs > 0 {
			steps[i].Rows = slices.Repeat(p.Step.Rows, 2)[i%3*n/3:][:n-n/3]
		}
	}
	return steps
}

// Open makes an engine.
type Open func(engine.Spec) engine.Engine

// Start opens an engine, to be closed with the test, and gives it the problem.
func (p *Problem) Start(tb testing.TB, open Open) engine.Engine {
	tb.Helper()
	e := open(p.Spec)
	tb.Cleanup(func() { check(tb, e.Close()) })
	check(tb, e.Load(engine.Train, p.Rows))
	check(tb, e.Restore(engine.State{Params: p.Params}))
	return e
}

// Train runs steps, and returns their loss and the state they leave.
func (p *Problem) Train(tb testing.TB, e engine.Engine, steps []engine.Step) (float64, engine.State) {
	tb.Helper()
	loss, err := e.Run(steps)
	check(tb, err)
	n := len(p.Params)
	s := engine.State{Params: make([]float32, n), First: make([]float32, n), Second: make([]float32, n)}
	check(tb, e.Export(s))
	return loss, s
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Close fails the test unless got is want, within tolerance times want's largest magnitude.
func Close[A, B float32 | float64](tb testing.TB, what string, got []A, want []B, tolerance float64) {
	tb.Helper()
	if len(got) != len(want) {
		tb.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	scale := 1e-3
	for _, w := range want {
		scale = max(scale, math.Abs(float64(w)))
	}
	for i, w := range want {
		if miss := math.Abs(float64(got[i]) - float64(w)); miss > tolerance*scale || math.IsNaN(miss) {
			tb.Fatalf("%s[%d] = %v, want %v", what, i, got[i], w)
		}
	}
}
