package cuda_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/cuda"
	"github.com/mlp/mlp/data"
)

// Nothing falls back to the CPU unasked. This program asks.
func ExampleDevice() {
	set, err := data.NewClassSet([]float32{0, 0, 0, 1, 1, 0, 1, 1}, 2, []int32{0, 1, 1, 0})
	if err != nil {
		log.Fatal(err)
	}
	config := mlp.Config{Hidden: []int{16}, Rate: 0.05, Epochs: 200}
	if _, err := cuda.Device(0).Name(); err == nil {
		config.Device = cuda.Device(0)
	}
	model, err := mlp.Fit(context.Background(), set, config)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("learned XOR:", model.History().Objective < 0.1)
	// Output: learned XOR: true
}
