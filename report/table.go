package report

import "github.com/mlp/mlp/internal/plaintext"

// A table's first cell in each row heads that row.
type table struct {
	Head       []string
	Rows, Foot [][]string
	Numbers    int  // how many of the last columns are aligned as numbers
	Broad      bool // in print, each cell is named and the rows wrap
}

// IsNumber reports whether a column is aligned as numbers.
func (t *table) IsNumber(column int) bool { return t.Numbers > 0 && column >= len(t.Head)-t.Numbers }

// overflowsPage reports whether the rows, unwrapped, would not fit a printed page.
func (t *table) overflowsPage() bool {
	const pageCharacters = 95
	total := 0
	for column, heading := range t.Head {
		widest := plaintext.Width(heading)
		for _, row := range t.Rows {
			widest = max(widest, plaintext.Width(row[column]))
		}
		total += widest + 2
	}
	return total > pageCharacters
}

// A cell has the Name of its column if the table is broad.
type cell struct {
	Text, Name string
	IsNumber   bool
}

// Cells prepares some of the table's rows for the template.
func (t *table) Cells(rows [][]string) [][]cell {
	cells := make([][]cell, len(rows))
	for i, row := range rows {
		for column, text := range row {
			c := cell{Text: text, IsNumber: t.IsNumber(column)}
			if t.Broad {
				c.Name = t.Head[column]
			}
			cells[i] = append(cells[i], c)
		}
	}
	return cells
}
