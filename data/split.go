package data

import "github.com/mlp/mlp/internal/tabular"

// A Split is two ascending lists of a set's rows, for Subset.
type Split struct{ Train, Test []int }

func asSplits(folds []tabular.Split, err error) (splits []Split, _ error) {
	for _, fold := range folds {
		splits = append(splits, Split(fold))
	}
	return splits, err
}

// HoldOut sets aside a share of the rows, and of each class, at random. Every
// class keeps a row to train on, so Test may be smaller than asked, or empty.
func (s *Set) HoldOut(share float64, seed uint64) (Split, error) {
	split, err := s.inner().HoldOut(share, seed)
	return Split(split), err
}

// Folds returns k splits that test each row once. Classes are spread evenly.
func (s *Set) Folds(k int, seed uint64) ([]Split, error) { return asSplits(s.inner().Folds(k, seed)) }

// GroupFolds returns k splits of about equal size in which rows that share a
// value in an input column are never on both sides.
func (s *Set) GroupFolds(column string, k int, seed uint64) ([]Split, error) {
	return asSplits(s.inner().GroupFolds(column, k, seed))
}

// TimeFolds orders the rows by a column of dates or numbers, or leaves them in
// order if column is "", and cuts them into k+1 runs. Each split tests one run
// after training on all before it. Rows of equal time stay together.
func (s *Set) TimeFolds(column string, k int) ([]Split, error) {
	return asSplits(s.inner().TimeFolds(column, k))
}
