package cpu

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/ref"
	"github.com/mlp/mlp/internal/testamx"
)

// onEveryMatrixUnit runs a test on the software model, and on the processor's unit if it has one.
func onEveryMatrixUnit(t *testing.T, test func(*testing.T, *kernel.Set)) {
	for _, k := range append(kernel.Available(), kernel.Interpreted(func() error { return nil }, testamx.Run)) {
		if unit, err := k.MatrixUnit(); err != nil {
			t.Errorf("%s: %v", k.Name(), err)
		} else if unit != nil {
			t.Run(k.Name(), func(t *testing.T) { test(t, k) })
		}
	}
}

type packingRule = func(l engine.Layer, batch int) bool

func packing(k *kernel.Set, rule packingRule) enginetest.Open {
	return func(spec engine.Spec) engine.Engine {
		spec.Precision = engine.BF16
		e := newEngine(spec, k, rule)
		if spec.Interruption != nil {
			e.tiles.weightCount = 1 << 17 // so that a call counts as long after thousands of rows, not millions
		}
		return e
	}
}

// rounding opens a ref that rounds in the same layers. Against one that does not, rounding
// moves some sums across the corner of a ReLU, after which no tolerance holds.
func rounding(rule packingRule) enginetest.Open {
	return func(spec engine.Spec) engine.Engine {
		e := ref.New(spec)
		for _, l := range spec.Dense().Layers {
			e.Rounded = append(e.Rounded, rule(l, spec.Batch))
		}
		return e
	}
}

// A factor that lies near a tie can round one way from float32 and the other from float64,
// which changes its term by 2⁻⁸ to 2⁻⁷.
const packedTolerance = 4e-3

func TestConformsOnTheMatrixUnit(t *testing.T) {
	everyLayer := func(engine.Layer, int) bool { return true }
	onEveryMatrixUnit(t, func(t *testing.T, k *kernel.Set) {
		if testing.Short() {
			t.Skip("-short leaves it out, as the race detector makes it take minutes")
		}
		enginetest.RunAgainst(t, packing(k, everyLayer), rounding(everyLayer), packedTolerance)
	})
}

func TestPackedAndFloat32LayersWorkTogetherAtAnyThreadCount(t *testing.T) {
	onEveryMatrixUnit(t, func(t *testing.T, k *kernel.Set) {
		for _, c := range []struct {
			widths      []int
			rows, batch int
		}{
			{[]int{5, 70, 100, 9, 3}, 401, 401}, // several blocks of rows for one thread
			{[]int{40, 110, 2}, 150, 70},        // chunks that end inside a tile
			{[]int{32, 530, 3}, 33, 1024},       // several tasks across
		} {
			t.Run(fmt.Sprint(c), func(t *testing.T) {
				p := enginetest.NewProblem(c.widths, engine.Tanh, engine.SoftmaxLoss, c.rows).UseEverything()
				p.Spec.Batch = c.batch
				train := func(open enginetest.Open) engine.State {
					_, state := p.Train(t, p.Start(t, open), p.Steps(2))
					return state
				}
				got, plain := train(packing(k, worthPacking)), train(rounding(func(engine.Layer, int) bool { return false }))
				gotSums := engine.Split(p.Spec.Network, got.First)
				for l, want := range engine.Split(p.Spec.Network, train(rounding(worthPacking)).First).Weights {
					enginetest.Close(t, "gradient", gotSums.Weights[l], want, packedTolerance/4)
				}
				enginetest.Close(t, "gradient without rounding", got.First, plain.First, 0.02)
				if p.Spec.Threads = 3; !reflect.DeepEqual(train(packing(k, worthPacking)), got) {
					t.Error("3 threads differ from one")
				}
			})
		}
	})
}

func TestSmallLayersAndBatchesStayInFloat32(t *testing.T) {
	onEveryMatrixUnit(t, func(t *testing.T, k *kernel.Set) {
		for _, c := range []struct {
			widths []int
			rows   int
			same   bool
		}{{[]int{2, 32, 32, 5}, 32, true}, {[]int{70, 70, 5}, 7, true}, {[]int{70, 70, 5}, 32, false}} {
			p := enginetest.NewProblem(c.widths, engine.ReLU, engine.SoftmaxLoss, c.rows)
			_, want := p.Train(t, p.Start(t, on(k)), p.Steps(2))
			p.Spec.Precision = engine.BF16
			if _, got := p.Train(t, p.Start(t, on(k)), p.Steps(2)); reflect.DeepEqual(got, want) != c.same {
				t.Errorf("%+v: the same as in float32 is %v", c, !c.same)
			}
		}
	})
}
