package mlp_test

import (
	"errors"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// chainOf returns a regression on two columns that has a layer for each activation.
func chainOf(activations ...mlp.Activation) *mlp.Model {
	w := mlp.Weights{Task: data.Regress}
	for l, activation := range activations {
		v := normalValues(uint64(l), 6)
		w.Layers = append(w.Layers, mlp.Layer{Weights: [][]float32{v[:2], v[2:4]}, Biases: v[4:], Activation: activation})
	}
	return sure(mlp.NewModel(w))
}

func pairsSet() *data.Set { return sure(data.NewValueSet(normalValues(7, 40), 2, normalValues(8, 40))) }

func TestStartingKeepsEachLayersActivation(t *testing.T) {
	set, start := pairsSet(), chainOf(mlp.ReLU, mlp.Tanh, mlp.Identity)
	model := fitted(t, set, mlp.Config{Start: start, Rate: 0.01, Epochs: 20})
	h := model.History()
	wantNear(t, "the first loss", h.Loss[0], sure(start.Evaluate(set)).Loss, 1e-5)
	if layers := model.Layers(); layers[0].Activation != mlp.ReLU || layers[1].Activation != mlp.Tanh || h.Objective >= h.Loss[0] {
		t.Errorf("the loss went from %v to %v, with the layers %v", h.Loss[0], h.Objective, layers)
	}
	again := model.Config()
	again.Start = model
	wantNear(t, "the first loss of another run", fitted(t, set, again).History().Loss[0], h.Objective, 1e-5)
}

func TestSettingsThatWouldChangeTheStartingNetworkAreRefused(t *testing.T) {
	start := chainOf(mlp.ReLU, mlp.Identity)
	for field, c := range map[string]mlp.Config{
		"Activation": {Start: start, Activation: mlp.Mish},
		"Hidden":     {Start: start, Hidden: []int{2, 2}},
		"Start":      {Start: chainOf(mlp.ReLU, mlp.Tanh)},
	} {
		_, err := mlp.Fit(t.Context(), pairsSet(), c)
		if refusal, ok := errors.AsType[*mlp.ConfigError](err); !ok || refusal.Field != field {
			t.Errorf("the error is %v, want one that names %s", err, field)
		}
	}
}
