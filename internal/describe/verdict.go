package describe

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/metrics"
)

// Metric returns a metric's name in a sentence.
func Metric(m mlp.Metric) string {
	return map[mlp.Metric]string{
		mlp.MetricAccuracy: "accuracy", mlp.MetricBalancedAccuracy: "balanced accuracy", mlp.MetricMacroF1: "macro F1",
		mlp.MetricROCAUC: "ROC AUC", mlp.MetricAveragePrecision: "average precision", mlp.MetricLogLoss: "log loss",
		mlp.MetricRMSE: "RMSE", mlp.MetricMAE: "MAE", mlp.MetricR2: "R²", mlp.MetricQuantileLoss: "quantile loss",
	}[m]
}

// Order gives `ROC AUC 0.702 (chance is 0.5), average precision 0.061 for "fraud" (chance is 0.020)`.
func Order(o *mlp.Order) string {
	of := "over the classes"
	if o.Class != "" {
		of = "for " + message.Quote(o.Class)
	}
	return fmt.Sprintf("ROC AUC %.3f (chance is 0.5), average precision %s %s (chance is %s)",
		o.ROCAUC, plaintext.Decimals(o.AveragePrecision, 3), of, plaintext.Decimals(o.Prevalence, 3))
}

// WhyPoor gives the grounds of a verdict that is poor.
func WhyPoor(v mlp.Verdict) string {
	if v.Imbalanced {
		return fmt.Sprintf("the ROC AUC, %.3f, is no better than chance, which on these rows can reach %.3f", v.Order.ROCAUC, min(1, v.Order.LuckyROCAUC))
	}
	return fmt.Sprintf("the %s, %s, is no better than the baseline, %s", Metric(v.Metric), plaintext.Decimals(v.Score, 3), plaintext.Decimals(v.Baseline, 3))
}

// Quantile returns the level of a model that has the quantile loss.
func Quantile(m *mlp.Model) float64 { return model.Of(m).Objective().QuantileLevel }

// A Target is one output of a regression, scored in its own units.
type Target struct {
	Name                    string
	RMSE, MAE, R2, Baseline float64
}

// Targets scores each output of a regression.
func Targets(m *mlp.Model, e *mlp.Evaluation) (all []Target) {
	for j := range m.Outputs() {
		truth, predicted, mean := make([]float64, e.Rows), make([]float64, e.Rows), 0.0
		for row, p := range e.Predictions {
			truth[row], predicted[row] = e.Targets[row*m.Outputs()+j], p.Values[j]
			mean += truth[row] / float64(e.Rows)
		}
		// Scoring all the outputs together has met any error.
		t := Target{Name: model.Of(m).TargetName(j)}
		t.RMSE, _ = metrics.RMSE(truth, predicted, 1)
		t.MAE, _ = metrics.MAE(truth, predicted, 1)
		t.R2, _ = metrics.R2(truth, predicted, 1)
		t.Baseline, _ = metrics.RMSE(truth, slices.Repeat([]float64{mean}, e.Rows), 1)
		all = append(all, t)
	}
	return all
}

// Surprises returns the notices of an evaluation that are about its rows.
func Surprises(e *mlp.Evaluation) []*message.Message {
	return slices.DeleteFunc(slices.Clone(message.Of(e)), func(m *message.Message) bool { return errors.Is(m, model.ErrNeverPredicted) })
}

// MayBeTrainingRows reports whether so many rows are as many as a model's training file had.
func MayBeTrainingRows(m *mlp.Model, rows int) bool {
	h := m.History()
	return rows == h.TrainRows || rows == h.TrainRows+h.ValidRows && m.Config().Holdout > 0
}

// WeighsClasses reports whether class weights have moved a model's probabilities off the true ones.
func WeighsClasses(m *mlp.Model) bool {
	c := m.Config()
	return model.Of(m).HasProbabilities() && (c.BalanceClasses || len(c.ClassWeights) > 0)
}
