package tabular

import (
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
)

// coded returns a column's distinct cells, in order of appearance, and the first row of each.
func (t *Table) coded(column int) (coded infer.Coded, firstRows []int) {
	type stored struct {
		value float64
		form  notation.Form
	}
	at, byNumber := t.sourceColumn(column), make(map[stored]int32)
	var byEntry []int32 // both hold each code plus one
	if t.array == nil {
		byEntry = make([]int32, t.stored[at].texts.size())
	}
	coded.Codes = make([]int32, t.Rows())
	for row := range coded.Codes {
		value, f := t.at(t.SourceRow(row), at)
		var code int32
		if f == notation.Text {
			code = byEntry[int(value)]
		} else {
			code = byNumber[stored{value, f}]
		}
		if code == 0 {
			coded.Cells, firstRows = append(coded.Cells, t.Cell(row, column)), append(firstRows, row)
			if code = int32(len(coded.Cells)); f == notation.Text {
				byEntry[int(value)] = code
			} else if t.array == nil || math.Abs(value) < 1<<53 { // larger neighbours share a float64
				byNumber[stored{value, f}] = code
			}
		}
		coded.Codes[row] = code - 1
	}
	return coded, firstRows
}

// Categories returns a column's distinct values in order of appearance, and
// each row's index among them. Missing is "".
func (t *Table) Categories(column int, format Format) (names []string, codes []int32) {
	missing := slices.Concat(format.Missing, t.outline.Options.Missing)
	coded, firstRows := t.coded(column)
	byName, byCell := make(map[string]int32), make([]int32, len(firstRows))
	for i, row := range firstRows {
		text := coded.Cells[i].Text
		if coded.Cells[i].Form != notation.Text || t.array != nil {
			text = t.Text(row, column)
		}
		name := t.categoryName(text)
		if slices.Contains(missing, strings.TrimSpace(text)) || slices.Contains(missing, name) ||
			t.array != nil && name == "NaN" {
			name = ""
		}
		if _, ok := byName[name]; !ok {
			byName[name], names = int32(len(names)), append(names, name)
		}
		byCell[i] = byName[name]
	}
	for row, code := range coded.Codes {
		coded.Codes[row] = byCell[code]
	}
	return names, coded.Codes
}

func (s *source) categoryName(text string) string { return CategoryName(s.normal(text)) }

// CategoryName takes from a text what programs add and drop freely, such as a whole number's ".0".
func CategoryName(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(strings.TrimRight(text, "\x00"), "\u00a0", " "))
	whole, fraction, _ := strings.Cut(text, ".")
	if fraction != "" && strings.Trim(fraction, "0") == "" && notation.AllDigits(strings.TrimPrefix(whole, "-")) {
		return whole
	}
	return text
}
