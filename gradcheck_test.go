package mlp

import (
	"strings"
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

func TestTheGradientCheckAllowsForRoundingNearZero(t *testing.T) {
	set, err := example.Load("and", 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	// checkGate checks an AND gate whose sums are at least margin from zero.
	checkGate := func(margin float32, seed uint64, faulty bool) (*GradientCheck, error) {
		gate, err := NewModel(Weights{Layers: []Layer{{Weights: [][]float32{{2 * margin}, {2 * margin}}, Biases: []float32{-3 * margin}}}})
		if err != nil {
			t.Fatal(err)
		}
		p, err := newProblem(set, Config{Hidden: []int{}, Scale: ScaleNone, Loss: SigmoidLoss, Start: gate, Seed: seed}, nil)
		if err != nil {
			t.Fatal(err)
		}
		l, err := newLearner(p, 0, 1)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = l.engine.Close() }()
		if faulty {
			l.engine = miswired{l.engine, func(gradient []float32) []float32 { return gradient }}
		}
		return l.checkGradient(t.Context())
	}
	for seed := range uint64(10) {
		for _, faulty := range []bool{false, true} {
			if check, err := checkGate(10, seed, faulty); err != nil || check.Passed == faulty {
				t.Errorf("seed %d, faulty %v: got %+v, error %v", seed, faulty, check, err)
			}
			if check, err := checkGate(20, seed, faulty); err == nil || !strings.Contains(err.Error(), "too near zero") {
				t.Errorf("seed %d, saturated: got %+v, error %v", seed, check, err)
			}
		}
	}
}
