package tabular

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
)

// Find returns the column with the given name, or the given number from 1.
// Names are matched as by Match.
func (t *Table) Find(column string) (int, error) {
	if at := t.Match([]string{column})[0]; at >= 0 {
		return at, nil
	}
	number, err := strconv.Atoi(column)
	if err != nil && !t.Named() {
		return 0, t.Errorf("there is no column %s, as there is no header", message.Quote(column)).
			Advise("give its number, from 1 to %d", t.width).Advise("pass %v", message.Header.To(infer.HeaderYes))
	}
	if err != nil {
		return 0, t.Errorf("there is no column %s; the columns are %s", message.Quote(column),
			t.listNames())
	}
	for at := range t.Width() {
		if t.sourceColumn(at) == number-1 {
			return at, nil
		}
	}
	return 0, t.Errorf("there is no column %d; they count from 1 to %d", number, t.width)
}

// Match returns the column that has each name, or -1, as infer.MatchNames does.
func (t *Table) Match(names []string) []int {
	if t.IsSparse() && t.columns == nil {
		return t.matchSparse(names)
	}
	normal := make([]string, len(names))
	for i, name := range names {
		normal[i] = t.normal(name)
	}
	return infer.MatchNames(t.Names(), normal)
}

func (s *source) normal(text string) string {
	if s.normalize == nil {
		return text
	}
	return s.normalize(text)
}

// FindTargets finds distinct columns. With none given, it takes the file's last that is not dropped.
func (t *Table) FindTargets(columns []string) (found []int, _ error) {
	for _, column := range columns {
		at, err := t.Find(column)
		if err != nil {
			return nil, err
		}
		if slices.Contains(found, at) {
			return nil, fmt.Errorf("%s is given twice", t.label(at))
		}
		found = append(found, at)
	}
	if found != nil {
		return found, nil
	}
	if t.Width() == 0 {
		return nil, t.Errorf("there are no columns")
	}
	last := t.Width() - 1
	for last > 0 && (t.Dropped(last) || t.array == nil && t.outline.Given[t.sourceColumn(last)].Header.FromPath) {
		last--
	}
	return []int{last}, nil
}

// Argument names a column as the options and Find take it.
func (t *Table) Argument(column int) string { return t.outline.Argument(t.sourceColumn(column)) }

// label names a column in a message.
func (t *Table) label(column int) string { return message.Column(t.ColumnName(column)) }
