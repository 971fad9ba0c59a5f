package mlp

import (
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/train"
)

// Auto returns the best recipe we know for a set; docs/accuracy.md describes it. It
// looks only at general facts: the number of rows and inputs, the task, and whether
// the rows are images. Any field of the result can be changed, but they are tuned
// together: another Optimizer needs another Rate and WeightDecay.
func Auto(set *data.Set) Config {
	if set == nil || set.Rows() == 0 {
		return Config{}
	}
	return auto(whole(set))
}

// A population is so many rows, of which the set is all or a sample.
type population struct {
	*data.Set
	rows int
}

func whole(set *data.Set) population {
	if set == nil {
		return population{}
	}
	return population{set, set.Rows()}
}

func (p population) Rows() int { return p.rows }

func auto(set population) Config {
	const fewestReserved, mostReserved = 120.0, 10_000.0
	rows := set.Rows()
	reserved := min(max(0.1*float64(rows), fewestReserved), mostReserved)
	c := Config{
		Optimizer: AdamW, Batch: min(256, max(16, rows/16)),
		Reserve: twoDigits(min(0.25, reserved/float64(rows))), Calibrate: set.Task() != data.Regress,
		Precision: PrecisionAuto,
	}
	switch {
	case encode.StaysSparse(set.Inputs(), encode.Options{}):
		c.forSparseRows(set)
	case encode.LooksLikePixels(set.Inputs()):
		c.forImages(set)
	default:
		c.forTable(set)
	}
	return c
}

// twoDigits rounds a setting, since it is shown to people and typed again.
func twoDigits(x float64) float64 {
	scale := math.Pow10(1 - int(math.Floor(math.Log10(x))))
	return math.Round(x*scale) / scale
}

// The forward multiply-adds that a network may take over its whole run. Training takes six
// operations for each. Beyond largeSet rows they grow with the rows' square root.
const (
	tableWork = 1.25e11 // for each of the two that train at a time
	imageWork = 5.6e11
	largeSet  = 100_000
)

// mostReservedRows are enough to tell epochs apart.
const mostReservedRows = 3000

func (c *Config) forTable(set population) {
	c.Activation, c.Initializer, c.LearnScale, c.Scale, c.AutoFeatures = Mish, InitQuiet, true, ScaleRamps, true
	c.Rate, c.LayerRates, c.Beta2, c.Schedule, c.Effort = 0.004, true, 0.99, ScheduleLinear, 1
	c.Dropout, c.WeightDecay, c.Reserve = 0.12, 0.5, twoDigits(min(0.2, mostReservedRows/float64(set.Rows())))
	if classes := len(set.Classes()); set.Task() == data.Classify && classes == 2 {
		c.WeightDecay = 2 // a row says at most one bit, and is soon memorised
	} else if set.Task() == data.Classify {
		c.Rate, c.WeightDecay, c.LabelSmoothing = 0.007, 0.6, 0.02
	}
	const mostCells = 1 << 28 // a GiB of encoded rows
	inputs := encode.EstimateWidth(set.Set, encode.Options{Scale: string(c.Scale), Auto: true})
	if float64(inputs)*float64(set.Rows()) > mostCells {
		c.Scale = ScaleRobust
		inputs = encode.EstimateWidth(set.Set, encode.Options{Scale: string(c.Scale), Auto: true})
	}
	units := unitsFor(set.Rows(), 10_000)
	c.Hidden = []int{units, units}
	c.limitWork(set, inputs, tableWork, wantedEpochs(set.Rows(), c.Batch)*mostMembers/scouts)
}

func (c *Config) forImages(set population) {
	c.Scale, c.Reserve = ScaleShared, twoDigits(min(c.Reserve, mostReservedRows/float64(set.Rows())))
	c.Rate, c.Schedule, c.Effort, c.Ensemble = 0.003, ScheduleOneCycle, 1, 1
	c.Activation, c.Dropout, c.WeightDecay = Mish, 0.1, 0.2
	if set.Task() == data.Classify {
		c.LabelSmoothing = 0.1
	}
	units := unitsFor(set.Rows(), 2500)
	c.Hidden = []int{min(256, 2*units), units}
	c.limitWork(set, set.Inputs().Width(), imageWork, 40)
}

// unitsFor returns the width of a hidden layer. The widest takes so many rows.
func unitsFor(rows, many int) int {
	switch {
	case rows < 500:
		return 64
	case rows < many:
		return 128
	}
	return 256
}

// limitWork sets Epochs to as many of those wanted as the work allows. Where that
// would be few it first narrows the network.
func (c *Config) limitWork(set population, inputs int, work float64, wanted int) {
	const (
		fewEpochs, fewestUnits = 10, 64
		unitWork               = 60 // a unit's activation and dropout take as long as so many weights
		stepRows               = 12 // and a step's update as so many rows
	)
	outputs := max(len(set.Classes()), set.Targets().Width())
	work *= math.Sqrt(max(1, float64(set.Rows())/largeSet)) * float64(c.Batch) / float64(c.Batch+stepRows)
	for {
		weights := float64(inputs+unitWork)*float64(c.Hidden[0]) + float64(c.Hidden[0]+unitWork+outputs)*float64(c.Hidden[1])
		epochs := math.Round(work / weights / float64(set.Rows()))
		if epochs >= fewEpochs || c.Hidden[1] <= fewestUnits {
			c.Epochs = max(train.RefitShare, int(min(float64(wanted), epochs)))
			return
		}
		c.Hidden[0], c.Hidden[1] = c.Hidden[0]/2, c.Hidden[1]/2
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
