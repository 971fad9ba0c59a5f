package encode

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// A Tally sums up the rows of each level of a column, by fold. Those of parts merge into that of the whole.
type Tally struct {
	Names []string // of the levels; a number is spelled out
	Sums  Sums

	index  map[string]int32
	closed bool // to further levels
}

// Sums has, for each group of rows and each fold with the reserve, a cell: the number of rows,
// their weight, and Σ weight·signal for each signal.
type Sums struct {
	Cell   int // its length
	Values []float32
}

const (
	rowsAt = iota
	weightAt
	signalsAt
)

func (s *Sums) group(g int) []float32 {
	return s.Values[g*(folds+1)*s.Cell:][:(folds+1)*s.Cell]
}

func (s *Sums) addGroup() { s.Values = append(s.Values, make([]float32, (folds+1)*s.Cell)...) }

func addTo(sums, values []float32) {
	for i, x := range values {
		sums[i] += x
	}
}

// without writes the cell of those rows of a group that a fold may learn from.
func (s *Sums) without(cell []float32, g int, left Fold) {
	clear(cell)
	for f, group := Fold(0), s.group(g); f <= Reserved; f++ {
		if f != left && (f != Reserved || left == noFold) {
			addTo(cell, group[int(f)*s.Cell:][:s.Cell])
		}
	}
}

func newTally(signals int) *Tally {
	return &Tally{Sums: Sums{Cell: signalsAt + signals}, index: map[string]int32{}}
}

// level returns the place of a level, which it adds if need be, or else −1.
func (t *Tally) level(name string) int {
	if at, ok := t.index[name]; ok {
		return int(at)
	}
	if t.closed {
		return -1
	}
	name = strings.Clone(name) // so that a chunk of a file can be let go
	t.index[name], t.Names = int32(len(t.Names)), append(t.Names, name)
	t.Sums.addGroup()
	return len(t.Names) - 1
}

// add counts rows, whose levels are as levelsIn gives them.
func (t *Tally) add(names []string, codes []int32, x Examples, s signals) {
	levels := make([]int, len(names))
	for code, name := range names {
		levels[code] = t.level(name)
	}
	for row, code := range codes {
		if code < 0 || levels[code] < 0 {
			continue
		}
		cell, weight := t.Sums.group(levels[code])[int(x.Folds[row])*t.Sums.Cell:], float32(x.weight(row))
		cell[rowsAt]++
		cell[weightAt] += weight
		for j, signal := range s.row(row) {
			cell[signalsAt+j] += weight * signal
		}
	}
}

func (t *Tally) merge(other *Tally) {
	for i, name := range other.Names {
		if at := t.level(name); at >= 0 {
			addTo(t.Sums.group(at), other.Sums.group(i))
		}
	}
}

// sorted returns the places of the levels in the order of their names or, for a column of
// numbers, of their values, which it returns too.
func (t *Tally) sorted(c *Column) (order []int, keys []float64) {
	order = make([]int, len(t.Names))
	for i := range order {
		order[i] = i
	}
	if c.Format.Kind == data.KindCategory {
		slices.SortFunc(order, func(a, b int) int { return strings.Compare(t.Names[a], t.Names[b]) })
		return order, nil
	}
	for _, name := range t.Names {
		key, _ := strconv.ParseFloat(name, 64) // spellKey wrote it
		keys = append(keys, key)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	slices.Sort(keys)
	return order, keys
}

func spellKey(key float64) string { return strconv.FormatFloat(key, 'g', -1, 64) }

// levelsIn returns the levels that a table's column holds, and each row's place among them,
// which is −1 for a missing number. It returns no codes for more than so many numbers.
func (c *Column) levelsIn(t *data.Table, at, most int) (names []string, codes []int32, _ error) {
	if c.Format.Kind == data.KindCategory {
		names, codes = tabular.Of(t).Categories(at, c.Format)
		return names, codes, nil
	}
	values, err := tabular.Of(t).ReadColumn(at, c.Format)
	var keys []float64
	index := map[float64]int32{}
	codes = make([]int32, len(values))
	for row, x := range values {
		key := c.key(x) + 0 // −0 becomes 0
		code, known := index[key]
		switch {
		case math.IsNaN(key) || math.IsInf(key, 0):
			code = -1
		case !known && len(keys) == most:
			return nil, nil, err
		case !known:
			code, keys = int32(len(keys)), append(keys, key)
			index[key] = code
		}
		codes[row] = code
	}
	for _, key := range keys {
		names = append(names, spellKey(key))
	}
	return names, codes, err
}
