package study

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
)

// A setting is a field of mlp.Config that the search varies.
type setting struct {
	field   string
	applies func(c *mlp.Config) bool
	vary    func(c *mlp.Config, random *rand.Rand)
}

func hasHidden(c *mlp.Config) bool  { return len(c.Hidden) > 0 && c.Start == nil }
func takesSteps(c *mlp.Config) bool { return c.Optimizer != mlp.LBFGS }

// The run's length, its schedule and its loss are not among the settings: trials
// are compared by that loss, at the same points of the same schedule.
var settings = []setting{
	{"Hidden", hasHidden, func(c *mlp.Config, random *rand.Rand) {
		width := min(1024, 16*max(1, int(math.Round(scaled(float64(c.Hidden[0]), 2, random)/16))))
		c.Hidden = slices.Repeat([]int{width}, min(5, max(1, len(c.Hidden)+random.IntN(3)-1)))
	}},
	{"Activation", hasHidden, func(c *mlp.Config, random *rand.Rand) {
		c.Activation = pick(random, mlp.ReLU, mlp.SELU, mlp.Mish, mlp.SiLU)
	}},
	{"Scale", func(c *mlp.Config) bool { return c.Start == nil && c.Scale != mlp.ScaleShared }, func(c *mlp.Config, random *rand.Rand) {
		if c.AutoFeatures { // which need one of these, and set the units of the loss
			c.Scale = pick(random, mlp.ScaleRobust, mlp.ScaleRamps)
		} else {
			c.Scale = pick(random, mlp.ScaleStandard, mlp.ScaleRobust, mlp.ScaleRamps)
		}
	}},
	{"Rate", takesSteps, func(c *mlp.Config, random *rand.Rand) { c.Rate = scaled(c.Rate, 4, random) }},
	{"Batch", func(c *mlp.Config) bool { return c.Batch != mlp.FullBatch }, func(c *mlp.Config, random *rand.Rand) {
		c.Batch = pick(random, max(1, c.Batch/2), 2*c.Batch)
	}},
	{"Dropout", func(c *mlp.Config) bool { return takesSteps(c) && len(c.Hidden) > 0 }, func(c *mlp.Config, random *rand.Rand) {
		c.Dropout = pick(random, 0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
	}},
	{"WeightDecay", func(c *mlp.Config) bool { return c.Optimizer == mlp.AdamW }, func(c *mlp.Config, random *rand.Rand) {
		c.WeightDecay = scaled(c.WeightDecay, 8, random)
	}},
	{"L2", func(c *mlp.Config) bool { return c.Optimizer != mlp.AdamW }, func(c *mlp.Config, random *rand.Rand) {
		c.L2 = scaled(cmp.Or(c.L2, 0.3), 10, random)
	}},
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// scaled multiplies or divides a value by up to most, and rounds it to two digits
// so that it can be typed.
func scaled(value, most float64, random *rand.Rand) float64 {
	value *= math.Pow(most, 2*random.Float64()-1)
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 2, 64), 64) // a formatted number always parses
	return value
}

// neighbour returns c with about two of the settings changed, and at least one drawn.
func neighbour(c mlp.Config, free []setting, random *rand.Rand) mlp.Config {
	always := random.IntN(len(free))
	for i, s := range free {
		if i == always || random.IntN(5) == 0 {
			s.vary(&c, random)
		}
	}
	return c
}
