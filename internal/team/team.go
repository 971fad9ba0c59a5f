// Package team runs short parallel phases on persistent workers, and finds the
// number of threads at which they go fastest.
package team

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/mlp/mlp/internal/kernel"
)

// A Job is a phase's work, cut into numbered tasks that may run in any order.
type Job interface {
	// Do runs a task. No two calls at once have the same worker number.
	Do(worker, task int)
}

// A Team is the calling goroutine, worker 0, and its helpers. A phase ends when
// its tasks are done, not when every worker has arrived: a helper that gets no
// core has its share taken by the others.
type Team struct {
	slots   []slot
	job     Job
	active  atomic.Int32 // workers with a share in this phase
	_       [cacheLine]byte
	pending atomic.Int32
	_       [cacheLine]byte
}

const cacheLine = 128

type slot struct {
	// share holds the tasks not yet taken, as first<<32 | end. Its owner takes
	// from the front, the others from the back.
	share  atomic.Uint64
	parked atomic.Bool
	wake   chan struct{} // nil until the helper is started
	_      [cacheLine]byte
}

// New returns a team of at most so many workers. Helpers start when first needed.
func New(workers int) *Team { return &Team{slots: make([]slot, workers)} }

// Size returns the most workers the team can use.
func (t *Team) Size() int { return len(t.slots) }

// Run does a job's tasks and waits for them. Worker w starts on the tasks from
// bounds[w] up to bounds[w+1], so it meets the same memory phase after phase.
func (t *Team) Run(job Job, bounds []int) {
	workers := len(bounds) - 1
	if workers == 1 {
		for task := bounds[0]; task < bounds[1]; task++ {
			job.Do(0, task)
		}
		return
	}
	t.job = job
	t.active.Store(int32(workers))
	t.pending.Store(int32(bounds[workers] - bounds[0]))
	for w := workers - 1; w >= 0; w-- {
		s := &t.slots[w]
		s.share.Store(uint64(bounds[w])<<32 | uint64(bounds[w+1]))
		switch {
		case w == 0:
		case s.wake == nil:
			s.wake = make(chan struct{}, 1)
			go t.help(w, s.wake)
		case s.parked.Load() && s.parked.Swap(false):
			s.wake <- struct{}{}
		}
	}
	t.work(0)
	for s := (spinner{}); t.pending.Load() > 0; {
		if !s.spin() {
			runtime.Gosched()
		}
	}
	t.job = nil
}

// Close ends the helpers.
func (t *Team) Close() {
	for w := range t.slots {
		if s := &t.slots[w]; s.wake != nil {
			close(s.wake)
			s.wake = nil
		}
	}
}

func (t *Team) help(w int, wake <-chan struct{}) {
	own := &t.slots[w]
	for {
		for s := (spinner{}); own.empty(); {
			if s.spin() {
				continue
			}
			own.parked.Store(true)
			// A share that came meanwhile is ours to start, unless its sender is waking us.
			if own.empty() || !own.parked.Swap(false) {
				if _, open := <-wake; !open {
					return
				}
			}
			s = spinner{}
		}
		t.work(w)
	}
}

func (t *Team) work(w int) {
	done := int32(0)
	for task, ok := t.slots[w].take(true); ok; task, ok = t.slots[w].take(true) {
		t.job.Do(w, task)
		done++
	}
	if t.pending.Add(-done) == 0 {
		return
	}
	active := int(t.active.Load())
	for i := 1; i < active; i++ {
		other := &t.slots[(w+i)%active]
		for w == 0 || t.slots[w].empty() { // the next phase may have begun
			task, ok := other.take(false)
			if !ok {
				break
			}
			t.job.Do(w, task)
			t.pending.Add(-1)
		}
	}
}

func (s *slot) empty() bool {
	share := s.share.Load()
	return uint32(share>>32) == uint32(share)
}

func (s *slot) take(front bool) (task int, ok bool) {
	for {
		share := s.share.Load()
		first, end := uint32(share>>32), uint32(share)
		switch {
		case first == end:
			return 0, false
		case front && s.share.CompareAndSwap(share, share+1<<32):
			return int(first), true
		case !front && s.share.CompareAndSwap(share, share-1):
			return int(end - 1), true
		}
	}
}

// Waking a parked helper takes some tens of microseconds, so a wait of a few
// times that is better spent spinning.
const spinTime = 200 * time.Microsecond

type spinner struct {
	count int
	start time.Time
}

// spin waits a moment, and reports whether spinning is still worthwhile.
func (s *spinner) spin() bool {
	const between = 64 // spins between looks at the clock
	kernel.Pause()
	s.count++
	switch {
	case s.count == between:
		s.start = time.Now()
	case s.count%between == 0:
		return time.Since(s.start) < spinTime
	}
	return true
}

// Even returns, in buffer, the bounds that share tasks equally among workers.
func Even(buffer []int, tasks, workers int) []int {
	workers = min(workers, tasks)
	buffer = buffer[:workers+1]
	for w := range buffer {
		buffer[w] = tasks * w / workers
	}
	return buffer
}
