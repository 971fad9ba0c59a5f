package study_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/study"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// linearTable has y = 3·strong + weak + 2·[colour is red], for standard-normal
// strong, weak and noise, and three equally likely colours.
func linearTable(rows int) *data.Set {
	random := rand.New(rand.NewPCG(1, 2))
	var strong, weak, noise, y []float64
	var colours []string
	for i := range rows {
		strong, weak, noise = append(strong, random.NormFloat64()), append(weak, random.NormFloat64()), append(noise, random.NormFloat64())
		colours, y = append(colours, []string{"red", "green", "blue"}[i%3]), append(y, 3*strong[i]+weak[i])
		if colours[i] == "red" {
			y[i] += 2
		}
	}
	table := must(data.NewTable(data.Numbers("noise", noise), data.Texts("colour", colours),
		data.Numbers("weak", weak), data.Numbers("strong", strong), data.Numbers("y", y)))
	return must(table.Values("y"))
}

func linear(*data.Set) mlp.Config { return mlp.Config{Hidden: []int{}, Optimizer: mlp.LBFGS} }

func saved(m *mlp.Model) []byte {
	var file bytes.Buffer
	must(0, m.Save(&file))
	return file.Bytes()
}

func TestEachFoldIsAFitOnItsOwnTrainingRows(t *testing.T) {
	set := linearTable(90)
	splits := must(set.Folds(3, 1))
	var seen []int
	config := mlp.Config{Hidden: []int{4}, Epochs: 3}
	cv := must(study.CrossValidate(t.Context(), set, splits, func(train *data.Set) mlp.Config {
		seen = append(seen, train.Rows())
		return config
	}))
	if !slices.Equal(seen, []int{60, 60, 60}) {
		t.Errorf("the recipe saw %v rows", seen)
	}
	var s [3]float64
	for i, split := range splits {
		s[i] = must(must(mlp.Fit(t.Context(), set.Subset(split.Train), config)).Evaluate(set.Subset(split.Test))).Score
		if got := cv.Folds[i].Evaluation.Score; got != s[i] {
			t.Errorf("fold %d scores %v, and a fit of its own %v", i, got, s[i])
		}
	}
	// The sample variance is half the mean squared difference between two figures.
	a, b, c := s[0]-s[1], s[1]-s[2], s[0]-s[2]
	variance := (a*a + b*b + c*c) / 6
	if math.Abs(cv.Score.Mean-(s[0]+s[1]+s[2])/3) > 1e-12 || math.Abs(cv.Score.Deviation-math.Sqrt(variance)) > 1e-12 {
		t.Errorf("%v are summed up as %+v", s, cv.Score)
	}
}

func TestAGroupThatIsTestedIsUnknownToTheEncoding(t *testing.T) {
	set := linearTable(90)
	cv := must(study.CrossValidate(t.Context(), set, must(set.GroupFolds("colour", 3, 1)), linear))
	for i, fold := range cv.Folds {
		if !strings.Contains(strings.Join(fold.Evaluation.Notices, "\n"), "colour") {
			t.Errorf("fold %d met no new colour: %q", i, fold.Evaluation.Notices)
		}
	}
}

func TestUnusableSplitsAreRefused(t *testing.T) {
	for want, split := range map[string]data.Split{
		"both to train and to test":  {Train: []int{0, 1}},
		"names row 30":               {Train: []int{0, 1}, Test: []int{30}},
		"both trained and tested on": {Train: []int{0, 1}, Test: []int{1}},
	} {
		if _, err := study.CrossValidate(t.Context(), linearTable(30), []data.Split{split}, linear); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", split, err, want)
		}
	}
}

// Shuffling a term of variance v in an exact sum gives an RMSE of √(2v).
func TestImportanceOfTermsInASum(t *testing.T) {
	set := linearTable(3000)
	got := must(study.Importance(t.Context(), must(mlp.Fit(t.Context(), set, linear(set))), set, study.ImportanceOptions{}))
	for i, want := range []struct {
		column   string
		variance float64
	}{{"strong", 9}, {"weak", 1}, {"colour", 4 * 2.0 / 9}, {"noise", 0}} {
		if rmse := math.Sqrt(2 * want.variance); got[i].Column != want.column || math.Abs(got[i].Score.Mean-rmse) > 0.03*rmse+0.001 {
			t.Errorf("place %d has %+v, want %s at %.3f", i, got[i], want.column, rmse)
		}
	}
}

