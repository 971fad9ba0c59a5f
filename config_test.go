package mlp_test

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func TestAnUnusableSettingIsNamed(t *testing.T) {
	set, nan, inf := irisSet(), math.NaN(), math.Inf(1)
	withBiases := fitted(t, set, mlp.Config{Epochs: 1})
	for field, configs := range map[string][]mlp.Config{
		"Hidden":         {{Hidden: []int{4, 0}}, {Hidden: []int{-1}}, {Hidden: []int{1 << 30}}},
		"Activation":     {{Activation: "ReLU"}},
		"NoBias":         {{NoBias: true, Start: withBiases}},
		"Initializer":    {{Initializer: "he"}},
		"Ensemble":       {{Ensemble: -1}, {Ensemble: 1000}},
		"Scale":          {{Scale: "log"}},
		"Poly":           {{Poly: -1}, {Poly: 999}},
		"Start":          {{Start: &mlp.Model{}}},
		"Loss":           {{Loss: "hinge"}, {Loss: mlp.PoissonLoss}},
		"HuberDelta":     {{Loss: mlp.HuberLoss, HuberDelta: -1}},
		"LabelSmoothing": {{LabelSmoothing: 1}},
		"L2":             {{L2: -1}, {L2: inf}},
		"Dropout":        {{Dropout: 1}, {Dropout: nan}, {Optimizer: mlp.LBFGS, Dropout: 0.1}},
		"ClassWeights":   {{ClassWeights: map[string]float64{"rose": 2}}, {ClassWeights: map[string]float64{set.Classes()[0]: -1}}},
		"Optimizer":      {{Optimizer: "rmsprop"}},
		"Rate":           {{Rate: -0.1}, {Rate: nan}, {Rate: 1e300}, {Optimizer: mlp.LBFGS, Rate: 0.1}},
		"Schedule":       {{Schedule: "cyclic"}, {Optimizer: mlp.LBFGS, Schedule: mlp.ScheduleCosine}},
		"Momentum":       {{Momentum: 1}, {Optimizer: mlp.LBFGS, Momentum: 0.9}},
		"Beta2":          {{Beta2: 1}},
		"WeightDecay":    {{WeightDecay: -1}, {Optimizer: mlp.LBFGS, WeightDecay: 0.1}},
		"Batch":          {{Batch: -2}, {Optimizer: mlp.LBFGS, Batch: 32}},
		"Epochs":         {{Epochs: -1}, {Epochs: math.MaxInt}},
		"Holdout":        {{Holdout: 1}, {Holdout: -0.1}, {Holdout: 0.1, Valid: set}},
		"Reserve":        {{Reserve: 1}},
		"Patience":       {{Patience: -1}},
		"Threads":        {{Threads: -1}},
	} {
		for i, c := range configs {
			_, err := mlp.Fit(t.Context(), set, c)
			if bad, ok := errors.AsType[*mlp.ConfigError](err); !ok || bad.Field != field {
				t.Errorf("case %d of %s gives %v", i, field, err)
			}
		}
	}
}

func TestSettingsThatDoNotSuitTheDataAreRefused(t *testing.T) {
	values := sure(data.NewValueSet([]float32{1, 2, 4}, 1, []float32{1, -2, 3}))
	pair := func(a, b string) *data.Set { return sure(data.NewClassSet([]float32{1, 2}, 1, []string{a, b})) }
	for _, c := range []struct {
		set    *data.Set
		config mlp.Config
		want   string
	}{
		{nil, mlp.Config{}, "no rows"},
		{values.Subset([]int{}), mlp.Config{}, "no rows"},
		{pair("a", "a"), mlp.Config{}, "only one class"},
		{values, mlp.Config{Loss: mlp.SoftmaxLoss}, "does not suit the task regress"},
		{values, sure(mlp.Preset("course", values)), "a preset may have set"},
		{values, mlp.Config{Optimizer: mlp.LBFGS, Rate: 1}, "chooses its own steps"},
		{values, mlp.Config{Loss: mlp.PoissonLoss}, "the target is negative"},
		{values, mlp.Config{BalanceClasses: true}, "weight the rows instead"},
		{values, mlp.Config{Valid: values.Subset([]int{})}, "the validation set has no rows"},
		{values, mlp.Config{Valid: irisSet()}, "the validation set"},
		{values, mlp.Config{Valid: pair("a", "b")}, "the validation set"},
		{pair("a", "b"), mlp.Config{Valid: values}, "the validation set"},
		{pair("a", "b"), mlp.Config{Valid: pair("a", "c")}, `the label "c"`},
		{pair("a", "b"), mlp.Config{ClassWeights: map[string]float64{"a": 0, "b": 0}}, "weight 0"},
		{values, mlp.Config{Hidden: []int{math.MaxInt, math.MaxInt}}, "fewer or narrower layers"},
		{values, mlp.Config{Ensemble: 1000}, "1 to 256 members"},
	} {
		_, err := mlp.Fit(t.Context(), c.set, c.config)
		wantErrorSaying(t, err, c.want)
	}
}

func TestTheZeroConfigMeansTheDocumentedDefaults(t *testing.T) {
	want := mlp.Config{
		Hidden: []int{100}, Activation: mlp.ReLU, Initializer: mlp.InitScaled, Ensemble: 1, Scale: mlp.ScaleStandard, Loss: mlp.SoftmaxLoss,
		Optimizer: mlp.Adam, Rate: 0.001, Schedule: mlp.ScheduleConstant, Momentum: 0.9, Beta2: 0.999, Batch: 128, Epochs: 1500,
	}
	if got := sure(trainerOf(t, irisSet(), mlp.Config{}).Model()).Config(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAModelsConfigTrainsItAgain(t *testing.T) {
	for _, c := range []mlp.Config{{Hidden: []int{}, Optimizer: mlp.AdamW, Patience: 2, Seed: math.MaxUint64}, {Optimizer: mlp.LBFGS, Poly: 2}} {
		c.Epochs = 3
		model := fitted(t, irisSet(), c)
		if !reflect.DeepEqual(fileOf(fitted(t, irisSet(), model.Config())), fileOf(model)) {
			t.Errorf("%+v gives another model", model.Config())
		}
	}
}
