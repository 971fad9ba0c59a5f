package onnx_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/onnx"
)

func ExampleExport() {
	model, err := mlp.NewModel(mlp.Weights{
		Layers:  []mlp.Layer{{Weights: [][]float32{{20}, {20}}, Biases: []float32{-30}}},
		Classes: []string{"not both", "both"},
	})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	notices, err := onnx.Export(&file, model)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(notices[0])
	// Output: the graph takes "input" (float32, rows×2), and gives "label" (string, rows), "probabilities" (float32, rows×2)
}

// A scikit-learn pipeline of StandardScaler and MLPClassifier, as skl2onnx wrote it.
func ExampleImport() {
	file, err := os.ReadFile("testdata/sklearn_names.onnx")
	if err != nil {
		log.Fatal(err)
	}
	model, _, err := onnx.Import(bytes.NewReader(file), onnx.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(model.Columns()), model.Classes())
	// Output: 4 [ant bee cat]
}
