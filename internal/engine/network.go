package engine

import "slices"

// Activation is the function a layer applies to each of its sums.
type Activation string

// The activations. Leaky ReLU has slope 0.01, ELU has α = 1, and GELU is the
// exact x·Φ(x).
const (
	Identity  Activation = "identity"
	Sigmoid   Activation = "sigmoid"
	Tanh      Activation = "tanh"
	ReLU      Activation = "relu"
	LeakyReLU Activation = "leaky-relu"
	ELU       Activation = "elu"
	SELU      Activation = "selu"
	GELU      Activation = "gelu"
	SiLU      Activation = "silu"
	Mish      Activation = "mish"
)

// Activations lists every activation.
var Activations = []Activation{Identity, Sigmoid, Tanh, ReLU, LeakyReLU, ELU, SELU, GELU, SiLU, Mish}

// The constants inside activations.
const (
	LeakySlope = 0.01
	SELUAlpha  = 1.6732632423543772
	SELUScale  = 1.0507009873554805
)

// Link turns the last layer's sums into predictions.
type Link string

// The links.
const (
	IdentityLink Link = "identity"
	SigmoidLink  Link = "sigmoid"
	SoftmaxLink  Link = "softmax"
	ExpLink      Link = "exp"
)

// Links lists every link.
var Links = []Link{IdentityLink, SigmoidLink, SoftmaxLink, ExpLink}

// A Layer computes Activation(x·W + b) for W of In×Out.
type Layer struct {
	In         int        `json:"inputs"`
	Out        int        `json:"outputs"`
	Bias       bool       `json:"bias"`
	Activation Activation `json:"activation"`
}

// A Network is a chain of layers. One that is trained ends in Identity, since
// its loss includes the link.
//
// Its parameters are one flat slice: each layer's row-major W and then its b,
// and last the input scale.
type Network struct {
	Layers []Layer
	// InputScale multiplies each dense input by a learned factor.
	InputScale bool
	// SparseInputs is how many of the first layer's inputs, the last ones, come as
	// SparseRows. Their rows of its W are the sparse weights.
	SparseInputs int
}

// Inputs returns the width of a row going in, dense and sparse parts together.
func (n Network) Inputs() int { return n.Layers[0].In }

// DenseInputs returns the width of a row's dense part, which may be 0.
func (n Network) DenseInputs() int { return n.Inputs() - n.SparseInputs }

// Dense returns the network without its sparse inputs and their weights.
func (n Network) Dense() Network {
	layers := slices.Clone(n.Layers)
	layers[0].In = n.DenseInputs()
	return Network{Layers: layers, InputScale: n.InputScale && n.DenseInputs() > 0}
}

// Outputs returns the width of a row coming out.
func (n Network) Outputs() int { return n.Layers[len(n.Layers)-1].Out }

// Size returns the number of parameters.
func (n Network) Size() int {
	size := 0
	for _, l := range n.Layers {
		size += l.In * l.Out
		if l.Bias {
			size += l.Out
		}
	}
	if n.InputScale {
		size += n.DenseInputs()
	}
	return size
}

// Groups are views of a flat slice that has one number per parameter. What the
// network lacks is nil.
type Groups[T float32 | float64] struct {
	Weights, Biases [][]T // by layer
	InputScale      []T
	SparseWeights   []T // the end of Weights[0]: SparseInputs×Out
}

// Split cuts flat, of length n.Size(), into its groups.
func Split[T float32 | float64](n Network, flat []T) Groups[T] {
	cut := func(present bool, size int) (part []T) {
		if present {
			part, flat = flat[:size:size], flat[size:]
		}
		return part
	}
	var g Groups[T]
	for _, l := range n.Layers {
		g.Weights = append(g.Weights, cut(true, l.In*l.Out))
		g.Biases = append(g.Biases, cut(l.Bias, l.Out))
	}
	g.InputScale = cut(n.InputScale, n.DenseInputs())
	if n.SparseInputs > 0 {
		g.SparseWeights = g.Weights[0][n.DenseInputs()*n.Layers[0].Out:]
	}
	return g
}
