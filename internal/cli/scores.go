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
	targets, outputs := outputsBesideTargets(model, e)
	s["residual_norm"] = orNaN(metrics.ResidualNorm(targets, outputs))
	if model.Task() == data.Regress {
		s["rmse"], s["mae"], s["r2"] = e.RMSE, e.MAE, e.R2
		if model.Outputs() > 1 {
			s["targets"] = scoresByTarget(model, e)
		}
		return s
	}
	s["accuracy"], s["report"], s["binary_cross_entropy"] = e.Score, e.Report, math.NaN()
	if hasProbabilities(model.Loss()) {
		s["binary_cross_entropy"] = orNaN(metrics.BinaryCrossEntropy(targets, outputs))
	}
	if model.Task() == data.Classify {
		s["balanced_accuracy"] = orNaN(metrics.BalancedAccuracy(e.Truth, predictedClasses(e)))
		addRankingScores(s, model, e, k)
	}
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

// outputsBesideTargets returns what the output units should have given, and what they gave.
func outputsBesideTargets(model *mlp.Model, e *mlp.Evaluation) (targets, outputs []float64) {
	units := model.Outputs()
	outputs = make([]float64, 0, e.Rows*units)
	for _, p := range e.Predictions {
		outputs = append(outputs, p.Values...)
	}
	if model.Task() != data.Classify {
		return e.Targets, outputs
	}
	targets = make([]float64, len(outputs))
	for row, class := range e.Truth {
		switch {
		case units == 1 && class == 1:
			targets[row] = 1
		case units == 1 && model.Loss() == mlp.PerceptronLoss:
			targets[row] = -1
		case units > 1 && class < units:
			targets[row*units+class] = 1
		}
	}
	return targets, outputs
}

// classRanks returns rows×classes scores: the probabilities or, for a model without
// them, its outputs. A class that the model never saw comes last.
func classRanks(e *mlp.Evaluation) []float64 {
	columns := len(e.Classes)
	ranks := make([]float64, e.Rows*columns)
	for row, p := range e.Predictions {
		own := ranks[row*columns:][:columns]
		if copy(own, p.Probabilities) > 0 {
			continue
		}
		for i := range own {
			own[i] = -math.MaxFloat32
		}
		if copy(own, p.Values) == 1 {
			own[0], own[1] = -p.Values[0], p.Values[0]
		}
	}
	return ranks
}

// addRankingScores adds the metrics that look beyond the predicted class.
func addRankingScores(s object, model *mlp.Model, e *mlp.Evaluation, k int) {
	columns, known := len(e.Classes), len(model.Classes())
	ranks, truth := classRanks(e), slices.Clone(e.Truth)
	if known == 2 {
		s["positive"] = e.Classes[1]
	}
	if known == 2 && model.Positive() == model.Classes()[0] {
		s["positive"] = e.Classes[0]
		for row, class := range truth {
			if slices.Reverse(ranks[row*columns:][:2]); class < 2 {
				truth[row] = 1 - class
			}
		}
	}
	if s["log_loss"] = math.NaN(); hasProbabilities(model.Loss()) {
		s["log_loss"] = orNaN(metrics.LogLoss(truth, ranks, columns))
	}
	k = cmp.Or(k, min(5, known-1))
	s["top_k"], s["top_k_accuracy"] = k, orNaN(metrics.TopKAccuracy(truth, ranks, columns, k))
	s["roc_auc"] = orNaN(metrics.ROCAUC(truth, ranks, columns))
	s["average_precision"] = orNaN(metrics.AveragePrecision(truth, ranks, columns))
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
