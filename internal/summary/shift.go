package summary

import "math"

// A Shift is how the share of the cells in some bins differs between two samples.
type Shift struct {
	// Bin is the one that is meant or, if Above, the edge that the numbers meant are above.
	Bin           int
	Above         bool
	Before, After float64 // shares of the cells; if Above, of those that are not missing
	// P is the chance of so large a shift in any of the histogram's bins, if nothing has moved.
	P float64
}

// Compare returns the shift to some later counts that chance explains least. It tries the
// missing cells, each category, and the numbers above each edge, with Fisher's exact test
// and Bonferroni's correction. Of shifts that chance cannot explain, it returns the largest.
func (h *Histogram) Compare(later []int, significant float64) Shift {
	var shifts []Shift
	try := func(bin int, above bool, a, rowsA, b, rowsB int) {
		if rowsA > 0 && rowsB > 0 {
			before, after := float64(a)/float64(rowsA), float64(b)/float64(rowsB)
			shifts = append(shifts, Shift{bin, above, before, after, Fisher(a, rowsA, b, rowsB)})
		}
	}
	rowsA, rowsB, missing := sum(h.Counts), sum(later), h.MissingBin()
	try(missing, false, h.Counts[missing], rowsA, later[missing], rowsB)
	for bin := 0; h.Edges == nil && bin < missing; bin++ {
		try(bin, false, h.Counts[bin], rowsA, later[bin], rowsB)
	}
	rowsA, rowsB = rowsA-h.Counts[missing], rowsB-later[missing]
	for bin := range h.Edges {
		try(bin, true, sum(h.Counts[bin+1:missing]), rowsA, sum(later[bin+1:missing]), rowsB)
	}
	chosen, least := Shift{Bin: missing}, math.Inf(1)
	for _, s := range shifts {
		s.P *= float64(len(shifts))
		if s.P < significant && s.size() > chosen.size() || s.P < least && least >= significant {
			chosen = s
		}
		least = min(least, s.P)
	}
	chosen.P = min(1, least)
	return chosen
}

func (s Shift) size() float64 { return math.Abs(s.After - s.Before) }

// Fisher returns the p-value of Fisher's exact test that a of rowsA and b of rowsB have one
// probability: twice the smaller tail of the hypergeometric distribution, and at most 1.
func Fisher(a, rowsA, b, rowsB int) float64 {
	if float64(a)*float64(rowsB) < float64(b)*float64(rowsA) {
		a, b = rowsA-a, rowsB-b // so that the smaller tail is the one in which a grows
	}
	term := math.Exp(logChoose(rowsA, a) + logChoose(rowsB, b) - logChoose(rowsA+rowsB, a+b))
	tail := term
	for ; a < rowsA && b > 0 && term > 1e-12*tail; a, b = a+1, b-1 {
		term *= float64(rowsA-a) / float64(a+1) * float64(b) / float64(rowsB-b+1)
		tail += term
	}
	return min(1, 2*tail)
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n) + 1)
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}
