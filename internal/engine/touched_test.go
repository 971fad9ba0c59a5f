package engine

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGroupingKeepsEachInputsEntriesInTheBatchsOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var touched Touched
	for _, inputs := range []int32{math.MaxInt32, 1, 2, 1024, 1025, 1 << 20, 1<<20 + 1} {
		// Few inputs, so that they recur, from all over the range.
		used := []int32{0, inputs - 1}
		for range 40 {
			used = append(used, random.Int32N(inputs))
		}
		var rows SparseRows
		for row := range 30 {
			var indices []int32
			var values []float32
			for range row % 9 {
				indices, values = append(indices, used[random.IntN(len(used))]), append(values, random.Float32())
			}
			rows.Append(indices, values)
		}
		batch, positions, values := make([]int32, 50), map[int32][]int32{}, map[int32][]float32{}
		for position := range batch {
			batch[position] = random.Int32N(30)
			indices, its := rows.Row(int(batch[position]))
			for i, input := range indices {
				positions[input] = append(positions[input], int32(position))
				values[input] = append(values[input], its[i])
			}
		}

		touched.Group(&rows, batch)
		if want := slices.Sorted(maps.Keys(positions)); !slices.Equal(touched.Inputs, want) {
			t.Fatalf("the inputs are %v, want %v", touched.Inputs, want)
		}
		for i, input := range touched.Inputs {
			at, its := touched.ByInput.Row(i)
			if !slices.Equal(at, positions[input]) || !slices.Equal(its, values[input]) {
				t.Errorf("input %d has %v at %v, want %v at %v", input, its, at, values[input], positions[input])
			}
		}
	}
}
