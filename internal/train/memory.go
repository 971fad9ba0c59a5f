package train

import "github.com/mlp/mlp/internal/engine"

// Footprint estimates the most bytes that one member takes, from its first weights to the saved model.
func Footprint(n engine.Network, batch int, validates, lbfgs bool) float64 {
	// Of the weights, there are the member's own; the engine's, with their transpose, their gradient
	// and the optimizer's two sums; and the model's, with its predictor's and its file.
	copies := 9.0
	if validates {
		copies += 3 // the best so far, and their model
	}
	if lbfgs {
		copies += 2 * (2*15 + 10) // in float64: fifteen pairs of differences, and the line search's points
	}
	padded := func(units int) float64 { return float64((units + 15) / 16 * 16) }
	weights, units := float64(n.SparseInputs)*float64(n.Layers[0].Out), 0.0
	for _, l := range n.Dense().Layers {
		weights += padded(l.In) * padded(l.Out)
		units += padded(l.Out)
	}
	// A chunk of a batch has its inputs, and each unit's value, slope and delta.
	const chunkRows, chunkValues = 1024, 1 << 23
	rowValues := 2*padded(n.DenseInputs()) + 3*units
	return 4 * (copies*weights + min(chunkValues, rowValues*float64(min(batch, chunkRows))))
}

// CheckpointFootprint returns the bytes that it takes to write a checkpoint: up to four
// tensors for each member, and the file.
func (t *Trainer) CheckpointFootprint() float64 {
	return 4 * 2 * 4 * float64(t.plan.Members) * float64(t.plan.Spec.Size())
}
