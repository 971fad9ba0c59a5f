package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestItLearnsTheCircle(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	const format = "accuracy on new rows: %f\nclasses: [hit miss]\nnear the centre: [1.00 0.00]\nin a corner: [0.00 1.00]\n"
	var accuracy float64
	if _, err := fmt.Sscanf(out.String(), format, &accuracy); err != nil || accuracy < 0.97 {
		t.Errorf("it printed\n%s(%v)", &out, err)
	}
}
