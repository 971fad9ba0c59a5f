package plot_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/plot"
)

func ExampleBoundary() {
	set, err := example.Load("and", 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	model, err := mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: [][]float32{{20}, {20}}, Biases: []float32{-30}}}})
	if err != nil {
		log.Fatal(err)
	}
	figure, err := plot.Boundary(model, set, plot.Title("AND from one unit"))
	if err != nil {
		log.Fatal(err)
	}
	var svg strings.Builder // or a file
	if err := figure.WriteSVG(&svg); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(strings.Split(svg.String(), "\n")[1:3], "\n"))
	// Output:
	// <title>AND from one unit</title>
	// <desc>4 of 4 rows right (100.0%)</desc>
}
