package mlp_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func checkpointOf(trainer *mlp.Trainer) []byte {
	var file bytes.Buffer
	if err := trainer.Checkpoint(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// stoppedAfter returns the checkpoint of a run after so many epochs.
func stoppedAfter(t *testing.T, epochs int, set *data.Set, c mlp.Config) []byte {
	t.Helper()
	trainer := trainerOf(t, set, c)
	for epoch, err := range trainer.Epochs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		if epoch.Number == epochs {
			break
		}
	}
	return checkpointOf(trainer)
}

func resumed(t *testing.T, checkpoint []byte, set *data.Set, c mlp.Config) *mlp.Trainer {
	t.Helper()
	trainer := trainerOf(t, set, c)
	if err := trainer.Resume(bytes.NewReader(checkpoint)); err != nil {
		t.Fatal(err)
	}
	return trainer
}

// finished runs the epochs that are left, and closes the trainer.
func finished(t *testing.T, trainer *mlp.Trainer) *mlp.Model {
	t.Helper()
	defer trainer.Close()
	for _, err := range trainer.Epochs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
	}
	return sure(trainer.Model())
}

func TestARunResumedAfterAnyEpochEndsWithTheSameBytes(t *testing.T) {
	auto := mlp.Auto(irisSet())
	auto.Epochs, auto.Hidden = 10, []int{9, 7}
	for name, c := range map[string]mlp.Config{
		"auto":       auto,
		"adam":       {Hidden: []int{9}, Epochs: 10, Batch: 16, Dropout: 0.2, Fade: true, L2: 1, BalanceClasses: true, Precision: mlp.BF16},
		"sgd":        {Hidden: []int{9}, Epochs: 10, Optimizer: mlp.SGD, Schedule: mlp.ScheduleStep, Valid: irisSet()},
		"nesterov":   {Hidden: []int{9}, Epochs: 10, Optimizer: mlp.Nesterov, Rate: 1, Patience: 2},
		"perceptron": {Hidden: []int{}, Epochs: 10, Optimizer: mlp.SGD, Loss: mlp.PerceptronLoss, Batch: 1},
	} {
		want := fitted(t, irisSet(), c)
		for epochs := 1; epochs <= len(want.History().Loss); epochs++ {
			checkpoint := stoppedAfter(t, epochs, irisSet(), c)
			c.Threads = 1 + epochs%2
			if !bytes.Equal(fileOf(finished(t, resumed(t, checkpoint, irisSet(), c))), fileOf(want)) {
				t.Errorf("%s, resumed after epoch %d, ends with another model", name, epochs)
			}
		}
	}
}

func TestARunResumedInsideAnyEpochEndsWithTheSameBytes(t *testing.T) {
	set := noiseSet(1, 4700, 2, 3) // with a row a step, each epoch reports twice
	c := mlp.Config{Hidden: []int{3}, Batch: 1, Epochs: 5, Ensemble: 2, Reserve: 0.1, Calibrate: true, Dropout: 0.1, L2: 1, Schedule: mlp.ScheduleWaves, Threads: 1}
	var trainer *mlp.Trainer
	var checkpoints [][]byte
	watched := c
	watched.Progress = func(mlp.Progress) { checkpoints = append(checkpoints, checkpointOf(trainer)) }
	trainer = trainerOf(t, set, watched)
	want := fileOf(finished(t, trainer))
	if len(checkpoints) != 2*c.Epochs || !bytes.Equal(want, fileOf(fitted(t, set, c))) {
		t.Fatalf("taking %d checkpoints changed the run, or they are not two an epoch", len(checkpoints))
	}
	for i, checkpoint := range checkpoints {
		if !bytes.Equal(fileOf(finished(t, resumed(t, checkpoint, set, c))), want) {
			t.Errorf("checkpoint %d ends with another model", i)
		}
	}
}

func TestEpochsMayChangeWhereNoStepDependedOnThem(t *testing.T) {
	for _, c := range []mlp.Config{{Hidden: []int{9}, Dropout: 0.1, Holdout: 0.2, Calibrate: true}, {Hidden: []int{9}, Rate: 1, Patience: 2}} {
		for _, first := range []struct{ epochs, done int }{{3, 3}, {5, 5}, {5, 2}, {30, 4}} {
			c.Epochs = first.epochs
			checkpoint := stoppedAfter(t, first.done, irisSet(), c)
			c.Epochs = 10
			if !bytes.Equal(fileOf(finished(t, resumed(t, checkpoint, irisSet(), c))), fileOf(fitted(t, irisSet(), c))) {
				t.Errorf("%+v after %+v is not the unbroken run", c, first)
			}
		}
	}
	for want, c := range map[string]mlp.Config{
		"cosine schedule": {Schedule: mlp.ScheduleCosine}, "reserved rows": {Reserve: 0.1}, "fading": {Fade: true, Dropout: 0.1}, "has reached epoch 5": {},
	} {
		c.Epochs = 5
		checkpoint := stoppedAfter(t, 5, irisSet(), c)
		c.Epochs = 4
		wantErrorSaying(t, trainerOf(t, irisSet(), c).Resume(bytes.NewReader(checkpoint)), want)
	}
}

