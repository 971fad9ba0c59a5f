// Package limit decides how much may be held in memory, so that a size can be refused
// before it is allocated.
package limit

import (
	"fmt"
	"io"

	"github.com/mlp/mlp/internal/message"
)

// A Limit is how many bytes of data may be held. The zero Limit is the default; any
// other also lifts, up to its size, the refusal of files that expand suspiciously.
type Limit int64

// Bytes returns the limit, or the default. It is no more than the system allows.
func (l Limit) Bytes() int64 {
	if l > 0 {
		return min(int64(l), machine().bytes)
	}
	return Memory()
}

// Working returns the limit, less what the program's own code takes.
func (l Limit) Working() int64 { return Limit(l.Bytes()).lessProgram() }

func (l Limit) lessProgram() int64 { return int64(max(l-programBytes, l/4)) }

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

func size(bytes float64) string {
	for _, unit := range []string{"bytes", "KiB", "MiB", "GiB"} {
		if bytes < 1000 {
			return fmt.Sprintf("%.3g %s", bytes, unit)
		}
		bytes /= 1024
	}
	return fmt.Sprintf("%.3g TiB", bytes)
}
