package cli

import (
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
)

// tellVerdict follows a model's scores with what to do about them, if anything.
func (a *app) tellVerdict(m *mlp.Model, e *mlp.Evaluation, v mlp.Verdict) {
	_ = a.out.Flush()    // so that this follows the scores; run sees any error again
	if a.python != nil { // the advice is about other commands
		a.warnIfPoor(v)
		return
	}
	first := e.Predictions[0]
	constant := m.Task() == data.Classify && e.Baseline < 1 &&
		!slices.ContainsFunc(e.Predictions, func(p mlp.Prediction) bool { return p.Index != first.Index })
	switch {
	case v.Poor() && constant && !v.Imbalanced:
		a.tell("warning", fmt.Sprintf("the model predicts only one class, %q, on these rows; "+
			"it may need a hidden layer or, if it has one, a lower --lr or --scale standard", e.Classes[first.Index]))
	case v.Order != nil && v.Order.ROCAUC > v.Order.LuckyROCAUC:
		a.adviseOnThreshold(m, e, v)
	}
	a.warnIfPoor(v)
}

// adviseOnThreshold is for a model that orders the rows well, but whose answers miss most of a class.
func (a *app) adviseOnThreshold(m *mlp.Model, e *mlp.Evaluation, v mlp.Verdict) {
	switch {
	case m.Threshold() != 0 && m.Threshold() != 0.5, describe.WeighsClasses(m), e.Report.Macro.Recall >= 0.75:
	case m.Threshold() == 0:
		a.notice("the model orders the rows better than chance, but misses many rows of some classes; training with --class-weight balanced finds more of them")
	default:
		command := "mlp threshold MODEL DATA"
		if v.Order.Class != m.Positive() {
			command += " " + message.Command.Setting(message.Positive.To(v.Order.Class))
		}
		a.noticef("the model orders the rows better than chance, but a threshold of 0.5 makes little use of that; %s picks one by cost, recall or precision", command)
	}
}

func (a *app) warnIfPoor(v mlp.Verdict) {
	if !v.Poor() {
		return
	}
	_ = a.out.Flush() // as in tellVerdict
	advice := "check the target and the inputs with mlp inspect, or train a larger network for more --epochs"
	if v.Imbalanced {
		advice = "the inputs may say little about the rare rows, or those are too few to tell; mlp cv measures on all the rows of a file"
	}
	if a.python != nil {
		advice = "check the target and the inputs"
	}
	a.tell("warning", describe.WhyPoor(v)+"; "+advice)
}

// verdictObject is a verdict for --json.
func verdictObject(v mlp.Verdict) object {
	result := object{"metric": v.Metric, "score": v.Score, "baseline": v.Baseline, "imbalanced": v.Imbalanced, "poor": v.Poor()}
	if o := v.Order; o != nil {
		result["order"] = object{
			"class": o.Class, "roc_auc": o.ROCAUC, "lucky_roc_auc": o.LuckyROCAUC, "average_precision": o.AveragePrecision, "prevalence": o.Prevalence,
		}
	}
	if v.Metric == mlp.MetricQuantileLoss {
		result["below"] = v.Below
	}
	return result
}
