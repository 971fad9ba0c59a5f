package cli

import (
	"slices"
	"strconv"
	"sync"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

// A keptColumn is one that predict copies to its output.
type keptColumn struct {
	name   string
	column int
	beside *data.Table // all the rows of another array, if the column is not among the inputs
}

// text returns a cell of a part of a file, which done rows came before.
func (k keptColumn) text(part *data.Table, done, row int) string {
	if k.beside != nil {
		return k.beside.Text(done+row, k.column)
	}
	return part.Text(row, k.column)
}

func (f *predictFlags) keptColumns(stream *source.Stream, table *data.Table) (kept []keptColumn, _ error) {
	for column := 0; f.keepAll && column < table.Width(); column++ {
		kept = append(kept, keptColumn{tabular.Of(table).ColumnName(column), column, nil})
	}
	for _, name := range f.read.Data.Keep {
		columns, err := findKept(stream, table, name)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			if !slices.ContainsFunc(kept, func(k keptColumn) bool { return k.name == c.name && k.column == c.column }) {
				kept = append(kept, c)
			}
		}
	}
	return kept, nil
}

// findKept gives several columns for a matrix: y_1, y_2, …
func findKept(stream *source.Stream, table *data.Table, name string) (columns []keptColumn, _ error) {
	column, absent := table.Find(name)
	if absent == nil {
		return []keptColumn{{tabular.Of(table).ColumnName(column), column, nil}}, nil
	}
	if _, err := strconv.Atoi(name); err == nil {
		return nil, absent
	}
	beside, err := stream.Beside(name)
	switch {
	case err != nil:
		return nil, err
	case beside == nil:
		return nil, absent
	case beside.Width() == 1:
		return []keptColumn{{name, 0, beside}}, nil
	}
	for column := range beside.Width() {
		columns = append(columns, keptColumn{name + "_" + strconv.Itoa(column+1), column, beside})
	}
	return columns, nil
}

// keptNames renames the columns whose names the output has taken.
func (f *predictFlags) keptNames(kept []keptColumn, table *data.Table, taken []string) (header []string) {
	names := sync.OnceValue(table.Names) // a sparse table may have millions
	for _, k := range kept {
		name := k.name
		for slices.Contains(taken, name) || name != k.name && slices.Contains(names(), name) {
			name = "input_" + name
		}
		if header = append(header, name); name != k.name {
			f.app.noticef("the column %q is kept as %q, since the output has one of that name", k.name, name)
		}
	}
	return header
}
