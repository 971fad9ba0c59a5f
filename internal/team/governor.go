package team

import "time"

// A Governor chooses a thread count by trial. Results do not depend on the
// count, so it can try a neighbouring one now and then and keep the faster.
// That covers small steps, busy machines and CPU quotas with one rule.
type Governor struct {
	limit, guess, current int
	trial                 int  // the count on trial, or 0
	upward                bool // which neighbour is tried next
	warm                  bool // past the first piece of work, which faults its pages in

	window   measure       // since the last trial, or this one, began
	standard float64       // the current count's pace just before the trial
	rest     time.Duration // to spend on the current count before a trial
}

type measure struct {
	work float64
	time time.Duration
}

func (m measure) pace() float64 { return m.work / float64(m.time) }

const (
	// A trial spans several of the scheduler's time slices, so that a worker
	// losing its core shows.
	trialTime = 16 * time.Millisecond
	// More threads must stay ahead for longer: a CPU quota lets them run, and then
	// stops them for the rest of its period, usually 100 ms.
	upwardTrialTime = 250 * time.Millisecond
	// A trial that is this far behind after an eighth of trialTime is given up.
	hopeless = 0.75
	// Paces within this factor are a tie, which goes to the count nearer the guess.
	// The system may leave two threads on one core, and moves them only if they persist.
	tie = 1.05
	// Each lost trial lengthens the rest, up to this.
	longestRest = 64 * trialTime
)

// NewGovernor returns a governor that starts at its guess of the best count.
func NewGovernor(guess, limit int) *Governor {
	guess = max(1, min(guess, limit))
	return &Governor{limit: limit, guess: guess, current: guess, rest: trialTime}
}

// Threads returns the count to use now.
func (g *Governor) Threads() int {
	if g.trial != 0 {
		return g.trial
	}
	return g.current
}

// Record reports an amount of work done at the count that Threads gave.
func (g *Governor) Record(work float64, took time.Duration) {
	if !g.warm || g.limit == 1 {
		g.warm = true
		return
	}
	g.window.work += work
	g.window.time += took
	spent, gain := g.window.time, g.window.pace()/g.standard
	switch {
	case g.trial == 0:
		if spent >= max(g.rest, 8*took) {
			g.beginTrial()
		}
	case spent >= trialTime/8 && gain < hopeless, spent >= trialTime && gain < g.neededGain():
		g.upward, g.rest = !g.upward, min(4*g.rest, longestRest)
		g.trial, g.window = 0, measure{}
	case spent >= upwardTrialTime, spent >= trialTime && !g.upward:
		g.current, g.trial, g.rest = g.trial, 0, trialTime
	}
}

func (g *Governor) beginTrial() {
	g.upward = g.current == 1 || g.upward && g.current < g.limit
	g.trial = (g.current + 1) / 2
	if g.upward {
		g.trial = min(2*g.current, g.limit)
	}
	g.standard, g.window = g.window.pace(), measure{}
}

func (g *Governor) neededGain() float64 {
	if g.upward && g.current < g.guess || !g.upward && g.trial >= g.guess {
		return 1 / tie
	}
	return tie
}
