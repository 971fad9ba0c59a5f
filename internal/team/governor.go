package team

import "time"

// A Governor chooses a thread count by trial. Results do not depend on the
// count, so it can try a neighbouring one now and then and keep the faster.
// That covers small steps, busy machines and CPU quotas with one rule.
type Governor struct {
	limit, current int
	trial          int  // the count on trial, or 0
	upward         bool // which neighbour is tried next

	window   measure       // since the count in use last changed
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
	// A trial that is this far behind after an eighth of its time is given up.
	hopeless = 0.75
	// A trial must win by this much.
	margin = 1.03
	// Each lost trial lengthens the rest, up to this.
	longestRest = 64 * trialTime
)

// NewGovernor returns a governor that starts at the given count.
func NewGovernor(start, limit int) *Governor {
	return &Governor{limit: limit, current: max(1, min(start, limit)), rest: trialTime}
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
	g.window.work += work
	g.window.time += took
	switch {
	case g.limit == 1:
	case g.trial == 0 && g.window.time >= max(g.rest, 8*took):
		g.beginTrial()
	case g.trial != 0 && g.window.time >= trialTime,
		g.trial != 0 && g.window.time >= trialTime/8 && g.window.pace() < hopeless*g.standard:
		g.endTrial()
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

func (g *Governor) endTrial() {
	if g.window.pace() > margin*g.standard {
		g.current, g.rest = g.trial, trialTime
	} else {
		g.upward, g.rest = !g.upward, min(4*g.rest, longestRest)
	}
	g.trial, g.window = 0, measure{}
}
