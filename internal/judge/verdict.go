package judge

import (
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/ranking"
)

// Where the commonest answer is right on more than this share of the rows, the others are rare.
const commonShare = 0.8

// A standard normal variable exceeds this one time in twenty.
const oneInTwenty = 1.6448536269514722

// A Verdict is an mlp.Verdict, less its Order.
type Verdict struct {
	Metric          string
	Score, Baseline float64
	Imbalanced      bool
	Below           float64
}

// An Order is an mlp.Order.
type Order struct {
	Class                        string
	ROCAUC, LuckyROCAUC          float64
	AveragePrecision, Prevalence float64
}

func isImbalanced(s *model.Scores) bool {
	return s.Model().Target.Task != data.Regress && s.Baseline > commonShare && s.Baseline < 1
}

// Judge chooses the metric that a model is held against the baseline by. It ranks the
// rows only where accuracy does not settle the matter.
func Judge(s *model.Scores) (Verdict, *Order) {
	v := Verdict{Metric: "accuracy", Score: s.Score, Baseline: s.Baseline, Imbalanced: isImbalanced(s)}
	switch target := s.Model().Target; {
	case isQuantile(s):
		q := quantileScores(s)
		v.Metric, v.Score, v.Baseline, v.Below = "quantile_loss", q.loss, q.baseline, q.below
	case target.Task == data.Regress && target.Width() > 1 && s.Baseline > 0: // their RMSEs may be in different units
		v.Metric, v.Score, v.Baseline = "r2", s.R2, 0
	case target.Task == data.Regress:
		v.Metric = "rmse"
	case v.Imbalanced || s.Score <= s.Baseline:
		if order := rank(s); !math.IsNaN(order.ROCAUC) {
			return v, &order
		}
		v.Imbalanced = false
	}
	return v, nil
}

// soughtClass returns the one of two classes that a ranking is about: the rare one, or else
// the positive. For other models it is -1.
func soughtClass(s *model.Scores) int {
	if !s.Model().HasTwoClasses() {
		return -1
	}
	if !isImbalanced(s) {
		return s.Model().Positive()
	}
	if counts := classCounts(s); counts[0] < counts[1] {
		return 0
	}
	return 1
}

// classCounts returns how many rows have each class or label.
func classCounts(s *model.Scores) []int {
	counts := make([]int, max(len(s.Classes), s.Model().Target.Width()))
	for _, label := range s.Labels {
		counts[label]++
	}
	for i, value := range s.Values {
		counts[i%len(counts)] += int(value)
	}
	return counts
}

// rank measures the sought class, or else takes the mean over those of the model's classes
// that some rows have and others lack. If there are none, every figure is NaN.
func rank(s *model.Scores) (o Order) {
	sought, counts, rows := soughtClass(s), classCounts(s), float64(s.Rows)
	if sought >= 0 {
		o.Class = s.Classes[sought]
	}
	ranked := 0.0
	for class, result := range ranking.EachClass(s.Supports, len(counts))[:s.Model().Target.Width()] {
		if math.IsNaN(result.ROCAUC) || sought >= 0 && class != sought {
			continue
		}
		// The AUC of a random order has the variance (n+1)/(12·n₁·n₀), as in the Mann–Whitney test.
		own := float64(counts[class])
		o.LuckyROCAUC += 0.5 + oneInTwenty*math.Sqrt((rows+1)/(12*own*(rows-own)))
		o.ROCAUC += result.ROCAUC
		o.AveragePrecision += result.AveragePrecision
		o.Prevalence += own / rows
		ranked++
	}
	return Order{o.Class, o.ROCAUC / ranked, o.LuckyROCAUC / ranked, o.AveragePrecision / ranked, o.Prevalence / ranked}
}
