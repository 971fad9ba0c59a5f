package enginetest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
)

func (p *Problem) sparseWeights(flat []float32) []float32 {
	return engine.Split(p.Spec.Network, flat).SparseWeights
}

// sparse has the tests of sparse inputs that are no case of another test.
func (s suite) sparse(t *testing.T) {
	t.Run("with and without a dense part", s.sparseShapes)
	t.Run("batches of any size", s.sparseBatches)
	t.Run("an input rests unless it is listed", s.sparseRests)
	t.Run("NaN shows only in the rows that meet it", s.sparseDivergence)
	t.Run("lent memory changes no result", s.lends)
}

func (s suite) sparseShapes(t *testing.T) {
	for i, width := range []int{1, 7, 9, 16, 100, 137} {
		f := engine.Activations[i%len(engine.Activations)]
		for _, dense := range []int{0, 1 + 6*i} {
			t.Run(fmt.Sprint(dense, " dense, ", width, " ", f), func(t *testing.T) {
				deep := NewProblem([]int{dense, width, 3}, f, engine.SoftmaxLoss, 11).UseSparse(40, 3).UseEverything()
				if deep.Spec.Optimizer.Beta1 = 0.9; dense == 0 {
					deep.UseAdam()
				}
				s.agrees(t, deep)
				alone := NewProblem([]int{dense, width}, f, engine.SquaredLoss, 11)
				alone.Spec.Layers[0].Bias = i%2 == 0
				s.agrees(t, alone.UseSparse(1+5*i, 2))
			})
		}
	}
}

func (s suite) sparseBatches(t *testing.T) {
	p := NewProblem([]int{2, 9, 3}, engine.Tanh, engine.SoftmaxLoss, 300).UseAdam().UseSparse(1500, 3).UseEverything()
	for _, p.Spec.Batch = range []int{1, 70, 300} {
		s.agrees(t, p)
	}
	// Rows that are a window on others, and rows with no entries at all.
	p = NewProblem([]int{0, 9, 3}, engine.Tanh, engine.SoftmaxLoss, 5).UseAdam()
	p.Rows.Sparse.Append([]int32{1, 2}, []float32{3, 4})
	p.UseSparse(8, 2).Rows.Sparse.Starts = p.Rows.Sparse.Starts[1:]
	s.agrees(t, p)
	p.Rows.Sparse, p.Spec.L2 = engine.SparseRows{Starts: make([]int, 6)}, 0.1
	s.agrees(t, p)
}

// sparseRests holds the rule on engine.Optimizer, exactly, and without the help of ref.
func (s suite) sparseRests(t *testing.T) {
	const width = 5
	p := NewProblem([]int{2, width, 2}, engine.Tanh, engine.SoftmaxLoss, 3).UseAdam().UseSparse(4, 1).UseEverything()
	p.Rows.Sparse = engine.SparseRows{
		Starts: []int{0, 4, 5, 6}, Indices: []int32{0, 1, 2, 3, 0, 3}, Values: []float32{1, 1, 1, 1, 0, 1},
	}
	p.Rows.Weights = []float32{1, 1, 0}
	e, steps := p.Start(t, s.open), p.Steps(2)
	steps[0].Rows, steps[1].Rows = []int32{0}, []int32{1, 2}
	_, before := p.Train(t, e, steps[:1])
	_, after := p.Train(t, e, steps[1:])
	for name, pair := range map[string][2][]float32{
		"weights": {before.Params, after.Params}, "first sums": {before.First, after.First},
		"second sums": {before.Second, after.Second},
	} {
		was, is := p.sparseWeights(pair[0]), p.sparseWeights(pair[1])
		// Input 0 is listed with the value 0, and input 3 by a row of weight 0.
		for input, listed := range []bool{true, false, false, true} {
			if moved := !slices.Equal(was[input*width:][:width], is[input*width:][:width]); moved != listed {
				t.Errorf("the %s of input %d: moved is %v, and listed is %v", name, input, moved, listed)
			}
		}
	}
}

func (s suite) sparseDivergence(t *testing.T) {
	const width = 11
	p := NewProblem([]int{1, width}, engine.ReLU, engine.SquaredLoss, 3).UseSparse(2, 1)
	// Row 1 lists a weight that is NaN, and row 2 has NaN as its dense input.
	p.Rows.Sparse = engine.SparseRows{Starts: []int{0, 1, 2, 2}, Indices: []int32{0, 1}, Values: []float32{1, 1}}
	p.sparseWeights(p.Params)[width], p.Rows.Inputs[2] = float32(math.NaN()), float32(math.NaN())
	e := p.Start(t, s.open)
	for _, row := range []int32{1, 2, 0} {
		loss, err := e.Forward(engine.Train, []int32{row}, nil)
		check(t, err)
		if math.IsNaN(loss) != (row > 0) {
			t.Errorf("row %d has the loss %v", row, loss)
		}
	}
}

func (s suite) lends(t *testing.T) {
	p := NewProblem([]int{3, 11, 2}, engine.Tanh, engine.SoftmaxLoss, 9).UseAdam().UseSparse(30, 2).UseEverything()
	steps := p.Steps(4)
	_, half := p.Train(t, p.Start(t, s.open), steps[:2])
	_, want := p.Train(t, p.Start(t, s.open), steps)
	_, lent := p.Train(t, p.Start(t, s.open), steps[:2])
	p.Spec.Lent = lent
	e := s.open(p.Spec)
	defer func() { check(t, e.Close()) }()
	check(t, e.Load(engine.Train, p.Rows))
	for _, from := range []engine.State{lent, half} {
		check(t, e.Restore(from))
		_, copied := p.Train(t, e, steps[2:])
		check(t, e.Export(lent))
		if !reflect.DeepEqual(lent, want) || !reflect.DeepEqual(copied, want) {
			t.Error("the state differs from that of an engine with its own memory")
		}
	}
}
