package summary

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
)

// A Histogram counts the cells of a column. Bin i has Categories[i], or the numbers above
// Edges[i−1] and up to Edges[i]. Then come a bin for all other values, and one for missing cells.
type Histogram struct {
	Edges      []float64 `json:"edges,omitempty"`
	Categories []string  `json:"categories,omitempty"` // the commonest first
	Counts     []int     `json:"counts"`
}

// NewHistogram counts cells. The edges for numbers are those in the middle of each of
// so many equal parts of the sorted cells.
func NewHistogram(cells Cells, quantiles int) Histogram {
	var h Histogram
	if cells.Names == nil {
		h.Edges = midQuantiles(cells.Numbers, quantiles)
	} else {
		h.Categories, cells = chooseCategories(cells)
	}
	h.Counts = make([]int, len(h.Edges)+len(h.Categories)+2)
	for _, bin := range h.Bins(cells) {
		h.Counts[bin]++
	}
	return h
}

func midQuantiles(numbers []float64, n int) (distinct []float64) {
	sorted := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	slices.Sort(sorted)
	for i := 0; i < n && len(sorted) > 0; i++ {
		distinct = append(distinct, sorted[midRank(i, n, len(sorted))])
	}
	return slices.Compact(distinct)
}

// midRank returns the place in the middle of the i-th of n equal parts of so many rows.
func midRank(i, n, rows int) int { return int((float64(i) + 0.5) / float64(n) * float64(rows)) }

// chooseCategories returns the categories that get a bin, and the cells to count. Where only
// some get one, it chooses by the even rows and counts the odd ones: a category that is
// chosen for being common in some rows is less common in any others, which would look like drift.
func chooseCategories(cells Cells) (categories []string, counted Cells) {
	const mostCategories, mostSeenOnce = 255, 3
	categories, seenOnce := byFrequency(cells)
	if len(categories) <= mostCategories && seenOnce <= mostSeenOnce {
		return categories, cells
	}
	halves := [2]Cells{{Names: cells.Names}, {Names: cells.Names}}
	for row, code := range cells.Codes {
		halves[row%2].Codes = append(halves[row%2].Codes, code)
	}
	categories, seenOnce = byFrequency(halves[0])
	return categories[:min(mostCategories, len(categories)-seenOnce)], halves[1]
}

// byFrequency returns the categories, commonest first, and how many have a single row.
func byFrequency(cells Cells) (categories []string, seenOnce int) {
	rows := map[string]int{}
	for _, code := range cells.Codes {
		rows[cells.Names[code]]++
	}
	delete(rows, "")
	for _, n := range rows {
		if n == 1 {
			seenOnce++
		}
	}
	commoner := func(a, b string) int { return cmp.Or(rows[b]-rows[a], cmp.Compare(a, b)) }
	return slices.SortedFunc(maps.Keys(rows), commoner), seenOnce
}

// OtherBin returns the bin of the numbers above the last edge, or of the categories not listed.
func (h *Histogram) OtherBin() int { return len(h.Counts) - 2 }

// MissingBin returns the bin of the missing cells.
func (h *Histogram) MissingBin() int { return len(h.Counts) - 1 }

// Bins returns each cell's bin.
func (h *Histogram) Bins(cells Cells) []int32 {
	bins := make([]int32, cells.Rows())
	for row, x := range cells.Numbers {
		bin, _ := slices.BinarySearch(h.Edges, x)
		if math.IsNaN(x) {
			bin = h.MissingBin()
		}
		bins[row] = int32(bin)
	}
	if cells.Names == nil {
		return bins
	}
	byName := map[string]int{"": h.MissingBin()}
	for bin, name := range h.Categories {
		byName[name] = bin
	}
	for row, code := range cells.Codes {
		bin, listed := byName[cells.Names[code]]
		if !listed {
			bin = h.OtherBin()
		}
		bins[row] = int32(bin)
	}
	return bins
}

// binAt returns the bin of the cell that has so many before it.
func (h *Histogram) binAt(rank int) (bin int) {
	for ; bin < h.MissingBin() && rank >= h.Counts[bin]; bin++ {
		rank -= h.Counts[bin]
	}
	return bin
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func (h *Histogram) validate(categorical bool) error {
	const mostRows = 1 << 22
	switch {
	case categorical && len(h.Edges) > 0, !categorical && len(h.Categories) > 0:
		return errors.New("it is of another kind of column")
	case len(h.Counts) != len(h.Edges)+len(h.Categories)+2 || len(h.Counts) > 1<<8+2:
		return errors.New("its counts do not fit its bins")
	case slices.Min(h.Counts) < 0 || slices.Max(h.Counts) > mostRows || slices.Max(h.Counts) == 0:
		return errors.New("a count is impossible")
	case !slices.IsSorted(h.Edges):
		return errors.New("its edges do not rise")
	}
	return nil
}
