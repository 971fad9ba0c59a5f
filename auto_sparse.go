package mlp

import (
	"maps"
	"slices"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/train"
)

// forSparseRows is the recipe for rows that are mostly zero. Nearly all the weights are in
// the first layer, and most of those see few rows, so a network soon memorises: it gets one
// narrow layer, much dropout and few epochs.
func (c *Config) forSparseRows(set population) {
	const (
		mostWeights            = 1 << 24 // in the first layer; training holds some ten copies
		fewestUnits, mostUnits = 16, 128
		wantedSteps            = 1500
		mostEpochs             = 60
	)
	magnitudes := encode.Magnitudes{}
	magnitudes.Add(set.Inputs())
	// A sample shows only some of the columns in use. Their number grows no faster than the rows'.
	inputs := min(float64(set.Inputs().Width()), float64(len(magnitudes))*float64(set.Rows())/float64(set.Set.Rows()))
	units := mostUnits
	for units > fewestUnits && float64(units)*inputs > mostWeights {
		units /= 2
	}
	c.Hidden, c.Activation, c.Scale = []int{units}, ReLU, sparseScale(magnitudes)
	c.Rate, c.Schedule, c.Dropout, c.WeightDecay = 0.003, ScheduleOneCycle, 0.5, 0.1
	c.Batch = min(c.Batch, 128)
	c.Epochs = min(mostEpochs, max(train.RefitShare, ceilDiv(wantedSteps*c.Batch, set.Rows())))
}

// sparseScale divides all columns by one number if they seem to share a unit, as counts and
// TF-IDF do. Dividing each by its own largest value would make the rarest the loudest.
func sparseScale(magnitudes encode.Magnitudes) Scaling {
	const mostAboveMedian = 32
	sizes := slices.Sorted(maps.Values(magnitudes))
	if n := len(sizes); n > 0 && sizes[n-1] > mostAboveMedian*sizes[n/2] {
		return ScaleMinMax
	}
	return ScaleShared
}
