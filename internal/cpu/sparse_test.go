package cpu

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
)

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestSparseWeightsAreCopiedOnlyAsNeeded(t *testing.T) {
	const inputs, width, rows = 50_000, 20, 200
	p := enginetest.NewProblem([]int{3, width, 2}, engine.ReLU, engine.SoftmaxLoss, rows).UseSparse(inputs, 5).UseAdam()
	p.Spec.Batch = rows / 4 // so that steps go in chunks
	k, n := chosen(t), len(p.Params)
	state := engine.State{Params: slices.Clone(p.Params), First: make([]float32, n), Second: make([]float32, n)}
	gradient, noSum := make([]float32, n), func([]float32) error { return nil }
	expectCopies := func(name string, want int, work func()) {
		if copies := float64(allocatedBy(work)) / (4 * inputs * width); copies > float64(want)+0.2 {
			t.Errorf("%s allocates %.2f times the sparse weights, want %d", name, copies, want)
		}
	}
	must := func(_ float64, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	expectCopies("a predictor", 0, func() { NewPredictor(k, p.Spec.Network, [][]float32{p.Params}) })
	for _, c := range []struct {
		name          string
		adam          bool
		beta1         float64
		lent          engine.State
		steps, copies int
	}{
		{"gradients alone", true, 0.9, engine.State{}, 0, 1},
		{"plain SGD", false, 0, engine.State{}, 2, 1},
		{"momentum", false, 0.9, engine.State{}, 2, 2},
		{"Adam", true, 0.9, engine.State{}, 2, 3},
		{"Adam with lent weights", true, 0.9, engine.State{Params: state.Params}, 2, 2},
		{"Adam with all lent", true, 0.9, state, 2, 0},
	} {
		p.Spec.Optimizer.Adam, p.Spec.Optimizer.Beta1, p.Spec.Lent = c.adam, c.beta1, c.lent
		clear(state.First)
		clear(state.Second)
		expectCopies(c.name, c.copies, func() {
			e := p.Start(t, on(k))
			must(e.Gradient(p.Step, gradient))
			for _, step := range p.Steps(c.steps) {
				must(e.Run([]engine.Step{step}))
				must(e.(engine.Sharer).RunShare(step, 1, 1, noSum))
			}
			must(0, e.Export(state))
			must(0, e.Restore(state))
		})
	}
}

// The engines add up the same terms in the same order, however the batch is spread.
func TestASharedStepMovesSparseWeightsExactlyAsAWholeOne(t *testing.T) {
	p := enginetest.NewProblem([]int{0, 9, 2}, engine.Tanh, engine.SoftmaxLoss, 30).UseSparse(50, 4).UseAdam()
	step := p.Steps(1)[0]
	_, want := p.Train(t, p.Start(t, on(chosen(t))), []engine.Step{step})
	engines := []engine.Engine{p.Start(t, on(chosen(t))), p.Start(t, on(chosen(t)))}
	enginetest.ShareStep(t, engines, step, []int{0, 7, len(step.Rows)})
	_, got := p.Train(t, engines[1], nil)
	if !reflect.DeepEqual(sparseWeights(p.Spec.Network, got.Params), sparseWeights(p.Spec.Network, want.Params)) {
		t.Error("the sparse weights differ")
	}
}

// BenchmarkSparseStep times shuffled epochs over 40,000 rows of 40 entries, drawn evenly from
// all inputs, which is the worst case for the caches. bench/peers/embeddingbag.py is its peer.
func BenchmarkSparseStep(b *testing.B) {
	const rows, entries = 40_000, 40
	for _, s := range []struct {
		inputs, width, batch int
		optimizer            string
	}{
		{1_000_000, 64, 256, "adam"}, {1_000_000, 64, 256, "sgd"}, {1_000_000, 100, 256, "adam"},
		{1_000_000, 64, 32, "adam"}, {1_000_000, 64, 2048, "adam"},
		{1_000_000, 1, 256, "adam"}, {10_000, 64, 256, "adam"},
	} {
		for _, threads := range []int{1, 2} {
			name := fmt.Sprintf("%d-%d-2×%d/%s/threads=%d", s.inputs, s.width, s.batch, s.optimizer, threads)
			b.Run(name, func(b *testing.B) {
				p := enginetest.NewProblem([]int{0, s.width, 2}, engine.ReLU, engine.SoftmaxLoss, rows)
				p.UseSparse(s.inputs, 1)
				if s.optimizer == "adam" {
					p.UseAdam()
				}
				p.Rows.Sparse.Reset()
				indices, values := make([]int32, entries), make([]float32, entries)
				for range rows {
					for i := range indices {
						indices[i], values[i] = rand.Int32N(int32(s.inputs)), float32(rand.NormFloat64())
					}
					p.Rows.Sparse.Append(indices, values)
				}
				p.Spec.Threads, p.Spec.Batch = threads, s.batch
				b.ReportMetric(1e6/bestStepsPerSecond(b, p), "µs/step")
			})
		}
	}
}
