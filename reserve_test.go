package mlp_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func finish(t *testing.T, trainer *mlp.Trainer) {
	t.Helper()
	for _, err := range trainer.Epochs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAReserveIsAHoldOutUntilItJoins(t *testing.T) {
	set := noiseSet(1, 200, 5, 3)
	c := mlp.Config{Hidden: []int{16}, Scale: mlp.ScaleNone, Schedule: mlp.ScheduleWaves, Batch: 16, Epochs: 20, Holdout: 0.25}
	held := fitted(t, set, c)
	var last mlp.Progress
	c.Epochs, c.Holdout, c.Reserve, c.Progress = 25, 0, 0.25, func(p mlp.Progress) { last = p }
	trainer := trainerOf(t, set, c)
	finish(t, trainer)
	before, rows, err := trainer.Validated()
	if err != nil {
		t.Fatal(err)
	}
	h, got, losses := sure(trainer.Model()).History(), sure(before.Evaluate(rows)), held.History().ValidLoss
	picked := 0
	for epoch, loss := range losses {
		if (50+4)*loss < 50*losses[picked] { // it wins by four rows' loss
			picked = epoch
		}
	}
	wantNear(t, "the validated model's loss", got.Loss, losses[picked], 1e-6)
	if !slices.Equal(h.ValidLoss, losses) || h.ValidEpoch != picked+1 || h.ValidScore != got.Score {
		t.Errorf("the hold-out's losses are %v, but the history is %+v", losses, h)
	}
	if h.Kept != 25 || last.Rows != 20*150+5*200 || last.Done != 1 {
		t.Errorf("epoch %d is kept, and the last progress is %+v", h.Kept, last)
	}
	if train, valid := trainer.Sets(); train.Rows() != 200 || valid != nil {
		t.Errorf("%d rows are said to be trained on, and %v never", train.Rows(), valid)
	}
}

// Each row has an input of its own, so nothing but training on it can move its answer.
func TestReservedRowsAreTrainedOnInTheEnd(t *testing.T) {
	const rows = 60
	inputs, values := make([]float32, rows*rows), slices.Repeat([]float32{1, 2}, rows/2)
	for i := range rows {
		inputs[i*rows+i] = 1
	}
	set := sure(data.NewValueSet(inputs, rows, values))
	for _, batch := range []int{7, mlp.FullBatch} {
		c := mlp.Config{Hidden: []int{}, NoBias: true, Initializer: mlp.InitZeros, Scale: mlp.ScaleNone, Batch: batch, Epochs: 10, Reserve: 0.2}
		if answers := outputsOf(fitted(t, set, c), inputs...); slices.Min(answers) <= 0 {
			t.Errorf("batch %d: some rows were never met: %v", batch, answers)
		}
	}
}

func TestARunWithAReserveCarriesOnExactlyWhereverItIsStopped(t *testing.T) {
	set := noiseSet(2, 120, 5, 3)
	for _, members := range []int{2, 0} { // which refit, and to which rounds add
		c := mlp.Auto(set)
		c.Epochs, c.Ensemble = 15, members
		stopAfterEveryEpoch(t, set, c)
	}
}

func stopAfterEveryEpoch(t *testing.T, set *data.Set, c mlp.Config) {
	t.Helper()
	whole := fitted(t, set, c)
	want, epochs := fileOf(whole), len(whole.History().Loss)
	var cancel context.CancelFunc
	c.Progress = func(mlp.Progress) { cancel() }
	trainer := trainerOf(t, set, c)
	for epoch := 1; epoch <= epochs; epoch++ {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		for _, err := range trainer.Epochs(ctx) {
			if err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
		cancel()
		if h := sure(trainer.Model()).History(); len(h.Loss) != epoch || epoch < epochs && h.Kept != h.ValidEpoch {
			t.Fatalf("after %d epochs the history is %+v", epoch, h)
		}
	}
	if !bytes.Equal(fileOf(sure(trainer.Model())), want) {
		t.Error("the stops changed the model")
	}
}

func TestCalibrationUndoesLabelSmoothing(t *testing.T) {
	train, _ := coinSet(3, 8000, 1)
	fresh, chances := coinSet(4, 2000, 1)
	for _, loss := range []mlp.Loss{mlp.SigmoidLoss, mlp.SoftmaxLoss} {
		c := mlp.Config{Hidden: []int{}, Loss: loss, LabelSmoothing: 0.3, Ensemble: 2, Rate: 0.02, Epochs: 6, Holdout: 0.5}
		bent := distanceFromChances(fitted(t, train, c), fresh, chances)
		c.Calibrate = true
		trainer := trainerOf(t, train, c)
		finish(t, trainer)
		model := sure(trainer.Model())
		if off := distanceFromChances(model, fresh, chances); off > 0.02 || bent < 0.06 {
			t.Errorf("%s: the probabilities are off by %.3f, and by %.3f uncalibrated", loss, off, bent)
		}
		_, valid := trainer.Sets()
		if h, e := model.History(), sure(model.Evaluate(valid)); math.Abs(h.ValidLoss[h.Kept-1]-e.Loss) > 1e-5 {
			t.Errorf("%s: the saved model's loss is %v, but the history has %v", loss, e.Loss, h.ValidLoss[h.Kept-1])
		}
	}
}
