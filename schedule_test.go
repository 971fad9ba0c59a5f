package mlp_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// pathOf trains y = w·x + b from w = 1 and b = 0 by SGD, a step an epoch, and
// returns the layer before and after each step. The targets are far above, so the
// Huber loss has a slope of −1 in b, and of 0 in w since the inputs cancel.
func pathOf(t *testing.T, c mlp.Config) []mlp.Layer {
	t.Helper()
	c.Start = sure(mlp.NewModel(mlp.Weights{Task: data.Regress, Layers: []mlp.Layer{{Weights: [][]float32{{1}}, Biases: []float32{0}}}}))
	c.Loss, c.Optimizer, c.Scale = mlp.HuberLoss, mlp.SGD, mlp.ScaleNone
	trainer := trainerOf(t, sure(data.NewValueSet([]float32{-1, 1}, 1, []float32{1000, 1001})), c)
	path := c.Start.Layers()
	for _, err := range trainer.Epochs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		path = append(path, sure(trainer.Model()).Layers()...)
	}
	return path
}

func TestRatesFollowTheirSchedules(t *testing.T) {
	const steps, rate = 40, 0.5
	const half = 0.5 / steps // curves that start at 0 are read in the middle of a step
	for schedule, formula := range map[mlp.Schedule]func(t float64) float64{
		mlp.ScheduleConstant: func(float64) float64 { return 1 },
		mlp.ScheduleLinear:   func(t float64) float64 { return 1 - t },
		mlp.ScheduleCosine:   func(t float64) float64 { return (1 + math.Cos(math.Pi*t)) / 2 },
		mlp.ScheduleStep:     func(t float64) float64 { return math.Pow(0.1, oneIf(t >= 0.5)+oneIf(t >= 0.75)) },
		mlp.ScheduleWaves:    func(t float64) float64 { return (1 - math.Cos(2*math.Pi*math.Log2(1+15*(t+half)))) / 2 },
		mlp.ScheduleOneCycle: func(t float64) float64 {
			if t += half; t < 0.1 {
				return 10 * t
			}
			return (1 + math.Cos(math.Pi*(t-0.1)/0.9)) / 2
		},
	} {
		path := pathOf(t, mlp.Config{Schedule: schedule, Rate: rate, Epochs: steps})
		for step := range steps {
			moved := float64(path[step+1].Biases[0] - path[step].Biases[0])
			wantNear(t, fmt.Sprintf("the %s rate at step %d", schedule, step), moved, rate*formula(float64(step)/steps), 1e-5)
		}
	}
}

func TestWeightDecayFadesOverTheSecondHalf(t *testing.T) {
	const steps, rate, decay = 20, 0.5, 0.2
	for _, fade := range []bool{false, true} {
		path := pathOf(t, mlp.Config{Rate: rate, WeightDecay: decay, Fade: fade, Epochs: steps})
		for step := range steps {
			share := 1.0
			if fade && step > steps/2 {
				share = (1 + math.Cos(math.Pi*float64(step-steps/2)/(steps/2))) / 2
			}
			kept := float64(path[step+1].Weights[0][0] / path[step].Weights[0][0])
			wantNear(t, fmt.Sprintf("the factor at step %d, with Fade %t,", step, fade), kept, 1-rate*decay*share, 1e-6)
		}
		wantNear(t, "the bias, which does not decay,", float64(path[steps].Biases[0]), steps*rate, 1e-6)
	}
}
