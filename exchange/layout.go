package exchange

import (
	"fmt"
	"slices"
)

// A layout is one way to store a layer's weights.
type layout struct {
	text         string
	outputsFirst bool
	biasInside   bool // as the first input's weights
}

var (
	thetaLayout = layout{"outputs × (inputs+1), with the bias in the first column", true, true}
	plainLayout = layout{"inputs × outputs", false, false}
	torchLayout = layout{"outputs × inputs", true, false}
)

// A link is one layer as a file has it. Its biases may be the zero value.
type link struct{ weights, biases matrix }

// layers checks that the links make a chain, and converts them.
func (how layout) layers(chain []link) ([]layer, error) {
	if err := how.check(chain); err != nil {
		turned := how
		turned.outputsFirst = !how.outputsFirst
		if turned.check(chain) == nil {
			return nil, fmt.Errorf("%w; weights must be %s, and these would fit if every matrix were transposed", err, how.text)
		}
		return nil, fmt.Errorf("%w; weights must be %s, and no layer may be missing", err, how.text)
	}
	layers := make([]layer, len(chain))
	for i, stored := range chain {
		l := layer{weights: stored.weights.values, biases: stored.biases.values}
		l.in, l.out = how.widths(stored.weights)
		if how.outputsFirst {
			l.weights = transpose(l.weights, l.out, len(l.weights)/l.out)
		}
		if how.biasInside {
			l.biases, l.weights = l.weights[:l.out], l.weights[l.out:]
		}
		layers[i] = l
	}
	return layers, nil
}

// widths returns a layer's inputs and outputs. A vector is a single unit.
func (how layout) widths(m matrix) (in, out int) {
	in, out = len(m.values), 1
	if len(m.shape) == 2 {
		if in, out = m.shape[0], m.shape[1]; how.outputsFirst {
			in, out = out, in
		}
	}
	if how.biasInside {
		in--
	}
	return in, out
}

func (how layout) check(chain []link) error {
	given := 0
	for i, l := range chain {
		in, out := how.widths(l.weights)
		switch biases := len(l.biases.values); {
		case len(l.weights.shape) > 2:
			return fmt.Errorf("%v is not a matrix", l.weights)
		case in < 1:
			return fmt.Errorf("%v has biases but no weights", l.weights)
		case i > 0 && in != given:
			return fmt.Errorf("%v gives %d values, but %v takes %d", chain[i-1].weights, given, l.weights, in)
		case biases > 1 && !slices.Contains(l.biases.shape, biases):
			return fmt.Errorf("%v is not a vector", l.biases)
		case biases > 0 && biases != out:
			return fmt.Errorf("%v has %d outputs, but %v has %d biases", l.weights, out, l.biases, biases)
		}
		given = out
	}
	return nil
}
