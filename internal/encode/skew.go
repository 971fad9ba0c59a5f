package encode

import (
	"math"
	"slices"
)

// A Log replaces a skewed target's scaling: the network predicts (ln(y + Shift) − Mean)/Scale.
type Log struct {
	Shift float64 `json:"shift,omitempty"`
	Mean  float64 `json:"mean"`
	Scale float64 `json:"scale"`
}

// A fence tells a target's wild values, those beyond low and high. They are trained on as
// least and most, the ends of the others.
type fence struct{ low, least, most, high float64 }

// fitFence sets apart the few values at either end that lie further from the rest than
// several times the rest's range. A long tail has no such gap.
func fitFence(sorted []float64) fence {
	const gap, wildShare, leastRows = 5, 0.01, 20
	f := fence{math.Inf(-1), 0, 0, math.Inf(1)}
	few, last := int(math.Ceil(wildShare*float64(len(sorted)))), len(sorted)-1
	if len(sorted) < leastRows || sorted[few] == sorted[last-few] {
		return f
	}
	from, to := few, last-few
	for grown := true; grown; {
		f.least, f.most = sorted[from], sorted[to]
		f.low, f.high = f.least-gap*(f.most-f.least), f.most+gap*(f.most-f.least)
		for from > 0 && sorted[from-1] >= f.low {
			from--
		}
		for to < last && sorted[to+1] <= f.high {
			to++
		}
		grown = sorted[from] < f.least || sorted[to] > f.most
	}
	return f
}

func (f fence) tame(y float64) float64 {
	switch {
	case y > f.high:
		return f.most
	case y < f.low:
		return f.least
	}
	return y
}

// fitLog returns nil unless values have a long upper tail, which a logarithm mostly removes.
func fitLog(sorted []float64) *Log {
	const leastSkew, mostZeros, leastRows = 1, 0.05, 50
	skew := skewness(sorted)
	if len(sorted) < leastRows || sorted[0] < 0 || sorted[int(mostZeros*float64(len(sorted)))] == 0 || !(skew > leastSkew) {
		return nil
	}
	var l Log
	if sorted[0] == 0 {
		l.Shift = sorted[int(mostZeros*float64(len(sorted)))]
	}
	logs := slices.Clone(sorted)
	for i, y := range logs {
		logs[i] = math.Log(y + l.Shift)
	}
	if math.Abs(skewness(logs)) > skew/2 {
		return nil
	}
	m := MomentsOf(logs)
	l.Mean, l.Scale = m.Mean, math.Sqrt(m.Squares/float64(m.Count))
	return &l
}

func skewness(values []float64) (skew float64) {
	m := MomentsOf(values)
	factor := inverse(math.Sqrt(m.Squares / float64(m.Count)))
	for _, y := range values {
		z := (y - m.Mean) * factor
		skew += z * z * z / float64(m.Count)
	}
	return skew
}

// logReach bounds a logarithm, in standard deviations, as a later row may hold a 0 or less.
const logReach = 20

func (l *Log) encode(y float64) float64 {
	return max(-logReach, (math.Log(max(0, y+l.Shift))-l.Mean)/l.Scale)
}

func (l *Log) decode(output float64) float64 {
	return min(math.Exp(l.Mean+l.Scale*output), largest) - l.Shift
}

// Tilt returns the weight of a row with an encoded target: √y, up to a factor. Least squares
// on ln y alone would aim at the median. For log-normal errors, these weights move the aim
// to the mean, and they favour the large values, whose errors count most.
func (l *Log) Tilt(encoded float32) float64 { return math.Exp(l.Scale * float64(encoded) / 2) }
