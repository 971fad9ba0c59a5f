package playground

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/internal/tabular"
)

// A digitReader is a model of the embedded digits, trained when it is first asked for.
type digitReader struct {
	mu    sync.Mutex
	model *mlp.Model
	facts digitFacts
}

type digitFacts struct {
	TrainRows int     `json:"trainRows"`
	TestRows  int     `json:"testRows"`
	Accuracy  float64 `json:"accuracy"`
	Seconds   float64 `json:"seconds"`
	Samples   []digit `json:"samples"` // the rows held out
}

type digit struct {
	Pixels []float32 `json:"pixels"` // 8×8, row by row, from 0 to 16
	Class  string    `json:"class"`
}

// trained gives up if ctx ends, and the next request starts again.
func (d *digitReader) trained(ctx context.Context) (*mlp.Model, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.model != nil {
		return d.model, nil
	}
	set, err := example.Load("digits", 0, 0)
	if err != nil {
		return nil, err
	}
	split, err := set.HoldOut(0.2, 0)
	if err != nil {
		return nil, err
	}
	train, test, began := set.Subset(split.Train), set.Subset(split.Test), time.Now()
	c := mlp.Auto(train)
	c.Threads = 1
	model, err := mlp.Fit(ctx, train, c)
	if err != nil {
		return nil, err
	}
	seconds := time.Since(began).Seconds()
	e, err := model.Evaluate(test)
	if err != nil {
		return nil, err
	}
	samples, err := digitsOf(test)
	if err != nil {
		return nil, err
	}
	d.model, d.facts = model, digitFacts{train.Rows(), test.Rows(), e.Score, seconds, samples}
	return model, nil
}

func digitsOf(set *data.Set) ([]digit, error) {
	digits, column := make([]digit, set.Rows()), make([]float64, set.Rows())
	for j := range set.Inputs().Width() {
		read, err := tabular.Of(set.Inputs()).Reader(j, tabular.Format{Kind: data.KindNumber})
		if err != nil {
			return nil, err
		}
		read(column, 0)
		for row, pixel := range column {
			digits[row].Pixels = append(digits[row].Pixels, float32(pixel))
		}
	}
	classes := set.Classes()
	for row, label := range set.Labels() {
		digits[row].Class = classes[label]
	}
	return digits, nil
}

func (d *digitReader) describe(r *http.Request, _ nothing) (digitFacts, error) {
	if _, err := d.trained(r.Context()); err != nil {
		return digitFacts{}, err
	}
	return d.facts, nil
}

// read returns the probability of each digit from 0 to 9.
func (d *digitReader) read(r *http.Request, in digit) ([]float32, error) {
	model, err := d.trained(r.Context())
	if err != nil {
		return nil, err
	}
	if pixels := len(model.Columns()); len(in.Pixels) != pixels || slices.Min(in.Pixels) < 0 || slices.Max(in.Pixels) > 16 {
		return nil, fmt.Errorf("a digit is %d pixels from 0 to 16", pixels)
	}
	probabilities := make([]float32, model.Outputs())
	return probabilities, model.Predict(probabilities, in.Pixels)
}

func (d *digitReader) modelFile(r *http.Request, _ nothing) ([]byte, error) {
	model, err := d.trained(r.Context())
	if err != nil {
		return nil, err
	}
	return saved(model)
}
