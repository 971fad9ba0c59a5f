// Package ref is the mathematics of a multilayer perceptron in plain float64:
// the specification of every other engine, and the oracle of their tests.
package ref

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
)

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// softplus is log(1 + eᶻ), written so that it cannot overflow.
func softplus(z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) }

// logSumExp is log Σ eᶻ, written so that it cannot overflow.
func logSumExp(z []float64) float64 {
	top, sum := slices.Max(z), 0.0
	for _, v := range z {
		sum += math.Exp(v - top)
	}
	return top + math.Log(sum)
}

// Activate returns f(z) and f′(z).
func Activate(f engine.Activation, z float64) (y, slope float64) {
	switch f {
	case engine.Sigmoid:
		return sigmoid(z), sigmoid(z) * sigmoid(-z)
	case engine.Tanh:
		y = math.Tanh(z)
		return y, 1 - y*y
	case engine.ReLU:
		if z <= 0 {
			return 0, 0
		}
	case engine.LeakyReLU:
		if z <= 0 {
			return engine.LeakySlope * z, engine.LeakySlope
		}
	case engine.ELU:
		if z <= 0 {
			return math.Expm1(z), math.Exp(z)
		}
	case engine.SELU:
		if z <= 0 {
			const c = engine.SELUScale * engine.SELUAlpha
			return c * math.Expm1(z), c * math.Exp(z)
		}
		return engine.SELUScale * z, engine.SELUScale
	case engine.GELU:
		cdf := math.Erfc(-z/math.Sqrt2) / 2
		return z * cdf, cdf + z*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
	case engine.SiLU:
		s := sigmoid(z)
		return z * s, s + z*s*sigmoid(-z)
	case engine.Mish:
		t := math.Tanh(softplus(z))
		return z * t, t + z*(1-t*t)*sigmoid(z)
	}
	return z, 1
}

// Link turns one row of the last layer's sums into predictions.
func Link(link engine.Link, z []float64) []float64 { return LinkInto(nil, link, z) }

// LinkInto is Link in the room of p, which may be z itself.
func LinkInto(p []float64, link engine.Link, z []float64) []float64 {
	p = append(p[:0], z...)
	var total float64
	if link == engine.SoftmaxLink {
		total = logSumExp(z)
	}
	for j, v := range z {
		switch link {
		case engine.SigmoidLink:
			p[j] = sigmoid(v)
		case engine.SoftmaxLink:
			p[j] = math.Exp(v - total)
		case engine.ExpLink:
			p[j] = math.Exp(v)
		}
	}
	return p
}

// RowLoss returns one row's loss for sums z and the given targets.
func RowLoss(o engine.Objective, z, targets []float64) (loss float64) {
	a, b := o.TargetMap(len(z))
	var total float64
	if o.Loss == engine.SoftmaxLoss {
		total = logSumExp(z)
	}
	for j, v := range z {
		t := a*targets[j] + b
		switch o.Loss {
		case engine.SoftmaxLoss:
			loss += t * (total - v)
		case engine.SigmoidLoss:
			tail := softplus(-math.Abs(v)) // which softplus(v) and softplus(−v) share
			loss += t*(max(-v, 0)+tail) + (1-t)*(max(v, 0)+tail)
		case engine.SquaredLoss:
			loss += (v - t) * (v - t)
		case engine.HuberLoss:
			clipped := max(-o.HuberDelta, min(o.HuberDelta, v-t))
			loss += clipped * (v - t - clipped/2)
		case engine.PoissonLoss:
			loss += math.Exp(v) - t*v
		case engine.PerceptronLoss:
			if y := 2*t - 1; y*v <= 0 {
				loss -= y * v
			}
		case engine.QuantileLoss:
			loss += max(o.QuantileLevel*(t-v), (1-o.QuantileLevel)*(v-t))
		}
	}
	return loss
}

// Loss returns RowLoss, and its gradient with respect to z.
func Loss(o engine.Objective, z, targets []float64) (loss float64, delta []float64) {
	a, b := o.TargetMap(len(z))
	delta = Link(o.Loss.Link(), z)
	for j, v := range z {
		t := a*targets[j] + b
		switch o.Loss {
		case engine.SoftmaxLoss, engine.SigmoidLoss, engine.PoissonLoss:
			delta[j] -= t
		case engine.SquaredLoss:
			delta[j] = 2 * (v - t)
		case engine.HuberLoss:
			delta[j] = max(-o.HuberDelta, min(o.HuberDelta, v-t))
		case engine.PerceptronLoss:
			delta[j] = 0
			if y := 2*t - 1; y*v <= 0 {
				delta[j] = -y
			}
		case engine.QuantileLoss:
			delta[j] = -o.QuantileLevel
			if v > t {
				delta[j] = 1 - o.QuantileLevel
			}
		}
	}
	return RowLoss(o, z, targets), delta
}
