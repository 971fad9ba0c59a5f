package chain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// Exporters write GELU, SiLU and Mish as several nodes, in many orders. So an activation
// is known by its values and not by its spelling: the nodes are run on these probes. They
// lie 20% apart from 0.01 to 400 on both sides, which is where these operators can bend.
var probes = func() []float64 {
	all := []float64{0}
	for z := 0.01; z < 400; z *= 1.2 {
		all = append(all, z, -z)
	}
	return all
}()

// A view gives a value as a function of an earlier step's outputs, at the probes.
type view struct {
	of     *step
	values []float64
}

// mostViews is how many steps back the argument of an activation may lie.
const mostViews = 6

// after returns the outputs of a step, which may also be seen as functions of earlier ones.
func after(s *step, shape []int, earlier ...view) *value {
	views := append([]view{{s, probes}}, earlier...)
	return &value{shape: shape, last: s, views: views[:min(len(views), mostViews)]}
}

func (v *value) viewsThrough(f func(float64) float64) (views []view) {
	for _, w := range v.views {
		views = append(views, view{w.of, each(w.values, f)})
	}
	return views
}

// affine returns scale·v + shift; each has one number, or one for each in a row.
func (v *value) affine(scale, shift []float64) *value {
	var views []view
	if len(scale) == 1 && len(shift) == 1 {
		views = v.viewsThrough(func(z float64) float64 { return scale[0]*z + shift[0] })
	}
	if v.last == nil {
		return recognise(views, v.shape, v.blame)
	}
	return after(&step{before: v.last, width: v.last.width, scale: scale, shift: shift}, v.shape, views...)
}

// recognise returns a value that has the given views, as an activation if one of them is.
func recognise(views []view, shape []int, blame *node) *value {
	for _, w := range views {
		for _, f := range engine.Activations {
			if f != engine.Identity && w.is(f) {
				return after(&step{before: w.of, width: w.of.width, activation: f}, shape, views...)
			}
		}
	}
	return &value{shape: shape, views: views, blame: blame}
}

// is allows for constants that were rounded to float32.
func (w view) is(f engine.Activation) bool {
	for i, z := range probes {
		if y, _ := ref.Activate(f, z); !(math.Abs(w.values[i]-y) <= 1e-6*max(1, math.Abs(y))) {
			return false
		}
	}
	return true
}

func (t *tracer) curve(n *node) (*value, error) {
	x, err := n.flowing(0)
	if err != nil {
		return nil, err
	}
	if how := attribute(n, "approximate", "none"); how != "none" {
		return nil, fmt.Errorf("it has approximate %.80q, and only the exact GELU is known", how)
	}
	return recognise(x.viewsThrough(n.function()), x.shape, cmp.Or(x.blame, n)), nil
}

// function returns what an operator on single numbers computes, under its attributes.
func (n *node) function() func(float64) float64 {
	ours := func(f engine.Activation) func(float64) float64 {
		return func(z float64) float64 { y, _ := ref.Activate(f, z); return y }
	}
	elu := func(alpha, gamma float64) func(float64) float64 {
		return func(z float64) float64 { return gamma * (max(z, 0) + alpha*math.Expm1(min(z, 0))) }
	}
	switch n.Op {
	case "Elu":
		return elu(n.float("alpha", 1), 1)
	case "Selu":
		return elu(n.float("alpha", engine.SELUAlpha), n.float("gamma", engine.SELUScale))
	case "Swish":
		alpha := n.float("alpha", 1)
		return func(z float64) float64 { return z / (1 + math.Exp(-alpha*z)) }
	case "Softplus":
		return func(z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) }
	case "Erf":
		return math.Erf
	}
	return ours(map[string]engine.Activation{
		"Relu": engine.ReLU, "Sigmoid": engine.Sigmoid, "Tanh": engine.Tanh, "Gelu": engine.GELU, "Mish": engine.Mish,
	}[n.Op])
}

// combine does arithmetic on two functions of the same step, as in x·σ(x).
func combine(n *node) (*value, error) {
	a, aErr := n.flowing(0)
	b, bErr := n.flowing(1)
	if err := cmp.Or(aErr, bErr); err != nil {
		return nil, err
	}
	var views []view
	for _, left := range a.views {
		at := slices.IndexFunc(b.views, func(right view) bool { return right.of == left.of })
		if at < 0 {
			continue
		}
		values := make([]float64, len(probes))
		for i, x := range left.values {
			values[i] = calculate(n.Op, x, b.views[at].values[i])
		}
		views = append(views, view{left.of, values})
	}
	if views == nil || !slices.Equal(a.shape, b.shape) {
		return nil, cmp.Or(a.unsettled(), b.unsettled(), errors.New("it joins two branches, as a residual connection or a gate does"))
	}
	return recognise(views, a.shape, cmp.Or(a.blame, b.blame, n)), nil
}

func calculate(op string, x, y float64) float64 {
	switch op {
	case "Add":
		return x + y
	case "Sub":
		return x - y
	case "Mul":
		return x * y
	}
	return x / y
}
