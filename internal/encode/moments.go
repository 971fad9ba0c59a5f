package encode

import "math"

// Moments sum up a column of numbers. Those of parts merge into those of the whole.
type Moments struct {
	Count, Missing int
	Min, Max, Mean float64
	Squares        float64 // Σ (x − Mean)²
}

// MomentsOf sums up values, in which NaN is missing.
func MomentsOf(values []float64) Moments {
	var s summary
	for _, x := range values {
		s.add(x)
	}
	return Moments{s.count, s.missing, s.min, s.max, s.mean(), math.Pow(s.deviation(), 2) * float64(s.count)}
}

// Merge adds the moments of other rows, by the formula of Chan, Golub and LeVeque.
func (m *Moments) Merge(other Moments) {
	missing := m.Missing + other.Missing
	if m.Count == 0 {
		*m = other
	} else if other.Count > 0 {
		gap, share := other.Mean-m.Mean, float64(other.Count)/float64(m.Count+other.Count)
		m.Squares += other.Squares + gap*gap*float64(m.Count)*share
		m.Count, m.Min, m.Max, m.Mean = m.Count+other.Count, min(m.Min, other.Min), max(m.Max, other.Max), m.Mean+gap*share
	}
	m.Missing = missing
}

// preferKnown replaces a sample's summaries with those of all rows. A value beyond
// float32 is left for Encode, which names its place.
func (in *Inputs) preferKnown(summaries []summary, known map[int]Moments) {
	for i := range summaries {
		if m, ok := known[in.Columns[i].Position]; ok && max(-m.Min, m.Max) <= largest {
			summaries[i] = summary{min: m.Min, max: m.Max, shift: m.Mean, squares: m.Squares, count: m.Count, missing: m.Missing}
		}
	}
}