func TestARunThatRanOutOfPatienceInItsLastEpochIsNotExtended(t *testing.T) {
	c := mlp.Config{Hidden: []int{9}, Rate: 1, Patience: 2, Epochs: 100}
	want, short := fitted(t, irisSet(), c), c
	short.Epochs = len(want.History().Loss)
	got := finished(t, resumed(t, stoppedAfter(t, short.Epochs, irisSet(), short), irisSet(), c))
	if want.History().Stop != mlp.StopPatience || !bytes.Equal(fileOf(got), fileOf(want)) {
		t.Errorf("got %+v, want %+v", got.History(), want.History())
	}
}

func TestLBFGSResumesFromItsWeightsAndSaysSo(t *testing.T) {
	c := mlp.Config{Hidden: []int{}, Optimizer: mlp.LBFGS, L2: 1}
	trainer := resumed(t, stoppedAfter(t, 5, irisSet(), c), irisSet(), c)
	if notices := strings.Join(trainer.Notices(), "\n"); !strings.Contains(notices, "afresh from the weights of iteration 5") {
		t.Errorf("the notices are %q", notices)
	}
	got, want := finished(t, trainer).History(), fitted(t, irisSet(), c).History()
	if !slices.Equal(got.Loss[:5], want.Loss[:5]) || got.Loss[5] >= got.Loss[4] {
		t.Errorf("the losses start %v, and %v when unbroken", got.Loss[:6], want.Loss[:6])
	}
	wantNear(t, "the least of a convex objective", got.Objective, want.Objective, 1e-5)
}

func TestEverySettingThatDiffersIsNamed(t *testing.T) {
	base := mlp.Config{Hidden: []int{3}, Epochs: 5, Schedule: mlp.ScheduleLinear}
	checkpoint := stoppedAfter(t, 1, irisSet(), base)
	others := reflect.ValueOf(mlp.Config{
		Hidden: []int{4}, Activation: mlp.Tanh, NoBias: true, Initializer: mlp.InitZeros, Ensemble: 2, Scale: mlp.ScaleNone, Poly: 2, LearnScale: true,
		Loss: mlp.SquaredLoss, SumLoss: true, HuberDelta: 2, LabelSmoothing: 0.1, L2: 1, Dropout: 0.1, BalanceClasses: true,
		ClassWeights: map[string]float64{irisSet().Classes()[0]: 2}, Optimizer: mlp.SGD, Rate: 0.1, Schedule: mlp.ScheduleCosine, Momentum: 0.5, Beta2: 0.5,
		WeightDecay: 0.1, LayerRates: true, Fade: true, Batch: 7, InOrder: true, Epochs: 6, Holdout: 0.2, Reserve: 0.2, Calibrate: true, Seed: 1,
	})
	for field, value := range others.Fields() {
		if value.IsZero() {
			continue
		}
		c := base
		reflect.ValueOf(&c).Elem().FieldByName(field.Name).Set(value)
		err := trainerOf(t, irisSet(), c).Resume(bytes.NewReader(checkpoint))
		if named, ok := errors.AsType[*mlp.ConfigError](err); !ok || named.Field != field.Name {
			t.Errorf("with another %s: %v", field.Name, err)
		}
	}
}

func TestDataThatDiffersIsNamedAndLeavesTheTrainerAsItWas(t *testing.T) {
	size, colour := data.Numbers("size", []float64{1.5, 2, 7, 2}), data.Texts("colour", []string{"red", "red", "blue", "blue"})
	kind := data.Texts("kind", []string{"a", "b", "a", "b"})
	setOf := func(columns ...data.Column) *data.Set {
		return sure(sure(data.NewTable(columns...)).Classes(sure(data.NewTable(columns...)).Names()[0]))
	}
	set := setOf(kind, size, colour)
	c := mlp.Config{Hidden: []int{3}, Epochs: 2, Valid: set}
	checkpoint := stoppedAfter(t, 1, set, c)
	for want, other := range map[string]*data.Set{
		"has 3 rows, but the checkpoint's has 4": set.Subset([]int{0, 1, 2}),
		`column "size" of the training rows`:     setOf(kind, data.Numbers("size", []float64{1.5, 2, 7, 2.000001}), colour),
		`column "colour" of the training rows`:   setOf(kind, size, data.Texts("colour", []string{"red", "blue", "red", "blue"})),
		`has the column "colour"`:                setOf(kind, size),
		"column is in another place":             setOf(kind, colour, size),
		"the targets of the training rows":       setOf(data.Texts("kind", []string{"a", "b", "b", "a"}), size, colour),
		`has the class "c"`:                      setOf(data.Texts("kind", []string{"a", "b", "a", "c"}), size, colour),
		`the target is ["sort"]`:                 setOf(data.Texts("sort", []string{"a", "b", "a", "b"}), size, colour),
		"the weights of the training rows":       sure(set.WithWeights([]float64{1, 1, 1, 2})),
	} {
		trainer := trainerOf(t, other, c)
		wantErrorSaying(t, trainer.Resume(bytes.NewReader(checkpoint)), want)
		if !bytes.Equal(fileOf(finished(t, trainer)), fileOf(fitted(t, other, c))) {
			t.Errorf("the refusal %q changed the run", want)
		}
	}
	for want, other := range map[string]mlp.Config{
		"of the validation rows":    {Valid: set.Subset([]int{2, 1, 0, 3})},
		"validation set has 0 rows": {},
		"starting weights":          {Valid: set, Start: fitted(t, set, c)},
	} {
		other.Hidden, other.Epochs = c.Hidden, c.Epochs
		wantErrorSaying(t, trainerOf(t, set, other).Resume(bytes.NewReader(checkpoint)), want)
	}
	wantErrorSaying(t, resumed(t, checkpoint, set, c).Resume(bytes.NewReader(checkpoint)), "has begun")
}

