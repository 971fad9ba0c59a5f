package engine

import "math"

// Optimizer says how a gradient g moves a parameter w. Both kinds keep
// m ← Beta1·m + g.
//
//	SGD:       w ← w − rate·m
//	Nesterov:  w ← w − rate·(g + Beta1·m)
//	Adam:      v ← Beta2·v + g²;  w ← w − rate·m̂/(√v̂ + Epsilon)
//
// where m̂ and v̂ are the sums divided by the total weight of their terms.
//
// The sparse weights move lazily. A step touches an input if a row of its batch lists it,
// whatever the value or the row's weight. The weights of a touched input move as above,
// once, with L2 and Shrink. Those of any other keep their w, m and v: momentum does not
// carry them on, their sums do not decay, and neither L2 nor Shrink acts on them, then or
// later. Adam's correction goes by Step.Number, not by how often an input was touched.
type Optimizer struct {
	Adam, Nesterov        bool
	Beta1, Beta2, Epsilon float64

	// Factors on a step's rate: by layer for weights, then for all biases and
	// for the input scale.
	WeightRates         []float64
	BiasRate, ScaleRate float64
}

// Plain reports whether the optimizer is SGD without momentum. No step then depends on m,
// and an engine need not keep that of the sparse weights up to date.
func (o Optimizer) Plain() bool { return !o.Adam && o.Beta1 == 0 }

// AdamFactors returns a and b with m̂ = a·m and v̂ = b·v at a step number.
func (o Optimizer) AdamFactors(number int) (a, b float64) {
	t := float64(number + 1)
	return (1 - o.Beta1) / (1 - math.Exp(t*math.Log(o.Beta1))), (1 - o.Beta2) / (1 - math.Exp(t*math.Log(o.Beta2)))
}
