package plot

import (
	"fmt"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
)

const maxLayers = 32

// Network draws a model's layers, with their bias units, and each weight as a line
// whose colour and width give its sign and size. A network with at most 16 weights
// a layer has them written in. Of more than twelve units, the first and last four
// are drawn; of an ensemble, the first member.
func Network(fitted *mlp.Model, options ...Option) (*Figure, error) {
	s := configure("Network", options)
	parts := model.Of(fitted)
	if parts.Err() != nil {
		return nil, errNoModel
	}
	outputs, err := s.outputNames(parts)
	if err != nil {
		return nil, err
	}
	if len(parts.Layers) > maxLayers {
		return nil, fmt.Errorf("%d layers are too many to draw; a diagram holds %d", len(parts.Layers), maxLayers)
	}
	if fitted.Task() == data.Classify && len(outputs) == 1 {
		outputs = []string{"class " + outputs[0]}
	}
	note := plaintext.Counted(len(parts.Members[0]), "parameter")
	if !parts.Inputs.IsIdentity() {
		note += "; the weights apply to the inputs after encoding"
	}
	return newDiagram(columnsOf(fitted, encodedNames(parts.Inputs), outputs)).figure(s.title, note+memberNote(parts)), nil
}

func columnsOf(fitted *mlp.Model, inputs, outputs []string) []column {
	layers := fitted.Layers()
	columns := []column{{heading: "Input", detail: plaintext.Counted(len(inputs), "value"), units: len(inputs), names: inputs}}
	for l, layer := range layers {
		columns[l].bias = layer.Biases != nil
		c := column{heading: fmt.Sprint("Hidden ", l+1), units: len(layer.Weights[0])}
		c.weight = func(from, to int) float64 {
			if from == biasUnit {
				return float64(layer.Biases[to])
			}
			return float64(layer.Weights[from][to])
		}
		if len(layers) == 2 {
			c.heading = "Hidden"
		}
		activation := string(layer.Activation)
		if l == len(layers)-1 {
			c.heading, c.names, activation = "Output", outputs, outputFunction(layer.Activation, fitted.Loss())
		}
		c.detail = plaintext.Counted(c.units, activation+" unit")
		columns = append(columns, c)
	}
	return columns
}

// outputFunction names what the last layer's sums go through.
func outputFunction(activation mlp.Activation, loss mlp.Loss) string {
	link, ok := map[mlp.Loss]string{
		mlp.SoftmaxLoss: "softmax", mlp.SigmoidLoss: "sigmoid", mlp.PoissonLoss: "exponential", mlp.PerceptronLoss: "threshold",
	}[loss]
	switch {
	case activation == mlp.Identity && ok:
		return link
	case activation == mlp.Identity:
		return "linear"
	case ok:
		return string(activation) + "+" + link
	}
	return string(activation)
}

func memberNote(m *model.Model) string {
	if len(m.Members) == 1 {
		return ""
	}
	return fmt.Sprintf("; the first of %d networks", len(m.Members))
}
