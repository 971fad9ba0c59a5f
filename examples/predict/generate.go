//go:build ignore

// This program trains the model that the example embeds. `mlp train` makes the same kind of file.
package main

import (
	"bytes"
	"context"
	"log"
	"os"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
)

func main() {
	set, err := example.Load("iris", 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	model, err := mlp.Fit(context.Background(), set, mlp.Config{Hidden: []int{8}, Optimizer: mlp.LBFGS, L2: 1, Epochs: 30})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("iris.mlp", file.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
