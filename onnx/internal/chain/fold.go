package chain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// A step is the input, or does one thing to the outputs of the step before.
type step struct {
	before *step
	width  int // of its outputs

	weights *wire.Tensor // x·weights·factor
	turned  bool         // stored outputs × inputs
	factor  float64

	scale, shift []float64 // scale·x + shift; each has one number, or width

	activation engine.Activation
	bend       *bend

	fills []float64 // in place of NaN; one number, or width
}

// A layer is in float64 until all has been folded into it.
type layer struct {
	engine.Layer
	weights, biases []float64
}

// A folder turns steps into layers. Scaling is held back, and goes into the layer before
// it if no activation lies between them, and otherwise into the one after it.
type folder struct {
	*tracer
	network      *Network
	layers       []*layer
	scale, shift []float64 // for each unit of the last layer
	width        int       // of the graph's value; unit j adds to its element j mod width
}

func (t *tracer) fold(n *Network, last *step) error {
	var steps []*step
	for s := last; s != nil; s = s.before {
		steps = append(steps, s)
	}
	if !slices.ContainsFunc(steps, func(s *step) bool { return s.weights != nil }) {
		return errors.New("the graph has no dense layer: no Gemm or MatMul lies between its input and its output")
	}
	f := &folder{tracer: t, network: n}
	for _, s := range slices.Backward(steps) {
		if err := cmp.Or(t.spend(4*float64(s.width)), f.checkDepth()); err != nil {
			return err
		}
		if err := f.take(s); err != nil {
			return err
		}
	}
	if err := f.settle(false); err != nil {
		return err
	}
	return f.narrow()
}

func (f *folder) checkDepth() error {
	if len(f.layers) > model.MaxLayers {
		return fmt.Errorf("the graph has more than %d layers, which is the limit", model.MaxLayers)
	}
	return nil
}

func (f *folder) take(s *step) error {
	switch {
	case s.before == nil:
		f.reset(s.width)
	case s.weights != nil:
		in := f.width
		return f.addLayer(s.width, func(i, j int) float64 {
			if s.turned {
				return s.factor * s.weights.At(j*in+i)
			}
			return s.factor * s.weights.At(i*s.width+j)
		})
	case s.activation != "":
		if err := f.settle(true); err != nil {
			return err
		}
		f.layers[len(f.layers)-1].Activation = s.activation
	case s.bend != nil:
		return f.addBend(s.bend)
	case s.fills != nil:
		return f.fill(s.fills)
	default:
		for j := range f.scale {
			scale := s.scale[j%len(s.scale)]
			f.scale[j], f.shift[j] = scale*f.scale[j], scale*f.shift[j]
		}
		for j := range f.width {
			f.shift[j] += s.shift[j%len(s.shift)]
		}
	}
	return nil
}

func (f *folder) reset(width int) {
	f.scale, f.shift, f.width = slices.Repeat(one, width), make([]float64, width), width
}

// addLayer uses (scale⊙x + shift)·W = x·(scale⊙W) + shift·W.
func (f *folder) addLayer(out int, weight func(i, j int) float64) error {
	in := len(f.scale)
	if err := f.spend(float64(in) * float64(out)); err != nil {
		return err
	}
	if f.layers == nil {
		f.scaleInputs()
	}
	l := &layer{engine.Layer{In: in, Out: out, Activation: engine.Identity}, make([]float64, in*out), make([]float64, out)}
	for i := range in {
		for j := range out {
			w := weight(i%f.width, j)
			l.weights[i*out+j] = f.scale[i] * w
			l.biases[j] += f.shift[i] * w
		}
	}
	f.layers = append(f.layers, l)
	f.reset(out)
	return nil
}

// scaleInputs moves the scaling that precedes the first layer out of the weights, where
// a large offset would cancel in float32.
func (f *folder) scaleInputs() {
	n := f.network
	n.Factors, n.Centers = slices.Clone(f.scale), make([]float64, len(f.scale))
	for i, scale := range n.Factors {
		if f.scale[i] = 1; scale != 0 && f.shift[i] != 0 {
			n.Centers[i], f.shift[i] = -f.shift[i]/scale, 0
		}
	}
}

// settle leaves no scaling held back and, if open is set, a last layer with no activation.
// Where there is no such layer to take the scaling, a diagonal one is added.
func (f *folder) settle(open bool) error {
	if len(f.layers) == 0 || f.layers[len(f.layers)-1].Activation != engine.Identity {
		if !open && len(f.scale) == f.width && slices.Min(f.scale) == 1 && slices.Max(f.scale) == 1 && !slices.ContainsFunc(f.shift, nonZero) {
			return nil
		}
		return f.addLayer(f.width, func(i, j int) float64 {
			if i == j {
				return 1
			}
			return 0
		})
	}
	l := f.layers[len(f.layers)-1]
	for i := range l.weights {
		l.weights[i] *= f.scale[i%l.Out]
	}
	for j := range l.biases {
		l.biases[j] = f.scale[j]*l.biases[j] + f.shift[j]
	}
	f.reset(l.Out)
	return nil
}

func nonZero(v float64) bool { return v != 0 }

func (f *folder) narrow() error {
	n := f.network
	beyond := func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }
	if slices.ContainsFunc(slices.Concat(n.Centers, n.Factors, n.Fills), beyond) {
		return errors.New("the scaling of the inputs is not finite; check the data that it was fitted on")
	}
	for i, l := range f.layers {
		if l.Bias = slices.ContainsFunc(l.biases, nonZero); l.Bias {
			l.weights = append(l.weights, l.biases...)
		}
		for _, w := range l.weights {
			if beyond(w) {
				return fmt.Errorf("layer %d holds %v; weights must be finite and within ±3.4e38, so the training that made them may have diverged", i+1, w)
			}
			n.Params = append(n.Params, float32(w))
		}
		n.Layers = append(n.Layers, l.Layer)
	}
	return model.CheckNetwork(n.Layers, 1)
}
