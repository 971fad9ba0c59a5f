package judge

import (
	"cmp"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/metrics"
)

// An estimate is a metric's value on some rows, and its derivative by each row's weight.
// The sum of their squares estimates the value's variance: the infinitesimal jackknife.
type estimate struct {
	value     float64
	influence []float64
}

// mean returns the estimate of a mean over the rows. It takes over the slice.
func mean(figures []float64) estimate {
	n, total := float64(len(figures)), 0.0
	for _, figure := range figures {
		total += figure
	}
	for row := range figures {
		figures[row] = (figures[row] - total/n) / n
	}
	return estimate{total / n, figures}
}

// rightRows has 1 for each row that is answered rightly, and 0 for the others.
func rightRows(s *model.Scores) []float64 {
	right := make([]float64, s.Rows)
	_ = s.Logits.Each(func(row int, z []float64) { // Score has met any error
		if s.Right(row, z) {
			right[row] = 1
		}
	})
	return right
}

func accuracy(s *model.Scores) estimate { return mean(rightRows(s)) }

// balancedAccuracy is the mean recall of the classes that occur.
func balancedAccuracy(s *model.Scores) estimate {
	counts, recalls, right := classCounts(s), make([]float64, len(s.Classes)), rightRows(s)
	for row, label := range s.Labels {
		recalls[label] += right[row]
	}
	var total, classes float64
	for class, count := range counts {
		if count > 0 {
			recalls[class] /= float64(count)
			total, classes = total+recalls[class], classes+1
		}
	}
	for row, label := range s.Labels {
		right[row] = (right[row] - recalls[label]) / float64(counts[label]) / classes
	}
	return estimate{total / classes, right}
}

func logLoss(s *model.Scores) estimate {
	var losses []float64
	for label, supports := range s.Supports {
		loss, err := metrics.LogLoss(label, supports, len(supports))
		if err != nil || !s.Model().HasProbabilities() {
			loss = math.NaN()
		}
		losses = append(losses, loss)
	}
	return mean(losses)
}

// meanError averages a function of one target's true and predicted values.
func meanError(s *model.Scores, target int, of func(truth, predicted float64) float64) estimate {
	figures, predicted := column(s, target)
	for row, truth := range figures {
		figures[row] = of(truth, predicted[row])
	}
	return mean(figures)
}

func squaredError(truth, predicted float64) float64  { return (truth - predicted) * (truth - predicted) }
func absoluteError(truth, predicted float64) float64 { return math.Abs(truth - predicted) }

func rmse(s *model.Scores, target int) estimate {
	e := meanError(s, target, squaredError)
	e.value = math.Sqrt(e.value)
	for row := range e.influence {
		e.influence[row] /= 2 * cmp.Or(e.value, 1) // without errors it is 0 already
	}
	return e
}

// r2 is 1 − a/b, for the mean squared error a and the variance b.
func r2(s *model.Scores, target int) estimate {
	centre := meanError(s, target, func(truth, _ float64) float64 { return truth }).value
	a := meanError(s, target, squaredError)
	b := meanError(s, target, func(truth, _ float64) float64 { return squaredError(truth, centre) })
	for row := range a.influence {
		a.influence[row] = (a.value/b.value*b.influence[row] - a.influence[row]) / b.value
	}
	return estimate{1 - a.value/b.value, a.influence}
}

// A tie is the rows of one score, and counts of the own and the other rows.
type tie struct {
	rows                []int
	own, others         float64 // among them
	ownDown, othersDown float64 // from the highest score down to and including theirs
}

// An ordering is rows in ties, from the highest support for a class to the lowest.
type ordering struct {
	isOwn       []float64 // by row, 1 if it has the class
	ties        []tie
	own, others float64
}

func orderRows(s *model.Scores, class int) (o ordering) {
	var scores []float64
	var rows []int
	for label, supports := range s.Supports {
		rows, scores, o.isOwn = append(rows, len(rows)), append(scores, supports[class]), append(o.isOwn, 0)
		if label[0] == class {
			o.isOwn[len(rows)-1] = 1
		}
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for from, to := 0, 0; from < len(rows); from = to {
		var t tie
		for ; to < len(rows) && scores[rows[to]] == scores[rows[from]]; to++ {
			t.own, t.others = t.own+o.isOwn[rows[to]], t.others+1-o.isOwn[rows[to]]
		}
		o.own, o.others = o.own+t.own, o.others+t.others
		t.rows, t.ownDown, t.othersDown = rows[from:to], o.own, o.others
		o.ties = append(o.ties, t)
	}
	return o
}

// rocAUC is the mean, over the rows of either kind, of the share of the other kind that lies
// on the right side of it. Its variance is DeLong's.
func (o ordering) rocAUC() estimate {
	e := estimate{influence: make([]float64, len(o.isOwn))}
	othersBelow := func(t tie) float64 { return 1 - (t.othersDown-t.others/2)/o.others }
	for _, t := range o.ties {
		e.value += t.own * othersBelow(t) / o.own
	}
	for _, t := range o.ties {
		for _, row := range t.rows {
			if o.isOwn[row] == 1 {
				e.influence[row] = (othersBelow(t) - e.value) / o.own
			} else {
				e.influence[row] = ((t.ownDown-t.own/2)/o.own - e.value) / o.others
			}
		}
	}
	return e
}

// averagePrecision is the mean, over the own rows, of the precision down to each. A row
// adds to the count of rows in every precision at or below it, and an own row to its hits.
func (o ordering) averagePrecision() estimate {
	e := estimate{influence: make([]float64, len(o.isOwn))}
	precision := func(t tie) float64 { return t.ownDown / (t.ownDown + t.othersDown) }
	for _, t := range o.ties {
		e.value += t.own * precision(t) / o.own
	}
	var asHit, asRow float64
	for _, t := range slices.Backward(o.ties) {
		asHit += t.own / (t.ownDown + t.othersDown)
		asRow += t.own * precision(t) / (t.ownDown + t.othersDown)
		for _, row := range t.rows {
			e.influence[row] = (o.isOwn[row]*(asHit+precision(t)-e.value) - asRow) / o.own
		}
	}
	return e
}
