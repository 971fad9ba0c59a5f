package train

import (
	"math"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/rows"
)

// A stage is some epochs over the same rows, under one schedule. A plan has one stage or,
// if rows are reserved, a second that refits on those too. Each fed set is one more.
type stage struct {
	source      rows.Source
	rows, batch int // it trains on the source's first so many rows
	epochs      int
	validates   bool
	refits, fed bool

	// What came before it.
	firstEpoch, firstStep int
	firstRow              int64
}

// RefitShare is how many epochs there are for each one that refits.
const RefitShare = 5

// planStages divides the plan's epochs.
func planStages(p *Plan, d *rows.Data) []stage {
	first := p.stageOver(d.Source, d.Source.Rows()-d.Reserved, p.Epochs)
	if first.validates = d.Valid != nil; d.Reserved == 0 {
		return []stage{first}
	}
	refit := p.stageOver(d.Source, d.Source.Rows(), p.Epochs/RefitShare)
	first.epochs -= refit.epochs
	refit.refits = true
	refit.firstEpoch, refit.firstStep, refit.firstRow = first.epochs, first.steps(), first.rowsBefore(first.epochs)
	return []stage{first, refit}
}

func (p *Plan) stageOver(source rows.Source, n, epochs int) stage {
	return stage{source: source, rows: n, batch: min(p.Batch, n), epochs: epochs}
}

// Epochs count from 0 over the whole run, in these.

func (s stage) pass(epoch int) rows.Pass {
	return rows.Pass{Epoch: epoch, Rows: s.rows, Batch: s.batch}
}

func (s stage) stepsBefore(epoch int) int {
	return s.firstStep + (epoch-s.firstEpoch)*s.pass(0).Steps()
}

func (s stage) rowsBefore(epoch int) int64 {
	return s.firstRow + int64(epoch-s.firstEpoch)*int64(s.rows)
}

func (s stage) steps() int { return s.epochs * s.pass(0).Steps() }

// stageOf returns the planned stage that has an epoch.
func (t *Trainer) stageOf(epoch int) stage {
	if last := t.stages[len(t.stages)-1]; epoch >= last.firstEpoch {
		return last
	}
	return t.stages[0]
}

// step returns a step of a stage, less its rows. best is the epoch of least validation loss.
//
// A refit takes up from that epoch. The sooner it came, the sooner the network
// overfits, so the gentler the refit is. A stream has no end for a schedule to lead to,
// so it goes on at a rate from late in one.
func (p *Plan) step(s stage, number, best int) engine.Step {
	schedule, at, steps := p.Schedule, number-s.firstStep, s.steps()
	if s.refits && schedule == "waves" {
		schedule = "one-cycle"
	}
	rate, fade := p.Rate*rateFactor(schedule, at, steps), fading(at, steps)
	switch {
	case s.fed && schedule != "constant":
		rate, fade = p.Rate/10, 0
	case s.fed:
		fade = 0
	case s.refits:
		reached := float64(best) / float64(s.firstEpoch)
		rate, fade = rate*reached*math.Sqrt(reached), fading(best, s.firstEpoch)
	}
	if !p.Fade {
		fade = 1
	}
	return engine.Step{Number: number, Rate: rate, Shrink: rate * p.WeightDecay * fade, Dropout: p.Dropout * fade}
}
