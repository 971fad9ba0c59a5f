package main

import "math"

// The elementary functions, each good to a few units in float32's last place.

// expFloor is where eˣ drops just below what flush keeps.
const expFloor = -44

// polynomial evaluates c[0] + c[1]·v + c[2]·v² + … by Horner's rule.
func (v *value) polynomial(c ...float64) *value {
	sum := v.mulAdd(c[len(c)-1], c[len(c)-2])
	for i := len(c) - 3; i >= 0; i-- {
		sum = sum.mulAdd(v, c[i])
	}
	return sum
}

// expParts splits eᵛ into 2ⁿ·(1 + q), for v up to 89. With v = n·ln 2 + r and
// |r| ≤ ½·ln 2, q is the Taylor series of eʳ − 1.
func (v *value) expParts() (power, q *value) {
	const (
		// Adding this rounds to an integer, and leaves the biased exponent in the low bits.
		rounder = 3<<22 + 127
		ln2High = 355.0 / 512 // so short that n times it is exact
	)
	v = v.atLeast(expFloor)
	rounded := v.mulAdd(math.Log2E, rounder)
	n := rounded.sub(rounder)
	r := n.mulAdd(ln2High-math.Ln2, n.mulAdd(-ln2High, v))
	return rounded.shiftLeft(23), r.polynomial(1, 1./2, 1./6, 1./24, 1./120, 1./720, 1./5040).mul(r)
}

// expAbove is e to the max(v, expFloor), for v up to 89.
func (v *value) expAbove() *value {
	power, q := v.expParts()
	return q.add(1).mul(power)
}

// exp is 0 below expFloor, and infinite past 88.4.
func (v *value) exp() *value { return v.atMost(89).expAbove().flush() }

func (v *value) expm1() *value {
	power, q := v.expParts()
	return q.mulAdd(power, power.sub(1))
}

// log1p is log(1+v) for v in [0, 1], as 2·artanh(s) with s = v/(2+v) ≤ ⅓.
func (v *value) log1p() *value {
	s := v.div(v.add(2))
	square := s.mulAdd(s, 1e-30) // never subnormal
	return square.polynomial(2, 2./3, 2./5, 2./7, 2./9, 2./11, 2./13).mul(s)
}

// log is for v ≥ 1. A NaN comes out as a number.
func (v *value) log() *value {
	exponent := v.shiftRight(23).toFloat().sub(127)
	fraction := v.and(uint32(1<<23 - 1)).or(math.Float32bits(1)).sub(1)
	return exponent.mulAdd(math.Ln2, fraction.log1p())
}

// sigmoid returns σ(v) and σ(−v).
func (v *value) sigmoid() (s, rest *value) {
	e := v.negate().atMost(-expFloor).expAbove()
	s = e.add(1).into(1)
	return s.flush(), e.flush().mul(s)
}

// normal returns the standard normal distribution and density at v, by formula
// 7.1.26 of Abramowitz and Stegun (absolute error below 10⁻⁷).
func (v *value) normal() (cdf, pdf *value) {
	bell := v.mul(v).mul(-0.5).expAbove().flush()
	t := v.minusAbs().mulAdd(-0.3275911/math.Sqrt2, 1).into(1)
	tail := t.polynomial(0.254829592/2, -0.284496736/2, 1.421413741/2, -1.453152027/2, 1.061405429/2).mul(t).mul(bell)
	return v.ifPositive(tail.from(1), tail), bell.mul(1 / math.Sqrt(2*math.Pi))
}
