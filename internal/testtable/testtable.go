// Package testtable compares the table that a reader gave with the same data saved as CSV.
package testtable

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/tabular"
)

// Lines returns the names, then each row, with | between cells.
func Lines(t *data.Table) []string {
	lines := []string{strings.Join(t.Names(), "|")}
	cells := make([]string, t.Width())
	for row := range t.Rows() {
		for column := range cells {
			cells[column] = t.Text(row, column)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

// EqualsCSV fails the test unless got has the names, kinds and values of a CSV file.
func EqualsCSV(tb testing.TB, got *data.Table, path string) {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	want, err := csvfile.Read(bytes.NewReader(content), csvfile.With(data.Options{Decimal: data.DecimalPoint}))
	if err != nil {
		tb.Fatal(err)
	}
	if !slices.Equal(got.Names(), want.Names()) || got.Rows() != want.Rows() {
		tb.Fatalf("got %d rows of %q, want %d of %q", got.Rows(), got.Names(), want.Rows(), want.Names())
	}
	wanted := tabular.Of(want).Columns()
	for column, have := range tabular.Of(got).Columns() {
		if w := wanted[column]; have.Format.Kind != w.Format.Kind || have.Used != w.Used || have.Missing != w.Missing || have.Err != nil {
			tb.Errorf("got the column %+v, want %+v", have, w)
		} else if a, b := values(tb, got, column, have.Format), values(tb, want, column, w.Format); !slices.Equal(a, b) {
			tb.Errorf("column %q is\n%v, want\n%v", have.Name, a, b)
		}
	}
}

// values returns a column's categories or numbers, with nil for a missing number.
func values(tb testing.TB, t *data.Table, column int, format tabular.Format) []any {
	tb.Helper()
	cells := make([]any, t.Rows())
	if format.Kind == data.KindCategory {
		names, codes := tabular.Of(t).Categories(column, format)
		for row, code := range codes {
			cells[row] = names[code]
		}
		return cells
	}
	read, err := tabular.Of(t).Reader(column, format)
	if err != nil {
		tb.Fatal(err)
	}
	numbers := make([]float64, t.Rows())
	read(numbers, 0)
	for row, x := range numbers {
		if !math.IsNaN(x) {
			cells[row] = x
		}
	}
	return cells
}
