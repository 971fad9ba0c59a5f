package mlp_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func TestAHoldOutTakesItsShareOfEachClassAndTeachesNothing(t *testing.T) {
	c := mlp.Config{Holdout: 0.2, Epochs: 1}
	train, valid := trainerOf(t, irisSet(), c).Sets()
	var perClass [3]int
	for _, label := range valid.Labels() {
		perClass[label]++
	}
	seen := map[int]bool{}
	for _, part := range []*data.Set{train, valid} {
		for row := range part.Rows() {
			seen[part.SourceRow(row)] = true
		}
	}
	if perClass != [3]int{10, 10, 10} || train.Rows() != 120 || len(seen) != 150 {
		t.Errorf("held out %v and left %d, of %d different rows", perClass, train.Rows(), len(seen))
	}
	row := []float32{6, 3, 4, 1}
	if got, want := outputsOf(fitted(t, irisSet(), c), row...), outputsOf(fitted(t, train, mlp.Config{Epochs: 1}), row...); !slices.Equal(got, want) {
		t.Errorf("predicts %v, but %v when the held-out rows are absent", got, want)
	}
}

func TestTooFewRowsAreAllTrainedOnWithANotice(t *testing.T) {
	trainer := trainerOf(t, noiseSet(1, 12, 2, 2), mlp.Config{Patience: 3})
	if train, valid := trainer.Sets(); train.Rows() != 12 || valid != nil || !strings.Contains(strings.Join(trainer.Notices(), "\n"), "too few") {
		t.Errorf("trains on %d rows, with the notices %q", train.Rows(), trainer.Notices())
	}
}

func TestEarlyStoppingRestoresTheBestEpoch(t *testing.T) {
	// Trained on every fifth flower, a wide network soon overfits.
	split := sure(irisSet().HoldOut(0.8, 1))
	train, valid := irisSet().Subset(split.Train), irisSet().Subset(split.Test)
	c := mlp.Config{Rate: 0.03, Epochs: 2000, Valid: valid, Patience: 7}
	model := fitted(t, train, c)
	h := model.History()
	best := slices.Min(h.ValidLoss)
	if h.Stop != mlp.StopPatience || h.Kept < 2 || h.ValidLoss[h.Kept-1] != best || len(h.Loss) != h.Kept+7 || h.TrainRows != 30 || h.ValidRows != 120 {
		t.Fatalf("the history is %+v", h)
	}
	wantNear(t, "the validation loss", sure(model.Evaluate(valid)).Loss, best, 1e-5)
	if !reflect.DeepEqual(model.Layers(), fitted(t, train, mlp.Config{Rate: c.Rate, Epochs: h.Kept}).Layers()) {
		t.Errorf("the weights are not those after epoch %d", h.Kept)
	}
}

func TestWithoutPatienceEveryEpochRunsAndTheBestIsKept(t *testing.T) {
	valid := noiseSet(2, 60, 10, 3)
	model := fitted(t, noiseSet(1, 60, 10, 3), mlp.Config{Rate: 0.01, Epochs: 40, Valid: valid})
	h := model.History()
	if h.Stop != mlp.StopEpochs || len(h.ValidLoss) != 40 || h.Kept == 40 {
		t.Errorf("the history is %+v", h)
	}
	wantNear(t, "the validation loss", sure(model.Evaluate(valid)).Loss, slices.Min(h.ValidLoss), 1e-5)
}

func TestTrainingCarriesOnExactlyAfterABreakAndASnapshot(t *testing.T) {
	for _, c := range []mlp.Config{
		{Hidden: []int{9}, Dropout: 0.2, Schedule: mlp.ScheduleCosine, LearnScale: true, Holdout: 0.2, Batch: 16, Rate: 0.3, Epochs: 6},
		{Hidden: []int{9}, Ensemble: 2, Holdout: 0.2, Calibrate: true, Epochs: 6},
		{Hidden: []int{9}, Optimizer: mlp.LBFGS, Holdout: 0.2, Epochs: 6},
	} {
		trainer := trainerOf(t, irisSet(), c)
		for number := 1; number <= c.Epochs; number++ {
			for epoch, err := range trainer.Epochs(t.Context()) {
				if h := sure(trainer.Model()).History(); err != nil || epoch != (mlp.Epoch{Number: number, Loss: h.Loss[number-1], ValidLoss: h.ValidLoss[number-1], Validated: true}) {
					t.Fatalf("epoch %d is %+v, %v, in the history %+v", number, epoch, err, h)
				}
				break
			}
		}
		if !bytes.Equal(fileOf(sure(trainer.Model())), fileOf(fitted(t, irisSet(), c))) {
			t.Errorf("%+v ends with another model than an unbroken run", c)
		}
	}
}

