package encode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Match returns the table's column for each of the encoding's, or −1 for an optional one that it lacks.
func (in *Inputs) Match(t *data.Table) ([]int, error) {
	if in.Sparse != nil {
		return nil, ErrSparse
	}
	if t.Width() > MaxWidth+infer.MaxClasses {
		return nil, tabular.Of(t).Errorf("%d columns are more than the limit of 1,000,000 inputs", t.Width())
	}
	if in.Named && t.Named() {
		found := tabular.Of(t).Match(in.Names())
		if err := in.Lacking(found); err != nil {
			m := tabular.Of(t).Errorf("%v", err)
			if slices.Max(found) >= 0 {
				return nil, m.Advise("add or rename them; a cell may be empty where its value is not known")
			}
			return nil, m.Advise("if the first line is data, pass %v", message.Header.To(data.HeaderNo))
		}
		return found, nil
	}
	if found := in.matchPositions(t); found != nil {
		return found, nil
	}
	if found := in.matchNumbers(t); found != nil {
		return found, nil
	}
	expected := fmt.Sprint(in.SetColumns)
	if in.FileColumns != in.SetColumns {
		expected += fmt.Sprintf(", or %d with the target", in.FileColumns)
	}
	if in.Named {
		return nil, tabular.Of(t).Errorf("there are %d columns and no header, but the model takes %s", t.Width(), expected).
			Advise("add a header with %s", message.QuoteList(in.Names())).Advise("pass %v", message.Header.To(data.HeaderYes))
	}
	return nil, tabular.Of(t).Errorf("there are %d columns, but the model takes %s, matched by position", t.Width(), expected).
		Advise("%v removes one", message.Drop.To(message.AnyColumn))
}

// Lacking returns an error that lists every column whose place was not found, unless it is optional.
func (in *Inputs) Lacking(found []int) error {
	var names []string
	for i, at := range found {
		if at < 0 && !in.Columns[i].Optional {
			names = append(names, message.Quote(in.Columns[i].Name))
		}
	}
	switch len(names) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("the model needs 1 column that is missing: %s", names[0])
	}
	return fmt.Errorf("the model needs %d columns that are missing: %s", len(names), strings.Join(names, ", "))
}

// matchPositions takes the table as the training file with its targets, without
// them, or with only the columns that were used.
func (in *Inputs) matchPositions(t *data.Table) []int {
	var present []int
	byPosition := make(map[int]int, t.Width())
	fileColumns := 0
	dropped := func(at int) bool { return at >= 0 && tabular.Of(t).Dropped(at) }
	for i := range t.Width() {
		var position int
		position, fileColumns = tabular.Of(t).Position(i)
		byPosition[position], present = i+1, append(present, i)
	}
	if fileColumns == in.FileColumns {
		found := make([]int, len(in.Columns))
		for i := range found {
			found[i] = byPosition[in.Columns[i].Position] - 1
		}
		if !slices.Contains(found, -1) && !slices.ContainsFunc(found, dropped) {
			return found
		}
	}
	if found := in.matchInOrder(present); found != nil && !slices.ContainsFunc(found, dropped) {
		return found
	}
	return in.matchInOrder(slices.DeleteFunc(present, tabular.Of(t).Dropped))
}

func (in *Inputs) matchInOrder(present []int) []int {
	switch len(present) {
	case len(in.Columns):
		return present
	case in.SetColumns:
		found := make([]int, len(in.Columns))
		for i := range found {
			found[i] = present[in.Columns[i].Index]
		}
		return found
	case in.required():
		found := slices.Repeat([]int{-1}, len(in.Columns))
		for i := range found {
			if !in.Columns[i].Optional {
				found[i], present = present[0], present[1:]
			}
		}
		return found
	}
	return nil
}

// matchNumbers lets an encoding of bare numbers pass over columns of text.
func (in *Inputs) matchNumbers(t *data.Table) []int {
	if in.Named || !in.IsNumeric() {
		return nil
	}
	var numbers []int
	for i, info := range tabular.Of(t).Columns() {
		if !tabular.Of(t).Dropped(i) && (info.Format.Kind == data.KindNumber || info.Missing >= t.Rows()) {
			numbers = append(numbers, i)
		}
	}
	if t.Rows() == 0 && len(numbers) > len(in.Columns) {
		return numbers[:len(in.Columns)]
	}
	return in.matchInOrder(numbers)
}
