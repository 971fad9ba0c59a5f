package mlp

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// answers are a network's last sums for some rows, beside the rows' targets.
type answers struct {
	engine.Rows
	sums      []float32 // rows×outputs
	outputs   int
	objective engine.Objective
}

// each visits the rows. The slices it hands over are reused.
func (a answers) each(visit func(z, targets []float64, weight float64)) {
	z, targets := make([]float64, a.outputs), make([]float64, a.outputs)
	for row := range len(a.sums) / a.outputs {
		for j := range z {
			z[j], targets[j] = float64(a.sums[row*a.outputs+j]), 0
			if a.Labels == nil {
				targets[j] = float64(a.Targets[row*a.outputs+j])
			} else if int(a.Labels[row]) == j+1/a.outputs { // a lone unit stands for class 1
				targets[j] = 1
			}
		}
		weight := 1.0
		if a.Weights != nil {
			weight = float64(a.Weights[row])
		}
		visit(z, targets, weight)
	}
}

// loss returns Σ weight·loss, with the sums divided by a temperature.
func (a answers) loss(temperature float64) (total float64) {
	a.each(func(z, targets []float64, weight float64) {
		for j := range z {
			z[j] /= temperature
		}
		total += weight * ref.RowLoss(a.objective, z, targets)
	})
	return total
}

// temperature returns the T for which the sums divided by T have the least
// cross-entropy. That is convex in 1/T, so Newton's method finds it from a guess,
// with bisection wherever a step would leave the bracket.
func (a answers) temperature(guess float64) float64 {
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
func (a answers) derivatives(s float64) (slope, curvature float64) {
	smoothed := a.objective
	smoothed.Smoothing = 0.5 / float64(len(a.sums)/a.outputs+1)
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
