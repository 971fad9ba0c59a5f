package encode

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

const (
	defaultRamps = 16
	// Wide tables get fewer ramps a column, so that all columns together have
	// about this many, or twice as many if every column has ties.
	rampBudget = 1024
	// Quantiles come from a sample of about this many cells.
	sampleCells = 1 << 22
)

// fitQuantiles sets the robust scaling and the ramps.
func (in *Inputs) fitQuantiles(t *data.Table, options Options) error {
	t = sample(t, min(1<<16, max(1<<10, sampleCells/len(in.Columns))))
	var shaped []*Column // the columns with more than two values
	var sorted [][]float64
	for i := range in.Columns {
		c := &in.Columns[i]
		if !c.IsQuantity() {
			continue
		}
		values, err := c.sortedValues(t)
		if err != nil {
			return err
		}
		if c.Clip = true; len(values) == 0 {
			continue
		}
		c.Center = quantile(values, 0.5)
		c.Fill = c.Center
		c.Factor = inverse(cmp.Or(quantile(values, 0.75)-quantile(values, 0.25), (c.Max-c.Min)/2))
		between := func(x float64) bool { return x > values[0] && x < values[len(values)-1] }
		switch {
		case !slices.ContainsFunc(values, between) && in.Auto: // two values, as a centred 0 and 1
			c.Center, c.Factor = MomentsOf(values).Mean, inverse(c.Max-c.Min)
		case options.Scale == ScaleRamps && len(shaped) <= rampBudget/2 && slices.ContainsFunc(values, between):
			shaped, sorted = append(shaped, c), append(sorted, values)
		}
	}
	for i, c := range shaped {
		if ramps := min(cmp.Or(options.Ramps, defaultRamps), rampBudget/len(shaped)); ramps >= 2 {
			c.fitRamps(sorted[i], ramps)
		}
	}
	return nil
}

// sortedValues returns a training table's numbers or dates, less the missing ones.
func (c *Column) sortedValues(t *data.Table) ([]float64, error) {
	values, err := tabular.Of(t).ReadColumn(c.Index, c.Format)
	values = slices.DeleteFunc(values, math.IsNaN)
	slices.Sort(values)
	return values, err
}

// fitRamps puts knots at the quantiles or, where ties collapse those, at twice
// as many quantiles of the distinct values.
func (c *Column) fitRamps(sorted []float64, ramps int) {
	if c.Knots = quantiles(sorted, ramps); len(c.Knots) <= ramps || len(sorted) <= ramps {
		distinct := slices.Compact(slices.Clone(sorted))
		if c.Knots = distinct; len(distinct) > 2*ramps+1 {
			c.Knots = quantiles(distinct, 2*ramps)
		}
		c.Knots = slices.Clone(c.Knots)
	}
	c.RampMeans = make([]float64, len(c.Knots)-1)
	at := 0
	for i := range c.RampMeans {
		from, to, sum := c.Knots[i], c.Knots[i+1], 0.0
		for ; at < len(sorted) && sorted[at] < to; at++ {
			sum += (sorted[at] - from) / (to - from)
		}
		c.RampMeans[i] = (sum + float64(len(sorted)-at)) / float64(len(sorted))
	}
}

// quantiles returns the distinct ends of n equally likely intervals.
func quantiles(sorted []float64, n int) []float64 {
	ends := make([]float64, n+1)
	for i := range ends {
		ends[i] = quantile(sorted, float64(i)/float64(n))
	}
	return slices.Compact(ends)
}

// quantile interpolates linearly, as NumPy does.
func quantile(sorted []float64, share float64) float64 {
	whole, fraction := math.Modf(share * float64(len(sorted)-1))
	if fraction == 0 {
		return sorted[int(whole)]
	}
	below, above := sorted[int(whole)], sorted[int(whole)+1]
	return min(below+fraction*(above-below), above)
}

// sample returns at most n rows, one from each of n equal runs, the same every time.
func sample(t *data.Table, n int) *data.Table {
	if t.Rows() <= n {
		return t
	}
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]int, n)
	run := float64(t.Rows()) / float64(n)
	for i := range rows {
		rows[i] = int(float64(i)*run) + random.IntN(int(run))
	}
	return t.Subset(rows)
}
