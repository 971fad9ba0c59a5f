package rows

import (
	"cmp"
	"os"
	"slices"
	"unsafe"

	"github.com/mlp/mlp/internal/engine"
)

// A sparseCache is the part of a cache that holds sparse rows, whose lengths differ. Its files
// have the start of each row and then the end of the last, the indices, and the values.
type sparseCache struct {
	starts, indices, values *os.File
	entries                 int
}

const intBytes = int(unsafe.Sizeof(0))

func startBytes(starts []int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(starts))), intBytes*len(starts))
}

func (c *sparseCache) files() []**os.File { return []**os.File{&c.starts, &c.indices, &c.values} }

// add appends rows whose Starts begin at 0.
func (c *sparseCache) add(rows engine.SparseRows) (err error) {
	if rows.Len() == 0 {
		return nil
	}
	starts := slices.Clone(rows.Starts)
	for i := range starts {
		starts[i] += c.entries
	}
	if c.starts != nil {
		starts = starts[1:]
	}
	c.entries += rows.Entries()
	for i, field := range [][]byte{startBytes(starts), bytesOf(rows.Indices), bytesOf(rows.Values)} {
		if err := appendTo(c.files()[i], field); err != nil {
			return err
		}
	}
	return nil
}

// appendRun adds n rows of the cache to some rows, if it has sparse ones.
func (c *sparseCache) appendRun(rows *engine.SparseRows, first, n int) error {
	if c.starts == nil || n == 0 {
		return nil
	}
	// The first start that is read takes the place of the end of the rows so far.
	last, held := rows.Len(), len(rows.Indices)
	rows.Starts = slices.Grow(rows.Starts[:last], n+1)[:last+n+1]
	starts := rows.Starts[last:]
	if _, err := c.starts.ReadAt(startBytes(starts), int64(first)*int64(intBytes)); err != nil {
		return err
	}
	from, count := starts[0], starts[n]-starts[0]
	for i := range starts {
		starts[i] += held - from
	}
	rows.Indices = slices.Grow(rows.Indices, count)[:held+count]
	rows.Values = slices.Grow(rows.Values, count)[:held+count]
	_, badIndices := c.indices.ReadAt(bytesOf(rows.Indices[held:]), 4*int64(from))
	_, badValues := c.values.ReadAt(bytesOf(rows.Values[held:]), 4*int64(from))
	return cmp.Or(badIndices, badValues)
}

func (c *sparseCache) close() {
	for _, f := range c.files() {
		remove(f)
	}
}
