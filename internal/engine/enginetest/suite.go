package enginetest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// Run holds an engine to the seam's contract. tolerance is the relative error
// its arithmetic may leave in a sum.
func Run(t *testing.T, open Open, tolerance float64) { RunAgainst(t, open, reference, tolerance) }

// RunAgainst is Run with a ref engine of the caller's making, such as one that rounds.
func RunAgainst(t *testing.T, open, reference Open, tolerance float64) {
	s := suite{open, reference, tolerance}
	t.Run("every activation with every loss", s.functions)
	t.Run("every optimizer", s.optimizers)
	t.Run("edge sizes", s.sizes)
	t.Run("batches of any size", s.batches)
	t.Run("extreme sums", s.extremes)
	t.Run("NaN shows in the loss", s.divergence)
	t.Run("restored state continues exactly", s.resumes)
	t.Run("same bits at any thread count", s.threads)
	t.Run("nothing subnormal is stored", s.subnormals)
	t.Run("an interrupted call changes nothing", s.interruptions)
	t.Run("sparse inputs", s.sparse)
	probe := open(NewProblem([]int{1, 1}, engine.Identity, engine.SquaredLoss, 1).Spec)
	check(t, probe.Close())
	if _, shares := probe.(engine.Sharer); shares {
		t.Run("shared steps are those of one engine", s.shares)
		t.Run("a failed exchange changes nothing", s.failedShares)
	}
}

type suite struct {
	open, reference Open
	tolerance       float64
}

func reference(spec engine.Spec) engine.Engine { return ref.New(spec) }

// agrees compares a forward pass, a gradient and three steps with ref's.
func (s suite) agrees(t *testing.T, p *Problem) {
	t.Helper()
	type outcome struct {
		losses         [3]float64
		sums, gradient []float32
		state          engine.State
	}
	var got, want outcome
	for o, open := range map[*outcome]Open{&got: s.open, &want: s.reference} {
		e := p.Start(t, open)
		o.sums, o.gradient = make([]float32, len(p.Step.Rows)*p.Spec.Outputs()), make([]float32, len(p.Params))
		var err error
		check(t, e.Load(engine.Valid, p.Rows))
		o.losses[0], err = e.Forward(engine.Valid, p.Step.Rows, o.sums)
		check(t, err)
		o.losses[1], err = e.Gradient(p.Step, o.gradient)
		check(t, err)
		o.losses[2], o.state = p.Train(t, e, p.Steps(3))
	}
	Close(t, "sums", got.sums, want.sums, s.tolerance)
	Close(t, "gradient", got.gradient, want.gradient, s.tolerance)
	Close(t, "losses", got.losses[:], want.losses[:], s.tolerance)
	s.closeStates(t, p, got.state, want.state)
}

func (s suite) closeStates(t *testing.T, p *Problem, got, want engine.State) {
	t.Helper()
	if p.Spec.Optimizer.Plain() { // an engine need not keep these
		copy(p.sparseWeights(want.First), p.sparseWeights(got.First))
	}
	Close(t, "parameters", got.Params, want.Params, s.tolerance)
	Close(t, "first sums", got.First, want.First, s.tolerance)
	Close(t, "second sums", got.Second, want.Second, s.tolerance)
}

func (s suite) functions(t *testing.T) {
	for _, f := range engine.Activations {
		for _, loss := range engine.AllLosses {
			t.Run(fmt.Sprint(f, " ", loss), func(t *testing.T) {
				s.agrees(t, NewProblem([]int{5, 19, 7, 3}, f, loss, 13))
				s.agrees(t, NewProblem([]int{5, 19, 7, 18}, f, loss, 13).UseEverything())
			})
		}
	}
	t.Run("one output with labels, no biases, summed", func(t *testing.T) {
		p := NewProblem([]int{4, 9, 1}, engine.Tanh, engine.PerceptronLoss, 11)
		p.Spec.Loss, p.Spec.Sum = engine.SigmoidLoss, true
		p.Spec.Layers[0].Bias, p.Spec.Layers[1].Bias = false, false
		p.Randomise()
		s.agrees(t, p)
	})
	t.Run("a perceptron at zero is wrong", func(t *testing.T) {
		p := NewProblem([]int{3, 1}, engine.Identity, engine.PerceptronLoss, 5)
		clear(p.Params)
		s.agrees(t, p)
	})
	t.Run("a quantile at its target moves up", func(t *testing.T) {
		p := NewProblem([]int{3, 1}, engine.Identity, engine.QuantileLoss, 5)
		clear(p.Params)
		clear(p.Rows.Targets)
		s.agrees(t, p)
	})
}

func (s suite) optimizers(t *testing.T) {
	for name, choose := range map[string]func(*Problem){
		"momentum": func(p *Problem) { p.Spec.Optimizer.Beta1 = 0.9 },
		"nesterov": func(p *Problem) { p.Spec.Optimizer.Beta1, p.Spec.Optimizer.Nesterov = 0.8, true },
		"adam":     func(p *Problem) { p.UseAdam() },
	} {
		t.Run(name, func(t *testing.T) {
			p := NewProblem([]int{6, 70, 4}, engine.Tanh, engine.SoftmaxLoss, 9)
			choose(p)
			s.agrees(t, p)
			s.agrees(t, p.UseEverything())
			s.agrees(t, p.UseSparse(30, 3))
		})
	}
}

