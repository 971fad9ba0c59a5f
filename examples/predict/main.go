// Command predict names the species of an iris with a model that is built into it. It is
// one static file with no other needs, and also builds for WebAssembly.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/mlp/mlp"
)

//go:generate go run generate.go

//go:embed iris.mlp
var modelFile []byte

func main() {
	// Columns go by name, in their own units: the model holds their scaling.
	flower := map[string]any{"sepal_length": 6.3, "sepal_width": 3.3, "petal_length": 6.0, "petal_width": 2.5}
	if err := run(os.Stdout, flower); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, flower map[string]any) error {
	// A service would load once: a model is safe to share between goroutines.
	model, err := mlp.Load(bytes.NewReader(modelFile))
	if err != nil {
		return err
	}
	answer, err := model.PredictRecord(flower)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s, with probability %.2f\n", answer.Class, answer.Probabilities[answer.Index])
	return err
}
