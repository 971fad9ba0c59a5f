package mlp

import (
	"strings"
	"testing"

	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/internal/engine"
)

// A miswired device's engine makes one group of its gradient a tenth too large. There is
// one for each layer's weights, one for each layer's biases, and one for the input scale.
type miswired struct {
	engine.Engine
	network engine.Network
	group   int
}

const wholeGradient = -1

func (miswired) String() string        { return "miswired" }
func (miswired) Name() (string, error) { return "miswired", nil }

func (m miswired) NewEngine(spec engine.Spec) (_ engine.Engine, err error) {
	m.network = spec.Network
	m.Engine, err = newEngine(nil, spec)
	return m, err
}

func (m miswired) Gradient(step engine.Step, gradient []float32) (float64, error) {
	loss, err := m.Engine.Gradient(step, gradient)
	g := engine.Split(m.network, gradient)
	group := gradient
	if m.group != wholeGradient {
		group = append(append(g.Weights, g.Biases...), g.InputScale, nil)[m.group]
	}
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
		const groups = 7
		for faulty := range groups + 1 { // the last is none
			c := Config{Hidden: []int{8, 8}, Activation: Sigmoid, Initializer: init, LearnScale: true, Device: miswired{group: faulty}}
			check, err := CheckGradient(t.Context(), set, c)
			if err != nil || check.Passed != (faulty == groups) {
				t.Errorf("%s, fault in group %d: got %v, error %v", init, faulty, check.Difference, err)
			}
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
		c := Config{Hidden: []int{}, Scale: ScaleNone, Loss: SigmoidLoss, Start: gate, Seed: seed}
		if faulty {
			c.Device = miswired{group: wholeGradient}
		}
		return CheckGradient(t.Context(), set, c)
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
