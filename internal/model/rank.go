package model

import (
	"math"

	"github.com/mlp/mlp/internal/ranking"
	"github.com/mlp/mlp/metrics"
)

// A Ranking is an mlp.Ranking.
type Ranking struct{ LogLoss, ROCAUC, AveragePrecision, TopKAccuracy float64 }

// Rank goes through the rows' answers three times.
func (s *Scores) Rank(k int) Ranking {
	undefined := math.NaN()
	if s.Labels == nil {
		return Ranking{undefined, undefined, undefined, undefined}
	}
	defined := func(score float64, err error) float64 {
		if err != nil {
			return undefined
		}
		return score
	}
	var logLoss, inTopK float64
	for label, supports := range s.supports {
		logLoss += defined(metrics.LogLoss(label, supports, len(supports)))
		inTopK += defined(metrics.TopKAccuracy(label, supports, len(supports), k))
	}
	if !s.model.HasProbabilities() {
		logLoss = undefined
	}
	rows, curves := float64(len(s.Labels)), ranking.Mean(s.supports, len(s.Classes))
	return Ranking{logLoss / rows, curves.ROCAUC, curves.AveragePrecision, inTopK / rows}
}

// supports yields, for each row, its label and how strongly the model
// speaks for each class: the probability or, if it has none, the output. The classes that
// it lacks come last. Of two, the positive is made the second. The slices are reused.
func (s *Scores) supports(yield func(label []int, supports []float64) bool) {
	label, supports := make([]int, 1), make([]float64, len(s.Classes))
	for row, p := range s.Answers {
		if copy(supports, p.Probabilities) == 0 {
			for class := range supports {
				supports[class] = -math.MaxFloat32
			}
			if copy(supports, p.Values) == 1 {
				supports[0], supports[1] = -p.Values[0], p.Values[0]
			}
		}
		label[0] = s.Labels[row]
		if s.model.FirstIsPositive {
			supports[0], supports[1] = supports[1], supports[0]
			if label[0] < 2 {
				label[0] = 1 - label[0]
			}
		}
		if !yield(label, supports) {
			return
		}
	}
}