func (s suite) sizes(t *testing.T) {
	edges := []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 48, 49, 63, 64, 65, 97, 129}
	for i, n := range edges {
		widths, rows := []int{n, edges[(i+7)%len(edges)], n, edges[(i+13)%len(edges)] + 1}, edges[(i+3)%len(edges)]
		t.Run(fmt.Sprint(widths, "×", rows), func(t *testing.T) {
			s.agrees(t, NewProblem(widths, engine.ReLU, engine.SoftmaxLoss, rows))
			s.agrees(t, NewProblem(widths, engine.SELU, engine.SquaredLoss, rows).UseEverything())
		})
	}
	s.agrees(t, NewProblem([]int{1100, 70, 600, 3}, engine.Tanh, engine.SoftmaxLoss, 5).UseEverything())
	s.agrees(t, NewProblem([]int{9, 1000}, engine.Identity, engine.SoftmaxLoss, 5))
}

func (s suite) batches(t *testing.T) {
	for _, promised := range []int{1, 100, 2500} {
		p := NewProblem([]int{3, 20, 4}, engine.Tanh, engine.SoftmaxLoss, 2500).UseAdam().UseEverything()
		p.Spec.Batch = promised
		s.agrees(t, p)
	}
}

func (s suite) extremes(t *testing.T) {
	for _, loss := range []engine.Loss{engine.SoftmaxLoss, engine.SigmoidLoss} {
		p := NewProblem([]int{2, 5}, engine.Identity, loss, 8)
		copy(engine.Split(p.Spec.Network, p.Params).Biases[0], []float32{1e4, -1e4, 0, 90, -90})
		s.agrees(t, p)
	}
}

func (s suite) divergence(t *testing.T) {
	for _, f := range engine.Activations {
		for _, loss := range engine.AllLosses {
			p := NewProblem([]int{3, 5, 2}, f, loss, 4)
			p.Params[1] = float32(math.NaN())
			if got, _ := p.Train(t, p.Start(t, s.open), p.Steps(1)); !math.IsNaN(got) {
				t.Errorf("%s, %s: loss %v from a NaN weight", f, loss, got)
			}
		}
	}
}

func (s suite) resumes(t *testing.T) {
	p := NewProblem([]int{7, 33, 20, 4}, engine.Mish, engine.SoftmaxLoss, 21).UseAdam().UseEverything()
	s.resumesExactly(t, p)
	s.resumesExactly(t, p.UseSparse(90, 3))
}

func (s suite) resumesExactly(t *testing.T, p *Problem) {
	t.Helper()
	steps := p.Steps(6)
	_, want := p.Train(t, p.Start(t, s.open), steps)
	_, half := p.Train(t, p.Start(t, s.open), steps[:3])
	resumed := p.Start(t, s.open)
	check(t, resumed.Restore(half))
	if _, got := p.Train(t, resumed, steps[3:]); !reflect.DeepEqual(got, want) {
		t.Error("the resumed run differs")
	}
}

func (s suite) threads(t *testing.T) {
	p := NewProblem([]int{101, 150, 70, 5}, engine.ReLU, engine.SoftmaxLoss, 601)
	s.ignoresThreads(t, p.UseAdam().UseEverything())
	s.ignoresThreads(t, NewProblem([]int{2, 37, 3}, engine.ReLU, engine.SoftmaxLoss, 201).UseAdam().UseSparse(900, 20))
}

func (s suite) ignoresThreads(t *testing.T, p *Problem) {
	t.Helper()
	wantLoss, want := p.Train(t, p.Start(t, s.open), p.Steps(3))
	for _, p.Spec.Threads = range []int{2, 3, 16} {
		if loss, got := p.Train(t, p.Start(t, s.open), p.Steps(3)); loss != wantLoss || !reflect.DeepEqual(got, want) {
			t.Errorf("%d threads differ from one", p.Spec.Threads)
		}
	}
}

// subnormals lets every sum, and every weight under decay, fade for want of a gradient.
func (s suite) subnormals(t *testing.T) {
	p := NewProblem([]int{3, 8, 2}, engine.ReLU, engine.SoftmaxLoss, 4).UseAdam()
	s.fadesToZero(t, p)
	s.fadesToZero(t, NewProblem([]int{0, 2}, engine.ReLU, engine.SoftmaxLoss, 2).UseAdam().UseSparse(2, 1))
}

func (s suite) fadesToZero(t *testing.T, p *Problem) {
	t.Helper()
	p.Spec.Optimizer.Beta1, p.Spec.Optimizer.Beta2, p.Step.Shrink = 0.5, 0.5, 0.5
	e := p.Start(t, s.open)
	for i, step := range p.Steps(200) {
		if i == 1 {
			p.Rows.Weights = make([]float32, len(p.Step.Rows))
			check(t, e.Load(engine.Train, p.Rows))
		}
		_, state := p.Train(t, e, []engine.Step{step})
		for _, v := range slices.Concat(state.Params, state.First, state.Second) {
			if v != 0 && math.Abs(float64(v)) < 0x1p-126 {
				t.Fatalf("step %d stores %g", i, v)
			}
		}
	}
}
