package mlp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
)

// inherit takes from a starting model what the Config leaves open.
func (c *Config) inherit(start *Model, set *data.Set) {
	parts := model.Of(start)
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
		c.Scale, c.Poly, c.AutoFeatures = Scaling(inputs.Scale), inputs.Poly, inputs.Auto
	}
}

// reusable returns the encodings that the model's weights are tied to. Bare
// weights are tied to none, unless they name the set's classes.
func (m *Model) reusable(set *data.Set) (inputs *encode.Inputs, target *encode.Target) {
	parts := model.Of(m)
	trained := parts.Training != nil
	if trained || !parts.Inputs.IsIdentity() {
		inputs = parts.Inputs
	}
	unnamed := func(class string) bool { return !slices.Contains(parts.Target.Classes, class) }
	if trained || set.Task() == data.Classify && m.Task() == data.Classify && !slices.ContainsFunc(set.Classes(), unnamed) {
		target = parts.Target
	}
	return inputs, target
}

// matchStart gives the layers the starting model's activations, so that before the
// first step they are the same network. It reports what would make them another.
func (c *Config) matchStart(layers []engine.Layer) error {
	if c.Start == nil {
		return nil
	}
	from, last := model.Of(c.Start).Layers, len(layers)-1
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
	case c.NoBias && slices.ContainsFunc(from, func(l engine.Layer) bool { return l.Bias }):
		return &ConfigError{"NoBias", "is set, but the starting weights have biases; allow biases, or start from weights without"}
	}
	for l := range layers {
		layers[l].Activation = from[l].Activation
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
