package encode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// A Trend carries a regression on beyond a column's training range, where a network goes
// flat. The network is shown the nearest value within the range, and its output gains
// Slope·softClip(overshoot·Factor, TrendReach). That amount is one of the column's inputs, with no weight.
type Trend struct {
	Slope  float64 `json:"slope"`
	Factor float64 `json:"factor"` // 1/standard deviation
}

// TrendReach is the most standard deviations for which a trend is followed.
const TrendReach = 5

// TrendInputs returns the inputs that are added to the output.
func (in *Inputs) TrendInputs() []int { return in.planned().trends }

// TrendInput returns the one of a column that has a Trend.
func (in *Inputs) TrendInput(column int) int {
	return in.planned().starts[column] + 1 + len(in.Columns[column].RampMeans)
}

// TrendOf returns the sum of an encoded row's trends.
func (in *Inputs) TrendOf(row []float32) (sum float32) {
	for _, input := range in.TrendInputs() {
		sum += row[input]
	}
	return sum
}

// AddTrend adds, times a sign, the trend of encoded rows to their one output each.
func (in *Inputs) AddTrend(outputs, rows []float32, sign float32) {
	for row := 0; row < len(outputs) && len(in.TrendInputs()) > 0; row++ {
		outputs[row] += sign * in.TrendOf(rows[row*in.planned().width:])
	}
}

// fitTrend takes the slopes from a straight-line fit of the target on all quantities together.
func (in *Inputs) fitTrend(x Examples, log *Log) error {
	const cells, ridgePenalty = 1 << 19, 0.01
	if len(in.Columns) > mostExplored {
		return nil
	}
	learning := x.learning()
	var rows []int
	for _, i := range tabular.EvenRows(len(learning), cells/len(in.Columns)) {
		rows = append(rows, learning[i])
	}
	t := x.Inputs.Subset(rows)
	var columns []*Column
	var factors, standardised []float64
	for i := range in.Columns {
		c := &in.Columns[i]
		if !c.IsQuantity() {
			continue
		}
		values, err := tabular.Of(t).ReadColumn(c.Index, c.Format)
		if err != nil {
			return err
		}
		if m := MomentsOf(values); m.Squares > 0 {
			factor := 1 / math.Sqrt(m.Squares/float64(m.Count))
			for _, v := range values {
				if math.IsNaN(v) {
					v = m.Mean
				}
				standardised = append(standardised, (v-m.Mean)*factor)
			}
			if !slices.ContainsFunc(values, func(v float64) bool { return v > c.Min && v < c.Max }) {
				factor = 0 // two values show no line
			}
			columns, factors = append(columns, c), append(factors, factor)
		}
	}
	if len(columns) == 0 {
		return nil
	}
	targets := make([]float64, len(rows))
	for i, row := range rows {
		targets[i] = float64(x.Targets[row]) / float64(len(rows))
	}
	a := mat.NewDense(len(columns), len(rows), standardised)
	var covariances, slopes mat.VecDense
	covariances.MulVec(a, mat.NewVecDense(len(rows), targets))
	if err := dampedCholesky(a, ridgePenalty).SolveVecTo(&slopes, &covariances); err != nil {
		return err
	}
	for i, c := range columns {
		if factors[i] > 0 {
			shorter := 1.0
			if log != nil { // the trend then multiplies, so one mistyped cell must not do more than double the answer
				shorter = max(1, math.Abs(slopes.AtVec(i))*TrendReach*log.Scale/math.Ln2)
			}
			c.Trend = &Trend{slopes.AtVec(i) / shorter, factors[i] * shorter}
			margin := (c.Max - c.Min) / 2 // further out, the line is a guess worth a notice
			c.Low, c.High = max(c.Low, c.Min-margin), min(c.High, c.Max+margin)
		}
	}
	return nil
}

// dampedCholesky factorises the covariance, plus damping on its diagonal, of centred
// variables×rows.
func dampedCholesky(centred *mat.Dense, damping float64) *mat.Cholesky {
	variables, rows := centred.Dims()
	var covariance mat.SymDense
	covariance.SymOuterK(1/float64(rows), centred)
	for i := range variables {
		covariance.SetSym(i, i, covariance.At(i, i)+damping)
	}
	var factors mat.Cholesky
	factors.Factorize(&covariance) // the damping makes it positive definite
	return &factors
}

// fitLater shows a classifier any date after its last as the mean of the latest quarter of
// its rows. The very last date has few rows to go by, so its probability is much chance.
func (in *Inputs) fitLater(t *data.Table) error {
	const latestShare = 0.25
	for i := range in.Columns {
		c := &in.Columns[i]
		if c.Format.Kind != data.KindDate {
			continue
		}
		dates, err := c.sortedValues(sample(t, 1<<16))
		if err != nil {
			return err
		}
		latest := dates[int(float64(len(dates))*(1-latestShare)):]
		inputs, later := make([]float32, 1+len(c.RampMeans)), make([]float32, 1+len(c.RampMeans))
		for _, date := range latest {
			c.encodeQuantity(inputs, date)
			for j, input := range inputs {
				later[j] += input / float32(len(latest))
			}
		}
		c.Later = later
	}
	return nil
}
