package shard

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/engine"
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

func TestAnEpochsWindowsHoldEachRowOnceAndMixThem(t *testing.T) {
	const rows, used = 1000, 997
	var cache Cache
	defer cache.Close()
	for row := range rows {
		if err := cache.Append(engine.Rows{Inputs: []float32{float32(row), 1}, Labels: []int32{int32(row)}}, 1); err != nil {
			t.Fatal(err)
		}
	}
	var epochs [][]int32
	for turn := range uint64(3) {
		var seen []int32
		var window engine.Rows
		for from := 0; from < used; from += 150 {
			var err error
			if window, err = cache.Read(Window{from, min(from+150, used), used, 256, turn}, window); err != nil {
				t.Fatal(err)
			}
			low := 0
			for i, row := range window.Labels {
				if window.Inputs[2*i] != float32(row) || window.Weights != nil {
					t.Fatalf("row %d has the inputs of %v", row, window.Inputs[2*i])
				}
				if row < used/2 {
					low++
				}
			}
			if off := 2*low - len(window.Labels); max(off, -off) > 20 {
				t.Errorf("%d of %d rows are from the first half", low, len(window.Labels))
			}
			seen = append(seen, window.Labels...)
		}
		if sorted := slices.Compact(slices.Sorted(slices.Values(seen))); len(seen) != used || len(sorted) != used || sorted[used-1] != used-1 {
			t.Errorf("an epoch has %d rows, %d of them different", len(seen), len(sorted))
		}
		if slices.ContainsFunc(epochs, func(other []int32) bool { return slices.Equal(other, seen) }) {
			t.Error("two epochs have the same windows")
		}
		epochs = append(epochs, seen)
	}
}

func TestNoRoomForTheCacheIsExplained(t *testing.T) {
	missing := t.TempDir() + "/missing"
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	if err := new(Cache).Append(engine.Rows{Inputs: []float32{1}}, 1); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("the error is %v", err)
	}
}
