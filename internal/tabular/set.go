package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

// A Set is rows of inputs with their targets, and perhaps a weight each. Rows
// with no target are not part of it.
type Set struct {
	inputs, targets *Table
	task            infer.Task
	classes         []string
	labels          []int32
	weights         []float64
	weightColumn    string // that they came from, if any
	notices         []*message.Message
}

// OfSet converts a *data.Set, as Of does a table.
type OfSet = *Set

// Set returns the set that predicts the given columns from all the others.
// With no column it takes the last, and with no task it infers one; a notice
// says so.
func (t *Table) Set(task infer.Task, columns ...string) (*Set, error) {
	if err := t.needRows(); err != nil {
		return nil, err
	}
	at, err := t.FindTargets(columns)
	if err != nil {
		return nil, err
	}
	var notices []*message.Message
	if len(columns) == 0 {
		notices = append(notices, message.New("the target is the last column, %s", t.label(at[0])).
			Advise("%v names another", message.Target))
	}
	targets, inputs := t.passOverTotals().pick(at)
	set, err := newSet(inputs, targets, task, notices)
	if err == nil && len(columns) == 0 && set.task == infer.Classify && t.outline.Options.Expect == nil {
		if lone, most := infer.MostClassesAreLone(set.classSizes()); most {
			return nil, t.Errorf("the last column, %s, is not likely to be the target: of its %s, %s are on one row each",
				t.label(at[0]), plaintext.Counted(len(set.classes), "value"), plaintext.Thousands(lone)).
				Advise("name the column to predict with %v", message.Target.To(message.AnyColumn))
		}
	}
	return set, err
}

// NewSet pairs the rows of two tables. With no task it infers one.
func NewSet(inputs, targets *Table, task infer.Task) (*Set, error) {
	if inputs == nil || targets == nil {
		return nil, errors.New("a set needs both inputs and targets")
	}
	if inputs, targets = inputs.passOverTotals(), targets.passOverTotals(); inputs.Rows() != targets.Rows() {
		return nil, inputs.Errorf("the inputs are %d×%d, but the targets are %d×%d; both need one row for each example",
			inputs.Rows(), inputs.Width(), targets.Rows(), targets.Width())
	}
	if err := inputs.needRows(); err != nil {
		return nil, err
	}
	if targets.Width() == 0 || targets.Width() > infer.MaxClasses {
		return nil, targets.Errorf("the targets have %s; there must be from 1 to 65,536",
			plaintext.Counted(targets.Width(), "column"))
	}
	return newSet(inputs, targets, task, targets.Notices())
}

func (t *Table) needRows() error {
	switch {
	case t.Rows() > 0:
		return nil
	case t.zero():
		return errors.New("there is no table")
	case t.Named():
		return t.Errorf("there is a header, but there are no rows")
	}
	return t.Errorf("there are no rows")
}

// ErrNoTarget marks the notice of rows that a set passes over.
var ErrNoTarget = errors.New("no target")

func newSet(inputs, targets *Table, task infer.Task, notices []*message.Message) (*Set, error) {
	s := &Set{inputs: inputs, targets: targets, task: task, notices: append(inputs.Notices(), notices...)}
	if task == "" {
		if err := s.inferTask(); err != nil {
			return nil, err
		}
	}
	kept, err := s.readTargets()
	if err != nil {
		return nil, err
	}
	if len(kept) == 0 {
		return nil, targets.Errorf("no row has a target in %s", message.QuoteList(targets.Names())).
			Advise("%v names another column", message.Target)
	}
	lacking := s.Rows() - len(kept)
	if lacking > 0 {
		s = s.Subset(kept)
	}
	if p := s.profile(); p != nil {
		lacking = s.lackingInProfile(p)
	}
	if lacking > 0 {
		s.notices = append(s.notices, message.New("skipped %s with %v", plaintext.Counted(lacking, "row"), ErrNoTarget))
	}
	return s, nil
}

// RowsWithTarget returns the rows that Set would keep, which may be none.
func (t *Table) RowsWithTarget(task infer.Task, columns []string) ([]int, error) {
	at, err := t.FindTargets(columns)
	if err != nil {
		return nil, err
	}
	targets, _ := t.pick(at)
	return (&Set{inputs: t, targets: targets, task: task}).readTargets()
}

// Rows returns the number of rows.
func (s *Set) Rows() int { return s.inputs.Rows() }

// Task returns what the set is for.
func (s *Set) Task() infer.Task { return s.task }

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
		return nil, fmt.Errorf("there are %s for %s", plaintext.Counted(len(weights), "weight"),
			plaintext.Counted(s.Rows(), "row"))
	}
	total := 0.0
	for row, weight := range weights {
		if math.IsNaN(weight) {
			return nil, message.New("the weight is missing; give the row one, or 0 to ignore it").
				At(s.inputs.Place(row))
		}
		if weight < 0 || math.IsInf(weight, 0) {
			return nil, message.New("the weight is %v, but must be finite and not negative", weight).
				At(s.inputs.Place(row))
		}
		total += weight
	}
	if total == 0 {
		return nil, s.inputs.Errorf("every row has a weight of 0")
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
	weights, err := taken.ReadColumn(0, numbers)
	if err != nil {
		return nil, err
	}
	view.weightColumn = taken.Argument(0)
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
