package main

import (
	"io"
	"strings"
	"testing"
)

// The first flower of each species in Fisher's table.
func TestItNamesEachSpecies(t *testing.T) {
	for species, cm := range map[string][4]float64{
		"setosa": {5.1, 3.5, 1.4, 0.2}, "versicolor": {7.0, 3.2, 4.7, 1.4}, "virginica": {6.3, 3.3, 6.0, 2.5},
	} {
		var out strings.Builder
		err := run(&out, map[string]any{"sepal_length": cm[0], "sepal_width": cm[1], "petal_length": cm[2], "petal_width": cm[3]})
		if err != nil || !strings.HasPrefix(out.String(), species+", with probability ") {
			t.Errorf("for %s it printed %q (%v)", species, &out, err)
		}
	}
}

func TestAnAbsentColumnIsNamed(t *testing.T) {
	err := run(io.Discard, map[string]any{"sepal_length": 5, "sepal_width": 3, "petal_length": 1})
	if err == nil || !strings.Contains(err.Error(), `"petal_width"`) {
		t.Errorf("the error is %v", err)
	}
}
