package tabular

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

// A Split is two ascending lists of a set's rows, for Subset.
type Split struct{ Train, Test []int }

// HoldOut sets aside a share of the rows, and of each class, at random. Every
// class keeps a row to train on, so Test may be smaller than asked, or empty.
func (s *Set) HoldOut(share float64, seed uint64) (Split, error) {
	if !(share >= 0 && share < 1) {
		return Split{}, fmt.Errorf("the share to hold out must be at least 0 and below 1, not %v", share)
	}
	fold := make([]int, s.Rows())
	seen, held := 0, 0
	for _, rows := range s.strata(seed) {
		// Rounding the running total spreads the remainders over the classes.
		seen += len(rows)
		n := max(0, min(int(math.Round(share*float64(seen)))-held, int(math.Ceil(share*float64(len(rows)))),
			len(rows)-1))
		for _, row := range rows[:n] {
			fold[row] = 1
		}
		held += n
	}
	return splitAt(fold, 1), nil
}

// Folds returns k splits that test each row once. Classes are spread evenly.
func (s *Set) Folds(k int, seed uint64) ([]Split, error) {
	if err := checkFolds(k, s.Rows(), "row"); err != nil {
		return nil, err
	}
	fold := make([]int, s.Rows())
	for i, row := range slices.Concat(s.strata(seed)...) {
		fold[row] = i % k
	}
	return splits(fold, k), nil
}

// GroupFolds returns k splits of about equal size in which rows that share a
// value in an input column are never on both sides.
func (s *Set) GroupFolds(column string, k int, seed uint64) ([]Split, error) {
	at, err := s.inputs.Find(column)
	if err != nil {
		return nil, err
	}
	names, codes := s.inputs.Categories(at, Format{})
	if err := checkFolds(k, len(names), "group"); err != nil {
		return nil, err
	}
	groups := groupRows(codes, len(names))
	shuffle(newRandom(seed), groups)
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	fold, sizes := make([]int, s.Rows()), make([]int, k)
	for _, rows := range groups {
		smallest := slices.Index(sizes, slices.Min(sizes))
		sizes[smallest] += len(rows)
		for _, row := range rows {
			fold[row] = smallest
		}
	}
	return splits(fold, k), nil
}

func checkFolds(k, units int, unit string) error {
	if k < 2 {
		return fmt.Errorf("there must be at least 2 folds, not %d", k)
	}
	if k > units {
		return message.New("%d folds are too many for %s", k, plaintext.Counted(units, unit)).
			Advise("pass fewer %v", message.Folds)
	}
	return nil
}

// strata returns each class's rows, shuffled; for other tasks, all rows as one.
func (s *Set) strata(seed uint64) [][]int {
	labels := s.labels
	if labels == nil {
		labels = make([]int32, s.Rows())
	}
	strata, random := groupRows(labels, max(1, len(s.classes))), newRandom(seed)
	for _, rows := range strata {
		shuffle(random, rows)
	}
	return strata
}

func groupRows(codes []int32, groups int) [][]int {
	rows := make([][]int, groups)
	for row, code := range codes {
		rows[code] = append(rows[code], row)
	}
	return rows
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x73706c6974)) }

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func splits(fold []int, k int) []Split {
	all := make([]Split, k)
	for i := range all {
		all[i] = splitAt(fold, i)
	}
	return all
}

func splitAt(fold []int, tested int) (split Split) {
	for row, f := range fold {
		if f == tested {
			split.Test = append(split.Test, row)
		} else {
			split.Train = append(split.Train, row)
		}
	}
	return split
}
