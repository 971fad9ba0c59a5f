package chain

import (
	"errors"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
)

// A bend is an activation of straight pieces that is none of ours, but is a sum of two ReLUs.
// Its layer gets twice the units, and the next layer adds each pair up:
//
//	f(z) = level + relu(z − first) − slope·relu(sign·(z − second))
type bend struct {
	level, first, second, sign float64
	slopes                     []float64 // one, or one for each unit
}

// bent returns x after a bend, unless its views show one of our activations.
func bent(x *value, views []view, n *node, b *bend) *value {
	y := recognise(views, x.shape, n)
	if y.last != nil || x.last == nil {
		return y
	}
	return after(&step{before: x.last, width: x.last.width, bend: b}, x.shape, views...)
}

// leaky is LeakyRelu and PRelu: z if that is positive, and otherwise slope·z.
func (t *tracer) leaky(n *node) (*value, error) {
	x, err := n.flowing(0)
	if err != nil {
		return nil, err
	}
	slopes := []float64{n.float("alpha", engine.LeakySlope)}
	if n.Op == "PRelu" {
		if slopes, err = t.row(n, 1, x); err != nil {
			return nil, err
		}
	}
	var views []view
	if len(slopes) == 1 {
		views = x.viewsThrough(func(z float64) float64 { return max(z, 0) + slopes[0]*min(z, 0) })
	}
	return bent(x, views, n, &bend{sign: -1, slopes: slopes}), nil
}

// clip is how ReLU6 and Hardtanh are written. The bounds are attributes before opset 11.
func (t *tracer) clip(n *node) (*value, error) {
	x, err := n.flowing(0)
	if err != nil {
		return nil, err
	}
	bounds := []float64{n.float("min", -math.MaxFloat32), n.float("max", math.MaxFloat32)}
	for i := range bounds {
		if n.operands[i+1] == nil {
			continue
		}
		c, err := n.weights(i + 1)
		if err != nil {
			return nil, err
		}
		bounds[i] = c.At(0)
	}
	const farthest = 1000 // level + relu(z − first) loses as many digits as the bound has
	low, high := bounds[0], bounds[1]
	if low == 0 && high >= math.MaxFloat32 {
		return recognise(x.viewsThrough(func(z float64) float64 { return max(z, 0) }), x.shape, n), nil
	}
	if !(-farthest <= low && low <= high && high <= farthest) {
		return nil, errors.New("its bounds must both lie between -1000 and 1000")
	}
	return bent(x, nil, n, &bend{level: low, first: low, second: high, sign: 1, slopes: one}), nil
}

// addBend doubles the last layer's units, and holds back the sum of each pair.
func (f *folder) addBend(b *bend) error {
	if err := f.settle(true); err != nil {
		return err
	}
	l := f.layers[len(f.layers)-1]
	if err := f.spend(2 * float64(len(l.weights))); err != nil {
		return err
	}
	var weights []float64
	for row := range slices.Chunk(l.weights, l.Out) {
		weights = append(append(weights, row...), times(b.sign, row)...)
	}
	l.weights, l.biases = weights, slices.Concat(
		each(l.biases, func(z float64) float64 { return z - b.first }),
		each(l.biases, func(z float64) float64 { return b.sign * (z - b.second) }))
	for j := range l.Out {
		f.shift[j] = b.level
		f.scale, f.shift = append(f.scale, -b.slopes[j%len(b.slopes)]), append(f.shift, 0)
	}
	l.Out, l.Activation, f.network.Doubled = 2*l.Out, engine.ReLU, true
	return nil
}
