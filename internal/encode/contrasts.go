package encode

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// Contrasts are inputs that say how far each of some quantities is from what the earlier
// ones lead to expect. Where columns move together, that small difference is often what
// matters, and a network is slow to find it.
//
// With score[j] the dot product of Scores[j] and the first inputs of Columns[j], contrast i is
//
//	ContrastScale·softClip(Σ Weights[i][j]·(score[j] − Means[j]), 3), over j ≤ i
type Contrasts struct {
	Columns []int       `json:"columns"`
	Scores  [][]float32 `json:"scores"`
	Means   []float32   `json:"means"`
	Weights [][]float32 `json:"weights"`
}

// ContrastScale sizes the contrasts beside the other inputs.
const ContrastScale = 0.4

const mostContrasts = 128

// Width returns the number of contrasts, or 0 if there are none.
func (c *Contrasts) Width() int {
	if c == nil {
		return 0
	}
	return len(c.Columns)
}

// fill writes the contrasts of a row, whose columns start at starts.
func (c *Contrasts) fill(dst, row []float32, starts []int) {
	var z [mostContrasts]float32
	for i, column := range c.Columns {
		z[i] = dot(c.Scores[i], row[starts[column]:]) - c.Means[i]
		sum := dot(c.Weights[i], z[:])
		dst[i] = ContrastScale * sum / float32(math.Sqrt(float64(1+sum*sum*(1.0/9))))
	}
}

// dot returns the dot product of a and the start of b.
func dot(a, b []float32) (sum float32) {
	for i, x := range b[:len(a)] {
		sum += a[i] * x
	}
	return sum
}

// normalScore returns the weights that add a column's z and ramps up to about Φ⁻¹(rank).
// Skewed columns that move together are then related by a straight line.
func (c *Column) normalScore() []float32 {
	const tail, ofZ = 0.02, 0.2
	weights, before := []float32{ofZ}, mathext.NormalQuantile(tail)
	for i, above := range c.RampMeans {
		rank := 1 - tail
		if i+1 < len(c.RampMeans) {
			rank = min(max(1-(above+c.RampMeans[i+1])/2, tail), rank)
		}
		score := mathext.NormalQuantile(rank)
		weights, before = append(weights, float32(2*(score-before))), score
	}
	return weights
}

// fitContrasts whitens the columns that have many values, by the Cholesky factor of their correlations.
func (in *Inputs) fitContrasts(t *data.Table) error {
	const leastValues, cells, damping = 17, 1 << 20, 0.01
	t = sample(t, cells/min(len(in.Columns), mostContrasts))
	var contrasts Contrasts
	var factors, standardised []float64
	for i := 0; i < len(in.Columns) && len(factors) < mostContrasts; i++ {
		c := &in.Columns[i]
		if !c.IsQuantity() {
			continue
		}
		z, err := tabular.Of(t).ReadColumn(c.Index, c.Format)
		if err != nil {
			return err
		}
		score, inputs := c.normalScore(), make([]float32, 1+len(c.RampMeans))
		for row, x := range z {
			if math.IsNaN(x) {
				x = c.Fill
			}
			c.encodeQuantity(inputs, x)
			z[row] = float64(dot(score, inputs))
		}
		if m := MomentsOf(z); m.Squares > 1e-6*float64(m.Count) && len(slices.Compact(slices.Sorted(slices.Values(z)))) >= leastValues {
			factor := 1 / math.Sqrt(m.Squares/float64(m.Count))
			for _, v := range z {
				standardised = append(standardised, (v-m.Mean)*factor)
			}
			contrasts.Columns, contrasts.Means = append(contrasts.Columns, i), append(contrasts.Means, float32(m.Mean))
			contrasts.Scores, factors = append(contrasts.Scores, score), append(factors, factor)
		}
	}
	if len(factors) < 2 {
		return nil
	}
	var lower, whitening mat.TriDense
	dampedCholesky(mat.NewDense(len(factors), t.Rows(), standardised), damping).LTo(&lower)
	if err := whitening.InverseTri(&lower); err != nil {
		return err
	}
	for i := range factors {
		weights := make([]float32, i+1)
		for j := range weights {
			weights[j] = float32(whitening.At(i, j) * factors[j])
		}
		contrasts.Weights = append(contrasts.Weights, weights)
	}
	in.Contrasts = &contrasts
	return nil
}

func (c *Contrasts) validate(columns []Column) error {
	if c == nil {
		return nil
	}
	sound := len(c.Columns) <= mostContrasts && len(c.Means) == len(c.Columns) && len(c.Weights) == len(c.Columns) &&
		len(c.Scores) == len(c.Columns) && allFinite32(c.Means)
	for i := 0; sound && i < len(c.Columns); i++ {
		sound = c.Columns[i] >= 0 && c.Columns[i] < len(columns) && len(c.Weights[i]) == i+1 && allFinite32(c.Weights[i]) &&
			len(c.Scores[i]) <= columns[c.Columns[i]].Width() && allFinite32(c.Scores[i])
	}
	if !sound {
		return errors.New("the contrasts do not fit the columns")
	}
	return nil
}
