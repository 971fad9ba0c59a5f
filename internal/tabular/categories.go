package tabular

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Categories returns a column's distinct values in order of appearance, and
// each row's index among them. Missing is "". Whole numbers lose a trailing
// ".0", which programs add and drop freely.
func (t *Table) Categories(column int, format Format) (values []string, codes []int32) {
	missing := slices.Concat(format.Missing, t.options.Missing)
	byName := make(map[string]int32)
	code := func(text string) int32 {
		name := categoryName(t.normal(text))
		if slices.Contains(missing, strings.TrimSpace(text)) || slices.Contains(missing, name) || t.array != nil && name == "NaN" {
			name = ""
		}
		if _, ok := byName[name]; !ok {
			byName[name] = int32(len(values))
			values = append(values, name)
		}
		return byName[name]
	}
	type spelling struct {
		value float64
		form  form
	}
	byNumber := make(map[spelling]int32)
	var byEntry []int32 // each code plus one
	at := t.sourceColumn(column)
	if t.array == nil {
		byEntry = make([]int32, t.stored[at].texts.size())
	}
	codes = make([]int32, t.Rows())
	for row := range codes {
		var cell spelling
		if t.array != nil {
			cell.value = t.array.values.at(t.SourceRow(row)*t.width + at)
		} else if cell.value, cell.form = t.stored[at].at(t.SourceRow(row)); cell.form == formText {
			entry := &byEntry[int(cell.value)]
			if *entry == 0 {
				*entry = code(t.Text(row, column)) + 1
			}
			codes[row] = *entry - 1
			continue
		}
		known, ok := byNumber[cell]
		if !ok {
			if known = code(t.Text(row, column)); math.Abs(cell.value) < 1<<53 {
				byNumber[cell] = known
			}
		}
		codes[row] = known
	}
	return values, codes
}

func categoryName(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(strings.TrimRight(text, "\x00"), "\u00a0", " "))
	whole, fraction, ok := strings.Cut(text, ".")
	if ok && fraction != "" && strings.Trim(fraction, "0") == "" && allDigits(strings.TrimPrefix(whole, "-")) {
		return whole
	}
	return text
}

// compareLabels orders texts as numbers if they all are, and otherwise by their bytes.
func compareLabels(labels []string) func(a, b string) int {
	values := make(map[string]float64, len(labels))
	for _, label := range labels {
		value, ok := parseNumber(label, Point)
		if !ok {
			return strings.Compare
		}
		values[label] = value
	}
	return func(a, b string) int { return cmp.Or(cmp.Compare(values[a], values[b]), strings.Compare(a, b)) }
}
