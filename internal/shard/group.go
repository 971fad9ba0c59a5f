// Package shard is for rows that no one process holds: it reads a process's share of
// some files, sums them up so that all processes fit one encoding, keeps the encoded
// rows on disk, and deals them out a window at a time.
package shard

import (
	"bytes"
	"encoding/gob"
	"math/bits"
)

// A Group is the processes that train together; see mlp.Cluster.
type Group interface {
	Rank() int
	Size() int
	Sum(values []float32) error
	Gather(mine []byte) ([][]byte, error)
}

// Alone is the Group of one process.
type Alone struct{}

// Rank implements Group.
func (Alone) Rank() int { return 0 }

// Size implements Group.
func (Alone) Size() int { return 1 }

// Sum implements Group.
func (Alone) Sum([]float32) error { return nil }

// Gather implements Group.
func (Alone) Gather(mine []byte) ([][]byte, error) { return [][]byte{mine}, nil }

// Gather returns every process's value, by rank.
func Gather[T any](g Group, mine T) ([]T, error) {
	if g.Size() == 1 {
		return []T{mine}, nil
	}
	var message bytes.Buffer
	if err := gob.NewEncoder(&message).Encode(mine); err != nil {
		return nil, err
	}
	messages, err := g.Gather(message.Bytes())
	all := make([]T, len(messages))
	for rank := 0; rank < len(all) && err == nil; rank++ {
		err = gob.NewDecoder(bytes.NewReader(messages[rank])).Decode(&all[rank])
	}
	return all, err
}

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
