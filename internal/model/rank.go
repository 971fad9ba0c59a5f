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
	for label, supports := range s.Supports {
		logLoss += defined(metrics.LogLoss(label, supports, len(supports)))
		inTopK += defined(metrics.TopKAccuracy(label, supports, len(supports), k))
	}
	if !s.model.HasProbabilities() {
		logLoss = undefined
	}
	var curves ranking.Result
	if len(s.Classes) == 2 {
		curves = ranking.EachClass(s.Supports, 2)[s.model.Positive()]
	} else {
		curves = ranking.Mean(s.Supports, len(s.Classes))
	}
	rows := float64(len(s.Labels))
	return Ranking{logLoss / rows, curves.ROCAUC, curves.AveragePrecision, inTopK / rows}
}

// Supports yields, for each row, its class or its labels, and how strongly the model
// speaks for each: the probability or, if it has none, the output. The classes that
// it lacks come last. The slices are reused.
func (s *Scores) Supports(yield func(has []int, supports []float64) bool) {
	var has []int
	supports := make([]float64, max(len(s.Classes), s.model.Target.Width()))
	for row, p := range s.Answers {
		if copy(supports, p.Probabilities) == 0 {
			for class := range supports {
				supports[class] = -math.MaxFloat32
			}
			if copy(supports, p.Values) == 1 && s.model.HasTwoClasses() {
				supports[0], supports[1] = -p.Values[0], p.Values[0]
			}
		}
		if has = has[:0]; s.Labels != nil {
			has = append(has, s.Labels[row])
		}
		for label := 0; s.Labels == nil && label < len(supports); label++ {
			if s.Values[row*len(supports)+label] == 1 {
				has = append(has, label)
			}
		}
		if !yield(has, supports) {
			return
		}
	}
}
