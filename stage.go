package mlp

import (
	"cmp"
	"math"
)

// A stage is a run of epochs over the same rows under one schedule. Training has
// one stage, or with Config.Reserve two.
type stage struct {
	firstEpoch, epochs int // counted from 0
	firstStep          int
	rows, batch        int // it trains on the first so many rows
}

func (s stage) stepsPerEpoch() int { return ceilDiv(s.rows, s.batch) }
func (s stage) steps() int         { return s.epochs * s.stepsPerEpoch() }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// One epoch in this many comes after the reserve has joined.
const reserveEpochs = 5

// usesReserve reports whether Reserve applies to a Config that has its defaults.
func (c *Config) usesReserve() bool {
	tooShort := c.Epochs > 0 && c.Epochs < reserveEpochs
	return c.Reserve > 0 && c.Holdout == 0 && c.Valid == nil && c.Optimizer != LBFGS && c.Loss != PerceptronLoss && !tooShort
}

// stageOver returns a stage that has its rows and its batch, but no place in the run yet.
func (c *Config) stageOver(rows int) stage {
	if c.Batch == FullBatch {
		return stage{rows: rows, batch: rows}
	}
	return stage{rows: rows, batch: min(c.Batch, rows)}
}

// planStages settles the run's length.
func (p *problem) planStages() {
	c := &p.config
	last := c.stageOver(p.trainRows())
	c.Epochs = cmp.Or(c.Epochs, max(30, ceilDiv(3000, last.stepsPerEpoch())))
	if c.Reserve > 0 {
		first := c.stageOver(p.trainRows() - p.valid.Rows())
		first.epochs = c.Epochs - c.Epochs/reserveEpochs
		last.firstEpoch, last.firstStep = first.epochs, first.steps()
		p.stages = append(p.stages, first)
	}
	last.epochs = c.Epochs - last.firstEpoch
	p.stages = append(p.stages, last)
}

func (p *problem) lastStage() stage { return p.stages[len(p.stages)-1] }

// stageOf returns the stage that an epoch, from 0, belongs to.
func (p *problem) stageOf(epoch int) stage {
	if last := p.lastStage(); epoch >= last.firstEpoch {
		return last
	}
	return p.stages[0]
}

// pace returns the rate at a step of a stage, and the share of Dropout and
// WeightDecay that applies. kept is the epoch of least validation loss.
//
// The second stage takes up from that epoch. The sooner it came, the sooner the
// network overfits, so the gentler the stage is.
func (p *problem) pace(s stage, step, kept int) (rate, fade float64) {
	c := &p.config
	rate, fade = c.Rate*c.Schedule.factor(step, s.steps()), fading(step, s.steps())
	if s.firstEpoch > 0 {
		if c.Schedule == ScheduleWaves {
			rate = c.Rate * ScheduleOneCycle.factor(step, s.steps())
		}
		reached := float64(kept) / float64(s.firstEpoch)
		rate, fade = rate*reached*math.Sqrt(reached), fading(kept, s.firstEpoch)
	}
	if !c.Fade {
		fade = 1
	}
	return rate, fade
}

// runLength returns the number of steps in a run.
func (p *problem) runLength(s stage) int {
	const runWork, mostSteps = 1 << 28, 1 << 12 // forward multiply-adds, and steps
	steps := runWork / float64(p.spec.Size()) / float64(max(s.batch, 8))
	if p.config.Device != nil {
		steps *= 64 // it is that much faster, and idles between runs
	}
	return max(1, int(min(mostSteps, steps)))
}

// firstStepOf returns the number of steps before an epoch, counted from 0.
func (p *problem) firstStepOf(epoch int) int {
	s := p.stageOf(epoch)
	return s.firstStep + (epoch-s.firstEpoch)*s.stepsPerEpoch()
}
