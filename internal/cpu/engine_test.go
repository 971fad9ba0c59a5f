package cpu

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/kernel"
)

func on(k *kernel.Set) enginetest.Open {
	return func(spec engine.Spec) engine.Engine { return New(spec, k) }
}

func chosen(tb testing.TB) *kernel.Set {
	k, err := kernel.Chosen()
	if err != nil {
		tb.Fatal(err)
	}
	return k
}

func TestConformsOnEveryKernel(t *testing.T) {
	for _, k := range kernel.Available() {
		t.Run(k.Name(), func(t *testing.T) { enginetest.Run(t, on(k), 2e-5) })
	}
}

func TestBFloat16FollowsFloat32(t *testing.T) {
	for _, k := range kernel.Available() {
		if has, _ := k.Pairs(); !has {
			continue
		}
		problem := func(rows int) *enginetest.Problem {
			widths := []int{35, 150, 64, 129, 5}
			return enginetest.NewProblem(widths, engine.Tanh, engine.SoftmaxLoss, rows).UseEverything()
		}
		for _, p := range []*enginetest.Problem{problem(33), problem(150), problem(60).UseSparse(100, 4)} {
			_, want := p.Train(t, p.Start(t, on(k)), p.Steps(2))
			p.Spec.Precision = engine.BF16
			_, got := p.Train(t, p.Start(t, on(k)), p.Steps(2))
			gotGroups := engine.Split(p.Spec.Network, got.First)
			for l, gradient := range engine.Split(p.Spec.Network, want.First).Weights {
				enginetest.Close(t, k.Name()+" gradient", gotGroups.Weights[l], gradient, 0.02)
			}
			p.Spec.Threads = 3
			if _, again := p.Train(t, p.Start(t, on(k)), p.Steps(2)); !slices.Equal(again.Params, got.Params) || slices.Equal(got.First, want.First) {
				t.Errorf("%s: bfloat16 must differ from float32, and not with the thread count", k.Name())
			}
		}
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, threads := range []int{1, 2} {
		for _, p := range []*enginetest.Problem{
			enginetest.NewProblem([]int{60, 100, 5}, engine.GELU, engine.SoftmaxLoss, 700),
			enginetest.NewProblem([]int{2, 50, 5}, engine.ReLU, engine.SoftmaxLoss, 200).UseSparse(500, 3),
		} {
			if p.UseAdam().UseEverything().Spec.Threads = threads; threads == 2 {
				p.Spec.Precision = engine.BF16
			}
			e, steps := p.Start(t, on(chosen(t))), p.Steps(1)
			work := func() {
				_, _ = e.Run(steps)
				_, _ = e.(engine.Sharer).RunShare(steps[0], 1, 1, func([]float32) error { return nil })
			}
			if n := testing.AllocsPerRun(3, work); n != 0 {
				t.Errorf("%d threads, %d sparse inputs: %v allocations", threads, p.Spec.SparseInputs, n)
			}
		}
	}
}

var shapes = []struct {
	widths      []int
	f           engine.Activation
	rows, batch int
}{
	{[]int{2, 32, 32, 5}, engine.ReLU, 3200, 32},
	{[]int{400, 25, 10}, engine.Sigmoid, 5000, 200},
	{[]int{784, 256, 128, 10}, engine.ReLU, 25600, 128},
	{[]int{54, 256, 256, 256, 7}, engine.ReLU, 25600, 256},
	{[]int{1024, 1024, 1024, 10}, engine.ReLU, 8192, 1024},
	{[]int{783, 257, 129, 11}, engine.ReLU, 25400, 127},
	{[]int{54, 256, 256, 256, 7}, engine.ReLU, 256, 1},
	{[]int{54, 256, 256, 256, 7}, engine.ReLU, 1792, 7},
	{[]int{54, 256, 256, 256, 7}, engine.ReLU, 32768, 4096},
	{[]int{5000, 256, 10}, engine.ReLU, 4096, 128},
	{[]int{128, 256, 1000}, engine.ReLU, 8192, 256},
}

// bestStepsPerSecond times shuffled epochs of whole batches.
func bestStepsPerSecond(b *testing.B, p *enginetest.Problem) (best float64) {
	order, batch := p.Step.Rows, p.Spec.Batch
	e, steps := p.Start(b, on(chosen(b))), make([]engine.Step, len(order)/batch)
	for i := range steps {
		steps[i] = p.Step
		steps[i].Number, steps[i].Rows = i, order[i*batch:][:batch]
	}
	for b.Loop() {
		rand.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		before := b.Elapsed()
		_, _ = e.Run(steps)
		best = max(best, float64(len(steps))/(b.Elapsed()-before).Seconds())
	}
	return best
}

// BenchmarkStep times shuffled epochs, and reports the products' arithmetic rate.
func BenchmarkStep(b *testing.B) {
	for i, s := range shapes {
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("%d:%v×%d/threads=%d", i, s.widths, s.batch, threads), func(b *testing.B) {
				p := enginetest.NewProblem(s.widths, s.f, engine.SoftmaxLoss, s.rows).UseAdam()
				p.Spec.Threads, p.Spec.Batch = threads, s.batch
				best := bestStepsPerSecond(b, p)
				products := 3*p.Spec.Size() - s.widths[0]*s.widths[1]
				b.ReportMetric(1e6/best, "µs/step")
				b.ReportMetric(2*float64(products)*float64(s.batch)*best/1e9, "GFLOP/s")
			})
		}
	}
}
