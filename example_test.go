package mlp_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/format/csvfile"
)

// From a CSV file to a saved model, and from that to an answer.
func Example() {
	table, err := csvfile.Read(strings.NewReader(`grams,skin,fruit
150,smooth,apple
170,smooth,apple
,smooth,apple
160,rough,orange
185,rough,orange
8,smooth,cherry
11,smooth,cherry
`))
	if err != nil {
		log.Fatal(err)
	}
	set, err := table.Classes("fruit")
	if err != nil {
		log.Fatal(err)
	}
	model, err := mlp.Fit(context.Background(), set, mlp.Config{Hidden: []int{16}})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		log.Fatal(err)
	}

	model, err = mlp.Load(&file)
	if err != nil {
		log.Fatal(err)
	}
	answer, err := model.PredictRecord(map[string]any{"skin": "rough", "grams": 175})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Class)
	// Output: orange
}

// A regression on flat slices: y = 2x + 1, with no hidden layer.
func ExampleFit() {
	set, err := data.NewValueSet([]float32{0, 1, 2, 4}, 1, []float32{1, 3, 5, 9})
	if err != nil {
		log.Fatal(err)
	}
	model, err := mlp.Fit(context.Background(), set, mlp.Config{Hidden: []int{}, Optimizer: mlp.LBFGS})
	if err != nil {
		log.Fatal(err)
	}
	out := make([]float32, 2)
	if err := model.Predict(out, []float32{3, 10}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", out)
	// Output: [7.0 21.0]
}

// Stopping by a rule of one's own.
func ExampleTrainer_Epochs() {
	set, err := example.Load("moons", 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := mlp.NewTrainer(set, mlp.Config{Rate: 0.01, Holdout: 0.25})
	if err != nil {
		log.Fatal(err)
	}
	defer trainer.Close()
	for epoch, err := range trainer.Epochs(context.Background()) {
		if err != nil || epoch.ValidLoss < 0.2 {
			break // Model returns the error too
		}
	}
	model, err := trainer.Model()
	if err != nil {
		fmt.Println(err)
		return
	}
	history := model.History()
	fmt.Println(history.Stop, history.TrainRows, history.ValidRows)
	// Output: interrupted 300 100
}

// Exclusive or, wired by hand.
func ExampleNewModel() {
	model, err := mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{
		{Weights: [][]float32{{1, 1}, {1, 1}}, Biases: []float32{0, -1}, Activation: mlp.ReLU},
		{Weights: [][]float32{{20}, {-40}}, Biases: []float32{-10}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	out := make([]float32, 4)
	if err := model.Predict(out, []float32{0, 0, 0, 1, 1, 0, 1, 1}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", out)
	// Output: [0.00 1.00 1.00 0.00]
}

func ExampleModel_Evaluate() {
	set, err := example.Load("xor", 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	model, err := mlp.Fit(context.Background(), set, mlp.Config{Rate: 0.01, Epochs: 100})
	if err != nil {
		log.Fatal(err)
	}
	evaluation, err := model.Evaluate(set)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("accuracy %.2f, against %.2f for a constant answer\n", evaluation.Score, evaluation.Baseline)
	// Output: accuracy 1.00, against 0.50 for a constant answer
}
