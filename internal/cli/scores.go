package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/metrics"
)

// orNaN makes a metric that cannot be had undefined, and so null in JSON.
func orNaN(score float64, err error) float64 {
	if err != nil {
		return math.NaN()
	}
	return score
}

// scores returns every metric that suits the model's task. The k of top-k accuracy
// may be 0, for 5 or one less than the classes.
func scores(model *mlp.Model, e *mlp.Evaluation, verdict mlp.Verdict, k int) object {
	s := object{"task": model.Task(), "rows": e.Rows, "loss": e.Loss, "baseline": e.Baseline, "verdict": verdictObject(verdict)}
	s["residual_norm"], s["binary_cross_entropy"] = outputErrors(model, e)
	if model.Task() == data.Regress {
		delete(s, "binary_cross_entropy")
		s["rmse"], s["mae"], s["r2"] = e.RMSE, e.MAE, e.R2
		if model.Outputs() > 1 {
			s["targets"] = scoresByTarget(model, e)
		}
		return s
	}
	if s["accuracy"], s["report"] = e.Score, e.Report; model.Task() != data.Classify {
		return s
	}
	if positive := slices.Index(model.Classes(), model.Positive()); model.Positive() != "" {
		s["positive"] = e.Classes[positive]
	}
	k = cmp.Or(k, min(5, len(model.Classes())-1))
	ranking := e.Ranking(k)
	s["balanced_accuracy"] = e.Metric(mlp.MetricBalancedAccuracy)
	s["log_loss"], s["roc_auc"], s["average_precision"] = ranking.LogLoss, ranking.ROCAUC, ranking.AveragePrecision
	s["top_k"], s["top_k_accuracy"] = k, ranking.TopKAccuracy
	return s
}

func hasProbabilities(loss mlp.Loss) bool { return loss == mlp.SoftmaxLoss || loss == mlp.SigmoidLoss }

func predictedClasses(e *mlp.Evaluation) []int {
	classes := make([]int, len(e.Predictions))
	for row, p := range e.Predictions {
		classes[row] = p.Index
	}
	return classes
}

// outputErrors compares what the output units gave with what they should have given.
func outputErrors(model *mlp.Model, e *mlp.Evaluation) (residualNorm, crossEntropy float64) {
	targets := make([]float64, model.Outputs())
	for row, p := range e.All() {
		switch clear(targets); {
		case model.Task() != data.Classify:
			copy(targets, e.Targets[row*len(targets):])
		case len(targets) == 1 && e.Truth[row] == 1:
			targets[0] = 1
		case len(targets) == 1 && model.Loss() == mlp.PerceptronLoss:
			targets[0] = -1
		case len(targets) > 1 && e.Truth[row] < len(targets):
			targets[e.Truth[row]] = 1
		}
		residualNorm = math.Hypot(residualNorm, orNaN(metrics.ResidualNorm(targets, p.Values)))
		if p.Probabilities == nil {
			crossEntropy = math.NaN()
		} else {
			crossEntropy += orNaN(metrics.BinaryCrossEntropy(targets, p.Values))
		}
	}
	return residualNorm, crossEntropy / float64(e.Rows)
}

func scoresByTarget(model *mlp.Model, e *mlp.Evaluation) (all []object) {
	for _, s := range describe.Targets(model, e) {
		all = append(all, object{"name": s.Name, "rmse": s.RMSE, "mae": s.MAE, "r2": s.R2, "baseline": s.Baseline})
	}
	return all
}

func (a *app) printRegression(model *mlp.Model, e *mlp.Evaluation, verdict mlp.Verdict, digits int) {
	if verdict.Metric == mlp.MetricQuantileLoss {
		a.printf("The model predicts the %v quantile. A share of %s of the true values is at or below it.\n", describe.Quantile(model), decimals(verdict.Below, digits))
		a.printf("Its quantile loss is %s, against %s for a constant. The scores below suit a mean better.\n\n",
			decimals(verdict.Score, digits), decimals(verdict.Baseline, digits))
	}
	if model.Outputs() > 1 {
		rows := [][]string{{"target", "RMSE", "MAE", "R²"}}
		for _, s := range describe.Targets(model, e) {
			rows = append(rows, []string{s.Name, decimals(s.RMSE, digits), decimals(s.MAE, digits), decimals(s.R2, digits)})
		}
		a.printTable(rows)
		a.printf("\nThe mean over the targets:\n")
	}
	a.printf("RMSE      %s\nMAE       %s\nR²        %s\nbaseline  %s (the RMSE of always giving the mean)\nrows      %d\n",
		decimals(e.RMSE, digits), decimals(e.MAE, digits), decimals(e.R2, digits), decimals(e.Baseline, digits), e.Rows)
}

func scoreName(task data.Task) string {
	if task == data.Regress {
		return "rmse"
	}
	return "accuracy"
}
