package mlp

import (
	"errors"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/judge"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/metrics"
)

// A Metric names a figure of an [Evaluation].
type Metric string

// The metrics. Over several targets, each is the mean.
const (
	MetricAccuracy         Metric = "accuracy"
	MetricBalancedAccuracy Metric = "balanced_accuracy"
	MetricMacroF1          Metric = "macro_f1"
	MetricROCAUC           Metric = "roc_auc"           // as in an Order
	MetricAveragePrecision Metric = "average_precision" // as in an Order
	MetricLogLoss          Metric = "log_loss"
	MetricRMSE             Metric = "rmse"
	MetricMAE              Metric = "mae"
	MetricR2               Metric = "r2"
	MetricQuantileLoss     Metric = "quantile_loss" // at the model's Quantile, or 0.5, in the target's units
)

// Metrics returns those that suit a task.
func Metrics(task data.Task) (suited []Metric) {
	for _, m := range judge.Metrics {
		if slices.Contains(m.Tasks, task) {
			suited = append(suited, Metric(m.Name))
		}
	}
	return suited
}

// Better reports whether a is a better value of the metric than b.
func (m Metric) Better(a, b float64) bool {
	if judge.Find(string(m)).LowerIsBetter {
		return a < b
	}
	return a > b
}

// Metric returns a figure by its name, or NaN if the task or these rows leave it undefined.
func (e *Evaluation) Metric(name Metric) float64 {
	m := judge.Find(string(name))
	if !slices.Contains(m.Tasks, e.scores.Model().Target.Task) {
		return math.NaN()
	}
	return m.Of(e.scores)
}

// A Verdict holds a model against the best constant answer.
type Verdict struct {
	// Metric is the accuracy, the RMSE, the quantile loss of a model that has it, or the R² of several targets.
	Metric          Metric
	Score, Baseline float64
	// Imbalanced says that the commonest answer is right on more than 80% of the rows.
	// Accuracy then says little, and the Order is what to go by.
	Imbalanced bool
	// Order is nil for a regression, and where accuracy settles the matter.
	Order *Order
	// Below is the share of true values at or below the prediction of a quantile.
	Below float64
}

// An Order says how well a model puts the rows of a class before the others, whatever its threshold.
type Order struct {
	// Class is the rare one of two if they are imbalanced, and otherwise the positive. For more
	// classes, or labels, it is "", and the figures are means over those that the rows have.
	Class string
	// A random order has a ROC AUC above LuckyROCAUC one time in twenty.
	ROCAUC, LuckyROCAUC float64
	// Prevalence is the class's share of the rows, and so the average precision of a random order.
	AveragePrecision, Prevalence float64
}

// Verdict judges the model by the one rule that the command and the report use.
func (e *Evaluation) Verdict() Verdict {
	v, order := judge.Judge(e.scores)
	return Verdict{Metric(v.Metric), v.Score, v.Baseline, v.Imbalanced, (*Order)(order), v.Below}
}

// Poor reports whether the model has shown nothing: it neither beats a baseline that could
// be beaten, nor orders the rows better than luck would.
func (v Verdict) Poor() bool {
	perfect := 1.0
	if v.Metric.Better(0, 1) {
		perfect = 0
	}
	ordersWell := v.Order != nil && v.Order.ROCAUC > v.Order.LuckyROCAUC
	return v.Baseline != perfect && !math.IsNaN(v.Score) && !v.Metric.Better(v.Score, v.Baseline) && !ordersWell
}

// Cuts returns what each threshold would do on these rows: for [Model.Positive], or for all
// labels together. [Model.WithThreshold] takes the one that is chosen.
func (e *Evaluation) Cuts() (metrics.Cuts, error) {
	if err := e.scores.Model().CheckTakesThreshold(); err != nil {
		return nil, err
	}
	return judge.Cuts(e.scores)
}

// A Comparison has one metric of several models on the same rows.
type Comparison struct {
	Metric      Metric
	Of          string       // the class or the target, if the metric is about one
	Scores      []float64    // of each model
	Differences []Difference // of each model after the first, less the first
}

// A Difference has a 95% interval. That allows for the luck of which rows were drawn, taken
// to be independent, and not for the luck of training.
type Difference struct{ Value, Low, High float64 }

// Compare holds each evaluation against the first. They must be of the same rows, in the same
// order. The metric that matters most for these rows comes first.
func Compare(evaluations ...*Evaluation) (comparisons []Comparison, _ error) {
	var scores []*model.Scores
	for _, e := range evaluations {
		if e == nil || e.scores == nil {
			return nil, errors.New("an evaluation is empty; Model.Score makes one")
		}
		scores = append(scores, e.scores)
	}
	all, err := judge.Compare(scores)
	for _, c := range all {
		comparison := Comparison{Metric: Metric(c.Metric), Of: c.Of, Scores: c.Scores}
		for _, d := range c.Differences {
			comparison.Differences = append(comparison.Differences, Difference(d))
		}
		comparisons = append(comparisons, comparison)
	}
	return comparisons, err
}