func TestTrainingCarriesOnExactlyAfterACancelInsideAnEpoch(t *testing.T) {
	set, c := noiseSet(1, 5000, 2, 3), mlp.Config{Hidden: []int{4}, Batch: 1, Dropout: 0.1, L2: 1, Epochs: 2}
	want := fileOf(fitted(t, set, c))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.Progress = func(mlp.Progress) { cancel() }
	trainer := trainerOf(t, set, c)
	for _, err := range trainer.Epochs(ctx) {
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("the first epoch was not cut short: %v", err)
		}
	}
	if stop := sure(trainer.Model()).History().Stop; stop != mlp.StopInterrupted {
		t.Errorf("the model so far says that it stopped for %q", stop)
	}
	for _, err := range trainer.Epochs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(fileOf(sure(trainer.Model())), want) {
		t.Error("it ends with another model than an unbroken run")
	}
}

func TestACancelledFitReturnsTheModelSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	model, err := mlp.Fit(ctx, irisSet(), mlp.Config{Epochs: 100, Progress: func(p mlp.Progress) {
		if p.Epoch == 3 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || model == nil || model.History().Stop != mlp.StopInterrupted {
		t.Fatalf("got %v, %v", model, err)
	}
	if !reflect.DeepEqual(model.Layers(), fitted(t, irisSet(), mlp.Config{Epochs: 3}).Layers()) {
		t.Error("the weights are not those after epoch 3")
	}
}

func TestProgressRisesToTheWholeRun(t *testing.T) {
	var last mlp.Progress
	model := fitted(t, irisSet(), mlp.Config{Epochs: 4, Batch: 40, Progress: func(p mlp.Progress) {
		if p.Done <= last.Done || p.Rows <= last.Rows {
			t.Errorf("%+v follows %+v", p, last)
		}
		last = p
	}})
	if want := (mlp.Progress{Epoch: 4, Epochs: 4, Done: 1, Rows: 600, Loss: model.History().Loss[3]}); last != want {
		t.Errorf("it ends at %+v, want %+v", last, want)
	}
}

func TestAClosedTrainerSaysSoAndItsModelsLiveOn(t *testing.T) {
	trainer := trainerOf(t, irisSet(), mlp.Config{})
	model := sure(trainer.Model())
	before := outputsOf(model, 6, 3, 4, 1)
	trainer.Close()
	_, err := trainer.Model()
	wantErrorSaying(t, err, "closed")
	err = nil
	for _, err = range trainer.Epochs(t.Context()) {
		break
	}
	wantErrorSaying(t, err, "closed")
	if after := outputsOf(model, 6, 3, 4, 1); !slices.Equal(after, before) {
		t.Errorf("the model predicted %v, and now %v", before, after)
	}
}

func TestATrainerThatWasNeverMadeCanBeClosed(t *testing.T) {
	trainer, err := mlp.NewTrainer(nil, mlp.Config{})
	wantErrorSaying(t, err, "no rows")
	trainer.Close()
	new(mlp.Trainer).Close()
}

func TestCalibratingWithNoValidationRowsGetsANotice(t *testing.T) {
	short := mlp.Auto(irisSet())
	short.Epochs = 1
	for i, c := range []mlp.Config{{Calibrate: true}, {Calibrate: true, Patience: 2}, mlp.Auto(irisSet()), short} {
		got := trainerOf(t, irisSet(), c).Notices()
		if slices.Contains(got, "the probabilities are not calibrated, as that needs validation rows") != (i == 0) {
			t.Errorf("%+v: the notices are %q", c, got)
		}
	}
}
