package mlp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
)

func TestAutoLearnsXORFromItsFourRows(t *testing.T) {
	xor := sure(example.Load("xor", 0, 0))
	c := mlp.Auto(xor)
	if notices := trainerOf(t, xor, c).Notices(); !strings.Contains(strings.Join(notices, "\n"), "too few to hold any out") {
		t.Errorf("the notices are %q", notices)
	}
	for c.Seed = range 20 {
		if score := sure(fitted(t, xor, c).Evaluate(xor)).Score; score != 1 {
			t.Errorf("seed %d gets %v of the rows", c.Seed, score)
		}
	}
}

func TestAutoDoesWellOnNewRows(t *testing.T) {
	skipIfShort(t)
	digits := sure(example.Load("digits", 0, 0))
	split := sure(digits.HoldOut(0.25, 1))
	for name, sets := range map[string][2]*data.Set{
		"five":   {sure(example.Load("five", 2000, 0)), sure(example.Load("five", 5000, 1))},
		"digits": {digits.Subset(split.Train), digits.Subset(split.Test)},
	} {
		if score := sure(fitted(t, sets[0], mlp.Auto(sets[0])).Evaluate(sets[1])).Score; score < 0.95 {
			t.Errorf("%s: the accuracy is %v", name, score)
		}
	}
}

// coinSet has rows that are of class 1 with probability σ(2x), x being the first of
// their inputs. It returns those probabilities too.
func coinSet(seed uint64, rows, width int) (set *data.Set, chances []float64) {
	inputs, random, labels := normalValues(seed, rows*width), rand.New(rand.NewPCG(seed, 1)), make([]int, rows)
	for i := range labels {
		chances = append(chances, 1/(1+math.Exp(-2*float64(inputs[i*width]))))
		if random.Float64() < chances[i] {
			labels[i] = 1
		}
	}
	return sure(data.NewClassSet(inputs, width, labels)), chances
}

func distanceFromChances(model *mlp.Model, set *data.Set, chances []float64) (mean float64) {
	for i, p := range sure(model.Evaluate(set)).Predictions {
		mean += math.Abs(p.Probabilities[1]-chances[i]) / float64(len(chances))
	}
	return mean
}

func TestAutoFindsTheChancesBehindNoisyLabels(t *testing.T) {
	skipIfShort(t)
	train, _ := coinSet(1, 1000, 4)
	fresh, chances := coinSet(2, 2000, 4)
	c := mlp.Auto(train)
	with := distanceFromChances(fitted(t, train, c), fresh, chances)
	c.Reserve = 0
	if without := distanceFromChances(fitted(t, train, c), fresh, chances); with > 0.08 || without < 2*with {
		t.Errorf("the probabilities are off by %.3f on average, and by %.3f with no reserve", with, without)
	}
}

func TestAutoBoundsItsWorkOnLongAndWideTables(t *testing.T) {
	for _, shape := range [][2]int{{30_000, 40}, {3000, 3000}, {100_000, 8}} {
		set := noiseSet(1, shape[0], shape[1], 3)
		c := mlp.Auto(set)
		inputs := shape[1]
		if c.Scale == mlp.ScaleRamps && inputs <= 64 {
			inputs *= 17
		}
		weights := inputs*c.Hidden[0] + c.Hidden[0]*c.Hidden[1]
		if flops := 6 * float64(weights) * float64(c.Ensemble*c.Epochs) * float64(shape[0]); flops > 1.7e12 || c.Epochs < 10 {
			t.Errorf("%v: %v for %d epochs is %.2g operations", shape, c.Hidden, c.Epochs, flops)
		}
	}
}

func TestSettingsOnTopOfAutoMeanWhatTheySay(t *testing.T) {
	iris := irisSet()
	for _, epochs := range []int{1, 4, 5, 12} {
		c := mlp.Auto(iris)
		c.Epochs, c.Hidden = epochs, []int{7}
		if m := fitted(t, iris, c); len(m.History().Loss) != epochs || m.History().Kept != epochs || !slices.Equal(m.Config().Hidden, c.Hidden) {
			t.Errorf("%d epochs of 7 units gave %+v and %v", epochs, m.History(), m.Config().Hidden)
		}
	}
	for rows, change := range map[[2]int]func(*mlp.Config){
		{120, 30}:  func(c *mlp.Config) { c.Holdout = 0.2 },
		{135, 15}:  func(c *mlp.Config) { c.Patience = 50 },
		{150, 150}: func(c *mlp.Config) { c.Valid = iris },
	} {
		c := mlp.Auto(iris)
		c.Epochs = 10
		change(&c)
		if h := fitted(t, iris, c).History(); [2]int{h.TrainRows, h.ValidRows} != rows || len(h.ValidLoss) != 10 || h.Kept != h.ValidEpoch {
			t.Errorf("want %v rows, validated throughout, but the history is %+v", rows, h)
		}
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out whole default fits, which take minutes on the slow kernels or under the race detector")
	}
}
