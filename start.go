package mlp

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
)

// firstParams returns a member's parameters before the first step.
func (p *problem) firstParams(member int, random *rand.Rand) ([]float32, error) {
	params := make([]float32, p.spec.Size())
	groups := engine.Split(p.spec.Network, params)
	for i := range groups.InputScale {
		groups.InputScale[i] = 1
	}
	if p.config.Start != nil {
		return params, p.config.Start.copyInto(p.spec.Network, groups, member)
	}
	for l, layer := range p.spec.Layers {
		deviation := p.config.Initializer.deviation(layer, l > 0 && l == len(p.spec.Layers)-1)
		for i := range groups.Weights[l] {
			switch {
			case p.config.Initializer == InitUniform:
				groups.Weights[l][i] = random.Float32()
			case deviation > 0:
				groups.Weights[l][i] = float32(deviation * random.NormFloat64())
			}
		}
	}
	return params, nil
}

func (init Initializer) deviation(layer engine.Layer, afterHidden bool) float64 {
	in := float64(layer.In)
	switch {
	case init == InitZeros, init == InitQuiet && afterHidden:
		return 0
	case init == InitQuiet, layer.Activation == engine.SELU:
		return math.Sqrt(1 / in)
	case layer.Activation == engine.Identity, layer.Activation == engine.Sigmoid, layer.Activation == engine.Tanh:
		return math.Sqrt(2 / (in + float64(layer.Out)))
	}
	return math.Sqrt(2 / in)
}

// inherit takes from a starting model what the Config leaves open.
func (c *Config) inherit(start *Model, set *data.Set) {
	parts := start.parts
	hidden := parts.Layers[:len(parts.Layers)-1]
	if c.Hidden == nil {
		c.Hidden = []int{}
		for _, l := range hidden {
			c.Hidden = append(c.Hidden, l.Out)
		}
	}
	if len(hidden) > 0 {
		c.Activation = cmp.Or(c.Activation, Activation(hidden[0].Activation))
	}
	if start.Task() == set.Task() {
		c.Loss = cmp.Or(c.Loss, Loss(parts.Loss))
	}
	c.Ensemble, c.Scale = cmp.Or(c.Ensemble, len(parts.Members)), cmp.Or(c.Scale, Scaling(parts.Inputs.Scale))
	if inputs, _ := start.reusable(set); inputs != nil {
		c.Scale, c.Poly = Scaling(inputs.Scale), inputs.Poly
	}
}

// reusable returns the encodings that the model's weights are tied to. Bare
// weights are tied to none, unless they name the set's classes.
func (m *Model) reusable(set *data.Set) (inputs *encode.Inputs, target *encode.Target) {
	trained := m.parts.Training != nil
	if trained || !m.parts.Inputs.IsIdentity() {
		inputs = m.parts.Inputs
	}
	unnamed := func(class string) bool { return !slices.Contains(m.parts.Target.Classes, class) }
	if trained || set.Task() == data.Classify && m.Task() == data.Classify && !slices.ContainsFunc(set.Classes(), unnamed) {
		target = m.parts.Target
	}
	return inputs, target
}

// matchStart gives the layers the starting model's activations, so that before the
// first step they are the same network. It reports what would make them another.
func (c *Config) matchStart(layers []engine.Layer) error {
	if c.Start == nil {
		return nil
	}
	from, last := c.Start.parts.Layers, len(layers)-1
	have, want := widths(from), widths(layers)
	unlike := fmt.Sprintf("the starting weights have the widths %v, but the data and settings need %v", have, want)
	switch {
	case !slices.Equal(have[1:len(from)], c.Hidden):
		return &ConfigError{"Hidden", "does not fit: " + unlike + "; leave it out to keep theirs"}
	case !slices.Equal(have, want):
		return fmt.Errorf("%s; match the inputs and the classes", unlike)
	case last > 0 && from[0].Activation != layers[0].Activation:
		return &ConfigError{"Activation", fmt.Sprintf("is %q, but the starting weights were made for %q; leave it out to keep theirs", c.Activation, from[0].Activation)}
	case from[last].Activation != engine.Identity:
		return &ConfigError{"Start", fmt.Sprintf("has a last layer that applies %s, which cannot be trained; give the weights without that activation, or train afresh", from[last].Activation)}
	}
	for l := range layers {
		layers[l].Activation = from[l].Activation
	}
	return nil
}

// copyInto copies a member's weights into the groups of a network of the same shape.
func (m *Model) copyInto(n engine.Network, groups engine.Groups[float32], member int) error {
	from := engine.Split(m.parts.Network(), m.parts.Members[member%len(m.parts.Members)])
	for l, layer := range n.Layers {
		if from.Biases[l] != nil && !layer.Bias {
			return &ConfigError{"NoBias", "is set, but the starting weights have biases; allow biases, or start from weights without"}
		}
		copy(groups.Weights[l], from.Weights[l])
		copy(groups.Biases[l], from.Biases[l])
	}
	return nil
}

func widths(layers []engine.Layer) []int {
	w := []int{layers[0].In}
	for _, l := range layers {
		w = append(w, l.Out)
	}
	return w
}
