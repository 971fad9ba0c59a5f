package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/onnx/internal/chain"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// convert returns the model that computes what another program's graph does.
func convert(source *wire.Model, o Options) (*model.Model, error) {
	n, err := chain.Read(source)
	if err != nil {
		return nil, err
	}
	parts := &model.Model{
		Inputs: columnsOf(n), Layers: n.Layers, Members: [][]float32{n.Params},
		Loss: n.Loss, Threshold: n.Threshold,
	}
	if n.Doubled {
		const doubled = "the graph has an activation that mlp lacks, so each of its units becomes two ReLU units that give the same"
		if o.Activation != "" {
			return nil, message.New(doubled).Advise("leave %v out", message.ImportActivation)
		}
		parts.Assumed = append(parts.Assumed, message.New(doubled))
	}
	task, assumed := taskOf(n, source.Producer, o)
	if task == data.Regress && n.Loss == engine.SigmoidLoss && o.Loss == "" {
		last := &parts.Layers[len(parts.Layers)-1]
		if last.Activation != engine.Identity {
			return nil, message.New("the graph ends in %s and then a sigmoid, and a regression's last layer has one activation", last.Activation).
				Advise("leave %v out", message.ImportTask)
		}
		last.Activation = engine.Sigmoid
	}
	if n.Loss == engine.SoftmaxLoss && task != data.Classify && o.Loss == "" {
		return nil, message.New("the graph ends in a softmax, which does not suit the task %s", task).
			Advise("leave %v out", message.ImportTask).Advise("pass a %v to replace it", message.ImportLoss)
	}
	retarget(parts, task)
	if n.Classes != nil && task != data.Regress {
		parts.Target.Classes = n.Classes
	}
	if assumed && task == data.Classify {
		parts.Assumed = append(parts.Assumed, parts.AssumedClasses())
	} else if assumed {
		parts.Assumed = append(parts.Assumed, message.New("the graph's outputs are taken as values to predict").
			Advise("pass %v or %v if they are scores for classes", message.ImportTask.To(data.Classify), message.ImportClasses))
	}
	return parts, nil
}

// columnsOf keeps the graph's scaling apart from the weights, where it is done in float64.
func columnsOf(n *chain.Network) *encode.Inputs {
	in := encode.Identity(len(n.Factors), 1)
	for i := range in.Columns {
		c := &in.Columns[i]
		if c.Center, c.Factor, c.Fill = n.Centers[i], n.Factors[i], n.Centers[i]; c.Center != 0 || c.Factor != 1 {
			in.Scale = encode.ScaleStandard
		}
		if n.Fills != nil {
			c.Fill = n.Fills[i]
		}
	}
	sides := slices.DeleteFunc(slices.Clone(n.RowShape), func(side int) bool { return side == 1 })
	if len(sides) == 2 {
		in.Image = &data.Image{Height: sides[0], Width: sides[1]}
	}
	return in
}

// taskOf returns the task, and whether it or the classes had to be assumed.
func taskOf(n *chain.Network, producer string, o Options) (task data.Task, assumed bool) {
	last := n.Layers[len(n.Layers)-1]
	bare := n.Loss == "" && !n.Decides
	switch {
	case o.Task != "":
		return o.Task, false
	case n.Threshold > 0 && last.Out > 1:
		return data.Multilabel, false
	case len(o.Classes) > 0 || n.Classes != nil:
		return data.Classify, false
	case bare && o.Loss == mlp.PoissonLoss, bare && o.Loss == "" && producer == "skl2onnx": // its classifiers all decide
		return data.Regress, false
	case bare && o.Loss == "" && (last.Out == 1 || last.Activation != engine.Identity):
		return data.Regress, true
	}
	return data.Classify, true
}

// retarget gives a model a task with numbered classes, and keeps its loss if that suits.
func retarget(parts *model.Model, task data.Task) {
	units := parts.Network().Outputs()
	t, loss := &encode.Target{Task: task}, engine.SigmoidLoss
	switch {
	case task == data.Regress:
		t.Mean, t.Scale, loss = make([]float64, units), slices.Repeat([]float64{1}, units), engine.SquaredLoss
	case task == data.Classify && units == 1:
		t.Classes = []string{"0", "1"}
	default:
		for class := range units {
			t.Classes = append(t.Classes, strconv.Itoa(class))
		}
		if task == data.Classify {
			loss = engine.SoftmaxLoss
		}
	}
	if parts.Target = t; model.CheckLoss(parts.Loss, task, units) != nil {
		parts.Loss = loss
	}
}

// apply returns the model with the options in force.
func (o Options) apply(parts *model.Model) (*mlp.Model, error) {
	if o.Task != "" && o.Task != parts.Target.Task {
		retarget(parts, o.Task)
	}
	if parts.Loss = cmp.Or(engine.Loss(o.Loss), parts.Loss); parts.Loss == engine.HuberLoss {
		parts.HuberDelta = cmp.Or(parts.HuberDelta, 1)
	}
	t := parts.Target
	if link := parts.Loss.Link(); link != engine.SigmoidLink && link != engine.SoftmaxLink || t.Task == data.Classify && t.Width() > 2 {
		parts.Threshold = 0
	}
	if len(o.Classes) > 0 {
		if t.Task == data.Regress {
			return nil, errors.New("a regression has no classes; leave them out, or change the task")
		}
		if len(o.Classes) != t.Width() {
			return nil, fmt.Errorf("the last layer's %d outputs do not fit the %d classes named; name %d", parts.Network().Outputs(), len(o.Classes), t.Width())
		}
		t.Classes = o.Classes
	}
	for l := 0; o.Activation != "" && l < len(parts.Layers)-1; l++ {
		parts.Layers[l].Activation = engine.Activation(o.Activation)
	}
	if err := scaleInputs(parts, cmp.Or(o.InputScale, 1)); err != nil {
		return nil, err
	}
	return model.Publish[mlp.Model](parts)
}

// scaleInputs uses (s·x − center)·factor = (x − center/s)·(s·factor).
func scaleInputs(parts *model.Model, s float64) error {
	if s == 1 {
		return nil
	}
	if _, _, err := parts.Inputs.Affine(); err != nil {
		return message.New("%v needs plain scaling, and %v", message.ImportScale, err).Advise("leave it out, as the graph takes raw columns")
	}
	parts.Inputs = parts.Inputs.Clone()
	for i := range parts.Inputs.Columns {
		c := &parts.Inputs.Columns[i]
		c.Center, c.Fill, c.Factor = c.Center/s, c.Fill/s, c.Factor*s
		c.Min, c.Max = min(c.Min/s, c.Max/s), max(c.Min/s, c.Max/s)
		if c.High-c.Low < 2*math.MaxFloat32 { // else nothing counts as drift
			c.Low, c.High = min(c.Low/s, c.High/s), max(c.Low/s, c.High/s)
		}
	}
	if parts.Inputs.Scale == encode.ScaleNone {
		parts.Inputs.Scale = encode.ScaleShared
	}
	return nil
}
