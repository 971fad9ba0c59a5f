// Package limit decides how much of a file may be held in memory, so that
// readers can refuse a claimed size before they allocate it.
package limit

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/mlp/mlp/internal/message"
)

// A Limit is how many bytes of data may be held. The zero Limit is the default; any
// other also lifts, up to its size, the refusal of files that expand suspiciously.
type Limit int64

var machine = sync.OnceValue(machineMemory)

// Memory returns the default: 75% of what the machine, its control group and GOMEMLIMIT allow the process.
func Memory() int64 { return min(machine(), debug.SetMemoryLimit(-1), math.MaxInt) / 4 * 3 }

// Bytes returns the limit, or the default.
func (l Limit) Bytes() int64 {
	if l > 0 {
		return int64(l)
	}
	return Memory()
}

// Working returns the limit, less what the program's own code takes.
func (l Limit) Working() int64 { return max(l.Bytes()-32<<20, l.Bytes()/4) }

// A File carries a limit to the reader of a format, whose arguments have no place for one.
// It has whichever of the two ways of reading that reader takes.
type File struct {
	io.Reader
	io.ReaderAt
	Limit Limit
}

// Of returns the limit of a File, and the default for any other reader.
func Of(reader any) Limit {
	file, _ := reader.(File)
	return file.Limit
}

// A Budget adds up what one file needs.
type Budget struct {
	Limit Limit
	used  float64
}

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
	need, allowed := b.used+extent*float64(width), float64(b.Limit.Bytes())
	if need > allowed {
		return 0, message.New("the data would take %s, past the memory limit of %s", size(need), size(allowed)).
			Advise("if the file is sound, use less of it%v", orRaise)
	}
	b.used += count * float64(width)
	return int(count), nil
}

var orRaise = message.Optional(" or raise %v", message.FileMemory)

// ErrOutgrown is in the error of a Watch.
var ErrOutgrown = errors.New("the data is past the memory limit")

// Watch returns a check on data of unknown size. It compares with the limit how much
// the live heap has grown from now, as of the last collection.
func (l Limit) Watch() func() error {
	start := liveBytes()
	return func() error {
		if liveBytes()-start > l.Bytes() {
			return message.New("%v of %s", ErrOutgrown, size(float64(l.Bytes()))).Advise("use less of it%v", orRaise)
		}
		return nil
	}
}

func liveBytes() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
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
