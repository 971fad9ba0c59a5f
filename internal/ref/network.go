package ref

import (
	"math"

	"github.com/mlp/mlp/internal/engine"
)

// An input is one row: its dense part, and the entries of its sparse part.
type input struct {
	dense   []float32
	indices []int32
	values  []float32
}

// A trace is one row's way through the network.
type trace struct {
	values [][]float64 // values[l] goes into layer l; the last comes out of the network
	slopes [][]float64 // slopes[l] is d values[l+1] / d (layer l's sums)
}

// Rounded says of each layer whether training rounds the factors of its three dense
// products to bfloat16. nil rounds none.
type Rounded []bool

// factor returns x as a layer's products take it. Ties go away from zero.
func (r Rounded) factor(layer int, x float64) float64 {
	if r == nil || !r[layer] {
		return x
	}
	return float64(math.Float32frombits((math.Float32bits(float32(x)) + 1<<15) &^ 0xffff))
}

// forward computes y = f(x·W + b) layer by layer. In the first, x·W includes
// Σ value·W[index] over the sparse entries. mask gives the dropout factor of a hidden
// unit, and may be nil.
func forward(
	n engine.Network, p engine.Groups[float64], row input, mask func(layer, unit int) float64, r Rounded,
) trace {
	x := Widen(row.dense)
	for i, s := range p.InputScale {
		x[i] *= s
	}
	t := trace{values: [][]float64{x}}
	for l, layer := range n.Layers {
		y, slope := make([]float64, layer.Out), make([]float64, layer.Out)
		copy(y, p.Biases[l])
		for i, v := range x {
			for j, w := range p.Weights[l][i*layer.Out:][:layer.Out] {
				y[j] += r.factor(l, v) * r.factor(l, w)
			}
		}
		for i := 0; l == 0 && i < len(row.indices); i++ {
			for j, w := range p.SparseWeights[int(row.indices[i])*layer.Out:][:layer.Out] {
				y[j] += float64(row.values[i]) * w
			}
		}
		for j := range y {
			y[j], slope[j] = Activate(layer.Activation, y[j])
			if mask != nil && l < len(n.Layers)-1 {
				y[j] *= mask(l, j)
				slope[j] *= mask(l, j)
			}
		}
		t.values, t.slopes, x = append(t.values, y), append(t.slopes, slope), y
	}
	return t
}

func (t trace) output() []float64 { return t.values[len(t.values)-1] }

// backward adds one row's gradient to g, given dy, the gradient at the output:
// dz = dy ⊙ f′, db = dz, dW = xᵀ·dz, dx = dz·Wᵀ.
func backward(n engine.Network, p, g engine.Groups[float64], row input, t trace, dy []float64, r Rounded) {
	for l := len(n.Layers) - 1; l >= 0; l-- {
		layer, dz := n.Layers[l], dy
		for j := range dz {
			dz[j] *= t.slopes[l][j]
			if layer.Bias {
				g.Biases[l][j] += dz[j]
			}
		}
		for i := 0; l == 0 && i < len(row.indices); i++ {
			for j, d := range dz {
				g.SparseWeights[int(row.indices[i])*layer.Out+j] += float64(row.values[i]) * d
			}
		}
		dy = make([]float64, len(t.values[l]))
		for i, x := range t.values[l] {
			if l == 0 && p.InputScale != nil {
				// The layer's matrix is diag(s)·W. Its gradient, xᵀ·dz for the unscaled x, gives both factors'.
				for j, d := range dz {
					joint := r.factor(l, float64(row.dense[i])) * r.factor(l, d)
					g.Weights[l][i*layer.Out+j] += joint * p.InputScale[i]
					g.InputScale[i] += joint * p.Weights[l][i*layer.Out+j]
				}
				continue
			}
			for j, d := range dz {
				g.Weights[l][i*layer.Out+j] += r.factor(l, x) * r.factor(l, d)
				dy[i] += r.factor(l, d) * r.factor(l, p.Weights[l][i*layer.Out+j])
			}
		}
	}
}

// Values returns what goes into each layer for one row, and then what comes out
// of the last. The row is written out in full, sparse inputs and all.
func Values(n engine.Network, params []float64, row []float32) [][]float64 {
	return forward(n, engine.Split(n, params), input{dense: row}, nil, nil).values
}

// Penalty returns ½·l2·‖W‖².
func Penalty[T float32 | float64](n engine.Network, params []T, l2 float64) float64 {
	sum := 0.0
	for _, weights := range engine.Split(n, params).Weights {
		for _, w := range weights {
			sum += float64(w) * float64(w)
		}
	}
	return l2 / 2 * sum
}

// Widen returns a float64 copy.
func Widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func narrow(dst []float32, values []float64) {
	for i := range dst {
		dst[i] = float32(values[i])
	}
}
