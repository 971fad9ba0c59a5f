package ref_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

const h = 1e-6 // the step of a central difference

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

func TestAnActivationsSlopeIsItsDerivative(t *testing.T) {
	for _, f := range engine.Activations {
		for _, z := range []float64{-800, -30, -2.5, -0.3, -1e-3, 1e-3, 0.7, 4, 30, 800} {
			_, slope := ref.Activate(f, z)
			above, _ := ref.Activate(f, z+h)
			below, _ := ref.Activate(f, z-h)
			if want := (above - below) / (2 * h); !near(slope, want, 1e-6) {
				t.Errorf("%s′(%v) is %v, want %v", f, z, slope, want)
			}
		}
	}
}

func normal(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(0.6 * random.NormFloat64())
	}
	return values
}

// checkGradient compares backpropagation with finite differences, for every parameter.
func checkGradient(t *testing.T, spec engine.Spec, dropout float64) {
	t.Helper()
	random, e := rand.New(rand.NewPCG(1, 2)), ref.New(spec)
	rows := engine.Rows{Inputs: normal(random, 4*spec.Inputs()), Labels: []int32{2, 0, 1, 2}, Weights: []float32{1, 0.5, 3, 2}}
	if err := e.Load(engine.Train, rows); err != nil {
		t.Fatal(err)
	}
	if err := e.Restore(engine.State{Params: normal(random, spec.Size())}); err != nil {
		t.Fatal(err)
	}
	step, gradient := engine.Step{Rows: []int32{3, 0, 2, 1}, Dropout: dropout}, make([]float32, spec.Size())
	if _, err := e.Gradient(step, gradient); err != nil {
		t.Fatal(err)
	}
	moving := 0
	for param, got := range gradient {
		if want := e.Difference(step, param, h); !near(float64(got), want, 1e-6) {
			t.Errorf("%+v: parameter %d has the derivative %v, want %v", spec, param, got, want)
		}
		if got != 0 {
			moving++
		}
	}
	if moving < len(gradient)/4 {
		t.Errorf("%+v: only %d derivatives are not zero", spec, moving)
	}
}

func TestBackpropagationMatchesFiniteDifferences(t *testing.T) {
	for _, f := range engine.Activations {
		for _, loss := range engine.AllLosses {
			spec := engine.Spec{Objective: engine.Objective{Loss: loss, HuberDelta: 0.7, QuantileLevel: 0.8}}
			spec.Layers = []engine.Layer{
				{In: 3, Out: 6, Bias: true, Activation: f},
				{In: 6, Out: 5, Bias: true, Activation: f},
				{In: 5, Out: 3, Bias: true, Activation: engine.Identity},
			}
			checkGradient(t, spec, 0)
			spec.Sum, spec.L2, spec.Smoothing, spec.InputScale, spec.Layers[0].Bias = true, 0.3, 0.1, true, false
			checkGradient(t, spec, 0.25)
		}
	}
}

func TestLossesHaveTheirKnownValuesEvenForHugeSums(t *testing.T) {
	for _, c := range []struct {
		loss       engine.Loss
		z, targets []float64
		want       float64
	}{
		{engine.SoftmaxLoss, []float64{5, 5, 5}, []float64{0, 1, 0}, math.Log(3)},
		{engine.SoftmaxLoss, []float64{1e4, -1e4}, []float64{1, 0}, 0},
		{engine.SoftmaxLoss, []float64{1e4, -1e4}, []float64{0, 1}, 2e4},
		{engine.SigmoidLoss, []float64{0, 0}, []float64{0, 1}, 2 * math.Ln2},
		{engine.SigmoidLoss, []float64{1e4, -1e4}, []float64{1, 0}, 0},
		{engine.SigmoidLoss, []float64{1e4, -1e4}, []float64{0, 1}, 2e4},
		{engine.SquaredLoss, []float64{1, 5}, []float64{3, 2}, 4 + 9},
		{engine.HuberLoss, []float64{1, -5}, []float64{0, 0}, 0.5 + 2*(5-1)},
		{engine.PoissonLoss, []float64{1}, []float64{3}, math.E - 3},
		{engine.PerceptronLoss, []float64{2, 3, -4}, []float64{1, 0, 1}, 3 + 4},
	} {
		got, delta := ref.Loss(engine.Objective{Loss: c.loss, HuberDelta: 2}, c.z, c.targets)
		if !near(got, c.want, 1e-12) || !(math.Abs(delta[0]) <= 4) {
			t.Errorf("%+v gives %v, with the deltas %v", c, got, delta)
		}
	}
}

// The values are scikit-learn 1.9's mean_pinball_loss.
func TestTheQuantileLossIsThePinballLoss(t *testing.T) {
	z, targets := []float64{1, 4, 2.5}, []float64{3, -1, 2.5}
	for level, want := range map[float64]float64{0.1: 4.7 / 3, 0.5: 3.5 / 3, 0.9: 2.3 / 3} {
		got := ref.RowLoss(engine.Objective{Loss: engine.QuantileLoss, QuantileLevel: level}, z, targets) / 3
		if !near(got, want, 1e-12) {
			t.Errorf("at level %v the mean loss is %v, want %v", level, got, want)
		}
	}
}

func TestTheQuantileLossIsFlatWhereItsLevelOfTheTargetsLiesBelow(t *testing.T) {
	o, slope := engine.Objective{Loss: engine.QuantileLoss, QuantileLevel: 0.8}, 0.0
	for target := range 10 {
		_, delta := ref.Loss(o, []float64{7.5}, []float64{float64(target)})
		slope += delta[0]
	}
	if !near(slope, 0, 1e-12) {
		t.Errorf("above eight of ten targets the slope is %v", slope)
	}
}

func TestALinkPredictsTheTargetsAtWhichItsLossIsFlat(t *testing.T) {
	z := []float64{0.3, -2, 1.5}
	for _, loss := range []engine.Loss{engine.SoftmaxLoss, engine.SigmoidLoss, engine.SquaredLoss, engine.PoissonLoss} {
		_, delta := ref.Loss(engine.Objective{Loss: loss}, z, ref.Link(loss.Link(), z))
		if math.Hypot(delta[0], math.Hypot(delta[1], delta[2])) > 1e-12 {
			t.Errorf("%s has the deltas %v", loss, delta)
		}
	}
}
