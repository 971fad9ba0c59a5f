package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp/internal/plaintext"
)

// A Task is what a model predicts.
type Task string

// The tasks.
const (
	Classify   Task = "classify"   // one class a row
	Regress    Task = "regress"    // one number a target column
	Multilabel Task = "multilabel" // yes or no for each target column
)

// A Set is rows of inputs with their targets, and perhaps a weight each. Rows
// with no target are not part of it.
type Set struct {
	inputs, targets *Table
	task            Task
	classes         []string
	labels          []int32
	weights         []float64
	notices         []string
}

// Set returns the set that predicts the given columns from all the others.
// With no column it takes the last, and with no task it infers one; a notice
// says so.
func (t *Table) Set(task Task, columns ...string) (*Set, error) {
	if err := t.needRows(); err != nil {
		return nil, err
	}
	at, err := t.findAll(columns)
	if err != nil {
		return nil, err
	}
	var notices []string
	if len(at) == 0 {
		last := t.Width() - 1
		for last > 0 && t.Dropped(last) {
			last--
		}
		if last < 0 {
			return nil, t.errorf("there are no columns")
		}
		at = []int{last}
		notices = []string{fmt.Sprintf("the target is the last column, %s; --target names another", t.label(t.sourceColumn(last)))}
	}
	targets, inputs := t.withoutTotals().pick(at)
	return newSet(inputs, targets, task, notices)
}

// NewSet pairs the rows of two tables. With no task it infers one.
func NewSet(inputs, targets *Table, task Task) (*Set, error) {
	if inputs == nil || targets == nil {
		return nil, errors.New("a set needs both inputs and targets")
	}
	if inputs, targets = inputs.withoutTotals(), targets.withoutTotals(); inputs.Rows() != targets.Rows() {
		return nil, inputs.errorf("the inputs are %d×%d, but the targets are %d×%d; both need one row for each example",
			inputs.Rows(), inputs.Width(), targets.Rows(), targets.Width())
	}
	if err := inputs.needRows(); err != nil {
		return nil, err
	}
	if targets.Width() == 0 || targets.Width() > maxClasses {
		return nil, targets.errorf("the targets have %s; there must be from 1 to 65,536", plaintext.Counted(targets.Width(), "column"))
	}
	return newSet(inputs, targets, task, targets.Notices())
}

// NewClassSet returns a set over row-major inputs, which it does not copy, and
// a label for each row.
func NewClassSet[L int | int32 | string](rows []float32, width int, labels []L) (*Set, error) {
	inputs, err := FromRows(rows, width)
	if err != nil {
		return nil, err
	}
	var targets *Table
	switch labels := any(labels).(type) {
	case []int:
		targets, err = FromRows(labels, 1)
	case []int32:
		targets, err = FromRows(labels, 1)
	case []string:
		targets, err = NewTable(Texts("label", labels))
	}
	if err != nil {
		return nil, err
	}
	return NewSet(inputs, targets, Classify)
}

// NewValueSet returns a set over row-major inputs and values, and copies
// neither. There may be several values for each row.
func NewValueSet(rows []float32, width int, values []float32) (*Set, error) {
	inputs, err := FromRows(rows, width)
	if err != nil {
		return nil, err
	}
	if n := inputs.Rows(); n == 0 || len(values) == 0 || len(values)%n != 0 {
		return nil, fmt.Errorf("there are %s of inputs, but %s", plaintext.Counted(n, "row"), plaintext.Counted(len(values), "value"))
	}
	targets, err := FromRows(values, len(values)/inputs.Rows())
	if err != nil {
		return nil, err
	}
	return NewSet(inputs, targets, Regress)
}

func (t *Table) needRows() error {
	switch {
	case t.Rows() > 0:
		return nil
	case t.zero():
		return errors.New("there is no table")
	case t.Named():
		return t.errorf("there is a header, but there are no rows")
	}
	return t.errorf("there are no rows")
}

