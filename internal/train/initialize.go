package train

import (
	"math"
	"math/rand/v2"

	"github.com/mlp/mlp/internal/engine"
)

// FirstParams returns the parameters that the first member starts from.
func (p *Plan) FirstParams() []float32 { return p.firstParams(0, rand.New(rand.NewPCG(p.Seed, 0))) }

// firstParams returns a member's parameters before the first step.
func (p *Plan) firstParams(member int, random *rand.Rand) []float32 {
	params := make([]float32, p.Spec.Size())
	groups := engine.Split(p.Spec.Network, params)
	for i := range groups.InputScale {
		groups.InputScale[i] = 1
	}
	if p.Start != nil {
		from := engine.Split(p.Start.Network(), p.Start.Members[member%len(p.Start.Members)])
		for l := range p.Spec.Layers {
			copy(groups.Weights[l], from.Weights[l])
			copy(groups.Biases[l], from.Biases[l])
		}
		return params
	}
	for l, weights := range groups.Weights {
		deviation := p.deviation(l)
		for i := range weights {
			switch {
			case p.Initializer == "uniform":
				weights[i] = random.Float32()
			case deviation > 0:
				weights[i] = float32(deviation * random.NormFloat64())
			}
		}
	}
	for _, input := range p.SilentInputs {
		clear(groups.Weights[0][input*p.Spec.Layers[0].Out:][:p.Spec.Layers[0].Out])
	}
	return params
}

// deviation returns that of a layer's first weights, as mlp.Initializer says.
func (p *Plan) deviation(l int) float64 {
	layer, afterHidden := p.Spec.Layers[l], l > 0 && l == len(p.Spec.Layers)-1
	in := float64(layer.In)
	switch {
	case p.Initializer == "zeros", p.Initializer == "quiet" && afterHidden:
		return 0
	case p.Initializer == "quiet" && p.Steady && l == 0 && len(p.Spec.Layers) > 1:
		return 2 * math.Sqrt(1/in) // most of a table's inputs have a deviation well under 1
	case p.Initializer == "quiet", layer.Activation == engine.SELU:
		return math.Sqrt(1 / in)
	case layer.Activation == engine.Identity, layer.Activation == engine.Sigmoid, layer.Activation == engine.Tanh:
		return math.Sqrt(2 / (in + float64(layer.Out)))
	}
	return math.Sqrt(2 / in)
}
