package main

import (
	"strings"
	"testing"
)

func TestItFindsTheFaultyRowsAndNoOthers(t *testing.T) {
	var out strings.Builder
	if err := run(&out, 1); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(out.String(), "anomalies: [0 100 200 300 400 500 600 700 800 900]\n") {
		t.Errorf("it printed\n%s", &out)
	}
}
