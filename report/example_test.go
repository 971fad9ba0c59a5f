package report_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/report"
)

func ExampleWrite() {
	set, _ := example.Load("iris", 0, 0)
	split, _ := set.HoldOut(0.3, 0)
	model, _ := mlp.Fit(context.Background(), set.Subset(split.Train), mlp.Config{Epochs: 5})

	var page strings.Builder
	err := report.Write(context.Background(), &page, model, set.Subset(split.Test), report.Options{Title: "Irises"})
	fmt.Println(strings.Contains(page.String(), "<h1>Irises</h1>"), err)
	// Output: true <nil>
}
