package datafile

import (
	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/train"
)

// encoding returns what decides the width of a config's rows.
func encoding(c mlp.Config) encode.Options {
	return encode.Options{Scale: string(c.Scale), Poly: c.Poly, Auto: c.AutoFeatures}
}

// hasRoomForEnsemble reports whether two of a preset's networks go into half the memory.
func (d *Dataset) hasRoomForEnsemble(c mlp.Config) bool {
	const ample = 1 << 30 // from here on, the model is the same on any machine
	room := limit.Limit(d.options.Memory).Working()
	if room >= ample {
		return true
	}
	var n engine.Network
	inputs := encode.EstimateWidth(d.set, encoding(c))
	for _, units := range c.Hidden {
		n.Layers, inputs = append(n.Layers, engine.Layer{In: inputs, Out: units}), units
	}
	n.Layers = append(n.Layers, engine.Layer{In: inputs, Out: max(len(d.set.Classes()), d.set.Targets().Width())})
	return 2*train.Footprint(n, c.Batch, true, false) <= float64(room/2)
}
