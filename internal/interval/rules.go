package interval

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/summary"
)

// A Rule multiplies the scale of the rows whose cell in a column is above a number or, if
// there is none, is a category. The category "" stands for a missing cell of any kind.
type Rule struct {
	Column   int      `json:"column"` // of the model's, or −1 for the prediction
	Above    *float64 `json:"above,omitempty"`
	Category string   `json:"category,omitempty"`
	Factor   float64  `json:"factor"`
}

const thePrediction = -1

func (r *Rule) apply(scales []float64, cells summary.Cells) {
	for row, x := range cells.Numbers {
		if r.Above == nil && math.IsNaN(x) || r.Above != nil && x > *r.Above {
			scales[row] *= r.Factor
		}
	}
	for row, code := range cells.Codes {
		if cells.Names[code] == r.Category {
			scales[row] *= r.Factor
		}
	}
}

// The settings of the boosting (bench/accuracy/intervals.py).
const (
	mostRules  = 200
	patience   = 30  // rules in a row that may fail to help the held-out rows
	shrinkage  = 0.3 // the power that a rule's best factor is taken to
	priorRows  = 20  // of the usual error, added to each side of a rule
	mostScaled = 10  // a larger multiple of the usual error counts as this
)

// boost fits the log of the absolute error's mean by gradient boosting with stumps. It
// keeps as many rules as suit the held-out rows best.
func boost(rows, heldOut Rows, columns int) ([]Rule, error) {
	var features []feature
	for column, read := thePrediction, rows.reader(); column < columns; column++ {
		cells, err := read(column)
		if err != nil {
			return nil, err
		}
		h := summary.NewHistogram(cells, 64)
		features = append(features, feature{h, column, cells, h.Bins(cells)})
	}
	scales, scaled := slices.Repeat([]float64{1}, len(rows.Targets)), make([]float64, len(rows.Targets))
	heldScales, readHeld := slices.Repeat([]float64{1}, len(heldOut.Targets)), heldOut.reader()
	var rules []Rule
	kept, least := 0, heldOut.loss(heldScales)
	for len(rules) < min(mostRules, kept+patience) {
		rule, found := bestRule(features, rows.scaledErrors(scaled, scales))
		if !found {
			break
		}
		heldCells, err := readHeld(rule.Column)
		if err != nil {
			return nil, err
		}
		rule.apply(scales, features[rule.Column-thePrediction].cells)
		rule.apply(heldScales, heldCells)
		rules = append(rules, rule)
		if loss := heldOut.loss(heldScales); loss < least {
			kept, least = len(rules), loss
		}
	}
	return rules[:kept], nil
}

// scaledErrors fills dst with each |error|/scale, over the mean of those.
func (r Rows) scaledErrors(dst, scales []float64) []float64 {
	mean := 0.0
	for row, scale := range scales {
		dst[row] = math.Abs(r.Targets[row]-r.Predicted[row]) / scale
		mean += dst[row] / float64(len(dst))
	}
	for row := range dst {
		dst[row] = min(dst[row]/mean, mostScaled)
	}
	return dst
}

// loss is the errors' mean negative log-likelihood under a Laplace distribution, for the
// best multiple of the scales, less a constant.
func (r Rows) loss(scales []float64) float64 {
	var scaled, logs float64
	for row, scale := range scales {
		scaled += math.Abs(r.Targets[row]-r.Predicted[row]) / scale
		logs += math.Log(scale)
	}
	return math.Log(scaled) + logs/float64(len(scales))
}

// A feature is a column, or the prediction, cut into bins.
type feature struct {
	summary.Histogram
	column int
	cells  summary.Cells
	bins   []int32
}

// A tally is a number of rows, and the sum of their scaled errors.
type tally struct{ rows, sum float64 }

func (t *tally) add(other tally) { t.rows, t.sum = t.rows+other.rows, t.sum+other.sum }

// bestRule returns the rule that parts large errors from small ones best, by least squares.
func bestRule(features []feature, scaled []float64) (best Rule, found bool) {
	var all tally
	for _, e := range scaled {
		all.add(tally{1, e})
	}
	mean, bestGain := all.sum/all.rows, 1e-6
	consider := func(rule Rule, matching tally) {
		excess := matching.sum - matching.rows*mean
		inside, outside := excess/(matching.rows+priorRows), -excess/(all.rows-matching.rows+priorRows)
		if gain := excess * (inside - outside); gain > bestGain {
			rule.Factor = math.Pow((mean+inside)/(mean+outside), shrinkage)
			best, bestGain, found = rule, gain, true
		}
	}
	for _, f := range features {
		tallies := make([]tally, len(f.Counts))
		for row, bin := range f.bins {
			tallies[bin].add(tally{1, scaled[row]})
		}
		consider(Rule{Column: f.column}, tallies[f.MissingBin()])
		for bin, category := range f.Categories {
			consider(Rule{Column: f.column, Category: category}, tallies[bin])
		}
		var above tally
		for bin := range slices.Backward(f.Edges) {
			above.add(tallies[bin+1])
			consider(Rule{Column: f.column, Above: &f.Edges[bin]}, above)
		}
	}
	return best, found
}
