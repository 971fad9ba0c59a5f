package exchange

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/rawarray"
)

// A network is what a file of bare weights holds: a chain of layers over raw columns.
type network struct {
	layers  []layer
	theta   bool // read from Theta1, Theta2, …, which brings defaults of its own
	facts   facts
	notices []*message.Message
}

// A layer computes x·weights + biases.
type layer struct {
	in, out int
	weights []float64 // in×out
	biases  []float64 // nil for none
}

// A matrix is named row-major numbers, in a file's own layout.
type matrix struct {
	name   string
	shape  []int
	values []float64
}

func (m matrix) String() string {
	return fmt.Sprintf("%.80q (%s)", m.name, rawarray.ShapeText(m.shape))
}

// checkValues refuses what a model's float32 cannot hold.
func (m matrix) checkValues() error {
	if len(m.values) == 0 {
		return fmt.Errorf("%v is empty; fill it, or leave it out", m)
	}
	if i := slices.IndexFunc(m.values, beyondFloat32); i >= 0 {
		return fmt.Errorf("%v holds %v; weights must be finite and within ±3.4e38, so the training that made them may have diverged", m, m.values[i])
	}
	return nil
}

func beyondFloat32(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }

// transpose turns rows×columns values into columns×rows.
func transpose(values []float64, rows, columns int) []float64 {
	return rawarray.RowMajor(values, []int{columns, rows})
}

func convert[To, From float32 | float64](values []From) []To {
	if values == nil {
		return nil
	}
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}

func (n *network) notice(format string, args ...any) {
	n.notices = append(n.notices, message.New(format, args...))
}

// model settles the facts from the options, then the file, then the defaults.
func (n *network) model(o Options) (*mlp.Model, error) {
	f := n.facts.overriddenBy(o)
	activations, err := n.activations(o.Activation)
	if err != nil {
		return nil, err
	}
	w := mlp.Weights{Task: f.Task, Classes: f.Classes, Loss: f.Loss, InputScale: f.InputScale}
	for i, l := range n.layers {
		rows := slices.Collect(slices.Chunk(convert[float32](l.weights), l.out))
		w.Layers = append(w.Layers, mlp.Layer{Weights: rows, Biases: convert[float32](l.biases), Activation: activations[i]})
	}
	outputs := n.layers[len(n.layers)-1].out
	if n.theta && f.Task != data.Regress {
		w.Loss = cmp.Or(w.Loss, mlp.SigmoidLoss)
		for class := 1; len(f.Classes) == 0 && outputs > 1 && class <= outputs; class++ {
			w.Classes = append(w.Classes, strconv.Itoa(class))
		}
	}
	m, err := mlp.NewModel(w)
	if err != nil {
		return nil, err
	}
	if len(f.Classes) == 0 && f.Task == "" {
		n.notices = append(n.notices, model.Of(m).AssumedClasses())
	}
	if m, err = f.Inputs.applyTo(m, cmp.Or(f.InputScale, 1)); err != nil || f.Threshold == 0 {
		return m, err
	}
	return m.WithThreshold(f.Threshold)
}

// activations returns one for each layer; the last layer's is as a rule the identity.
func (n *network) activations(given mlp.Activation) ([]mlp.Activation, error) {
	stored, hidden := n.facts.Activation, len(n.layers)-1
	all := slices.Repeat([]mlp.Activation{mlp.Identity}, hidden+1)
	switch {
	case len(stored) == 1:
		given = cmp.Or(given, stored[0])
	case len(stored) == 0 && n.theta:
		given = cmp.Or(given, mlp.Sigmoid)
	case len(stored) == 0 && given == "" && hidden > 0:
		return nil, message.New("the file does not say which activation its hidden layers use").
			Advise("give it, as in %v", message.ImportActivation.To(mlp.ReLU))
	case len(stored) > 1 && len(stored) != hidden:
		return nil, fmt.Errorf("the file lists %d activations for %d hidden layers; give one for each, or one for all", len(stored), hidden)
	}
	copy(all, stored)
	for l := 0; l < hidden && given != ""; l++ {
		all[l] = given
	}
	all[hidden] = cmp.Or(n.facts.LastActivation, mlp.Identity)
	if given != "" && !slices.Contains(engine.Activations, engine.Activation(given)) {
		return nil, fmt.Errorf("there is no activation %.80q; the choices are %v", given, engine.Activations)
	}
	return all, nil
}
