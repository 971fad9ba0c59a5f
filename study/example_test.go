package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/study"
)

func ExampleCrossValidate() {
	iris, err := example.Load("iris", 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	splits, err := iris.Folds(3, 0)
	if err != nil {
		log.Fatal(err)
	}
	cv, err := study.CrossValidate(context.Background(), iris, splits, mlp.Auto)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("above 0.9: %v, where guessing gets %.2f\n", cv.Score.Mean > 0.9, cv.Baseline.Mean)
	// Output: above 0.9: true, where guessing gets 0.34
}

func ExampleTune() {
	moons, err := example.Load("moons", 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	base := mlp.Config{Hidden: []int{16}, Epochs: 30}
	found, err := study.Tune(context.Background(), moons, base, study.TuneOptions{Trials: 20})
	if err != nil {
		log.Fatal(err)
	}
	// found.Model is ready to save, and found.Best.Config would train it again.
	fmt.Println(len(found.Trials), "trials; better than the first:", found.Best.Loss < found.Trials[0].Loss)
	// Output: 20 trials; better than the first: true
}

func ExampleImportance() {
	iris, err := example.Load("iris", 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	split, err := iris.HoldOut(0.3, 0)
	if err != nil {
		log.Fatal(err)
	}
	model, err := mlp.Fit(context.Background(), iris.Subset(split.Train), mlp.Config{Hidden: []int{}, Optimizer: mlp.LBFGS, L2: 1})
	if err != nil {
		log.Fatal(err)
	}
	columns, err := study.Importance(context.Background(), model, iris.Subset(split.Test), study.ImportanceOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(columns[0].Column, "and", columns[1].Column)
	// Output: petal_width and petal_length
}
