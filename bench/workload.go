package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// A workload is a network and the size of its data. The peers get it as JSON.
type workload struct {
	Layers     []int          `json:"layers"`
	Activation mlp.Activation `json:"activation"`
	Rows       int            `json:"rows"`
	Batch      int            `json:"batch"`
	recipe

	name                      string
	trainTarget, oneRowTarget float64 // ratios to reach against the fastest peer
}

// A recipe is what the default for tables adds to a plain network.
type recipe struct {
	Members    int     `json:"members"`
	Dropout    float64 `json:"dropout"`
	LearnScale bool    `json:"learn_scale"`
	ValidRows  int     `json:"valid_rows"` // the first so many rows are also scored after each epoch
}

var plain = recipe{Members: 1}

var standardWorkloads = []workload{
	{[]int{2, 32, 32, 5}, mlp.ReLU, 3200, 32, plain, "tiny", 3, 10},
	{[]int{400, 25, 10}, mlp.Sigmoid, 5000, 200, plain, "digits", 2.5, 4},
	{[]int{784, 256, 128, 10}, mlp.ReLU, 25600, 128, plain, "mnist", 1.5, 1.5},
	{[]int{54, 256, 256, 256, 7}, mlp.ReLU, 25600, 256, plain, "table", 1.5, 1.5},
	{[]int{1024, 1024, 1024, 10}, mlp.ReLU, 8192, 1024, plain, "wide", 1.2, 1},
	{[]int{120, 256, 256, 5}, mlp.Mish, 12800, 256, recipe{2, 0.1, true, 1280}, "default", 0, 0},
}

func (w workload) String() string { return w.name }

// pick returns the choices that a comma-separated list names.
func pick[T fmt.Stringer](choices []T, list string) (picked []T, _ error) {
	if list == "" || list == "none" {
		return nil, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(choices, func(c T) bool { return c.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %v", name, choices)
		}
		picked = append(picked, choices[i])
	}
	return picked, nil
}

// parseShape reads "layers,activation,rows,batch".
func parseShape(text string) (workload, error) {
	w, fields := workload{name: text, recipe: plain}, strings.Split(text, ",")
	if len(fields) != 4 {
		return w, fmt.Errorf("there are %d fields, not 4; an example is 100-33-7,relu,4096,64", len(fields))
	}
	var numbers []int
	for _, field := range append(strings.Split(fields[0], "-"), fields[2:]...) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 {
			return w, fmt.Errorf("%q is not a whole number above 0", field)
		}
		numbers = append(numbers, n)
	}
	layers := len(numbers) - 2
	w.Layers, w.Activation, w.Rows, w.Batch = numbers[:layers], mlp.Activation(fields[1]), numbers[layers], numbers[layers+1]
	common := []mlp.Activation{mlp.ReLU, mlp.Sigmoid, mlp.Tanh}
	switch {
	case layers < 2 || w.classes() < 3 || w.classes() > w.Rows:
		return w, fmt.Errorf("the layers must go from the inputs to at least 3 classes, and at most %d", w.Rows)
	case !slices.Contains(common, w.Activation):
		return w, fmt.Errorf("the activation must be one that every peer has: %v", common)
	case w.Rows%w.Batch != 0:
		return w, fmt.Errorf("%d rows do not make whole batches of %d", w.Rows, w.Batch)
	}
	return w, nil
}

func (w workload) classes() int { return w.Layers[len(w.Layers)-1] }

func (w workload) steps() int { return w.Rows / w.Batch }

// stepOperations counts the floating-point operations of a step's products:
// forward, weight gradient and, after the first layer, deltas. Validation is left out.
func (w workload) stepOperations() float64 {
	products := -w.Layers[0] * w.Layers[1]
	for l, out := range w.Layers[1:] {
		products += 3 * w.Layers[l] * out
	}
	return 2 * float64(products) * float64(w.Batch*w.Members)
}

// A sample is a workload's data, with the settings that train on it.
type sample struct {
	inputs []float32 // rows × Layers[0]
	labels []int32
	set    *data.Set
	config mlp.Config
}

// draw makes standard-normal inputs, and labels them by a random linear map with
// unit columns. Row c has class c, so that every class occurs.
func (w workload) draw() (s sample, err error) {
	random, width := rand.New(rand.NewPCG(1, 2)), w.Layers[0]
	normal := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(random.NormFloat64())
		}
		return values
	}
	s.inputs, s.labels = normal(w.Rows*width), make([]int32, w.Rows)
	highest := slices.Repeat([]float64{math.Inf(-1)}, w.Rows)
	for class := range w.classes() {
		column := normal(width)
		length := math.Sqrt(dot(column, column))
		for row := range w.Rows {
			if score := dot(column, s.inputs[row*width:]) / length; score > highest[row] {
				highest[row], s.labels[row] = score, int32(class)
			}
		}
	}
	for class := range w.classes() {
		s.labels[class] = int32(class)
	}
	if s.set, err = data.NewClassSet(s.inputs, width, s.labels); err != nil {
		return s, err
	}
	s.config = mlp.Config{
		Hidden: w.Layers[1 : len(w.Layers)-1], Activation: w.Activation, Batch: w.Batch, Scale: mlp.ScaleNone,
		Ensemble: w.Members, Dropout: w.Dropout, LearnScale: w.LearnScale,
	}
	if w.ValidRows > 0 {
		s.config.Valid, err = data.NewClassSet(s.inputs[:w.ValidRows*width], width, s.labels[:w.ValidRows])
	}
	return s, err
}

func dot(a, b []float32) (sum float64) {
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}