func TestImportanceReachesProductsAndLeavesTheRowsAlone(t *testing.T) {
	random, rows, labels := rand.New(rand.NewPCG(3, 4)), []float32{}, []int{}
	for range 1000 {
		a, b := random.NormFloat64(), random.NormFloat64()
		rows, labels = append(rows, float32(a), float32(b), random.Float32()), append(labels, int(math.Copysign(1, a*b)))
	}
	before, set := slices.Clone(rows), must(data.NewClassSet(rows, 3, labels))
	model := must(mlp.Fit(t.Context(), set, mlp.Config{Hidden: []int{}, Poly: 2, Scale: mlp.ScaleNone, Optimizer: mlp.LBFGS, Epochs: 30}))
	for _, c := range must(study.Importance(t.Context(), model, set, study.ImportanceOptions{Rows: 800})) {
		want := 0.5 // from all right to a coin's toss
		if c.Column == "column 3" {
			want = 0
		}
		if math.Abs(c.Score.Mean-want) > 0.05 {
			t.Errorf("%+v, want a fall of %v", c, want)
		}
	}
	if !slices.Equal(rows, before) {
		t.Error("the caller's rows were changed")
	}
}

// slow is a poor Config: its rate is far too low for so few steps.
var slow = mlp.Config{Hidden: []int{16}, Rate: 0.0005, Batch: 32, Epochs: 15}

func TestTuneImprovesDropsTrialsAndCanBeReproduced(t *testing.T) {
	for _, reserve := range []float64{0, 0.2} {
		set, base, reported := linearTable(300), slow, 0
		base.Reserve, base.Threads = reserve, 1
		found := must(study.Tune(t.Context(), set, base, study.TuneOptions{Trials: 40, Fixed: []string{"Hidden"}, Progress: func(study.Trial) { reported++ }}))
		if first := found.Trials[0]; first.Config.Rate != slow.Rate || first.Outcome != study.Finished || found.Best.Loss > first.Loss/2 {
			t.Errorf("the first trial is %+v, and the best %+v", first, found.Best)
		}
		dropped := 0
		for _, trial := range found.Trials {
			if trial.Outcome == study.Dropped && trial.Epochs <= 7 {
				dropped++
			}
			if !slices.Equal(trial.Config.Hidden, slow.Hidden) || trial.Outcome == study.Finished && trial.Loss < found.Best.Loss {
				t.Errorf("trial %+v changes what is fixed, or beats the best", trial)
			}
		}
		if dropped == 0 || len(found.Trials) != 40 || reported != 40 {
			t.Errorf("%d trials, %d reported, %d dropped early", len(found.Trials), reported, dropped)
		}
		again := found.Best.Config
		again.Threads = 0
		if !bytes.Equal(saved(must(mlp.Fit(t.Context(), set, again))), saved(found.Model)) {
			t.Error("the best Config gives another model")
		}
	}
}

func TestASpentBudgetStillGivesTheFirstTrial(t *testing.T) {
	found := must(study.Tune(t.Context(), linearTable(300), slow, study.TuneOptions{Budget: time.Nanosecond}))
	if found.Model == nil || found.Trials[0].Outcome != study.Finished {
		t.Errorf("found %+v", found)
	}
}

func TestACancelledSearchReturnsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	found, err := study.Tune(ctx, linearTable(300), slow, study.TuneOptions{Progress: func(trial study.Trial) {
		if trial.Number >= 6 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || found == nil || found.Model == nil {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestTuneSaysWhyItCannotSearch(t *testing.T) {
	for _, c := range []struct {
		rows  int
		fixed []string
		want  string
	}{
		{20, nil, "20 rows are too few"},
		{300, []string{"lr"}, `"lr" cannot be fixed`},
		{300, strings.Fields("Hidden Activation Scale Rate Batch Dropout L2"), "every setting"},
	} {
		if _, err := study.Tune(t.Context(), linearTable(c.rows), slow, study.TuneOptions{Fixed: c.fixed}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
