package plot

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// sample returns at most count of the indices below n, in random order.
func sample(n, count int, seed uint64) []int {
	return rand.New(rand.NewPCG(seed, 0)).Perm(n)[:min(n, count)]
}

// highest returns the indices of at most count scores, the highest first.
func highest(scores []float64, count int) []int {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order[:min(len(order), count)]
}

// pick returns the items at the given indices.
func pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = items[index]
	}
	return picked
}
