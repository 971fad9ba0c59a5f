package summary

import "math"

// Moments are the mean and the spread of each of a model's outputs, over some rows.
type Moments struct {
	Rows    int       `json:"rows"`
	Means   []float64 `json:"means"`
	Squares []float64 `json:"squares"` // the sum of the squared distances from the mean
}

// Add takes in a row's outputs, by Welford's method.
func (m *Moments) Add(outputs []float64) {
	if m.Rows++; m.Rows == 1 {
		m.Means, m.Squares = make([]float64, len(outputs)), make([]float64, len(outputs))
	}
	for j, x := range outputs {
		step := x - m.Means[j]
		m.Means[j] += step / float64(m.Rows)
		m.Squares[j] += step * (x - m.Means[j])
	}
}

// Moved reports whether an output's mean differs in some later rows: by more than chance
// would make it with a probability of falseAlarms, and by a tenth of a standard deviation more.
// That tenth allows for a model answering the rows it was trained on a little differently.
func (m *Moments) Moved(later *Moments, output int, falseAlarms float64) bool {
	n, k := float64(m.Rows), float64(later.Rows)
	deviation := math.Sqrt((m.Squares[output] + later.Squares[output]) / (n + k))
	chance := math.Sqrt2 * math.Erfcinv(falseAlarms) * math.Sqrt(1/n+1/k)
	return math.Abs(later.Means[output]-m.Means[output]) > (chance+0.1)*deviation
}

// Finite reports whether no sum has overflowed.
func (m *Moments) Finite() bool {
	total := 0.0
	for j := range m.Means {
		total += m.Means[j] + m.Squares[j]
	}
	return !math.IsNaN(total) && !math.IsInf(total, 0)
}

func (m *Moments) fit(outputs int) bool {
	return m == nil || m.Rows > 0 && len(m.Means) == outputs && len(m.Squares) == outputs
}
