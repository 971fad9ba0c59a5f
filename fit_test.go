package mlp_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
)

// planeSet has targets that are a function of two normal inputs.
func planeSet(seed uint64, task data.Task, targets func(a, b float64) []float64) *data.Set {
	const rows = 300
	inputs := normalValues(seed, 2*rows)
	var values []float64
	for row := range slices.Chunk(inputs, 2) {
		values = append(values, targets(float64(row[0]), float64(row[1]))...)
	}
	return sure(data.NewSet(sure(data.FromRows(inputs, 2)), sure(data.FromRows(values, len(values)/rows)), task))
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func TestEachTaskIsLearnedWellEnoughForNewRows(t *testing.T) {
	for _, c := range []struct {
		name    string
		task    data.Task
		loss    mlp.Loss
		outputs int
		targets func(a, b float64) []float64
	}{
		{"two classes", data.Classify, "", 1, func(a, b float64) []float64 { return []float64{oneIf(a*b > 0)} }},
		{"three classes", data.Classify, "", 3, func(a, b float64) []float64 { return []float64{oneIf(a > 0) + oneIf(b > 0)} }},
		{"labels", data.Multilabel, "", 2, func(a, b float64) []float64 { return []float64{oneIf(a > b), oneIf(a*a > 1)} }},
		{"a large value", data.Regress, "", 1, func(a, b float64) []float64 { return []float64{5e6 + 1e5*(math.Abs(a)-b)} }},
		{"two values", data.Regress, mlp.HuberLoss, 2, func(a, b float64) []float64 { return []float64{a + b, 1e-3 * math.Abs(b)} }},
		{"counts", data.Regress, mlp.PoissonLoss, 1, func(a, _ float64) []float64 { return []float64{math.Round(math.Exp(2 + a/2))} }},
	} {
		t.Run(c.name, func(t *testing.T) {
			model := fitted(t, planeSet(1, c.task, c.targets), mlp.Config{Hidden: []int{32}, Loss: c.loss, Rate: 0.03, Schedule: mlp.ScheduleCosine, Batch: 32, Epochs: 60})
			e := sure(model.Evaluate(planeSet(2, c.task, c.targets)))
			quality := e.Score
			if c.task == data.Regress {
				quality = e.R2
			}
			if !(quality > 0.93) || model.Outputs() != c.outputs || model.Task() != c.task {
				t.Errorf("accuracy or R² is %.3f, with %d outputs for the task %s", quality, model.Outputs(), model.Task())
			}
		})
	}
}

func TestTheModelsBytesDoNotDependOnTheThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	set := noiseSet(1, 600, 70, 4)
	for _, c := range []mlp.Config{
		{Hidden: []int{200, 90}, Batch: 250, Dropout: 0.2, LearnScale: true, Holdout: 0.1, Epochs: 2},
		{Hidden: []int{200, 90}, Batch: 250, L2: 1, Epochs: 2},
		{Hidden: []int{40}, Ensemble: 4, Reserve: 0.1, Calibrate: true, Epochs: 5},
		{Hidden: []int{130}, Optimizer: mlp.LBFGS, Epochs: 2},
	} {
		c.Threads = 1
		want := fileOf(fitted(t, set, c))
		for _, c.Threads = range []int{2, 3, 5} {
			if !bytes.Equal(fileOf(fitted(t, set, c)), want) {
				t.Errorf("%+v differs from one thread", c)
			}
		}
	}
}

func TestTheSeedDecidesTheWeightsAndTheOrderOfRows(t *testing.T) {
	differ := func(c mlp.Config) bool {
		c.Epochs, c.Batch = 1, 8
		first := fitted(t, irisSet(), c)
		c.Seed = 1
		return !reflect.DeepEqual(first.Layers(), fitted(t, irisSet(), c).Layers())
	}
	weights := differ(mlp.Config{InOrder: true})
	order := differ(mlp.Config{Hidden: []int{}, Initializer: mlp.InitZeros})
	neither := differ(mlp.Config{Hidden: []int{}, Initializer: mlp.InitZeros, InOrder: true})
	if !weights || !order || neither {
		t.Errorf("another seed matters with drawn weights: %t; with shuffling: %t; with neither: %t", weights, order, neither)
	}
}

