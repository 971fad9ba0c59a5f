package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSharesInterleaveEvenly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		shares := Shares{1 + random.IntN(40)}
		for range random.IntN(4) {
			shares = append(shares, random.IntN(40))
		}
		taken := make(Shares, len(shares))
		for position := 0; position <= shares.Total(); position++ {
			if got := shares.Before(position); !slices.Equal(got, taken) {
				t.Fatalf("of %v, the first %d are %v, want %v", shares, position, got, taken)
			}
			next, soonest := 0, 2.0
			for rank, n := range shares {
				if time := float64(taken[rank]) / float64(n); time < soonest {
					next, soonest = rank, time
				}
			}
			taken[next]++
		}
	}
	if got := (Shares{3 << 28, 1 << 28}).Before(1 << 29); !slices.Equal(got, Shares{3 << 27, 1 << 27}) {
		t.Errorf("half of large shares is %v", got)
	}
}
