package train

import (
	"cmp"
	"math"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/rows"
)

// A stage is some epochs over the same rows, under one schedule. A plan has one stage. If rows
// are reserved, it goes on with those too: in a refit of the same members, or else in rounds
// that each train new members for as long as validation found best. Each fed set is one more stage.
type stage struct {
	source      rows.Source
	rows, batch int // it trains on the source's first so many rows
	epochs      int
	span        int // the epochs that its schedule is laid over; it may end sooner
	validates   bool
	refits, fed bool
	round       int // from 1, if it is one
	reach       int // for a refit, the span of the first stage

	// What came before it.
	firstEpoch, firstStep int
	firstRow              int64
}

// Scouts is how many networks validate, and how many each round adds, if the ensemble's size is left open.
const Scouts = 2

// RefitShare is how many epochs there are for each one that refits.
const RefitShare = 5

// planStages divides the plan's epochs, as far as a position has settled them.
func planStages(p *Plan, d *rows.Data, at Position) []stage {
	first := p.stageOver(d.Source, d.Source.Rows()-d.Reserved, p.Epochs)
	first.validates = d.Valid != nil
	switch {
	case p.Scouting > 0:
		first.span, first.epochs = p.Scouting, cmp.Or(at.Scouted, p.Scouting)
	case d.Reserved > 0:
		first.epochs -= p.Epochs / RefitShare
		first.span = first.epochs
	}
	if d.Reserved == 0 {
		return []stage{first}
	}
	stages, left := []stage{first}, p.Epochs-first.epochs
	next := func(epochs int) stage {
		last, s := stages[len(stages)-1], p.stageOver(d.Source, d.Source.Rows(), epochs)
		s.firstEpoch = last.end()
		s.firstStep, s.firstRow = last.stepsBefore(s.firstEpoch), last.rowsBefore(s.firstEpoch)
		return s
	}
	if p.Scouting > 0 && at.Scouted == 0 { // it never runs, but shows the most that may be to come
		rest := next(left)
		rest.firstStep = first.epochs * rest.pass(0).Steps()
		return append(stages, rest)
	}
	for round := 1; p.Scouting > 0 && round <= left/at.History.Best && (round+1)*p.Members <= p.MostMembers; round++ {
		s := next(at.History.Best)
		s.span, s.round = first.span, round
		stages = append(stages, s)
	}
	if len(stages) > 1 {
		return stages
	}
	if p.Scouting > 0 {
		left = min(left, max(1, first.span/(RefitShare-1)))
	}
	refit := next(left)
	refit.refits, refit.reach = true, first.span
	return append(stages, refit)
}

func (p *Plan) stageOver(source rows.Source, n, epochs int) stage {
	return stage{source: source, rows: n, batch: min(p.Batch, n), epochs: epochs, span: epochs}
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

func (s stage) end() int { return s.firstEpoch + s.epochs }

// scheduled returns the number of steps in the span.
func (s stage) scheduled() int { return s.span * s.pass(0).Steps() }

// LastEpoch returns the most epochs that the plan can still come to.
func (t *Trainer) LastEpoch() int { return t.stages[len(t.stages)-1].end() }

// stageOf returns the planned stage that has an epoch.
func (t *Trainer) stageOf(epoch int) stage {
	return stageAt(t.stages, epoch)
}

func stageAt(stages []stage, epoch int) stage {
	for len(stages) > 1 && epoch >= stages[0].end() {
		stages = stages[1:]
	}
	return stages[0]
}

// step returns a step of a stage, less its rows. best is the epoch of least validation loss.
//
// A refit takes up from that epoch. The sooner it came, the sooner the network
// overfits, so the gentler the refit is. A stream has no end for a schedule to lead to,
// so it goes on at a rate from late in one.
func (p *Plan) step(s stage, number, best int) engine.Step {
	schedule, at, steps := p.Schedule, number-s.firstStep, s.scheduled()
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
		reached := float64(best) / float64(s.reach)
		rate, fade = rate*reached*math.Sqrt(reached), fading(best, s.reach)
	}
	if p.Steady && !s.fed {
		const warmUp = 20 // steps
		rate *= min(1, float64(at+1)/warmUp)
	}
	if s.round > 0 {
		number = at
	}
	if !p.Fade {
		fade = 1
	}
	return engine.Step{Number: number, Rate: rate, Shrink: rate * p.WeightDecay * fade, Dropout: p.Dropout * fade}
}
