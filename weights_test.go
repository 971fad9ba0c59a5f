package mlp_test

import (
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func TestALastSigmoidIsNotSquashedAgainUnasked(t *testing.T) {
	one := []mlp.Layer{{Weights: [][]float32{{20}}, Activation: mlp.Sigmoid}}
	three := []mlp.Layer{{Weights: [][]float32{{1, 2, 3}}, Activation: mlp.Sigmoid}}
	for _, w := range []mlp.Weights{{Layers: one}, {Layers: three}, {Layers: three, Loss: mlp.SigmoidLoss}, {Layers: three, Task: data.Multilabel}} {
		_, err := mlp.NewModel(w)
		wantErrorSaying(t, err, "leave out the last layer's activation")
	}
	for _, w := range []mlp.Weights{{Layers: one, Task: data.Regress}, {Layers: three, Loss: mlp.SquaredLoss}, {Layers: three, Loss: mlp.SoftmaxLoss}} {
		if got := sure(mlp.NewModel(w)).Layers()[0].Activation; got != mlp.Sigmoid {
			t.Errorf("%+v ends in %s", w, got)
		}
	}
}
