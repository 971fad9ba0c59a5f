package mlp_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// A fuse is a context for one goroutine that ends once it has been asked so many times.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

// longSet is just long enough that one pass over it is asked whether to stop.
func longSet() *data.Set { return noiseSet(1, 1<<18+1500, 1, 2) }

// cutShort reports whether the trainer's epochs end early, when asked so many times.
func cutShort(t *testing.T, trainer *mlp.Trainer, asked int) bool {
	t.Helper()
	for _, err := range trainer.Epochs(&fuse{t.Context(), asked}) {
		if errors.Is(err, context.Canceled) {
			return true
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return false
}

func TestOneLongStepOrValidationStopsPartWayAndCarriesOnExactly(t *testing.T) {
	set := longSet()
	c := mlp.Config{Hidden: []int{}, Batch: mlp.FullBatch, Epochs: 1, Ensemble: 2, L2: 1000, Valid: set, Threads: 1}
	want, stops := fileOf(fitted(t, set, c)), 0
	for asked := 1; ; asked++ {
		trainer := trainerOf(t, set, c)
		if !cutShort(t, trainer, asked) {
			break
		}
		stops++
		checkpoint := checkpointOf(trainer)
		if !bytes.Equal(fileOf(finished(t, trainer)), want) || !bytes.Equal(fileOf(finished(t, resumed(t, checkpoint, set, c))), want) {
			t.Errorf("stopped at question %d, it ends with another model", asked)
		}
	}
	if stops < 4 { // in each member's step, and in each member's validation
		t.Errorf("the epoch could be stopped in only %d places", stops)
	}
}

func TestALineSearchStopsPartWayAndCarriesOnExactly(t *testing.T) {
	for _, set := range []*data.Set{irisSet(), longSet()} {
		c := mlp.Config{Hidden: []int{}, Optimizer: mlp.LBFGS, Epochs: 2, Threads: 1}
		want, stops := fitted(t, set, c), 0
		for asked := 1; asked < 8; asked++ {
			trainer := trainerOf(t, set, c)
			if !cutShort(t, trainer, asked) {
				break
			}
			stops++
			if sofar := sure(trainer.Model()); sofar.History().Kept == 0 && !reflect.DeepEqual(sofar.Layers(), sure(trainerOf(t, set, c).Model()).Layers()) {
				t.Errorf("stopped at question %d, it has weights that were only being tried", asked)
			}
			if !bytes.Equal(fileOf(finished(t, trainer)), fileOf(want)) {
				t.Errorf("stopped at question %d, it ends with another model", asked)
			}
		}
		if stops < 3 {
			t.Errorf("two iterations could be stopped in only %d places", stops)
		}
	}
}

func TestMeasuringAFinishedRunTurnsToASampleIfItsContextEnds(t *testing.T) {
	trainer, ctx := trainerOf(t, longSet(), mlp.Config{Hidden: []int{}, Epochs: 1, Rate: 1e-9, Threads: 1}), &fuse{t.Context(), 1000}
	for _, err := range trainer.Epochs(ctx) {
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx.left = 1
	sample, whole := sure(trainer.Model()).History().Objective, sure(trainer.Model()).History().Objective
	if wantNear(t, "the estimate", sample, whole, 0.01); sample == whole {
		t.Error("it was measured on the same rows when the context ended and afterwards")
	}
}

func TestAfterAnInterruptionTheObjectiveIsEstimatedFromASample(t *testing.T) {
	trainer := trainerOf(t, longSet(), mlp.Config{Hidden: []int{}, Threads: 1})
	whole := sure(trainer.Model()).History().Objective
	cutShort(t, trainer, 0)
	sample := sure(trainer.Model()).History().Objective
	if wantNear(t, "the estimate", sample, whole, 0.01); sample == whole {
		t.Error("it was measured on every row")
	}
}
