package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestItLearnsToBalance(t *testing.T) {
	var out strings.Builder
	if err := run(&out, 1); err != nil {
		t.Fatal(err)
	}
	var stood []int
	for line := range strings.Lines(out.String()) {
		var round, ticks int
		if _, err := fmt.Sscanf(line, "round %d: the pole stands for %d ticks", &round, &ticks); err != nil {
			t.Fatal(err)
		}
		stood = append(stood, ticks)
	}
	if stood[0] > 100 || stood[len(stood)-1] < 400 {
		t.Errorf("it printed\n%s", &out)
	}
}
