// Package judge turns a model's scores into decisions: whether it beats the baseline, where
// its threshold could lie, and whether it beats another model.
package judge

import (
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/metrics"
)

// A Metric is an mlp.Metric.
type Metric struct {
	Name          string
	Tasks         []data.Task
	LowerIsBetter bool
	Of            func(*model.Scores) float64 // NaN where it is undefined
}

var (
	forClasses = []data.Task{data.Classify}
	forLabels  = []data.Task{data.Classify, data.Multilabel}
	forValues  = []data.Task{data.Regress}
)

// Metrics lists them all.
var Metrics = []Metric{
	{"accuracy", forLabels, false, func(s *model.Scores) float64 { return s.Score }},
	{"balanced_accuracy", forClasses, false, func(s *model.Scores) float64 { return balancedAccuracy(s).value }},
	{"macro_f1", forLabels, false, func(s *model.Scores) float64 { return s.Report.Macro.F1 }},
	{"roc_auc", forLabels, false, func(s *model.Scores) float64 { return rank(s).ROCAUC }},
	{"average_precision", forLabels, false, func(s *model.Scores) float64 { return rank(s).AveragePrecision }},
	{"log_loss", forClasses, true, func(s *model.Scores) float64 { return logLoss(s).value }},
	{"rmse", forValues, true, func(s *model.Scores) float64 { return s.RMSE }},
	{"mae", forValues, true, func(s *model.Scores) float64 { return s.MAE }},
	{"r2", forValues, false, func(s *model.Scores) float64 { return s.R2 }},
	{"quantile_loss", forValues, true, func(s *model.Scores) float64 { return quantileScores(s).loss }},
}

// Find returns the metric of a name, or one that suits no task.
func Find(name string) Metric {
	if i := slices.IndexFunc(Metrics, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return Metrics[i]
	}
	return Metric{}
}

// column returns one target of a regression: its true and its predicted values.
func column(s *model.Scores, target int) (truth, predicted []float64) {
	for row, p := range s.Answers {
		truth, predicted = append(truth, s.Values[row*len(p.Values)+target]), append(predicted, p.Values[target])
	}
	return truth, predicted
}

func isQuantile(s *model.Scores) bool { return s.Model().Loss == engine.QuantileLoss }

// pinball is the quantile loss at a level.
func pinball(level, truth, predicted float64) float64 {
	return max(level*(truth-predicted), (1-level)*(predicted-truth))
}

// quantiles are means over the rows and the targets, in the targets' own units.
type quantiles struct {
	loss, baseline float64 // the model's, and that of always giving the targets' own quantile
	below          float64 // the share of true values at or below the prediction
}

func quantileScores(s *model.Scores) (q quantiles) {
	level, cells := s.Model().Objective().QuantileLevel, float64(len(s.Values))
	for target := range s.Model().Target.Width() {
		truth, predicted := column(s, target)
		constant := slices.Sorted(slices.Values(truth))[int(math.Ceil(level*float64(len(truth))))-1]
		for row, t := range truth {
			q.loss += pinball(level, t, predicted[row]) / cells
			q.baseline += pinball(level, t, constant) / cells
			if t <= predicted[row] {
				q.below += 1 / cells
			}
		}
	}
	return q
}

// Cuts returns the choices of a threshold for the positive one of two classes, or for all
// labels together. The model must take a threshold.
func Cuts(s *model.Scores) (metrics.Cuts, error) {
	var positive []bool
	var probabilities []float64
	m := s.Model()
	for has, supports := range s.Supports {
		for class := range m.Target.Width() {
			if !m.HasTwoClasses() || class == m.Positive() {
				positive, probabilities = append(positive, slices.Contains(has, class)), append(probabilities, supports[class])
			}
		}
	}
	return metrics.NewCuts(positive, probabilities)
}
