package cli

import (
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/metrics"
)

func (a *app) warnOfPoorModel(m *mlp.Model, e *mlp.Evaluation) {
	_ = a.out.Flush() // so that the warning follows the report; run sees any error again
	if m.Task() != data.Classify {
		a.warnOfBaseline(m.Task(), e.Score, e.Baseline)
		return
	}
	first, evenShare := e.Predictions[0].Index, 1/float64(len(e.Classes))
	if e.Baseline < 1 && !slices.ContainsFunc(e.Predictions, func(p mlp.Prediction) bool { return p.Index != first }) {
		advice := "if the others are rare, try --class-weight balanced or --threshold"
		if e.Baseline < 1.2*evenShare { // none is rare
			advice = "it may need a hidden layer or, if it has one, a lower --lr or --scale standard"
		}
		a.tell("warning", fmt.Sprintf("the model predicts only one class, %q, on these rows; %s", e.Classes[first], advice))
	} else if e.Score <= e.Baseline && tradesAccuracy(m) && orNaN(metrics.BalancedAccuracy(e.Truth, predictedClasses(e))) > 1.1*evenShare {
		return
	}
	a.warnOfBaseline(m.Task(), e.Score, e.Baseline)
}

// tradesAccuracy reports whether the model was asked to find more of some class, at the
// cost of more mistakes in all.
func tradesAccuracy(m *mlp.Model) bool {
	c := m.Config()
	return model.Of(m).Threshold > 0 || c.BalanceClasses || len(c.ClassWeights) > 0
}

// warnOfBaseline is silent where the baseline is perfect, since nothing can beat that.
func (a *app) warnOfBaseline(task data.Task, score, baseline float64) {
	if task == data.Regress && score >= baseline && baseline > 0 || task != data.Regress && score <= baseline && baseline < 1 {
		_ = a.out.Flush() // as in warnOfPoorModel
		a.tell("warning", fmt.Sprintf("the %s, %s, is no better than the baseline, %s; check the target and the inputs with mlp inspect, or train a larger network for more --epochs",
			scoreName(task), decimals(score, 3), decimals(baseline, 3)))
	}
}
