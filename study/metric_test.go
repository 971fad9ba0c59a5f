package study_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/metrics"
	"github.com/mlp/mlp/study"
)

// rareSet has the class 1 in every twentieth row, where the first of three inputs is higher by shift.
func rareSet(seed uint64, rows int, shift float64) *data.Set {
	random, inputs, labels := rand.New(rand.NewPCG(seed, 1)), make([]float32, 0, 3*rows), make([]int, rows)
	for row := range rows {
		if row%20 == 0 {
			labels[row] = 1
		}
		inputs = append(inputs, float32(random.NormFloat64()+shift*float64(labels[row])), random.Float32(), random.Float32())
	}
	return must(data.NewClassSet(inputs, 3, labels))
}

func TestTuneKeepsTheBestTrialByItsMetric(t *testing.T) {
	valid := rareSet(2, 400, 1)
	base := mlp.Config{Hidden: []int{8}, Epochs: 5, Rate: 0.02, Threads: 1, Valid: valid}
	tuning := must(study.Tune(t.Context(), rareSet(1, 400, 1), base, study.TuneOptions{Trials: 12, Metric: mlp.MetricAveragePrecision}))
	e := must(tuning.Model.Evaluate(valid))
	var probabilities []float64
	for _, p := range e.Predictions {
		probabilities = append(probabilities, p.Probabilities[1])
	}
	if want := must(metrics.AveragePrecision(e.Truth, probabilities, 1)); tuning.Best.Metric != want || tuning.Verdict.Order.AveragePrecision != want {
		t.Errorf("the best trial has %v, but its model %v", tuning.Best.Metric, want)
	}
	finished := slices.DeleteFunc(tuning.Trials, func(t study.Trial) bool { return t.Outcome != study.Finished })
	if slices.ContainsFunc(finished, func(t study.Trial) bool { return t.Metric > tuning.Best.Metric }) {
		t.Errorf("a trial beats the best: %+v", finished)
	}
	if !slices.ContainsFunc(finished, func(t study.Trial) bool { return t.Loss < tuning.Best.Loss }) {
		t.Error("the loss would have chosen the same trial, so this shows nothing")
	}
}

func TestTuneRefusesAMetricThatItCannotTake(t *testing.T) {
	set := rareSet(1, 100, 1)
	for metric, want := range map[mlp.Metric]string{mlp.MetricRMSE: "does not suit the task", mlp.MetricROCAUC: "is undefined on the validation rows"} {
		base := mlp.Config{Hidden: []int{2}, Epochs: 2, Valid: set.Subset([]int{1, 2, 3})}
		if _, err := study.Tune(t.Context(), set, base, study.TuneOptions{Metric: metric}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("for %s the error is %v", metric, err)
		}
	}
}

func TestFoldsTogetherShowAnOrderThatOneCannot(t *testing.T) {
	for shift, poor := range map[float64]bool{0: true, 0.6: false} {
		set := rareSet(3, 1000, shift)
		cv := must(study.CrossScore(t.Context(), set, must(set.Folds(10, 0)), func(*data.Set) mlp.Config {
			return mlp.Config{Hidden: []int{}, Optimizer: mlp.LBFGS, Epochs: 20}
		}))
		// Ten folds of 5 and 95 rows: 0.5 + 1.645·√(101/(12·5·95))/√10.
		if v := cv.Verdict(); !v.Imbalanced || v.Poor() != poor || v.Order.LuckyROCAUC < 0.5692 || v.Order.LuckyROCAUC > 0.5693 {
			t.Errorf("with a shift of %v the verdict is %+v, %+v", shift, v, v.Order)
		}
	}
}
