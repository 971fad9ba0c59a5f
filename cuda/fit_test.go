//go:build linux && (amd64 || arm64)

package cuda

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/gpu"
)

// quadrants returns points of the plane, labelled by their quadrant.
func quadrants(t *testing.T, rows int) (*data.Set, []float32) {
	t.Helper()
	random := rand.New(rand.NewPCG(5, 6))
	points, labels := make([]float32, 2*rows), make([]int32, rows)
	for i := range points {
		if points[i] = float32(random.NormFloat64()); points[i] > 0 {
			labels[i/2] |= 1 << (i % 2)
		}
	}
	set, err := data.NewClassSet(points, 2, labels)
	check(t, err)
	return set, points
}

// predictions trains a model, and asks the copy that comes back from its file.
func predictions(t *testing.T, set *data.Set, c mlp.Config, points []float32) []float32 {
	t.Helper()
	model, err := mlp.Fit(t.Context(), set, c)
	check(t, err)
	var file bytes.Buffer
	check(t, model.Save(&file))
	model, err = mlp.Load(&file)
	check(t, err)
	probabilities := make([]float32, 4*set.Rows())
	check(t, model.Predict(probabilities, points))
	return probabilities
}

func TestFitGivesTheModelThatTheCPUGives(t *testing.T) {
	set, points := quadrants(t, 120)
	auto, err := mlp.Preset("auto", set)
	check(t, err)
	auto.Hidden, auto.Epochs, auto.Ensemble = []int{70, 70}, 5, 2
	onEachCard(t, func(t *testing.T, _ *gpu.Card) {
		for name, c := range map[string]mlp.Config{
			"auto":   auto,
			"small":  {Hidden: []int{8}, Activation: mlp.Tanh, Batch: 16, Epochs: 5, Rate: 0.02, Holdout: 0.2},
			"L-BFGS": {Hidden: []int{8}, Activation: mlp.Tanh, Optimizer: mlp.LBFGS, Epochs: 5, L2: 1},
		} {
			want := predictions(t, set, c, points)
			c.Device = Device(0)
			enginetest.Close(t, name, predictions(t, set, c, points), want, 1e-3)
		}
	})
}

func TestFitKeepsALowerPrecisionOnTheCard(t *testing.T) {
	emulate(t).install()
	set, _ := quadrants(t, 20)
	model, err := mlp.Fit(t.Context(), set, mlp.Config{Device: Device(0), Precision: mlp.TF32, Epochs: 1})
	check(t, err)
	if got := model.Config().Precision; got != mlp.TF32 {
		t.Errorf("it trained in %s", got)
	}
}

func TestFitFailsRatherThanMoveToTheCPU(t *testing.T) {
	e := emulate(t)
	e.install()
	set, _ := quadrants(t, 20)
	_, err := mlp.Fit(t.Context(), set, mlp.Config{Device: Device(1)})
	expectError(t, err, "no GPU number 1")
	e.set("memory", 1<<16)
	_, err = mlp.Fit(t.Context(), set, mlp.Config{Device: Device(0), Hidden: []int{8}, Ensemble: 100, Epochs: 1})
	expectError(t, err, "out of memory")
}
