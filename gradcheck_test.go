package mlp

import (
	"testing"

	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/internal/engine"
)

// A miswired engine makes one group of its gradient a tenth too large.
type miswired struct {
	engine.Engine
	group func(gradient []float32) []float32
}

func (m miswired) Gradient(step engine.Step, gradient []float32) (float64, error) {
	loss, err := m.Engine.Gradient(step, gradient)
	group := m.group(gradient)
	for i := range group {
		group[i] *= 1.1
	}
	return loss, err
}

func TestTheGradientCheckCatchesAFaultInAnyLayer(t *testing.T) {
	set, err := example.Load("iris", 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, init := range []Initializer{InitScaled, InitQuiet} {
		p, err := newProblem(set, Config{Hidden: []int{8, 8}, Activation: Sigmoid, Initializer: init, LearnScale: true}, nil)
		if err != nil {
			t.Fatal(err)
		}
		const groups = 7
		for faulty := range groups + 1 { // the last is none
			l, err := newLearner(p, 0, 1)
			if err != nil {
				t.Fatal(err)
			}
			l.engine = miswired{l.engine, func(gradient []float32) []float32 {
				g := engine.Split(p.spec.Network, gradient)
				return append(append(g.Weights, g.Biases...), g.InputScale, nil)[faulty]
			}}
			check, err := l.checkGradient(t.Context())
			if err != nil || check.Passed != (faulty == groups) {
				t.Errorf("%s, fault in group %d: got %v, error %v", init, faulty, check.Difference, err)
			}
			_ = l.engine.Close()
		}
	}
}
