package metrics

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A Cut calls a row positive if its probability is above Threshold, and counts the outcomes.
type Cut struct {
	Threshold                     float64
	TruePositives, FalsePositives int
	FalseNegatives, TrueNegatives int
}

// Precision is the share of the rows called positive that are; 0 if there are none.
func (c Cut) Precision() float64 { return ratio(c.TruePositives, c.TruePositives+c.FalsePositives) }

// Recall is the share of the positive rows that are found; 0 if there are none.
func (c Cut) Recall() float64 { return ratio(c.TruePositives, c.TruePositives+c.FalseNegatives) }

// F1 is the harmonic mean of Precision and Recall.
func (c Cut) F1() float64 {
	return ratio(2*c.TruePositives, 2*c.TruePositives+c.FalsePositives+c.FalseNegatives)
}

// Cost adds up the mistakes, at a price for each kind.
func (c Cut) Cost(falsePositive, falseNegative float64) float64 {
	return falsePositive*float64(c.FalsePositives) + falseNegative*float64(c.FalseNegatives)
}

// Cuts are all the ways in which a threshold can part some rows, from the highest to the lowest.
// Of cuts that meet a goal equally well, the methods pick the highest.
type Cuts []Cut

// NewCuts returns a cut for each gap between the probabilities, and between them and 0 and 1.
// Its threshold is the shortest decimal in the middle half of the gap, so it can be typed,
// and rounding moves no row across it.
func NewCuts[F Float](positive []bool, probabilities []F) (Cuts, error) {
	const narrowestGap = 1e-12
	steps, err := thresholds(positive, probabilities)
	if err := cmp.Or(err, checkUnitRange("the probability", probabilities)); err != nil {
		return nil, err
	}
	var cuts Cuts
	all, above := steps[len(steps)-1], cut{score: 1}
	for _, below := range append(steps, cut{score: 0}) {
		if above.score-below.score > narrowestGap {
			cuts = append(cuts, Cut{
				Threshold:     shortestBetween(below.score, above.score),
				TruePositives: int(above.right), FalsePositives: int(above.wrong),
				FalseNegatives: int(all.right - above.right), TrueNegatives: int(all.wrong - above.wrong),
			})
		}
		above = below
	}
	return cuts, nil
}

func shortestBetween(low, high float64) float64 {
	middle := (low + high) / 2
	for scale := 10.0; ; scale *= 10 {
		if rounded := math.Round(middle*scale) / scale; math.Abs(rounded-middle) <= (high-low)/4 {
			return rounded
		}
	}
}

// best returns the first allowed cut of the greatest merit.
func (cuts Cuts) best(allowed func(Cut) bool, merit func(Cut) float64) (best Cut, found bool) {
	for _, c := range cuts {
		if (allowed == nil || allowed(c)) && (!found || merit(c) > merit(best)) {
			best, found = c, true
		}
	}
	return best, found
}

// Cheapest returns the cut of least [Cut.Cost].
func (cuts Cuts) Cheapest(falsePositive, falseNegative float64) Cut {
	c, _ := cuts.best(nil, func(c Cut) float64 { return -c.Cost(falsePositive, falseNegative) })
	return c
}

// BestF1 returns the cut of the greatest F1.
func (cuts Cuts) BestF1() Cut {
	c, _ := cuts.best(nil, Cut.F1)
	return c
}

// WithRecall returns the most precise cut that has at least a recall, if any has.
func (cuts Cuts) WithRecall(least float64) (Cut, bool) {
	return cuts.best(func(c Cut) bool { return c.Recall() >= least }, Cut.Precision)
}

// WithPrecision returns the cut of the most recall that has at least a precision, if any has.
func (cuts Cuts) WithPrecision(least float64) (Cut, bool) {
	return cuts.best(func(c Cut) bool { return c.Precision() >= least }, Cut.Recall)
}

// Outline returns a few cuts that span the choice: the highest to reach each tenth of recall.
func (cuts Cuts) Outline() (few Cuts) {
	for tenths := 1.0; tenths <= 10; tenths++ {
		if i := sort.Search(len(cuts), func(i int) bool { return cuts[i].Recall() >= tenths/10 }); i < len(cuts) {
			few = append(few, cuts[i])
		}
	}
	return slices.Compact(few)
}
