package cpu

import (
	"slices"

	"github.com/mlp/mlp/internal/engine"
)

// sharedBatch is the sparse part of a batch that is spread over engines. They exchange
// its entries and its first layer's deltas, which are far fewer numbers than the gradient
// of the weights that it touches, and each then makes the whole update.
//
// A sum does for that: each engine writes its own part of a message and leaves zeros
// elsewhere. Whole numbers go as two halves of 16 bits, which float32 holds exactly.
type sharedBatch struct {
	rows      engine.SparseRows
	positions []int32 // 0, 1, …: the batch, among rows
	message   []float32
}

// A summer adds up all the engines' slices in place.
type summer = func([]float32) error

const (
	countFloats = 2
	entryFloats = countFloats + 1 // an index and a value
)

func putCount(dst []float32, n int) { dst[0], dst[1] = float32(n>>16), float32(n&0xffff) }

func countAt(src []float32) int { return int(src[0])<<16 | int(src[1]) }

// resized returns a slice of n elements, in the same memory if it can.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// exchange completes the phase's deltas and fills b, given the engine's own rows of the batch.
func (b *sharedBatch) exchange(s *sparsePhase, own []int32, before, after int, sum summer) error {
	rows, source := before+len(own)+after, &s.e.parts[engine.Train].Sparse

	// First the deltas, and each row's number of entries.
	deltas, width := s.deltas.Data, s.deltas.Stride
	b.message = resized(b.message, len(deltas)+rows*countFloats)
	clear(b.message)
	copy(b.message[before*width:], deltas[before*width:][:len(own)*width])
	counts := b.message[len(deltas):]
	for i, row := range own {
		indices, _ := source.Row(int(row))
		putCount(counts[(before+i)*countFloats:], len(indices))
	}
	if err := sum(b.message); err != nil {
		return err
	}
	copy(deltas, b.message)
	b.rows.Starts, b.positions = resized(b.rows.Starts, rows+1), resized(b.positions, rows)
	for i := range rows {
		b.rows.Starts[i+1], b.positions[i] = b.rows.Starts[i]+countAt(counts[i*countFloats:]), int32(i)
	}
	return b.exchangeEntries(source, own, b.rows.Starts[before], sum)
}

// exchangeEntries fills b.rows, whose Starts are known. The engine's own entries go from at on.
func (b *sharedBatch) exchangeEntries(source *engine.SparseRows, own []int32, at int, sum summer) error {
	entries := b.rows.Entries()
	b.rows.Indices, b.rows.Values = resized(b.rows.Indices, entries), resized(b.rows.Values, entries)
	if entries == 0 {
		return nil
	}
	b.message = resized(b.message, entries*entryFloats)
	clear(b.message)
	rest := b.message[at*entryFloats:]
	for _, row := range own {
		indices, values := source.Row(int(row))
		for i, index := range indices {
			putCount(rest, int(index))
			rest[countFloats] = values[i]
			rest = rest[entryFloats:]
		}
	}
	if err := sum(b.message); err != nil {
		return err
	}
	for i := range entries {
		entry := b.message[i*entryFloats:]
		b.rows.Indices[i], b.rows.Values[i] = int32(countAt(entry)), entry[countFloats]
	}
	return nil
}