func TestOneOtherValueOfAnArrayOrOfItsTargetsIsNoticed(t *testing.T) {
	rows, values, c := normalValues(1, 60), normalValues(2, 20), mlp.Config{Hidden: []int{2}, Epochs: 2}
	checkpoint := stoppedAfter(t, 1, sure(data.NewValueSet(rows, 3, values)), c)
	for want, value := range map[string]*float32{`"column 2"`: &rows[58], "the targets": &values[19]} {
		*value = -*value
		wantErrorSaying(t, trainerOf(t, sure(data.NewValueSet(rows, 3, values)), c).Resume(bytes.NewReader(checkpoint)), want)
		*value = -*value
	}
}

var tinyRun = mlp.Config{Hidden: []int{1}, Epochs: 5, Reserve: 0.1, Threads: 1}

func TestADamagedCheckpointIsRefused(t *testing.T) {
	checkpoint, trainer := stoppedAfter(t, 1, irisSet(), tinyRun), trainerOf(t, irisSet(), tinyRun)
	for at := range checkpoint {
		flipped := bytes.Clone(checkpoint)
		flipped[at] ^= 1 << (at % 8)
		if trainer.Resume(bytes.NewReader(flipped)) == nil || trainer.Resume(bytes.NewReader(checkpoint[:at])) == nil {
			t.Fatalf("a flip or a cut at byte %d was accepted", at)
		}
	}
	edited := func(old, with string) []byte {
		return resealed(bytes.Replace(checkpoint, []byte(old), []byte(with), 1))
	}
	for want, file := range map[string][]byte{
		"upgrade mlp":         edited(`"version":"2"`, `"version":"3"`),
		"does not lie in":     edited(`step\":2`, `step\":9`),
		"cannot be the best":  edited(`kept\":1`, `kept\":7`),
		"a model, not a chec": fileOf(sure(trainer.Model())),
		"not an mlp checkpoi": []byte("a,b\n1,2\n"),
	} {
		wantErrorSaying(t, trainer.Resume(bytes.NewReader(file)), want)
	}
	_, err := mlp.Load(bytes.NewReader(checkpoint))
	wantErrorSaying(t, err, "a checkpoint, not a model")
}

func TestWeightsThatAreNotFiniteAreNeverCheckpointed(t *testing.T) {
	c := mlp.Config{Optimizer: mlp.SGD, Rate: 3e38, Batch: mlp.FullBatch, Epochs: 2, SumLoss: true}
	trainer := trainerOf(t, irisSet(), c)
	for _, err := range trainer.Epochs(t.Context()) { // its loss is from before its step
		if err != nil {
			t.Fatal(err)
		}
		break
	}
	wantErrorSaying(t, trainer.Checkpoint(new(bytes.Buffer)), "diverged")
}

func FuzzACheckpointThatResumesCanFinish(f *testing.F) {
	set := irisSet()
	trainer := sure(mlp.NewTrainer(set, tinyRun))
	for range trainer.Epochs(f.Context()) {
		file := checkpointOf(trainer)
		end := 8 + binary.LittleEndian.Uint64(file)
		f.Add(file[8:end], file[end:])
	}
	trainer.Close()
	f.Fuzz(func(t *testing.T, header, body []byte) {
		file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, body)
		trainer := trainerOf(t, set, tinyRun)
		if trainer.Resume(bytes.NewReader(resealed(file))) != nil {
			return
		}
		for epoch := range trainer.Epochs(t.Context()) {
			if epoch.Number > tinyRun.Epochs {
				t.Fatal("it runs past its last epoch")
			}
		}
		_, _ = trainer.Model() // it may have diverged, but may not panic
	})
}

func ExampleTrainer_Checkpoint() {
	set, config := irisSet(), mlp.Config{Epochs: 10}
	first, _ := mlp.NewTrainer(set, config)
	defer first.Close()
	for epoch := range first.Epochs(context.Background()) {
		if epoch.Number == 8 {
			break
		}
	}
	var file bytes.Buffer
	fmt.Println(first.Checkpoint(&file))

	second, _ := mlp.NewTrainer(set, config)
	defer second.Close()
	fmt.Println(second.Resume(&file))
	for epoch, err := range second.Epochs(context.Background()) {
		fmt.Println(epoch.Number, err)
	}
	// Output:
	// <nil>
	// <nil>
	// 9 <nil>
	// 10 <nil>
}
