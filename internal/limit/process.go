package limit

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/mlp/mlp/internal/message"
)

// A ceiling is the most memory that the system allows the process.
type ceiling struct {
	bytes int64
	setBy string
}

const byMachine = "the installed memory"

var (
	unlimited = ceiling{bytes: math.MaxInt64}
	machine   = sync.OnceValue(machineCeiling)
)

func (c ceiling) lowered(bytes int64, setBy string) ceiling {
	if bytes < c.bytes {
		return ceiling{bytes, setBy}
	}
	return c
}

const (
	programBytes = 32 << 20 // what the program's own code and buffers take

	// The least caps that a process can keep to. A lower one only sizes the rows that are held.
	leastForRows     = 50 << 20
	leastForNetworks = 100 << 20
)

// heapUnder returns how much the heap may hold in a process of so many bytes. The rest
// is for the program, and for garbage that is not yet collected.
func heapUnder(bytes int64) int64 { return Limit(bytes).lessProgram() / 8 * 7 }

// capFor is the inverse of heapUnder, rounded up to what a user would type.
func capFor(heap float64) string {
	const step = 10 << 20
	return fmt.Sprintf("%.0fMB", math.Ceil((heap*8/7+programBytes)/step)*step/(1<<20))
}

// An enforcement is what Enforce has set, and what it found.
type enforcement struct {
	limit          Limit
	goLimit, start int64 // GOMEMLIMIT, and the live heap
}

var enforced atomic.Pointer[enforcement]

// Memory returns the default Limit: 75% of what the system and GOMEMLIMIT allow the process.
func Memory() int64 {
	const smallLaptop = 8 << 30
	system, goLimit := machine(), debug.SetMemoryLimit(-1)
	if system == unlimited {
		system.bytes = smallLaptop
	}
	if e := enforced.Load(); e != nil {
		goLimit = e.goLimit
	}
	return min(system.bytes, goLimit, math.MaxInt) / 4 * 3
}

// Enforce makes the limit a cap on the whole process, which [Room] and the garbage
// collector then keep to. It is for a program's main function.
func (l Limit) Enforce() (lift func()) {
	const leastHeap = 16 << 20 // below which the collector would never rest
	e := &enforcement{l, debug.SetMemoryLimit(-1), liveBytes()}
	heap := heapUnder(machine().bytes)
	if l > 0 {
		heap = min(heap, heapUnder(int64(l))+e.start)
	}
	debug.SetMemoryLimit(min(e.goLimit, max(leastHeap, heap)))
	enforced.Store(e)
	return func() {
		if enforced.CompareAndSwap(e, nil) {
			debug.SetMemoryLimit(e.goLimit)
		}
	}
}

// Room returns nil if the process can hold so many bytes more, or else an error with the
// size that it would need. Go cannot recover from an allocation that fails, so ask first.
// The caller adds its own ways out.
func Room(what string, bytes float64) *message.Message { return room(what, bytes, leastForNetworks) }

// rowBytes is about what it takes to measure a model on a row, beyond the row's cells.
const rowBytes = 288

// RoomToScore is Room for the predictions and scores of so many rows.
func RoomToScore(rows int) *message.Message {
	return room("measuring a model on these rows", float64(rows)*rowBytes, leastForRows)
}

func room(what string, bytes float64, leastCap int64) *message.Message {
	if shortfall(what, bytes, heapBytes("/memory/classes/heap/objects:bytes"), leastCap) == nil {
		return nil
	}
	runtime.GC() // much of that may have been garbage
	return shortfall(what, bytes, liveBytes(), leastCap)
}

func shortfall(what string, bytes float64, held, leastCap int64) *message.Message {
	const needs = "%s needs about %s of memory, but "
	if system, need := machine(), bytes+float64(held); need > float64(heapUnder(system.bytes)) {
		return message.New(needs+"%s leaves the process %s", what, size(need*8/7+programBytes), system.setBy,
			size(float64(system.bytes)))
	}
	e := enforced.Load()
	if e == nil || e.limit == 0 {
		return nil
	}
	need := bytes + float64(held-e.start)
	if need <= float64(heapUnder(max(leastCap, int64(e.limit)))) {
		return nil
	}
	const leeway = 1.05 // what is held differs a little from run to run
	return message.New(needs+"the limit is %s", what, size(need*8/7+programBytes), size(float64(e.limit))).
		Advise("pass %v", message.FileMemory.To(capFor(need*leeway)))
}

// liveBytes returns what the last collection found in use.
func liveBytes() int64 { return heapBytes("/gc/heap/live:bytes") }

func heapBytes(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
