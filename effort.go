package mlp

import (
	"math"

	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/train"
)

// The ensemble that an Effort of 1 may train, when Ensemble is left open.
const (
	scouts      = train.Scouts
	mostMembers = 8
	mostWeights = 1 << 20 // in all members, which prediction has to go through
)

// mostWantedEpochs is the longest that one network gains from training, however few its rows.
const mostWantedEpochs = 200

// wantedEpochs returns how long one network of a table gains from training.
func wantedEpochs(rows, batch int) int {
	const leastEpochs, leastSteps = 64, 3000
	return min(mostWantedEpochs, max(leastEpochs, ceilDiv(leastSteps*batch, rows)))
}

// isSteady reports whether Effort is more than a factor. Averaged weights would
// defeat the stopping rules of L-BFGS and the perceptron.
func (c *Config) isSteady() bool {
	return c.Effort > 0 && c.Optimizer != LBFGS && c.Loss != PerceptronLoss
}

// epochs returns Epochs times Effort.
func (c *Config) epochs() int {
	if c.Effort == 0 || c.Epochs == 0 {
		return c.Epochs
	}
	return int(min(maxEpochs, max(1, math.Round(float64(c.Epochs)*c.Effort))))
}

// members returns how many networks train at a time. Without a Reserve there are no further
// rounds, so half the effort, on a log scale, goes to more of them.
func (c *Config) members() int {
	switch {
	case c.Ensemble > 0:
		return c.Ensemble
	case c.Reserve > 0 || !c.isSteady():
		return scouts
	}
	return scouts * int(math.Ceil(math.Sqrt(c.Effort)))
}

// spendEffort completes a plan for so many rows.
func (c *Config) spendEffort(p *train.Plan, rows int) {
	if p.Epochs, p.Members, p.Steady = c.epochs(), c.members(), c.isSteady(); !p.Steady || c.Ensemble > 0 {
		return
	}
	validated := func(epochs int) int {
		if c.Reserve > 0 {
			return epochs - epochs/train.RefitShare
		}
		return epochs
	}
	length := min(validated(c.Epochs), max(wantedEpochs(rows, p.Spec.Batch), c.Epochs/(mostMembers/scouts)))
	p.Scouting = min(validated(p.Epochs), int(math.Ceil(float64(length)*math.Sqrt(c.Effort))))
	size := float64(p.Spec.Size())
	p.MostMembers = int(min(c.Effort*min(mostMembers, mostWeights/size), model.MaxMembers, model.MaxParams/size))
}

// fixLength turns a budget of epochs into the length of one run, for so many networks.
func (c *Config) fixLength(members int) {
	c.Epochs = min(c.Epochs, mostWantedEpochs, max(train.RefitShare, c.Epochs*scouts/members))
}
