package cli

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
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
func scores(model *mlp.Model, e *mlp.Evaluation, k int) object {
	s := object{"task": model.Task(), "rows": e.Rows, "loss": e.Loss, "baseline": e.Baseline}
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
	s["balanced_accuracy"] = orNaN(metrics.BalancedAccuracy(e.Truth, predictedClasses(e)))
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

// scoresByTarget scores each of a regression's outputs, which may be in different units.
func scoresByTarget(model *mlp.Model, e *mlp.Evaluation) (all []object) {
	for j := range model.Outputs() {
		name, truth, predicted := strconv.Itoa(j+1), make([]float64, e.Rows), make([]float64, e.Rows)
		if names := model.Targets(); j < len(names) {
			name = names[j]
		}
		for row, p := range e.Predictions {
			truth[row], predicted[row] = e.Targets[row*model.Outputs()+j], p.Values[j]
		}
		all = append(all, object{
			"name": name, "rmse": orNaN(metrics.RMSE(truth, predicted, 1)),
			"mae": orNaN(metrics.MAE(truth, predicted, 1)), "r2": orNaN(metrics.R2(truth, predicted, 1)),
		})
	}
	return all
}

func (a *app) printRegression(model *mlp.Model, e *mlp.Evaluation, digits int) {
	if model.Outputs() > 1 {
		rows := [][]string{{"target", "RMSE", "MAE", "R²"}}
		for _, s := range scoresByTarget(model, e) {
			row := []string{s["name"].(string)}
			for _, key := range []string{"rmse", "mae", "r2"} {
				row = append(row, decimals(s[key].(float64), digits))
			}
			rows = append(rows, row)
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
