package data

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/internal/govalue"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// FromSQL reads the result of a query into a table, and closes it. NULL is a missing
// value, and the driver's other values mean what they do in [FromStructs]. So numbers
// and dates that it gives as text are recognised, as in a file.
func FromSQL(rows *sql.Rows, options Options) (*Table, error) {
	if rows == nil {
		return nil, errors.New("the rows are nil; check the query's error")
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	if err != nil {
		return nil, fmt.Errorf("the query's columns cannot be read: %w", err)
	}
	values, pointers := make([]any, len(names)), make([]any, len(names))
	for i, name := range names {
		if pointers[i] = &values[i]; name != "" && slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("the query has two columns named %s; rename one with AS", message.Quote(name))
		}
	}
	b := tabular.NewBuilder("", infer.Options(options))
	if err := b.SetNames(names); err != nil {
		return nil, err
	}
	cells := make([]tabular.Cell, len(names))
	for rows.Next() {
		err := rows.Scan(pointers...)
		if err == nil {
			err = fillCells(cells, values, names)
		}
		if err == nil {
			err = b.Add(0, cells)
		}
		if err != nil {
			return nil, message.New("%v", err).At(message.Place{Row: b.Rows() + 1})
		}
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("the query failed at row %d: %w", b.Rows()+1, err)
	}
	return asTable(b.Table())
}

func fillCells(cells []tabular.Cell, values []any, names []string) error {
	for i := range cells {
		value, err := govalue.Of(values[i])
		if err != nil {
			return fmt.Errorf("%s %w", message.Column(names[i]), err)
		}
		cells[i] = value.Cell()
	}
	return nil
}
