package judge

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
)

// A Comparison is an mlp.Comparison.
type Comparison struct {
	Metric, Of  string
	Scores      []float64
	Differences []Difference
}

// A Difference is an mlp.Difference.
type Difference struct{ Value, Low, High float64 }

// A measure is a metric, for a class or a target if it needs one.
type measure struct {
	metric, of string
	estimate   func(*model.Scores) estimate
}

// Compare holds each model against the first, by every metric that is defined for all.
func Compare(all []*model.Scores) (comparisons []Comparison, _ error) {
	if len(all) < 2 {
		return nil, errors.New("a comparison needs at least two models")
	}
	for i, s := range all[1:] {
		if err := sameRows(all[0], s); err != nil {
			return nil, fmt.Errorf("model %d cannot be compared with the first: %w", i+2, err)
		}
	}
	for _, m := range measuresFor(all) {
		first := m.estimate(all[0])
		c := Comparison{Metric: m.metric, Of: m.of, Scores: []float64{first.value}}
		for _, s := range all[1:] {
			other := m.estimate(s)
			c.Scores, c.Differences = append(c.Scores, other.value), append(c.Differences, other.minus(first))
		}
		if !slices.ContainsFunc(c.Scores, func(score float64) bool { return math.IsNaN(score - score) }) {
			comparisons = append(comparisons, c)
		}
	}
	return comparisons, nil
}

func sameRows(a, b *model.Scores) error {
	ours, theirs := a.Model().Target, b.Model().Target
	sameClass := func(i, j int) bool { return a.Classes[i] == b.Classes[j] }
	switch {
	case ours.Task != theirs.Task:
		return fmt.Errorf("its task is %s, not %s", theirs.Task, ours.Task)
	case a.Rows != b.Rows:
		return fmt.Errorf("it was measured on %d rows, not %d; remove the rows that only one reads a target in", b.Rows, a.Rows)
	case !slices.Equal(a.Values, b.Values) || !slices.EqualFunc(a.Labels, b.Labels, sameClass):
		return message.New("the true answers differ: it predicts %s, and the first %s", message.QuoteList(theirs.Columns), message.QuoteList(ours.Columns)).
			Advise("compare models of one target, on the same rows")
	}
	return nil
}

// measuresFor lists the measures, led by the one that the verdict is by.
func measuresFor(all []*model.Scores) []measure {
	first := all[0]
	switch first.Model().Target.Task {
	case data.Regress:
		return valueMeasures(all)
	case data.Multilabel:
		return []measure{{"accuracy", "", accuracy}}
	}
	plain := []measure{{"accuracy", "", accuracy}}
	forRare := []measure{{"balanced_accuracy", "", balancedAccuracy}}
	if sought := soughtClass(first); sought >= 0 {
		name := first.Classes[sought]
		ordered := func(metric func(ordering) estimate) func(*model.Scores) estimate {
			return func(s *model.Scores) estimate {
				class := slices.Index(s.Model().Target.Classes, name)
				if class < 0 {
					return estimate{math.NaN(), make([]float64, len(s.Labels))}
				}
				return metric(orderRows(s, class))
			}
		}
		forRare = slices.Insert(forRare, 0,
			measure{"roc_auc", name, ordered(ordering.rocAUC)}, measure{"average_precision", name, ordered(ordering.averagePrecision)})
	}
	loss := []measure{{"log_loss", "", logLoss}}
	if isImbalanced(first) {
		return slices.Concat(forRare, loss, plain)
	}
	return slices.Concat(plain, forRare, loss)
}

func valueMeasures(all []*model.Scores) (measures []measure) {
	m := all[0].Model()
	level := m.Objective().QuantileLevel
	oneQuantile := !slices.ContainsFunc(all, func(s *model.Scores) bool {
		return !isQuantile(s) || s.Model().Objective().QuantileLevel != level
	})
	for target := range m.Target.Width() {
		name := m.TargetName(target)
		if oneQuantile {
			measures = append(measures, measure{"quantile_loss", name, func(s *model.Scores) estimate {
				return meanError(s, target, func(truth, predicted float64) float64 { return pinball(level, truth, predicted) })
			}})
		}
		measures = append(measures,
			measure{"rmse", name, func(s *model.Scores) estimate { return rmse(s, target) }},
			measure{"mae", name, func(s *model.Scores) estimate { return meanError(s, target, absoluteError) }},
			measure{"r2", name, func(s *model.Scores) estimate { return r2(s, target) }})
	}
	return measures
}

// minus gives a difference with its 95% interval. For a mean, that is the paired t interval.
func (e estimate) minus(other estimate) Difference {
	value, freedom := e.value-other.value, float64(len(e.influence)-1)
	if freedom == 0 {
		return Difference{value, math.Inf(-1), math.Inf(1)}
	}
	variance := 0.0
	for row, influence := range e.influence {
		variance += squaredError(influence, other.influence[row]) * (freedom + 1) / freedom
	}
	// Student's t lies beyond ±t with the probability I(ν/(ν+t²); ν/2, ½).
	t := math.Sqrt(freedom * (1/mathext.InvRegIncBeta(freedom/2, 0.5, 0.05) - 1))
	return Difference{value, value - t*math.Sqrt(variance), value + t*math.Sqrt(variance)}
}
