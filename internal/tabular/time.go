package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// A timeline is a set's rows from the earliest to the latest.
type timeline struct {
	order  []int
	starts []int // where in order a later time begins
}

// split tests the rows from ≤ i < to of the order, after training on all before them.
func (t timeline) split(from, to int) Split {
	return Split{slices.Sorted(slices.Values(t.order[:from])), slices.Sorted(slices.Values(t.order[from:to]))}
}

// HoldOutLatest sets aside about a share of the rows: the latest, by a column of dates or
// numbers. Rows of equal time stay together.
func (s *Set) HoldOutLatest(column string, share float64) (Split, error) {
	t, err := s.timeline(column)
	if err != nil {
		return Split{}, err
	}
	if len(t.starts) == 0 {
		return Split{}, s.inputs.Errorf("every row has the same time in %s, so none is later", message.Quote(column)).
			Advise("leave out %v", message.Time)
	}
	wanted := (1 - share) * float64(len(t.order))
	nearest := slices.MinFunc(t.starts, func(a, b int) int {
		return cmp.Compare(math.Abs(float64(a)-wanted), math.Abs(float64(b)-wanted))
	})
	return t.split(nearest, len(t.order)), nil
}

// TimeFolds orders the rows by a column of dates or numbers, or leaves them in
// order if column is "", and cuts them into k+1 runs. Each split tests one run
// after training on all before it. Rows of equal time stay together.
func (s *Set) TimeFolds(column string, k int) ([]Split, error) {
	t, err := s.timeline(column)
	if m := (*message.Message)(nil); errors.Is(err, errNotTimes) && errors.As(err, &m) {
		m.Advise("pass %v if the rows are in order of time", message.Ordered)
	}
	if err != nil {
		return nil, err
	}
	if err := checkFolds(k, len(t.starts), "later time"); err != nil {
		return nil, err
	}
	folds, starts := make([]Split, k), t.starts
	end, size := len(t.order), len(t.order)/(k+1)
	for i := k - 1; i >= 0; i-- {
		at, _ := slices.BinarySearch(starts, len(t.order)-(k-i)*size)
		at = max(i, min(at, len(starts)-1))
		folds[i] = t.split(starts[at], end)
		end, starts = starts[at], starts[:at]
	}
	return folds, nil
}

func (s *Set) timeline(column string) (timeline, error) {
	t := timeline{order: EvenRows(s.Rows(), s.Rows())}
	if column == "" {
		t.starts = t.order[min(1, len(t.order)):]
		return t, nil
	}
	times, err := s.times(column)
	if err != nil {
		return t, err
	}
	slices.SortStableFunc(t.order, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	for i := 1; i < len(t.order); i++ {
		if times[t.order[i]] != times[t.order[i-1]] {
			t.starts = append(t.starts, i)
		}
	}
	return t, nil
}

var errNotTimes = errors.New("needs dates or numbers")

func (s *Set) times(column string) ([]float64, error) {
	at, err := s.inputs.Find(column)
	if err != nil {
		return nil, err
	}
	info := s.inputs.Kind(at)
	categories := info.Format.Kind == notation.KindCategory
	if categories {
		info.Format.Kind = notation.KindNumber
	}
	times, err := s.inputs.ReadColumn(at, info.Format)
	if err != nil && categories {
		return nil, s.inputs.Errorf("an order in time %v, but %s holds categories", errNotTimes, s.inputs.label(at)).
			Advise("write them as dates, such as 2024-01")
	}
	if err = cmp.Or(info.Err, err); err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(times, math.IsNaN); row >= 0 {
		return nil, fmt.Errorf("%s: the row has no time in %s; fill the cell, or remove the row", s.inputs.Place(row),
			message.Quote(info.Name))
	}
	return times, nil
}

// ShufflingNotice says that rows drawn at random flatter a model, if a column of dates orders
// the rows. Otherwise it is nil. Unless the rows are all in memory, Time is no way out.
func (s *Set) ShufflingNotice(inMemory bool) *message.Message {
	for column := 0; column < s.inputs.Width() && s.inputs.array == nil; column++ {
		info := s.inputs.Kind(column)
		if info.Format.Kind != notation.KindDate {
			continue
		}
		if times, err := s.inputs.ReadColumn(column, info.Format); err != nil || !runOneWay(times) {
			continue
		}
		notice := message.New("the rows are in order of %s, and a score on shuffled rows flatters a model that will predict the future",
			s.inputs.label(column))
		if inMemory {
			return notice.Advise("%v validates on the latest rows", message.Time.To(s.inputs.Argument(column)))
		}
		return notice.Advise("%v can give later rows", message.Valid)
	}
	return nil
}

// runOneWay reports whether times rise or fall, but for one step in twenty: a log is a little
// out of order, and a file of several series starts again with each.
func runOneWay(times []float64) bool {
	var rises, falls int
	for i := 1; i < len(times); i++ {
		if times[i] > times[i-1] {
			rises++
		} else if times[i] < times[i-1] {
			falls++
		}
	}
	return max(rises, falls) >= 2 && 20*min(rises, falls) <= rises+falls
}
