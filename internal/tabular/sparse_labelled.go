package tabular

import (
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
)

// This file has the sparse table of a LIBSVM file: its features are named by their numbers,
// and its last column is a table of its own, since labels may be text.

// FeatureName returns the name of the column of a numbered feature.
func FeatureName(number int) string { return "x" + strconv.Itoa(number) }

// FeatureNumber is the inverse of FeatureName. It takes either case.
func FeatureNumber(name string) (number int, ok bool) {
	digits, isFeature := strings.CutPrefix(strings.ToLower(name), "x")
	parsed, err := strconv.ParseUint(digits, 10, 31)
	return int(parsed), isFeature && err == nil
}

// A FeatureRange is the features that a table has columns for.
type FeatureRange struct {
	First, Count int
	MostlyZero   bool // whether the whole file is
}

// Labelled returns a table of the matrix, whose columns are the features' numbers, and a table
// of one column that is no view. Names, lines and notices are those of the labels.
func (s *Sparse) Labelled(labels *Table, r FeatureRange) *Table {
	cells := &sparseCells{Sparse: s, numbered: true, labels: labels}
	return (&Table{source: &source{
		outline: infer.Outline{Name: labels.Name(), Options: labels.outline.Options},
		height:  s.rows(), lines: labels.lines, notes: labels.notes,
	}}).withCells(cells.over(r))
}

func (c *sparseCells) over(r FeatureRange) *sparseCells {
	changed := *c
	changed.first, changed.features, changed.mostlyZero = r.First, r.Count, r.MostlyZero
	return &changed
}

func (t *Table) withCells(cells *sparseCells) *Table {
	return t.with(func(s *source) {
		s.array, s.width = &Array{shape: []int{s.height, cells.stride()}, values: cells}, cells.stride()
	})
}

// Features returns the range of a table of numbered features, and whether it is one.
func (t *Table) Features() (r FeatureRange, numbered bool) {
	c := t.sparse()
	if c == nil || !c.numbered {
		return r, false
	}
	return FeatureRange{c.first, c.features, c.mostlyZero}, true
}

// WithFeatures returns a labelled table with columns for another range of features.
func (t *Table) WithFeatures(r FeatureRange) *Table { return t.withCells(t.sparse().over(r)) }

// Labels returns the last column of a table made by Labelled, and for any other table nil.
func (t *Table) Labels() *Table {
	c := t.sparse()
	if c == nil || c.labels == nil || t.columns != nil {
		return nil
	}
	return &Table{c.labels.source, t.rows, []int{0}}
}

// WithLabels returns a labelled table with the same labels, read in another way.
func (t *Table) WithLabels(labels *Table) *Table {
	cells := *t.sparse()
	cells.labels = &Table{source: labels.source}
	return t.withCells(&cells)
}

// pickLabels is pick for the labels, without a list of the millions of other columns.
func (t *Table) pickLabels() (labels, features *Table) {
	cells := *t.sparse()
	cells.labels = nil
	labels = t.Labels().with(func(s *source) { s.columnsBefore = cells.features })
	return labels, t.withCells(&cells).with(func(s *source) { s.columnsAfter = 1 })
}

// columnName returns the name of one of the source's columns.
func (t *Table) columnName(at int) string {
	switch c := t.sparse(); {
	case c == nil || !c.numbered:
		return t.outline.ColumnName(at)
	case at == c.features:
		return c.labels.outline.ColumnName(0)
	default:
		return FeatureName(c.first + at)
	}
}

// ColumnName returns one of Names.
func (t *Table) ColumnName(column int) string { return t.columnName(t.sourceColumn(column)) }

// matchSparse is Match for all the columns of a sparse table, without making their names.
func (t *Table) matchSparse(names []string) []int {
	found := make([]int, len(names))
	for i, name := range names {
		found[i] = t.sparse().find(name)
	}
	return found
}

// find returns the column that has a name, or -1.
func (c *sparseCells) find(name string) int {
	if c.labels != nil && c.labels.Match([]string{name})[0] == 0 {
		return c.features
	}
	column := -1
	if number, ok := FeatureNumber(name); ok && c.numbered {
		column = number - c.first
	} else if digits, ok := strings.CutPrefix(name, "column "); ok && !c.numbered {
		number, _ := strconv.Atoi(digits)
		column = number - 1
	}
	if column < 0 || column >= c.features {
		return -1
	}
	return column
}

// listNames lists the columns for a message.
func (t *Table) listNames() string {
	if t.IsSparse() && t.Width() > 2 {
		last := t.Width() - 1
		return message.Quote(t.ColumnName(0)) + " to " + message.QuoteList([]string{t.ColumnName(last - 1), t.ColumnName(last)})
	}
	return message.QuoteList(t.Names())
}
