package data

import (
	"fmt"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// A Task is a string that says what a model predicts.
type Task = infer.Task

// The tasks.
const (
	Classify   Task = infer.Classify   // "classify": one class a row
	Regress    Task = infer.Regress    // "regress": one number a target column
	Multilabel Task = infer.Multilabel // "multilabel": yes or no for each target column
)

// A Set is rows of inputs with their targets, and perhaps a weight each. Rows
// with no target are not part of it.
type Set tabular.Set

func asSet(s *tabular.Set, err error) (*Set, error) { return (*Set)(s), err }

func (s *Set) inner() *tabular.Set { return (*tabular.Set)(s) }

// Classes returns the set that predicts a column's values as classes.
func (t *Table) Classes(column string) (*Set, error) { return t.Set(Classify, column) }

// Values returns the set that predicts the numbers in the given columns.
func (t *Table) Values(columns ...string) (*Set, error) { return t.Set(Regress, columns...) }

// Labels returns the set that predicts yes or no for each of the given columns.
func (t *Table) Labels(columns ...string) (*Set, error) { return t.Set(Multilabel, columns...) }

// Set returns the set that predicts the given columns from all the others.
// With no column it takes the last, and if task is "" it infers one; a notice
// says so.
func (t *Table) Set(task Task, columns ...string) (*Set, error) {
	return asSet(tabular.Of(t).Set(task, columns...))
}

// NewSet pairs the rows of two tables. If task is "" it infers one.
func NewSet(inputs, targets *Table, task Task) (*Set, error) {
	return asSet(tabular.NewSet(tabular.Of(inputs), tabular.Of(targets), task))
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
		return nil, fmt.Errorf("there are %s of inputs, but %s", plaintext.Counted(n, "row"),
			plaintext.Counted(len(values), "value"))
	}
	targets, err := FromRows(values, len(values)/inputs.Rows())
	if err != nil {
		return nil, err
	}
	return NewSet(inputs, targets, Regress)
}

// Rows returns the number of rows.
func (s *Set) Rows() int { return s.inner().Rows() }

// Task returns what the set is for.
func (s *Set) Task() Task { return s.inner().Task() }

// Inputs returns the columns that are neither targets nor weights, including
// those that training leaves out.
func (s *Set) Inputs() *Table { return (*Table)(s.inner().Inputs()) }

// Targets returns the target columns.
func (s *Set) Targets() *Table { return (*Table)(s.inner().Targets()) }

// Classes returns the classes, sorted as numbers if they all are; for
// Multilabel, the labels in column order. A subset has those of its whole.
func (s *Set) Classes() []string { return s.inner().Classes() }

// Labels returns each row's index in Classes, or nil unless the task is Classify.
func (s *Set) Labels() []int32 { return s.inner().Labels() }

// Weights returns each row's weight, or nil if rows count equally.
func (s *Set) Weights() []float64 { return s.inner().Weights() }

// SourceRow returns a row's index in the whole table that the set was made from.
func (s *Set) SourceRow(row int) int { return s.inner().SourceRow(row) }

// Notices returns what was decided on the way from the file to this set. Those
// about training are omitted for a file that was read for a model.
func (s *Set) Notices() []string { return message.Library.Lines(s.inner().Notices()) }

// Subset returns a view of the given rows, which must exist. No cell is copied.
func (s *Set) Subset(rows []int) *Set { return (*Set)(s.inner().Subset(rows)) }

// WithWeights returns the set with a weight, zero or more, for each row.
func (s *Set) WithWeights(weights []float64) (*Set, error) {
	return asSet(s.inner().WithWeights(weights))
}

// WithWeightColumn returns the set with one of its inputs as the weights instead.
func (s *Set) WithWeightColumn(column string) (*Set, error) {
	return asSet(s.inner().WithWeightColumn(column))
}

// Take returns the set without one of its inputs, such as the column that
// GroupFolds went by, and that column as a table.
func (s *Set) Take(column string) (rest *Set, taken *Table, err error) {
	set, table, err := s.inner().Take(column)
	return (*Set)(set), (*Table)(table), err
}
