package onnx

import (
	"fmt"
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// ensemble returns the mean of what the members' last layers give.
func (g *graph) ensemble(parts *model.Model, inputs string) string {
	var ends []string
	for member, params := range parts.Members {
		groups, x := engine.Split(parts.Network(), params), inputs
		for l, layer := range parts.Layers {
			parameter := func(kind string, values []float32, shape ...int) string {
				t := wire.Numbers(wire.Float, values, shape...)
				t.Name = fmt.Sprintf("member.%d.layer.%d.%s", member, l, kind)
				return g.constant(t)
			}
			operands := []string{x, parameter("weight", groups.Weights[l], layer.In, layer.Out)}
			if layer.Bias {
				operands = append(operands, parameter("bias", groups.Biases[l], layer.Out))
			}
			x = g.activate(layer.Activation, g.op(denseOp, operands...))
		}
		ends = append(ends, x)
	}
	if len(ends) == 1 {
		return ends[0]
	}
	return g.op("Mean", ends...)
}

// denseOp is used for the layers and nothing else; restore finds the weights by it.
const denseOp = "Gemm"

// activate relies on ONNX's defaults for the slope and the alphas, which are ours.
func (g *graph) activate(f engine.Activation, z string) string {
	switch f {
	case engine.Identity:
		return z
	case engine.GELU:
		erf := g.op("Erf", g.op("Div", z, g.scalar(wire.Float, math.Sqrt2)))
		return g.op("Mul", g.op("Mul", z, g.op("Add", erf, g.scalar(wire.Float, 1))), g.scalar(wire.Float, 0.5))
	case engine.SiLU:
		return g.op("Mul", z, g.op("Sigmoid", z))
	case engine.Mish:
		return g.op("Mul", z, g.op("Tanh", g.op("Softplus", z)))
	}
	return g.op(map[engine.Activation]string{
		engine.Sigmoid: "Sigmoid", engine.Tanh: "Tanh", engine.ReLU: "Relu",
		engine.LeakyReLU: "LeakyRelu", engine.ELU: "Elu", engine.SELU: "Selu",
	}[f], z)
}

// answer declares the outputs, which say of the sums z what an mlp.Prediction does.
func (g *graph) answer(parts *model.Model, z string) {
	target, units := parts.Target, parts.Network().Outputs()
	if target.Task == data.Regress {
		if parts.Loss.Link() == engine.ExpLink {
			z = g.op("Exp", z)
		}
		g.output("values", g.inUnits(target, g.cast(z, wire.Float, g.number)), g.number, units)
		return
	}
	p := g.probabilities(parts, z)
	if target.Task == data.Multilabel {
		g.output("labels", g.op("Greater", z, g.scalar(wire.Float, boundary(parts))), wire.Bool, units)
	} else {
		classes := g.constant(&wire.Tensor{Name: "classes", Type: wire.String, Shape: []int{target.Width()}, Strings: target.Classes})
		g.output("label", g.op("Gather", classes, g.classIndex(parts, z, p)), wire.String)
	}
	if p == "" {
		g.output("scores", z, wire.Float, units)
	} else {
		g.output("probabilities", p, wire.Float, target.Width())
	}
}

// inUnits is encode.Target.Inverse.
func (g *graph) inUnits(target *encode.Target, y string) string {
	if l := target.Log; l != nil {
		y = g.op("Exp", g.op("Add", g.op("Mul", y, g.scalar(g.number, l.Scale)), g.scalar(g.number, l.Mean)))
		y = g.byColumn("Sub", g.op("Min", y, g.scalar(g.number, math.MaxFloat32)), g.number, []float64{l.Shift}, 0)
	} else {
		y = g.byColumn("Add", g.byColumn("Mul", y, g.number, target.Scale, 1), g.number, target.Mean, 0)
	}
	floors := make([]float64, len(target.NonNegative))
	for j, floored := range target.NonNegative {
		if !floored {
			floors[j] = math.Inf(-1)
		}
	}
	return g.byColumn("Max", y, g.number, floors, math.Inf(-1))
}

// probabilities returns one for each class, or "" if the loss gives none.
func (g *graph) probabilities(parts *model.Model, z string) string {
	switch {
	case parts.Loss == engine.SoftmaxLoss:
		return g.op("Softmax", z)
	case parts.Loss != engine.SigmoidLoss:
		return ""
	case parts.Target.Task == data.Multilabel:
		return g.op("Sigmoid", z)
	case parts.Network().Outputs() == 1:
		return g.op("Sigmoid", g.join(g.op("Neg", z), z))
	}
	// σ(z)/Σσ(z) as a softmax of log σ(z), which holds when every σ(z) underflows.
	return g.op("Softmax", g.op("Neg", g.op("Softplus", g.op("Neg", z))))
}

func (g *graph) classIndex(parts *model.Model, z, p string) string {
	above := func(x string, column, limit float64) string {
		x = g.with(g.op("Gather", x, g.scalar(wire.Int64, column)), "axis", int64(1))
		return g.cast(g.op("Greater", x, g.scalar(wire.Float, limit)), wire.Bool, wire.Int64)
	}
	switch units := parts.Network().Outputs(); {
	case units == 1:
		return above(z, 0, boundary(parts))
	case units == 2 && parts.Threshold > 0 && p != "":
		return above(p, 1, parts.Threshold)
	}
	return g.with(g.with(g.op("ArgMax", z), "axis", int64(1)), "keepdims", int64(0))
}

// boundary returns the sum above which a yes-or-no output says yes.
func boundary(parts *model.Model) float64 {
	switch {
	case parts.Threshold > 0:
		return math.Log(parts.Threshold / (1 - parts.Threshold))
	case parts.Loss == engine.SquaredLoss || parts.Loss == engine.HuberLoss:
		return 0.5
	}
	return 0
}