func newSet(inputs, targets *Table, task Task, notices []string) (*Set, error) {
	s := &Set{inputs: inputs, targets: targets, task: task, notices: append(inputs.Notices(), notices...)}
	if task == "" {
		if err := s.inferTask(); err != nil {
			return nil, err
		}
	}
	kept, err := s.readTargets()
	switch {
	case err != nil:
		return nil, err
	case len(kept) == 0:
		return nil, targets.errorf("no row has a target in %s; --target names another column", quoteAll(targets.Names()))
	case len(kept) < s.Rows():
		s.notices = append(s.notices, fmt.Sprintf("skipped %s with no target", plaintext.Counted(s.Rows()-len(kept), "row")))
		return s.Subset(kept), nil
	}
	return s, nil
}

// Rows returns the number of rows.
func (s *Set) Rows() int { return s.inputs.Rows() }

// Task returns what the set is for.
func (s *Set) Task() Task { return s.task }

// Inputs returns the columns that are neither targets nor weights, including
// those that training leaves out.
func (s *Set) Inputs() *Table { return s.inputs }

// Targets returns the target columns.
func (s *Set) Targets() *Table { return s.targets }

// Classes returns the classes, sorted as numbers if they all are; for
// Multilabel, the labels in column order. A subset has those of its whole.
func (s *Set) Classes() []string { return slices.Clone(s.classes) }

// Labels returns each row's index in Classes, or nil unless the task is Classify.
func (s *Set) Labels() []int32 { return slices.Clone(s.labels) }

// Weights returns each row's weight, or nil if rows count equally.
func (s *Set) Weights() []float64 { return slices.Clone(s.weights) }

// SourceRow returns a row's place in the table that the set was made from.
func (s *Set) SourceRow(row int) int { return s.inputs.SourceRow(row) }

// Notices returns what was decided on the way from the file to this set. Those
// about training are omitted for a file that was read for a model.
func (s *Set) Notices() []string {
	if s.inputs.options.Expect != nil {
		return slices.Clone(s.notices)
	}
	return slices.Concat(s.notices, s.loneClasses(), s.inputs.columnNotices(), s.leaks())
}

// Subset returns a view of the given rows, which must exist. No cell is copied.
func (s *Set) Subset(rows []int) *Set {
	view := *s
	view.inputs, view.targets = s.inputs.Subset(rows), s.targets.Subset(rows)
	view.labels, view.weights = gather(s.labels, rows), gather(s.weights, rows)
	return &view
}

func gather[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// WithWeights returns the set with a weight, zero or more, for each row.
func (s *Set) WithWeights(weights []float64) (*Set, error) {
	if len(weights) != s.Rows() {
		return nil, fmt.Errorf("there are %s for %s", plaintext.Counted(len(weights), "weight"), plaintext.Counted(s.Rows(), "row"))
	}
	total := 0.0
	for row, weight := range weights {
		if math.IsNaN(weight) {
			return nil, fmt.Errorf("%s: the weight is missing; give the row one, or 0 to ignore it", s.inputs.Place(row))
		}
		if weight < 0 || math.IsInf(weight, 0) {
			return nil, fmt.Errorf("%s: the weight is %v, but must be finite and not negative", s.inputs.Place(row), weight)
		}
		total += weight
	}
	if total == 0 {
		return nil, s.inputs.errorf("every row has a weight of 0")
	}
	view := *s
	view.weights = slices.Clone(weights)
	return &view, nil
}

// WithWeightColumn returns the set with one of its inputs as the weights instead.
func (s *Set) WithWeightColumn(column string) (*Set, error) {
	view, taken, err := s.Take(column)
	if err != nil {
		return nil, err
	}
	weights, err := taken.ReadColumn(0, Format{Kind: KindNumber})
	if err != nil {
		return nil, err
	}
	return view.WithWeights(weights)
}

// Take returns the set without one of its inputs, and that column as a table.
func (s *Set) Take(column string) (rest *Set, taken *Table, err error) {
	at, err := s.inputs.Find(column)
	if err != nil {
		return nil, nil, err
	}
	view := *s
	taken, view.inputs = s.inputs.pick([]int{at})
	return &view, taken, nil
}

// columnClasses names a class or a label after each target column.
func (s *Set) columnClasses() []string {
	names := s.targets.Names()
	for i := 0; i < len(names) && !s.targets.Named(); i++ {
		names[i] = strconv.Itoa(i)
	}
	return names
}
