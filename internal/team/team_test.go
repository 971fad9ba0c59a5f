package team

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

type counting struct {
	t    *testing.T
	runs []int // by task; plain, so that the race detector checks the ordering
	busy [8]atomic.Bool
}

func (c *counting) Do(worker, task int) {
	if c.busy[worker].Swap(true) {
		c.t.Errorf("two tasks at once as worker %d", worker)
	}
	if task%5 == 0 {
		runtime.Gosched()
	}
	c.runs[task]++
	c.busy[worker].Store(false)
}

func TestEveryTaskRunsOnceInEveryPhase(t *testing.T) {
	team, random, job := New(8), rand.New(rand.NewPCG(1, 2)), &counting{t: t}
	defer team.Close()
	for phase := range 400 {
		job.runs = make([]int, 1+random.IntN(30))
		team.Run(job, Even(make([]int, 9), len(job.runs), 1+random.IntN(8)))
		for task, runs := range job.runs {
			if runs != 1 {
				t.Fatalf("phase %d: task %d ran %d times", phase, task, runs)
			}
		}
		if phase%50 == 0 {
			time.Sleep(5 * spinTime) // the helpers park
		}
	}
}

// meeting's two tasks each wait for the other, so it ends only if a helper works.
type meeting chan struct{}

func (m meeting) Do(_, task int) {
	if task == 0 {
		m <- struct{}{}
	} else {
		<-m
	}
}

func TestParkedHelpersWake(t *testing.T) {
	team := New(2)
	defer team.Close()
	for i := range 20 {
		team.Run(make(meeting), []int{0, 1, 2})
		time.Sleep(time.Duration(i) * spinTime / 5)
		if pending := team.pending.Load(); pending != 0 {
			t.Fatalf("%d tasks pending", pending)
		}
	}
}

// efficiency runs a governor for ten simulated seconds on a machine with the given
// speed at each thread count, and returns the share of the best speed it reached.
func efficiency(g *Governor, speed func(threads int) float64) float64 {
	best, work := 0.0, 0.0
	for threads := 1; threads <= g.limit; threads++ {
		best = max(best, speed(threads))
	}
	elapsed := time.Duration(0)
	for ; elapsed < 10*time.Second; work++ {
		took := time.Duration(float64(time.Millisecond) / speed(g.Threads()))
		g.Record(1, took)
		elapsed += took
	}
	return work / best / float64(elapsed.Milliseconds())
}

func TestTheGovernorFindsTheBestCountAndFollowsIt(t *testing.T) {
	for _, start := range []int{1, 5, 16} {
		g := NewGovernor(start, 16)
		for _, free := range []int{16, 1, 4, 16} {
			// Threads beyond the free cores cost time.
			speed := func(threads int) float64 {
				return float64(min(threads, free)) / (1 + 0.3*float64(max(0, threads-free))/float64(free))
			}
			if got := efficiency(g, speed); got < 0.8 || speed(g.current) < 0.9*speed(free) {
				t.Errorf("from %d threads with %d cores free: settles on %d, at %.2f of the best speed", start, free, g.current, got)
			}
		}
	}
}

func TestTheGovernorPersistsUntilItsThreadsGetTheirOwnCores(t *testing.T) {
	g, together := NewGovernor(2, 2), 0
	efficiency(g, func(threads int) float64 { return 1 / float64(threads) }) // while the machine is busy
	for range 10_000 {
		// The scheduler parts two threads once they have shared a core for 300 ms.
		took := time.Millisecond
		if g.Threads() == 1 && together < 300 {
			together = 0
		} else if together++; together >= 300 && g.Threads() == 2 {
			took /= 2
		}
		g.Record(1, took)
	}
	if g.current != 2 {
		t.Errorf("it stays on %d thread", g.current)
	}
}

func TestTheGovernorSeesACPUQuota(t *testing.T) {
	// One core's time in each period; two threads do the work of 1.6.
	const period, unit = 100 * time.Millisecond, 800 * time.Microsecond
	var now, used time.Duration
	g, work := NewGovernor(2, 2), 0.0
	for ; now < 30*time.Second; work++ {
		threads := g.Threads()
		took := unit * 10 / time.Duration(4+6*threads)
		if used += took * time.Duration(threads); used > period {
			took += period - now%period
		}
		if now%period+took >= period {
			used = 0
		}
		now += took
		g.Record(1, took)
	}
	if share := work * float64(unit) / float64(now); share < 0.94 {
		t.Errorf("it reaches %.2f of one thread's speed", share)
	}
}