func TestAShuffledEpochMeetsEveryRowOnce(t *testing.T) {
	// The rate is too small to move a weight, so the epoch's loss is that of all rows.
	history := fitted(t, noiseSet(1, 103, 4, 3), mlp.Config{Rate: 1e-12, Batch: 10, Epochs: 3}).History()
	for _, loss := range history.Loss {
		wantNear(t, "an epoch's loss", loss, history.Objective, 1e-6)
	}
}

func TestFirstWeightsHaveTheirDocumentedSpread(t *testing.T) {
	const in, units = 50, 150
	for _, c := range []struct {
		config     mlp.Config
		meanSquare float64
	}{
		{mlp.Config{Activation: mlp.ReLU}, 2.0 / in},
		{mlp.Config{Activation: mlp.SELU}, 1.0 / in},
		{mlp.Config{Activation: mlp.Tanh}, 2.0 / (in + units)},
		{mlp.Config{Initializer: mlp.InitQuiet}, 1.0 / in},
		{mlp.Config{Initializer: mlp.InitUniform}, 1.0 / 3},
	} {
		c.config.Hidden = []int{units}
		squares := 0.0
		for _, w := range slices.Concat(sure(trainerOf(t, noiseSet(1, 9, in, 3), c.config).Model()).Layers()[0].Weights...) {
			squares += float64(w * w)
		}
		wantNear(t, fmt.Sprint("the ratio for ", c.config.Activation, c.config.Initializer), squares/(in*units)/c.meanSquare, 1, 0.06)
	}
}

func TestClassWeightsMoveTheProbabilityAsTheOddsSay(t *testing.T) {
	// Each input occurs with three rows of "common" and one of "rare".
	set := sure(data.NewClassSet([]float32{0, 0, 0, 0, 1, 1, 1, 1}, 1, slices.Repeat([]string{"common", "common", "common", "rare"}, 2)))
	for _, c := range []struct {
		set    *data.Set
		config mlp.Config
		rare   float64
	}{
		{set, mlp.Config{}, 1.0 / 4},
		{set, mlp.Config{BalanceClasses: true}, 1.0 / 2},
		{set, mlp.Config{ClassWeights: map[string]float64{"rare": 9}}, 3.0 / 4},
		{set, mlp.Config{BalanceClasses: true, ClassWeights: map[string]float64{"common": 4}}, 1.0 / 5},
		{sure(set.WithWeights([]float64{0, 0, 1, 2, 0, 0, 1, 2})), mlp.Config{}, 2.0 / 3},
	} {
		c.config.Hidden, c.config.Optimizer = []int{}, mlp.LBFGS
		wantNear(t, "the rare class's probability", float64(outputsOf(fitted(t, c.set, c.config), 0)[0]), c.rare, 2e-3)
	}
}

func TestStartingFromAModelKeepsItsEncodingAndClasses(t *testing.T) {
	set := irisSet()
	first := fitted(t, set, mlp.Config{Hidden: []int{7, 5}, Activation: mlp.Tanh, Rate: 0.01, Epochs: 20})
	before, someOfTwoClasses := fileOf(first), set.Subset([]int{60, 61, 62, 120, 121})
	second := fitted(t, someOfTwoClasses, mlp.Config{Start: first, Epochs: 5})
	wantNear(t, "the first loss", second.History().Loss[0], sure(first.Evaluate(someOfTwoClasses)).Loss, 1e-5)
	if h := second.History(); h.Objective >= h.Loss[0] || !slices.Equal(second.Classes(), first.Classes()) {
		t.Errorf("the loss went from %v to %v, with the classes %q", h.Loss[0], h.Objective, second.Classes())
	}
	if !bytes.Equal(fileOf(first), before) {
		t.Error("the starting model has changed")
	}
	_, err := mlp.Fit(t.Context(), set, mlp.Config{Start: first, Hidden: []int{8}})
	wantErrorSaying(t, err, "[4 7 5 3], but the data and settings need [4 8 3]")
}

