// Package interval gives prediction intervals by split conformal prediction. A few rules
// give each row a scale, which is how large its error is likely to be. The errors of held-out
// rows, divided by their scales, then say how many scales an interval must reach each way.
package interval

import (
	"errors"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/summary"
)

// A Calibration gives the intervals for one target. It is stored in the model file as JSON.
type Calibration struct {
	Rules []Rule `json:"rules,omitempty"`
	// Errors are the quantiles 1/(k+1), …, k/(k+1) of (target − prediction)/scale.
	Errors []float32 `json:"errors"`
	// Floor and Ceiling, where set, are values that the target does not pass.
	Floor   *float64 `json:"floor,omitempty"`
	Ceiling *float64 `json:"ceiling,omitempty"`
}

// Rows are those of a table, with a model's predictions of one target.
type Rows struct {
	Read      func(column int) (summary.Cells, error)
	Predicted []float64
	Targets   []float64 // needed only to fit
}

// FewestRows is how many held-out rows give an interval of 90%.
const FewestRows = 19

// Fit learns the rules from some rows that have so many columns, and calibrates on others,
// which the model was not trained on.
func Fit(rows, heldOut Rows, columns int) (*Calibration, error) {
	const mostErrors = 999
	rules, err := boost(rows, heldOut, columns)
	if err != nil {
		return nil, err
	}
	c := &Calibration{Rules: rules}
	scaled, err := c.scales(heldOut)
	if err != nil {
		return nil, err
	}
	for row, scale := range scaled {
		scaled[row] = (heldOut.Targets[row] - heldOut.Predicted[row]) / scale
	}
	slices.Sort(scaled)
	c.Errors = make([]float32, min(len(scaled), mostErrors))
	for i := range c.Errors {
		c.Errors[i] = float32(quantile(scaled, float64(i+1)/float64(len(c.Errors)+1)))
	}
	c.findLimits(slices.Concat(rows.Targets, heldOut.Targets))
	return c, c.Validate(columns)
}

// quantile interpolates between sorted values, of which the i-th of n has i/(n+1) of all
// future values below it, on average.
func quantile[T float32 | float64](sorted []T, share float64) float64 {
	place := min(max(share*float64(len(sorted)+1)-1, 0), float64(len(sorted)-1))
	below, above := float64(sorted[int(place)]), float64(sorted[int(math.Ceil(place))])
	return below + (place-math.Floor(place))*(above-below)
}

// findLimits takes an extreme value for a limit if many targets have it, as with ratings. It
// takes 0 for the floor of a target that is never negative.
func (c *Calibration) findLimits(targets []float64) {
	slices.Sort(targets)
	last, many := len(targets)-1, max(4, len(targets)/100)
	if targets[0] == targets[many] {
		c.Floor = new(targets[0])
	} else if targets[0] >= 0 {
		c.Floor = new(0.0)
	}
	if targets[last] == targets[last-many] {
		c.Ceiling = new(targets[last])
	}
}

// HighestLevel returns the greatest share of targets that an interval can be asked to hold.
func (c *Calibration) HighestLevel() float64 { return 1 - 2/float64(len(c.Errors)+1) }

// Bounds returns the ends of each row's interval, which always holds the prediction.
func (c *Calibration) Bounds(rows Rows, level float64) (lower, upper []float64, _ error) {
	scales, err := c.scales(rows)
	if err != nil {
		return nil, nil, err
	}
	down, up := quantile(c.Errors, (1-level)/2), quantile(c.Errors, (1+level)/2)
	lower, upper = make([]float64, len(scales)), make([]float64, len(scales))
	for row, predicted := range rows.Predicted {
		low, high := predicted+down*scales[row], predicted+up*scales[row]
		if c.Floor != nil {
			low = max(low, *c.Floor)
		}
		if c.Ceiling != nil {
			high = min(high, *c.Ceiling)
		}
		lower[row], upper[row] = min(low, predicted), max(high, predicted)
	}
	return lower, upper, nil
}

func (c *Calibration) scales(rows Rows) ([]float64, error) {
	scales, read := slices.Repeat([]float64{1}, len(rows.Predicted)), rows.reader()
	for _, rule := range c.Rules {
		cells, err := read(rule.Column)
		if err != nil {
			return nil, err
		}
		rule.apply(scales, cells)
	}
	return scales, nil
}

// reader returns Read for the prediction too, which reads no column twice.
func (r Rows) reader() func(column int) (summary.Cells, error) {
	known := map[int]summary.Cells{thePrediction: {Numbers: r.Predicted}}
	return func(column int) (cells summary.Cells, err error) {
		cells, ok := known[column]
		if !ok {
			cells, err = r.Read(column)
			known[column] = cells
		}
		return cells, err
	}
}

// Validate reports whether a calibration is safe to use for a model with so many columns.
func (c *Calibration) Validate(columns int) error {
	impossible := func(r Rule) bool { return r.Column < thePrediction || r.Column >= columns || !(r.Factor > 0) }
	notFinite := func(e float32) bool { return math.IsNaN(float64(e - e)) }
	if c == nil || len(c.Errors) < FewestRows || slices.ContainsFunc(c.Errors, notFinite) || !slices.IsSorted(c.Errors) ||
		len(c.Rules) > mostRules || slices.ContainsFunc(c.Rules, impossible) {
		return errors.New("the calibration of its intervals is impossible")
	}
	return nil
}
