package mlp_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
)

// sure unwraps the result of a step that is not under test.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fitted(t *testing.T, set *data.Set, c mlp.Config) *mlp.Model {
	t.Helper()
	model, err := mlp.Fit(t.Context(), set, c)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func trainerOf(t *testing.T, set *data.Set, c mlp.Config) *mlp.Trainer {
	t.Helper()
	trainer, err := mlp.NewTrainer(set, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trainer.Close)
	return trainer
}

func fileOf(model *mlp.Model) []byte {
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func outputsOf(model *mlp.Model, rows ...float32) []float32 {
	out := make([]float32, len(rows)/len(model.Columns())*model.Outputs())
	if err := model.Predict(out, rows); err != nil {
		panic(err)
	}
	return out
}

func irisSet() *data.Set { return sure(example.Load("iris", 0, 0)) }

func normalValues(seed uint64, n int) []float32 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

// noiseSet has labels that its inputs say nothing about, so a network can only overfit it.
func noiseSet(seed uint64, rows, width, classes int) *data.Set {
	labels := make([]int, rows)
	for i := range labels {
		labels[i] = i % classes
	}
	return sure(data.NewClassSet(normalValues(seed, rows*width), width, labels))
}

// wantNear takes the tolerance as absolute up to 1, and as relative beyond.
func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %.9g, want %.9g", what, got, want)
	}
}

func wantErrorSaying(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one that says %q", err, text)
	}
}
