package mlp

import (
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
)

// Auto returns the best recipe we know for a set. It looks only at general facts:
// the number of rows and columns, the task, and whether the rows are pictures.
func Auto(set *data.Set) Config {
	if set == nil || set.Rows() == 0 {
		return Config{}
	}
	batch := min(256, max(16, set.Rows()/16))
	steps := ceilDiv(set.Rows(), batch)
	if encode.LooksLikePixels(set) {
		return Config{
			Hidden: []int{512, 256}, Scale: ScaleShared, Dropout: 0.15, Reserve: 0.05, Calibrate: true,
			Optimizer: AdamW, Rate: 0.003, WeightDecay: 0.05, Schedule: OneCycle, Batch: batch, Epochs: max(10, 2000/steps),
		}
	}
	c := Config{
		Hidden: []int{256, 256, 256}, Activation: Mish, Init: InitQuiet, Scale: ScaleRamps, InputScale: true, Dropout: 0.15,
		Optimizer: AdamW, Rate: 0.07 / 16, Beta2: 0.95, WeightDecay: 0.02 * 16, Schedule: Waves, LayerRates: true, Fade: true,
		Batch: batch, Epochs: max(64, 3000/steps), Reserve: 0.1, Calibrate: true,
	}
	if set.Task() != data.Regress {
		c.Activation, c.Rate, c.LabelSmoothing = SELU, 0.04/16, 0.1
	}
	return c
}
