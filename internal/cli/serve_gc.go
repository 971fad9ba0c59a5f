package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/mlp/mlp/internal/limit"
)

// gcPercent returns how far the heap may grow past what is in use. A small one, which would
// be collected every thousand requests, may grow fivefold. A large one is mostly buffers with
// no pointers, quick to collect, and must stay near what the server has counted.
func gcPercent(liveBytes uint64) int {
	const garbageBytes, least, most = 48 << 20, 10, 400
	return int(min(most, max(least, 100*garbageBytes/max(1, liveBytes))))
}

// A collector sets the percentage anew after each collection.
type collector struct {
	sync.Mutex
	percent int
	stopped bool
}

// paceCollector keeps to gcPercent, within the memory limit, unless GOGC is set.
func paceCollector() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	c := &collector{percent: 100}
	percent, most := debug.SetGCPercent(c.percent), debug.SetMemoryLimit(limit.Memory())
	c.pace()
	return func() {
		c.Lock()
		defer c.Unlock()
		c.stopped = true
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(most)
	}
}

func (c *collector) pace() {
	c.Lock()
	defer c.Unlock()
	if c.stopped {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	// Setting it stops the world, so a change of under a fifth is not made.
	if percent := gcPercent(live[0].Value.Uint64()); 5*max(percent-c.percent, c.percent-percent) > c.percent {
		c.percent = percent
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*byte), (*collector).pace, c) // nothing refers to it, so the next collection frees it
}
