package cluster

import "math/bits"

// Shares are the numbers of rows that the processes hold, by rank.
//
// An epoch interleaves them evenly: row j of a share of n comes at the time j/n, and
// lower ranks go first. So each batch draws on every share in proportion, and rows that
// were dealt out in turn come back in their order.
type Shares []int

// Total returns the number of rows in all.
func (s Shares) Total() (total int) {
	for _, n := range s {
		total += n
	}
	return total
}

// Before returns how many of an epoch's first so many rows each process holds.
func (s Shares) Before(position int) Shares {
	taken, total, early := make(Shares, len(s)), s.Total(), max(0, position-len(s))
	for rank, n := range s { // the rows before the time early/total
		high, low := bits.Mul64(uint64(early), uint64(n))
		whole, rest := bits.Div64(high, low, uint64(total))
		taken[rank] = int(whole + min(rest, 1))
	}
	for range position - taken.Total() {
		next := -1
		for rank, n := range s {
			if taken[rank] < n && (next < 0 || productBelow(taken[rank], s[next], taken[next], n)) {
				next = rank
			}
		}
		taken[next]++
	}
	return taken
}

// productBelow reports whether a·b < c·d.
func productBelow(a, b, c, d int) bool {
	high, low := bits.Mul64(uint64(a), uint64(b))
	otherHigh, otherLow := bits.Mul64(uint64(c), uint64(d))
	return high < otherHigh || high == otherHigh && low < otherLow
}
