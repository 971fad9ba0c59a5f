package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/ref"
)

// A Layer computes Activation(x·Weights + Biases). The last layer's Activation is
// Identity, as a rule: the model's [Loss] says what follows it. [NewModel] refuses a
// Sigmoid there that the sigmoid loss would repeat, or that a default softmax would follow.
type Layer struct {
	Weights    [][]float32 // inputs × outputs
	Biases     []float32   // nil for none
	Activation Activation  // "" is Identity
}

// Weights describe a network that was made elsewhere, or by hand.
type Weights struct {
	Layers []Layer
	Task   data.Task // Classify
	// Classes name the outputs in order; 0, 1, … by default. One unit has two classes.
	Classes []string
	// Loss is softmax for several classes, sigmoid for one unit or for labels, and
	// squared for values, unless it is given.
	Loss       Loss
	InputScale float64 // multiplies every input; 1
}

// NewModel returns the model that has the given weights. Its columns are matched by position.
func NewModel(w Weights) (*Model, error) {
	parts := &model.Model{Members: make([][]float32, 1)}
	for l, layer := range w.Layers {
		shape, params, err := layer.flatten()
		if err != nil {
			return nil, fmt.Errorf("layer %d %w", l+1, err)
		}
		parts.Layers, parts.Members[0] = append(parts.Layers, shape), append(parts.Members[0], params...)
	}
	if err := model.CheckNetwork(parts.Layers, 1); err != nil {
		return nil, err
	}
	n := parts.Network()
	var err error
	if parts.Target, err = w.target(n.Outputs()); err != nil {
		return nil, err
	}
	// Two output units for two classes go with softmax, as three would.
	parts.Loss = engine.Loss(cmp.Or(w.Loss, defaultLoss(parts.Target.Task, n.Outputs()+1)))
	if err := w.checkLastLayer(Loss(parts.Loss)); err != nil {
		return nil, err
	}
	if parts.Loss == engine.HuberLoss {
		parts.HuberDelta = 1
	}
	parts.Inputs = encode.Identity(n.Inputs(), cmp.Or(w.InputScale, 1))
	return model.Publish[Model](parts)
}

// checkLastLayer refuses a sigmoid that was surely meant as the loss's own function.
// One before a softmax that is asked for by name is kept: other programs make those.
func (w Weights) checkLastLayer(loss Loss) error {
	last := len(w.Layers)
	switch {
	case w.Layers[last-1].Activation != Sigmoid:
	case loss == SigmoidLoss:
		return fmt.Errorf("layer %d ends in a sigmoid, which the sigmoid loss would apply a second time; leave out the last layer's activation", last)
	case loss == SoftmaxLoss && w.Loss == "":
		return fmt.Errorf("layer %d ends in a sigmoid, which the default softmax would follow; leave out the last layer's activation, and give the sigmoid loss for a sigmoid on each output", last)
	}
	return nil
}

func (l Layer) flatten() (engine.Layer, []float32, error) {
	if len(l.Weights) == 0 {
		return engine.Layer{}, nil, errors.New("has no weights")
	}
	shape := engine.Layer{In: len(l.Weights), Out: len(l.Weights[0]), Bias: l.Biases != nil, Activation: engine.Activation(cmp.Or(l.Activation, Identity))}
	if i := slices.IndexFunc(l.Weights, func(row []float32) bool { return len(row) != shape.Out }); i >= 0 {
		return shape, nil, fmt.Errorf("has %d weights in row 1 but %d in row %d; each row needs one for every unit", shape.Out, len(l.Weights[i]), i+1)
	}
	if shape.Bias && len(l.Biases) != shape.Out {
		return shape, nil, fmt.Errorf("has %d×%d weights but %d biases; weights are inputs × outputs, with a bias for each output", shape.In, shape.Out, len(l.Biases))
	}
	return shape, append(slices.Concat(l.Weights...), l.Biases...), nil
}

func (w Weights) target(outputs int) (*encode.Target, error) {
	t := &encode.Target{Task: cmp.Or(w.Task, data.Classify), Classes: slices.Clone(w.Classes)}
	if t.Task == data.Regress {
		if len(w.Classes) > 0 {
			return nil, errors.New("a regression has no classes; leave them out, or change the task")
		}
		t.Mean, t.Scale = make([]float64, outputs), slices.Repeat([]float64{1}, outputs)
		return t, nil
	}
	classes := outputs
	if t.Task == data.Classify {
		classes = max(2, outputs)
	}
	for i := 0; len(w.Classes) == 0 && i < classes; i++ {
		t.Classes = append(t.Classes, strconv.Itoa(i))
	}
	if len(t.Classes) != classes {
		return nil, fmt.Errorf("the last layer's %d outputs do not fit the %d classes named; name %d, or check that no layer is missing", outputs, len(t.Classes), classes)
	}
	return t, nil
}

// Layers returns a copy of the network's layers; of an ensemble, the first member's.
// They take encoded inputs.
func (m *Model) Layers() []Layer {
	parts := model.Of(m)
	if parts.Err() != nil {
		return nil
	}
	return layersOver(parts.Network(), slices.Clone(parts.Members[0]))
}

// layersOver returns layers that are views of a network's parameters.
func layersOver(n engine.Network, params []float32) (layers []Layer) {
	groups := engine.Split(n, params)
	for l, shape := range n.Layers {
		weights := slices.Collect(slices.Chunk(groups.Weights[l], shape.Out))
		layers = append(layers, Layer{weights, groups.Biases[l], Activation(shape.Activation)})
	}
	return layers
}

// Members returns the networks of an ensemble as models of their own, or else the model
// alone. Their Config has an Ensemble of 1, and their History is the ensemble's.
func (m *Model) Members() (members []*Model, _ error) {
	parts := model.Of(m)
	for i := range parts.Members {
		own := parts.Member(i)
		if record := m.training(); own.Training != nil {
			record.Config.Ensemble = 1
			own.Training = &record
		}
		member, err := model.Publish[Model](own)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	return members, parts.Err()
}

// Activations follows a row of a table through [Model.Layers]. It returns the encoded
// inputs, each hidden layer's outputs, and last those of the output units.
func (m *Model) Activations(table *data.Table, row int) ([][]float64, error) {
	parts := model.Of(m)
	if err := parts.Err(); err != nil {
		return nil, err
	}
	if table == nil || row < 0 || row >= table.Rows() {
		return nil, fmt.Errorf("the table has no row %d; rows count from 0", row)
	}
	inputs, err := parts.EncodeRow(table, row)
	if err != nil {
		return nil, err
	}
	values := ref.Values(engine.Network{Layers: parts.Layers}, ref.Widen(parts.Members[0]), inputs)
	values[len(values)-1] = ref.Link(parts.Loss.Link(), values[len(values)-1])
	return values, nil
}
