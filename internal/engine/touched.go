package engine

import (
	"math/bits"
	"slices"
)

// Touched is a batch's sparse entries grouped by input: the rows of its transpose that
// are not empty. The gradient of an input's weights is Σ value·delta[position] over its
// entries, so each can be summed by one thread, in one order.
type Touched struct {
	Inputs []int32 // rising
	// ByInput has a row for each of Inputs, whose indices are positions in the batch, in order.
	ByInput SparseRows

	entries, spare []entry
}

type entry struct {
	input, position int32
	value           float32
}

// Reserve makes room, so that Group allocates nothing for so many entries.
func (t *Touched) Reserve(entries int) {
	t.entries, t.spare = slices.Grow(t.entries[:0], entries), slices.Grow(t.spare[:0], entries)
	t.Inputs = slices.Grow(t.Inputs[:0], entries)
	t.ByInput.Starts = slices.Grow(t.ByInput.Starts[:0], entries+1)
	t.ByInput.Indices = slices.Grow(t.ByInput.Indices[:0], entries)
	t.ByInput.Values = slices.Grow(t.ByInput.Values[:0], entries)
}

// Group replaces what t holds by the entries of a batch of rows.
func (t *Touched) Group(rows *SparseRows, batch []int32) {
	count := 0
	for _, row := range batch {
		count += rows.Starts[row+1] - rows.Starts[row]
	}
	t.Reserve(count)
	entries, allBits := t.entries, int32(0)
	for position, row := range batch {
		indices, values := rows.Row(int(row))
		for i, input := range indices {
			entries = append(entries, entry{input, int32(position), values[i]})
			allBits |= input
		}
	}
	entries = sortByInput(entries, t.spare[:count], bits.Len32(uint32(allBits)))

	inputs, starts := t.Inputs, t.ByInput.Starts
	positions, values := t.ByInput.Indices[:count], t.ByInput.Values[:count]
	for i, e := range entries {
		if i == 0 || e.input != entries[i-1].input {
			inputs, starts = append(inputs, e.input), append(starts, i)
		}
		positions[i], values[i] = e.position, e.value
	}
	t.Inputs, t.ByInput = inputs, SparseRows{append(starts, count), positions, values}
}

// sortByInput is a stable radix sort, for inputs of so many bits. The result is in one of the two slices.
func sortByInput(entries, spare []entry, inputBits int) []entry {
	const digitBits, digitMask = 10, 1<<10 - 1
	for shift := uint(0); shift < uint(inputBits); shift += digitBits {
		var places [digitMask + 1]int
		for _, e := range entries {
			places[e.input>>shift&digitMask]++
		}
		total := 0
		for digit := range places {
			places[digit], total = total, total+places[digit]
		}
		for _, e := range entries {
			digit := e.input >> shift & digitMask
			spare[places[digit]] = e
			places[digit]++
		}
		entries, spare = spare, entries
	}
	return entries
}
