// Package limit decides how much of a file may be held in memory, so that
// readers can refuse a claimed size before they allocate it.
package limit

import (
	"fmt"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// chosen is the limit given to SetMemory, or 0.
var chosen atomic.Int64

var machine = sync.OnceValue(machineMemory)

// SetMemory fixes the limit for the whole process and lifts the refusal of
// files that expand suspiciously. Zero restores the default.
func SetMemory(bytes int64) { chosen.Store(bytes) }

// Memory returns how many bytes of data may be held: by default, 75% of what
// the machine, its control group and GOMEMLIMIT allow the process.
func Memory() int64 {
	if bytes := chosen.Load(); bytes > 0 {
		return bytes
	}
	return min(machine(), debug.SetMemoryLimit(-1), math.MaxInt) / 4 * 3
}

// A Budget adds up what one file needs. The zero value is ready to use.
type Budget struct{ used float64 }

// Take reserves room for an array with elements of the given width in bytes,
// and returns the number of elements.
func (b *Budget) Take(width int, shape ...int) (int, error) {
	// float64 cannot overflow here, and is exact for any count that is accepted.
	count, extent := 1.0, 1.0
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("the shape %v is impossible; the file is damaged", shape)
		}
		count *= float64(n)
		extent *= float64(max(n, 1))
	}
	// An empty array is charged for its other dimensions: callers loop over them.
	need, allowed := b.used+extent*float64(width), float64(Memory())
	if need > allowed {
		return 0, fmt.Errorf("the data would take %s, past the memory limit of %s; if the file is sound, use less of it or raise --memory",
			size(need), size(allowed))
	}
	b.used += count * float64(width)
	return int(count), nil
}

// Measured data compresses far less than this: MNIST as doubles about 20 times.
// Deflate packs a run of zeros 230 to 1030 times, depending on its level.
const (
	maxRatio      = 200
	harmlessBytes = 256 << 20
)

// Expansion refuses a compression bomb: packed bytes that would grow both very
// large and out of all proportion.
func Expansion(packed, unpacked int64) error {
	if unpacked <= harmlessBytes || unpacked/maxRatio <= packed || unpacked <= chosen.Load() {
		return nil
	}
	return fmt.Errorf("%s would expand to %s, more than %d times as much, like a compression bomb; if you trust the file, allow that size with --memory",
		size(float64(packed)), size(float64(unpacked)), maxRatio)
}

func size(bytes float64) string {
	for _, unit := range []string{"bytes", "KiB", "MiB", "GiB"} {
		if bytes < 1000 {
			return fmt.Sprintf("%.3g %s", bytes, unit)
		}
		bytes /= 1024
	}
	return fmt.Sprintf("%.3g TiB", bytes)
}
