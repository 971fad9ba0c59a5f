//go:build linux && (amd64 || arm64)

package cuda

import (
	"reflect"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/gpu"
)

// epoch returns steps of the spec's batch through the rows, each with a rate of its own.
func epoch(p *enginetest.Problem) (steps []engine.Step) {
	for rows := range slices.Chunk(p.Step.Rows, p.Spec.Batch) {
		step := p.Step
		step.Number, step.Rows, step.Rate = len(steps), rows, step.Rate/float64(1+len(steps)%3)
		steps = append(steps, step)
	}
	return steps
}

func TestALongRunTakesEachStepWithItsOwnRowsAndRate(t *testing.T) {
	p := enginetest.NewProblem([]int{6, 20, 4}, engine.Tanh, engine.SoftmaxLoss, 19*7-3).UseAdam().UseEverything()
	p.Spec.Batch = 7
	t.Run("dense", func(t *testing.T) { followsTheReference(t, p) })
	t.Run("sparse", func(t *testing.T) { followsTheReference(t, p.UseSparse(200, 3)) })
}

func followsTheReference(t *testing.T, p *enginetest.Problem) {
	wantLoss, want := p.Train(t, p.Start(t, reference), epoch(p))
	onEachCard(t, func(t *testing.T, card *gpu.Card) {
		for route, name := range routes {
			loss, got := p.Train(t, p.Start(t, on(card, gpu.Route(route), engine.F32)), epoch(p))
			enginetest.Close(t, name+": loss", []float64{loss}, []float64{wantLoss}, tolerances[engine.F32])
			enginetest.Close(t, name+": parameters", got.Params, want.Params, tolerances[engine.F32])
		}
	})
}

func TestARunWaitsForTheCardOnce(t *testing.T) {
	e := emulate(t)
	p := enginetest.NewProblem([]int{6, 20, 4}, engine.Tanh, engine.SoftmaxLoss, 17)
	p.Spec.Batch = 1
	for route, wantLaunches := range map[gpu.Route]int{gpu.Fastest: 1, gpu.SmallTiles: 3} {
		trained := p.Start(t, on(e.card(), route, engine.F32))
		waits, launches := e.get("waits"), e.get("launches")
		_, err := trained.Run(epoch(p))
		check(t, err)
		if waits, launches = e.get("waits")-waits, e.get("launches")-launches; waits != 1 || launches != wantLaunches {
			t.Errorf("%s: %d waits and %d launches for 17 steps, want 1 and %d", routes[route], waits, launches, wantLaunches)
		}
	}
}

func TestDataLargerThanTheCardGivesTheSameBits(t *testing.T) {
	e := emulate(t)
	for _, loss := range []engine.Loss{engine.SoftmaxLoss, engine.SquaredLoss} {
		p := enginetest.NewProblem([]int{40, 6, 3}, engine.Tanh, loss, 1100).UseAdam().UseEverything()
		p.Spec.Batch = 32
		results := func() []any {
			trained := p.Start(t, on(e.card(), gpu.Fastest, engine.F32))
			loss, state := p.Train(t, trained, append(epoch(p), p.Step))
			sums := make([]float32, 3*len(p.Step.Rows))
			measured, err := trained.Forward(engine.Train, p.Step.Rows, sums)
			check(t, err)
			check(t, trained.Close())
			return []any{loss, state, measured, sums}
		}
		e.set("memory", 1<<30)
		want := results()
		e.set("memory", 4*len(p.Rows.Inputs)/2)
		if !reflect.DeepEqual(results(), want) {
			t.Errorf("%s: the results differ", loss)
		}
	}
}

func TestSparseRowsInManyLegsGiveTheSameBits(t *testing.T) {
	e := emulate(t)
	p := enginetest.NewProblem([]int{2, 6, 3}, engine.Tanh, engine.SoftmaxLoss, 700).UseAdam().UseSparse(300, 8)
	p.Spec.Batch = 32
	results := func(open enginetest.Open) (loss float64, state engine.State, waits int) {
		trained, before := p.Start(t, open), e.get("waits")
		loss, state = p.Train(t, trained, append(epoch(p), p.Step))
		return loss, state, e.get("waits") - before
	}
	open := on(e.card(), gpu.Fastest, engine.F32)
	wantLoss, want, fewest := results(open)
	loss, got, waits := results(func(spec engine.Spec) engine.Engine { return cramped{open(spec), e} })
	if loss != wantLoss || !reflect.DeepEqual(got, want) || waits <= fewest {
		t.Errorf("the results of %d waits must be those of %d", waits, fewest)
	}
}
