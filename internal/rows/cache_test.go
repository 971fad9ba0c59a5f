package rows

import (
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/engine"
)

func TestAnEpochsWindowsHoldEachRowOnceAndMixThem(t *testing.T) {
	const rows, used = 1000, 997
	var cache cache
	defer cache.close()
	for row := range rows {
		if err := cache.add(engine.Rows{Inputs: []float32{float32(row), 1}, Labels: []int32{int32(row)}}, 1); err != nil {
			t.Fatal(err)
		}
	}
	var epochs [][]int32
	for turn := range uint64(3) {
		var seen []int32
		var window engine.Rows
		for from := 0; from < used; from += 150 {
			var err error
			if window, err = cache.read(span{from, min(from+150, used), used, 256, turn}, window); err != nil {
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
	if err := new(cache).add(engine.Rows{Inputs: []float32{1}}, 1); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("the error is %v", err)
	}
}
