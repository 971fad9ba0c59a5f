package rows

import (
	"cmp"
	"fmt"
	"os"
	"unsafe"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/infer"
)

// A cache holds encoded rows in temporary files: inputs, labels, targets and weights,
// each as it lies in memory. Where the system allows, the files have no name, and so
// are gone however the process ends.
type cache struct {
	rows   int
	files  [4]*os.File
	widths [4]int // bytes in a row
	sparse sparseCache
}

func bytesOf[T float32 | int32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

func fields(rows engine.Rows) [4][]byte {
	return [4][]byte{bytesOf(rows.Inputs), bytesOf(rows.Labels), bytesOf(rows.Targets), bytesOf(rows.Weights)}
}

// add appends n rows, which must be as wide as those before.
func (c *cache) add(rows engine.Rows, n int) error {
	for i, field := range fields(rows) {
		if len(field) == 0 {
			continue
		}
		c.widths[i] = len(field) / n
		if err := appendTo(&c.files[i], field); err != nil {
			return err
		}
	}
	c.rows += n
	return c.sparse.add(rows.Sparse)
}

// appendTo writes to a temporary file, which it first makes if there is none.
func appendTo(file **os.File, bytes []byte) (err error) {
	if *file == nil {
		if *file, err = os.CreateTemp("", "mlp-cache-*"); err != nil {
			return cacheError(err)
		}
		_ = os.Remove((*file).Name()) // Windows refuses until Close
	}
	if _, err := (*file).Write(bytes); err != nil {
		return cacheError(err)
	}
	return nil
}

func cacheError(err error) error {
	return fmt.Errorf("cannot keep the encoded rows on disk: %w; set TMPDIR to a directory with room for them", err)
}

// close removes the files.
func (c *cache) close() {
	for i := range c.files {
		remove(&c.files[i])
	}
	c.sparse.close()
}

func remove(file **os.File) {
	if f := *file; f != nil {
		_ = f.Close() // the content is not wanted
		_ = os.Remove(f.Name())
	}
	*file = nil
}

// A span is the rows at some consecutive positions of an epoch.
//
// The cache's first Of rows are cut into Stretches, which the positions visit in
// turn. Each stretch is read round from a random row. So a span has a block from
// every part of the files, and is a fair sample even if those are sorted. The turns go
// by the golden ratio, so that this holds for fewer rows than stretches too.
type span struct {
	From, To, Of int
	Stretches    int    // a power of two
	Turn         uint64 // decides the first rows; 0 begins each stretch at its start
}

// read returns a span's rows, in the memory of old if that is large enough.
func (c *cache) read(w span, old engine.Rows) (engine.Rows, error) {
	n := w.To - w.From
	rows := engine.Rows{
		Inputs: resized(old.Inputs, n, c.widths[0]), Labels: resized(old.Labels, n, c.widths[1]),
		Targets: resized(old.Targets, n, c.widths[2]), Weights: resized(old.Weights, n, c.widths[3]),
	}
	rows.Sparse = old.Sparse
	rows.Sparse.Reset()
	into, start := fields(rows), 0
	for place := range w.Stretches {
		stretch := place * (int(0.618*float64(w.Stretches)) | 1) % w.Stretches // its turn
		visits := func(positions int) int { return (positions + w.Stretches - 1 - stretch) / w.Stretches }
		length, first := visits(w.Of), visits(w.From)
		count := visits(w.To) - first
		if length == 0 {
			continue
		}
		if w.Turn != 0 {
			first += int(infer.Mix(infer.Mix(w.Turn)+uint64(stretch)) % uint64(length))
		}
		first %= length
		straight := min(count, length-first)
		if err := cmp.Or(c.readRun(&into, start+first, straight), c.readRun(&into, start, count-straight),
			c.sparse.appendRun(&rows.Sparse, start+first, straight), c.sparse.appendRun(&rows.Sparse, start, count-straight)); err != nil {
			return rows, fmt.Errorf("cannot read the encoded rows back: %w", err)
		}
		start += length
	}
	return rows, nil
}

// readRun fills the start of into with n rows, and moves past them.
func (c *cache) readRun(into *[4][]byte, first, n int) error {
	for i, width := range c.widths {
		if n*width > 0 {
			if _, err := c.files[i].ReadAt(into[i][:n*width], int64(first)*int64(width)); err != nil {
				return err
			}
			into[i] = into[i][n*width:]
		}
	}
	return nil
}

func resized[T float32 | int32](old []T, rows, bytes int) []T {
	switch n := rows * bytes / 4; {
	case bytes == 0:
		return nil
	case n > cap(old) || old == nil:
		return make([]T, n, n+n/64) // the next may be a few rows longer
	default:
		return old[:n]
	}
}
