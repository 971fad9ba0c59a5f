package datafile

import (
	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/train"
)

// membersThatFit returns how many of a preset's networks go into half the memory, or one.
func (d *Dataset) membersThatFit(c mlp.Config) int {
	const ample = 1 << 30 // from here on, the model is the same on any machine
	room := limit.Limit(d.options.Memory).Working()
	if c.Ensemble <= 1 || room >= ample {
		return c.Ensemble
	}
	var n engine.Network
	inputs := encode.EstimateWidth(d.set, encode.Options{Scale: string(c.Scale), Poly: c.Poly})
	for _, units := range c.Hidden {
		n.Layers, inputs = append(n.Layers, engine.Layer{In: inputs, Out: units}), units
	}
	n.Layers = append(n.Layers, engine.Layer{In: inputs, Out: max(len(d.set.Classes()), d.set.Targets().Width())})
	fit := float64(room/2) / train.Footprint(n, c.Batch, true, false)
	return max(1, min(c.Ensemble, int(fit)))
}
