package train

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/ref"
)

// answers are the ensemble's logits for the validation rows, beside the rows' targets.
type answers struct {
	engine.Rows
	logits        *model.Logits
	rows, outputs int
	objective     engine.Objective
	losses        []float32 // weight·loss of each row, as loss last found them
	err           error     // the first from computing the logits; the results are then void
}

// each visits the rows. The slices it hands over are reused.
func (a *answers) each(visit func(z, targets []float64, weight float64)) {
	if a.err != nil {
		return
	}
	targets := make([]float64, a.outputs)
	a.err = a.logits.Each(func(row int, z []float64) {
		a.FillTargets(targets, row)
		visit(z, targets, a.Weight(row))
	})
}

// loss returns Σ weight·loss, with the logits divided by a temperature.
func (a *answers) loss(temperature float64) (total float64) {
	a.losses = a.losses[:0]
	a.each(func(z, targets []float64, weight float64) {
		for j := range z {
			z[j] /= temperature
		}
		loss := weight * ref.RowLoss(a.objective, z, targets)
		total, a.losses = total+loss, append(a.losses, float32(loss))
	})
	return total
}

// temperature returns the T for which the logits divided by T have the least
// cross-entropy. That is convex in 1/T, so Newton's method finds it from a guess,
// with bisection wherever a step would leave the bracket.
func (a *answers) temperature(guess float64) float64 {
	low, high, sharpness := 1.0/32, 8.0, 1/guess
	for range 20 {
		slope, curvature := a.derivatives(sharpness)
		if slope > 0 {
			high = sharpness
		} else {
			low = sharpness
		}
		next := sharpness - slope/curvature
		if !(next >= low && next <= high) {
			next = math.Sqrt(low * high)
		}
		if math.Abs(next/sharpness-1) < 0.01 {
			return 1 / next
		}
		sharpness = next
	}
	return 1 / sharpness
}

// derivatives returns the first two of the cross-entropy of s·z, with respect to s.
// The targets are smoothed by half a row in all: if every row is right, the best T
// would otherwise be 0, a certainty that so few rows cannot show.
func (a *answers) derivatives(s float64) (slope, curvature float64) {
	smoothed := a.objective
	smoothed.Smoothing = 0.5 / float64(a.rows+1)
	factor, floor := smoothed.TargetMap(a.outputs)
	a.each(func(z, targets []float64, weight float64) {
		for j, v := range z {
			slope -= weight * (factor*targets[j] + floor) * v
		}
		if a.objective.Loss == engine.SigmoidLoss {
			for _, v := range z {
				p := 1 / (1 + math.Exp(-s*v))
				slope, curvature = slope+weight*p*v, curvature+weight*p*(1-p)*v*v
			}
			return
		}
		var total, mean, square float64 // of z, under softmax(s·z)
		top := slices.Max(z)
		for _, v := range z {
			e := math.Exp(s * (v - top))
			total, mean, square = total+e, mean+e*v, square+e*v*v
		}
		mean /= total
		slope, curvature = slope+weight*mean, curvature+weight*(square/total-mean*mean)
	})
	return slope, curvature
}
