package study_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/study"
)

func TestTrialsThatScaleTheTargetsAreComparedInTheFirstsUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var inputs, targets []float32
	for range 400 {
		x := float32(random.NormFloat64())
		inputs, targets = append(inputs, x), append(targets, 0.02*x*x+0.005*float32(random.NormFloat64()))
	}
	base := mlp.Config{Scale: mlp.ScaleNone, Hidden: []int{16}, Epochs: 15, Batch: 32, Threads: 1}
	options := study.TuneOptions{Trials: 4, Fixed: []string{"Hidden", "Activation", "Rate", "Batch", "Dropout", "L2"}}
	tuning := must(study.Tune(t.Context(), must(data.NewValueSet(inputs, 1, targets)), base, options))
	for _, trial := range tuning.Trials {
		if trial.Outcome != study.Finished {
			continue
		}
		if squared := trial.Score * trial.Score; math.Abs(trial.Loss/squared-1) > 1e-4 {
			t.Errorf("with the scaling %s the loss is %v, but the squared RMSE %v", trial.Config.Scale, trial.Loss, squared)
		}
		if trial.Score < tuning.Best.Score {
			t.Errorf("an RMSE of %v was chosen over %v", tuning.Best.Score, trial.Score)
		}
	}
	if tuning.Best.Config.Scale == mlp.ScaleNone {
		t.Error("small targets are learned best unscaled, so the trials show nothing")
	}
}
