package mlp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func TestFeedingTheSameRowsIsAnotherEpoch(t *testing.T) {
	c := mlp.Config{Hidden: []int{9}, Optimizer: mlp.AdamW, Batch: 16, Dropout: 0.1, L2: 1, Ensemble: 2, BalanceClasses: true, Valid: irisSet(), Epochs: 4}
	want := fitted(t, irisSet(), c)
	c.Epochs = 1
	trainer := resumed(t, stoppedAfter(t, 1, irisSet(), c), irisSet(), c)
	for range 3 {
		sure(trainer.Feed(t.Context(), irisSet()))
		trainer = resumed(t, checkpointOf(trainer), irisSet(), c)
	}
	got, history := finished(t, trainer), want.History()
	if history.Stop = mlp.StopFed; !reflect.DeepEqual(got.Layers(), want.Layers()) || !reflect.DeepEqual(got.History(), history) {
		t.Errorf("got %+v, want %+v", got.History(), history)
	}
}

// cluster returns rows around x = 0 for the class a, 3 for b, and so on.
func cluster(seed uint64, classes ...string) *data.Set {
	labels := slices.Repeat(classes, 20)
	rows := normalValues(seed, len(labels))
	for i, label := range labels {
		rows[i] = rows[i]/4 + 3*float32(label[0]-'a')
	}
	return sure(data.NewClassSet(rows, 1, labels))
}

func TestBatchesThatLackClassesTeachTheRightOnes(t *testing.T) {
	trainer := trainerOf(t, cluster(0, "a", "b", "c").Subset([]int{0, 1}), mlp.Config{Hidden: []int{16}, Rate: 0.02})
	for seed := range uint64(90) {
		sure(trainer.Feed(t.Context(), cluster(seed, [][]string{{"b", "c"}, {"a"}, {"c", "a"}}[seed%3]...)))
	}
	if score := sure(sure(trainer.Model()).Evaluate(cluster(99, "a", "b", "c"))).Score; score != 1 {
		t.Errorf("the accuracy is %v", score)
	}
}

func TestABatchThatCannotBeFedChangesNothing(t *testing.T) {
	trainer := trainerOf(t, cluster(0, "a", "b"), mlp.Config{})
	before := checkpointOf(trainer)
	for want, set := range map[string]*data.Set{
		`the set has the label "c"`: cluster(1, "a", "c"), "no rows": nil, "column": noiseSet(1, 4, 3, 2),
		"the task regress": sure(data.NewValueSet([]float32{1, 2}, 1, []float32{1, 2})),
	} {
		_, err := trainer.Feed(t.Context(), set)
		wantErrorSaying(t, err, want)
	}
	if _, err := trainer.Feed(&fuse{t.Context(), 0}, cluster(1, "a")); !errors.Is(err, context.Canceled) || !bytes.Equal(checkpointOf(trainer), before) {
		t.Errorf("the trainer has changed, or the last error is wrong: %v", err)
	}
	_, err := trainerOf(t, irisSet(), mlp.Config{Optimizer: mlp.LBFGS}).Feed(t.Context(), irisSet())
	wantErrorSaying(t, err, "L-BFGS")
}

func TestALongBatchStopsPartWay(t *testing.T) {
	trainer := trainerOf(t, noiseSet(1, 10, 1, 2), mlp.Config{Hidden: []int{}, Batch: 1})
	if _, err := trainer.Feed(&fuse{t.Context(), 1}, noiseSet(2, 5000, 1, 2)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if epoch, err := trainer.Feed(t.Context(), noiseSet(3, 10, 1, 2)); err != nil || epoch.Number != 1 {
		t.Errorf("the next batch gave %+v, %v", epoch, err)
	}
}

func TestTheSurprisesOfFedBatchesAreCountedTogether(t *testing.T) {
	trainer := trainerOf(t, cluster(0, "a", "b"), mlp.Config{})
	far := func(label string) *data.Set { return sure(data.NewClassSet([]float32{1e4}, 1, []string{label})) }
	for range 30 {
		sure(trainer.Feed(t.Context(), far("a")))
	}
	_, err := trainer.Feed(t.Context(), far("new"))
	wantErrorSaying(t, err, "new")
	if got := trainer.Notices(); len(got) != 1 || !strings.Contains(got[0], "far outside its training range in 30 rows") {
		t.Errorf("the notices are %q", got)
	}
}

func TestTheBestValidatedModelOutlivesABatchThatDiverges(t *testing.T) {
	for _, valid := range []*data.Set{pairsSet(), nil} {
		trainer := trainerOf(t, pairsSet(), mlp.Config{Optimizer: mlp.SGD, Batch: 1, Valid: valid})
		sure(trainer.Feed(t.Context(), pairsSet()))
		want := sure(trainer.Model())
		huge := sure(data.NewValueSet(slices.Repeat([]float32{1e15}, 40), 2, normalValues(8, 40)))
		for _, set := range []*data.Set{huge, pairsSet()} {
			_, err := trainer.Feed(t.Context(), set)
			wantErrorSaying(t, err, "diverged")
		}
		got, err := trainer.Model()
		if valid == nil {
			wantErrorSaying(t, err, "diverged")
		} else if err != nil || !bytes.Equal(fileOf(got), fileOf(want)) {
			t.Errorf("the model has changed, or is lost: %v", err)
		}
		trainer.Close()
		_, err = trainer.Model()
		wantErrorSaying(t, err, "closed")
	}
}

func ExampleTrainer_Feed() {
	first, _ := data.NewClassSet([]float32{0, 5, 10}, 1, []string{"cold", "mild", "hot"})
	trainer, _ := mlp.NewTrainer(first, mlp.Config{Rate: 0.01})
	defer trainer.Close()
	later, _ := data.NewClassSet([]float32{4, 6, 11}, 1, []string{"mild", "mild", "hot"})
	for _, batch := range slices.Repeat([]*data.Set{first, later}, 50) {
		if _, err := trainer.Feed(context.Background(), batch); err != nil {
			fmt.Println(err)
		}
	}
	model, _ := trainer.Model()
	evaluation, _ := model.Evaluate(first)
	fmt.Println(model.Classes(), evaluation.Score)
	// Output: [cold hot mild] 1
}

func TestFeedReportsProgressThroughEachBatch(t *testing.T) {
	var last mlp.Progress
	trainer := trainerOf(t, noiseSet(1, 40, 3, 2), mlp.Config{Batch: 8, Progress: func(p mlp.Progress) { last = p }})
	for number := 1; number <= 2; number++ {
		epoch := sure(trainer.Feed(t.Context(), noiseSet(2, 30, 3, 2)))
		if want := (mlp.Progress{Epoch: number, Epochs: number, Done: 1, Rows: 30 * int64(number), Loss: epoch.Loss}); last != want {
			t.Errorf("got %+v, want %+v", last, want)
		}
	}
}