func TestAnEnsembleAveragesTheSumsOfDifferentMembers(t *testing.T) {
	set := planeSet(1, data.Regress, func(a, b float64) []float64 { return []float64{a * b} })
	model := fitted(t, set, mlp.Config{Hidden: []int{8}, Ensemble: 3, Epochs: 2})
	answers, mean := map[float32]bool{}, 0.0
	for _, member := range sure(model.Members()) {
		answer := outputsOf(member, 1, -2)[0]
		answers[answer], mean = true, mean+float64(answer)/3
	}
	if len(answers) != 3 {
		t.Errorf("the members answer %v", answers)
	}
	wantNear(t, "the ensemble's answer", float64(outputsOf(model, 1, -2)[0]), mean, 1e-6)
}

func TestWhatIsSavedIsWhatWasTrained(t *testing.T) {
	// The objective is measured by the engine, before the input scale is folded away.
	for _, c := range []mlp.Config{{LearnScale: true, LayerRates: true, Dropout: 0.3}, {L2: 0.5, Poly: 2}} {
		c.Epochs = 10
		model := fitted(t, irisSet(), c)
		wantNear(t, "the cost", sure(model.Evaluate(irisSet())).Cost(c.L2), model.History().Objective, 1e-5)
	}
}

func TestDivergenceIsAnErrorThatSuggestsALowerRate(t *testing.T) {
	set := planeSet(1, data.Regress, func(a, b float64) []float64 { return []float64{a + b} })
	for _, activation := range []mlp.Activation{mlp.Identity, mlp.LeakyReLU, mlp.ReLU} {
		model, err := mlp.Fit(t.Context(), set, mlp.Config{Activation: activation, Optimizer: mlp.SGD, Rate: 50, Epochs: 100})
		if diverged, ok := errors.AsType[*mlp.DivergedError](err); !ok || diverged.Epoch < 1 || model != nil {
			t.Errorf("%s gives the error %v", activation, err)
		}
		wantErrorSaying(t, err, "Config.Rate = 5")
	}
}

func TestDivergenceSuggestsScalingOnlyIfThereIsNone(t *testing.T) {
	set := planeSet(1, data.Regress, func(a, b float64) []float64 { return []float64{a + b} })
	for scale, ending := range map[mlp.Scaling]string{"": "Config.Rate = 5", mlp.ScaleRobust: "Config.Rate = 5", mlp.ScaleNone: `Config.Rate = 5, or scale the inputs (Config.Scale = "standard")`} {
		_, err := mlp.Fit(t.Context(), set, mlp.Config{Scale: scale, Optimizer: mlp.SGD, Rate: 50, Epochs: 100})
		if err == nil || !strings.HasSuffix(err.Error(), ending) {
			t.Errorf("the scaling %q gives the error %v", scale, err)
		}
	}
}

func TestEveryPresetTrains(t *testing.T) {
	set := sure(example.Load("five", 0, 1))
	for _, name := range mlp.Presets() {
		c := sure(mlp.Preset(name, set))
		c.Epochs = 2
		if model, err := mlp.Fit(t.Context(), set, c); err != nil || len(model.History().Loss) != 2 {
			t.Errorf("%s did not run two epochs: %v", name, err)
		}
	}
	_, err := mlp.Preset("best", set)
	wantErrorSaying(t, err, "the choices are [auto plain")
}

func TestBackpropagationPassesItsOwnCheck(t *testing.T) {
	for _, c := range []mlp.Config{{L2: 2}, {LearnScale: true}} {
		c.Hidden, c.Activation, c.Dropout = []int{6, 5}, mlp.GELU, 0.2
		check := sure(mlp.CheckGradient(t.Context(), irisSet(), c))
		if !check.Passed || check.Difference == 0 || len(check.Derivatives) < 3*12 {
			t.Errorf("%d derivatives differ by %g", len(check.Derivatives), check.Difference)
		}
	}
}
