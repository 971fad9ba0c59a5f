package main

import (
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
)

func TestTheReportPoolsFoldsAndComparesErrors(t *testing.T) {
	// Targets of ±2 have a standard deviation of 2.
	offBy := func(d float64) outcome {
		return outcome{Fits: []fit{{[]float64{2}, []float64{2 + d}, 1}, {[]float64{-2}, []float64{-2 + d}, 3}}}
	}
	classes := func(second float64) outcome {
		return outcome{Fits: []fit{{[]float64{0, 1}, []float64{0.25, 0.75, 1 - second, second}, 1}}}
	}
	var text strings.Builder
	r, values, labels := newReport(&text, []string{"lightgbm"}, 2), table{Name: "v", Task: data.Regress}, table{Name: "c", Task: data.Classify}
	for _, err := range []error{
		r.add(values, ours, offBy(1)), r.add(values, "lightgbm", offBy(0.125)),
		r.add(labels, ours, classes(0.75)), r.add(labels, "lightgbm", classes(0.25)),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	r.conclude()
	for _, want := range []string{
		"| v | mlp | 0.5000 | | | 2.0 | 3.0 |",
		"| c | mlp | 0.5000 | 0.8370 | 0.2500 |",                 // −(ln ¼ + ln ¾)/2, and ¾ claimed for ½
		"ahead on 1 of 2", "ratios is 2.000", "Not run: sklearn", // √(8 · ½)
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is not in\n%s", want, &text)
		}
	}
	if err := r.add(labels, "lightgbm", outcome{Fits: []fit{{[]float64{0}, []float64{0.5, 0.5}, 1}}}); err == nil {
		t.Error("a peer that tested other rows was accepted")
	}
}
