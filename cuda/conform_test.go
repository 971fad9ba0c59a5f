//go:build linux && (amd64 || arm64)

package cuda

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/gpu"
	"github.com/mlp/mlp/internal/ref"
)

// tolerances are those that docs/gpu.md states.
var tolerances = map[engine.Precision]float64{engine.F32: 2e-5, engine.TF32: 4e-3, engine.BF16: 3e-2}

func reference(spec engine.Spec) engine.Engine { return ref.New(spec) }

// Rounding moves some sums across the corner of a ReLU, after which no tolerance
// holds. So the emulator takes the tensor cores through the suite without it.
func TestConformsInTheEmulator(t *testing.T) {
	e := emulate(t)
	e.set("rounding", 0)
	card := e.card()
	atEachPrecision(t, card, func(t *testing.T, precision engine.Precision) {
		for i, name := range routes {
			t.Run(name, func(t *testing.T) {
				route := gpu.Route(i)
				usual := precision == engine.F32 && route == gpu.Fastest
				if !usual && os.Getenv("MLP_GPU_THOROUGH") == "" {
					t.Skip("it takes seconds; set MLP_GPU_THOROUGH=1")
				}
				enginetest.Run(t, e.withShortLegs(on(card, route, precision)), tolerances[engine.F32])
			})
		}
	})
}

// withShortLegs makes an engine that can be interrupted find little memory when it loads
// rows. It then waits for the card, and asks, after thousands of rows and not millions.
func (e emulator) withShortLegs(open enginetest.Open) enginetest.Open {
	return func(spec engine.Spec) engine.Engine {
		if spec.Interruption == nil {
			return open(spec)
		}
		return cramped{open(spec), e}
	}
}

type cramped struct {
	engine.Engine
	emulator emulator
}

func (c cramped) Load(part engine.Part, rows engine.Rows) error {
	defer c.emulator.set("memory", c.emulator.get("memory"))
	c.emulator.set("memory", c.emulator.get("bytes in use")+1<<18)
	return c.Engine.Load(part, rows)
}

func TestConformsOnHardware(t *testing.T) {
	card := hardware(t)
	for route, name := range routes {
		t.Run(name, func(t *testing.T) { enginetest.Run(t, on(card, gpu.Route(route), engine.F32), tolerances[engine.F32]) })
	}
}

// outcome returns the last sums, the gradient, and after two steps the optimizer's first sums.
func outcome(t *testing.T, p *enginetest.Problem, open enginetest.Open) (sums, gradient, first []float32) {
	t.Helper()
	e := p.Start(t, open)
	sums, gradient = make([]float32, len(p.Step.Rows)*p.Spec.Outputs()), make([]float32, len(p.Params))
	_, err := e.Forward(engine.Train, p.Step.Rows, sums)
	check(t, err)
	_, err = e.Gradient(p.Step, gradient)
	check(t, err)
	_, state := p.Train(t, e, p.Steps(2))
	return sums, gradient, state.First
}

func TestEachPrecisionKeepsItsTolerance(t *testing.T) {
	problems := []*enginetest.Problem{
		enginetest.NewProblem([]int{35, 130, 65, 5}, engine.Tanh, engine.SoftmaxLoss, 131).UseEverything(),
		enginetest.NewProblem([]int{200, 32, 64, 33}, engine.GELU, engine.SquaredLoss, 33).UseAdam().UseEverything(),
		enginetest.NewProblem([]int{35, 40, 5}, engine.Tanh, engine.SoftmaxLoss, 33).
			UseSparse(60, 4).UseAdam().UseEverything(),
	}
	for i, f := range []engine.Activation{engine.Identity, engine.Sigmoid, engine.ELU, engine.SiLU, engine.Mish} {
		loss := []engine.Loss{engine.HuberLoss, engine.SigmoidLoss, engine.PoissonLoss}[i%3]
		problems = append(problems, enginetest.NewProblem([]int{5, 19, 7, 18}, f, loss, 13).UseEverything())
	}
	onEachCard(t, func(t *testing.T, card *gpu.Card) {
		atEachPrecision(t, card, func(t *testing.T, precision engine.Precision) {
			for i, p := range problems {
				wantSums, wantGradient, wantFirst := outcome(t, p, reference)
				for _, route := range []gpu.Route{gpu.SmallTiles, gpu.LargeTiles} {
					sums, gradient, first := outcome(t, p, on(card, route, precision))
					what := fmt.Sprintf("problem %d, %s: ", i, routes[route])
					enginetest.Close(t, what+"sums", sums, wantSums, tolerances[precision])
					enginetest.Close(t, what+"gradient", gradient, wantGradient, tolerances[precision])
					enginetest.Close(t, what+"first sums", first, wantFirst, tolerances[precision])
				}
			}
		})
	})
}

// Whole numbers up to 256 are exact in every precision, so here one misplaced term shows.
func TestProductsOfSmallWholeNumbersAreExact(t *testing.T) {
	p := enginetest.NewProblem([]int{70, 67, 35}, engine.ReLU, engine.SquaredLoss, 133)
	p.Spec.Sum, p.Step.Rate = true, 0
	random := rand.New(rand.NewPCG(3, 4))
	for _, values := range [][]float32{p.Params, p.Rows.Inputs, p.Rows.Targets} {
		for i := range values {
			values[i] = []float32{-1, 0, 0, 0, 0, 0, 0, 1}[random.IntN(8)]
		}
	}
	wantSums, wantGradient, _ := outcome(t, p, reference)
	onEachCard(t, func(t *testing.T, card *gpu.Card) {
		atEachPrecision(t, card, func(t *testing.T, precision engine.Precision) {
			for _, route := range []gpu.Route{gpu.SmallTiles, gpu.LargeTiles} {
				sums, gradient, _ := outcome(t, p, on(card, route, precision))
				enginetest.Close(t, routes[route]+": sums", sums, wantSums, 0)
				enginetest.Close(t, routes[route]+": gradient", gradient, wantGradient, 0)
			}
		})
	})
}

func TestFactorsAreRoundedToTheNearestOfTheirPrecision(t *testing.T) {
	onEachCard(t, func(t *testing.T, card *gpu.Card) {
		atEachPrecision(t, card, func(t *testing.T, precision engine.Precision) {
			fraction := map[engine.Precision]int{engine.F32: 23, engine.TF32: 10, engine.BF16: 7}[precision]
			unit := math.Ldexp(1, -fraction)
			p := enginetest.NewProblem([]int{1, 1}, engine.Identity, engine.SquaredLoss, 2)
			p.Params, p.Step.Rows = []float32{1, 0}, []int32{0, 1}
			p.Rows.Inputs = []float32{float32(1 + unit/4), float32(1 + 3*unit/4)}
			sums, _, _ := outcome(t, p, on(card, gpu.SmallTiles, precision))
			enginetest.Close(t, "sums", sums, []float64{1, 1 + unit}, 0)
		})
	})
}
