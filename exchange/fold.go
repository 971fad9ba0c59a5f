package exchange

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
)

// fold returns the one chain of layers that does on raw columns what a model does.
func fold(m *mlp.Model) (*network, error) {
	m, err := model.Dense(m)
	if err != nil {
		return nil, err
	}
	parts := model.Of(m)
	if err := parts.Err(); err != nil {
		return nil, err
	}
	n := &network{facts: factsOf(parts)}
	for _, step := range []func(*model.Model) error{n.foldMembers, n.foldInputs, n.foldTarget} {
		if err := step(parts); err != nil {
			return nil, err
		}
	}
	for i, l := range n.layers {
		if slices.ContainsFunc(l.weights, beyondFloat32) || slices.ContainsFunc(l.biases, beyondFloat32) {
			return nil, fmt.Errorf("with the scaling folded in, layer %d is beyond float32; change the columns' units, or export to .onnx", i+1)
		}
	}
	return n, nil
}

func factsOf(parts *model.Model) facts {
	f := facts{
		Task: parts.Target.Task, Loss: mlp.Loss(parts.Loss), Classes: parts.Target.Classes,
		Threshold: parts.Threshold, Inputs: outlineOf(parts),
	}
	for i, l := range parts.Layers {
		if i < len(parts.Layers)-1 {
			f.Activation = append(f.Activation, mlp.Activation(l.Activation))
		} else if l.Activation != engine.Identity {
			f.LastActivation = mlp.Activation(l.Activation)
		}
	}
	return f
}

// foldMembers lays an ensemble's networks side by side. They share the inputs, have
// zeros between each other's hidden units, and are averaged by the last layer.
func (n *network) foldMembers(parts *model.Model) error {
	const mostWeights = 1 << 24 // the zeros grow with the square of the members
	members, last, total := len(parts.Members), len(parts.Layers)-1, 0
	if members > 1 && n.facts.LastActivation != "" {
		return fmt.Errorf("an ensemble whose last layer applies %s cannot be folded into one network; export to .onnx", n.facts.LastActivation)
	}
	for i, shape := range parts.Layers {
		l := layer{in: shape.In, out: shape.Out}
		if i > 0 {
			l.in *= members
		}
		if i < last {
			l.out *= members
		}
		if total += l.in * l.out; members > 1 && total > mostWeights {
			return message.New("the ensemble of %d, as one network, would have over %d weights, most of them zero", members, mostWeights).
				Advise("export to .onnx").Advise("train with a smaller %v", message.Ensemble)
		}
		if l.weights = make([]float64, l.in*l.out); shape.Bias {
			l.biases = make([]float64, l.out)
		}
		n.layers = append(n.layers, l)
	}
	for member, params := range parts.Members {
		groups := engine.Split(parts.Network(), params)
		for i, shape := range parts.Layers {
			row, column, share := min(i, 1)*member*shape.In, member*shape.Out, 1.0
			if i == last {
				column, share = 0, 1/float64(members)
			}
			l := n.layers[i]
			for j, w := range groups.Weights[i] {
				l.weights[(row+j/shape.Out)*l.out+column+j%shape.Out] += share * float64(w)
			}
			for j, b := range groups.Biases[i] {
				l.biases[column+j] += share * float64(b)
			}
		}
	}
	if members > 1 {
		n.notice("the ensemble of %d is written as one network that gives their mean", members)
	}
	return nil
}

// foldInputs uses (scale⊙x + offset)·W + b = x·(scale⊙W) + (offset·W + b).
func (n *network) foldInputs(parts *model.Model) error {
	// A column this many spreads from zero leaves float32 three digits for its spread.
	const farthest = 1e4
	scale, offset, err := parts.Inputs.Affine()
	if err != nil {
		return adviseRetraining(message.New("%v", err).Advise("export to .onnx, which keeps the whole encoding"), parts.Inputs)
	}
	l := &n.layers[0]
	for i := range l.in {
		if math.Abs(offset[i]) > farthest {
			c := parts.Inputs.Columns[i]
			return fmt.Errorf("the centring of %.80q cannot be folded into weights: its values vary too little round %g for float32; subtract a constant from it and train again, or export to .onnx", c.Name, c.Center)
		}
		for j := range l.out {
			l.addBias(j, offset[i]*l.weights[i*l.out+j])
			l.weights[i*l.out+j] *= scale[i]
		}
	}
	return nil
}

// adviseRetraining adds the other way out for an encoding that is not affine.
func adviseRetraining(m *message.Message, in *encode.Inputs) error {
	standard := message.Scale.To(mlp.ScaleStandard)
	if !in.IsNumeric() || slices.ContainsFunc(in.Columns, func(c encode.Column) bool { return c.MarkMissing }) {
		return m.Advise("train on complete columns of numbers with %v", standard)
	}
	if in.Poly > 1 {
		return m.Advise("train with %v and no %v", standard, message.Poly)
	}
	return m.Advise("train with %v", standard)
}

// foldTarget makes the last layer give y = z·Scale + Mean.
func (n *network) foldTarget(parts *model.Model) error {
	t, l := parts.Target, &n.layers[len(n.layers)-1]
	for j := 0; t.Task == data.Regress && j < l.out; j++ {
		if t.Scale[j] == 1 && t.Mean[j] == 0 {
			continue
		}
		if ending := n.facts.ending(); ending != string(engine.IdentityLink) {
			return fmt.Errorf("the target's scaling comes after %s, and cannot be folded into weights; export to .onnx", ending)
		}
		for i := range l.in {
			l.weights[i*l.out+j] *= t.Scale[j]
		}
		if l.biases != nil {
			l.biases[j] *= t.Scale[j]
		}
		l.addBias(j, t.Mean[j])
	}
	return nil
}

// addBias gives a layer biases only once it needs them.
func (l *layer) addBias(unit int, value float64) {
	if value == 0 {
		return
	}
	if l.biases == nil {
		l.biases = make([]float64, l.out)
	}
	l.biases[unit] += value
}
