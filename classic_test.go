package mlp_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/exchange"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/metrics"
)

// A lesson runs presets on one set.
type lesson struct {
	*testing.T
	set *data.Set
}

func courseLesson(t *testing.T, file string) lesson {
	t.Helper()
	set, err := source.Set(testfiles.Path(t, "course/"+file), source.Options{})
	l := lesson{t, set}
	l.succeed(err)
	return l
}

func exampleLesson(t *testing.T, name string, seed uint64) lesson {
	t.Helper()
	set, err := example.Load(name, 0, seed)
	l := lesson{t, set}
	l.succeed(err)
	return l
}

func (l lesson) succeed(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l lesson) preset(name string) mlp.Config {
	c, err := mlp.Preset(name, l.set)
	l.succeed(err)
	return c
}

func (l lesson) given(file string, o exchange.Options) *mlp.Model {
	l.Helper()
	f, err := os.Open(testfiles.Path(l, "course/"+file))
	l.succeed(err)
	defer func() { _ = f.Close() }()
	m, _, err := exchange.Import(f, exchange.MAT, o)
	l.succeed(err)
	return m
}

func (l lesson) evaluate(m *mlp.Model) *mlp.Evaluation {
	l.Helper()
	e, err := m.Evaluate(l.set)
	l.succeed(err)
	return e
}

func (l lesson) fit(c mlp.Config) (*mlp.Model, *mlp.Evaluation) {
	l.Helper()
	m, err := mlp.Fit(l.Context(), l.set, c)
	l.succeed(err)
	return m, l.evaluate(m)
}

func (l lesson) expect(what string, got, want, tolerance float64) {
	l.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		l.Errorf("%s is %.7f, want %v within %v", what, got, want, tolerance)
	}
}

func TestTheCoursesWeightsGiveItsAccuracyAndCosts(t *testing.T) {
	l := courseLesson(t, "ex3data1.mat")
	e := l.evaluate(l.given("ex3weights.mat", exchange.Options{}))
	l.expect("the number right", e.Score*5000, 4876, 1e-6)
	for lambda, cost := range map[float64]float64{0: 0.287629, 1: 0.383770, 3: 0.576051} {
		l.expect("the cost", e.Cost(lambda), cost, 5e-7)
	}
}

func TestTheCoursePresetLearnsTheDigits(t *testing.T) {
	l := courseLesson(t, "ex3data1.mat")
	c := l.preset("course")
	c.L2 = 1
	m, e := l.fit(c)
	if e.Score < 0.99 {
		t.Errorf("the accuracy is %v, want at least 0.99", e.Score)
	}
	h := m.History()
	l.expect("the objective", h.Objective, e.Cost(1), 1e-5)
	l.expect("the last loss", h.Loss[len(h.Loss)-1], e.Cost(1), 1e-5)
	if slices.Reverse(h.Loss); len(h.Loss) != h.Kept || !slices.IsSorted(h.Loss) {
		t.Errorf("want a falling loss for each of %d iterations; from the last, got %v", h.Kept, h.Loss)
	}
}

func TestLogisticRegressionConvergesToTheCoursesAnswers(t *testing.T) {
	for _, c := range []struct {
		file         string
		poly         int
		lambda, want float64
	}{{"ex2data1.txt", 0, 0, 0.89}, {"ex2data2.txt", 6, 1, 98.0 / 118}, {"ex3data1.mat", 0, 0.1, 0.9646}} {
		l := courseLesson(t, c.file)
		config := l.preset("logistic")
		config.Poly, config.L2 = c.poly, c.lambda
		m, e := l.fit(config)
		l.expect(c.file+": the accuracy", e.Score, c.want, 1e-9)
		if stop := m.History().Stop; stop != mlp.StopConverged {
			t.Errorf("%s: training stopped for %q", c.file, stop)
		}
	}
}

func TestTheSummedPresetsFollowNumPyOnFive(t *testing.T) {
	l := courseLesson(t, "five.csv")
	start := l.given("five_start.mat", exchange.Options{Activation: mlp.ReLU})
	fromStart := func(preset string, faster float64) mlp.Config {
		c := l.preset(preset)
		c.Start, c.Rate = start, faster*c.Rate
		return c
	}
	for _, c := range []struct {
		config         mlp.Config
		accuracy, loss float64
	}{
		{l.preset("linear-squared"), 0.510, 172.179},
		{fromStart("relu-squared", 1), 0.695, 114.968},
		{fromStart("relu-softmax", 1), 0.795, 95.824},
		{fromStart("relu-softmax", 10), 0.805, 76.390},
	} {
		m, e := l.fit(c.config)
		l.expect("the accuracy", e.Score, c.accuracy, 1e-9)
		l.expect("the objective", m.History().Objective, c.loss, 6e-4)
		l.expect("the evaluated loss", e.Loss, c.loss, 6e-4)
		l.expect("the history's length", float64(len(m.History().Loss)), 1000, 0)
	}

	_, e := l.fit(fromStart("relu-softmax", 1))
	var outputs []float64
	targets := make([]float64, 5*e.Rows)
	for row, p := range e.Predictions {
		outputs, targets[5*row+e.Truth[row]] = append(outputs, p.Values...), 1
	}
	entropy, err := metrics.BinaryCrossEntropy(targets, outputs)
	l.succeed(err)
	l.expect("the mean binary cross-entropy", entropy, 0.182548, 1e-6)

	m, err := mlp.Fit(t.Context(), l.set, fromStart("relu-squared", 10))
	if diverged := new(mlp.DivergedError); m != nil || !errors.As(err, &diverged) {
		t.Errorf("ten times the rate gave a model, or the error %v", err)
	}
}

func TestTheSummedPresetsConvergeOnTheGeneratedFive(t *testing.T) {
	for seed := range uint64(10) {
		l := exampleLesson(t, "five", seed)
		for _, name := range []string{"linear-squared", "relu-squared", "relu-softmax"} {
			c := l.preset(name)
			c.Seed = seed
			m, e := l.fit(c)
			if h := m.History(); h.Objective > 1.001*slices.Min(h.Loss) || e.Score < 0.4 {
				t.Errorf("%s, seed %d: the loss ends at %v after %v, and the accuracy at %v", name, seed, h.Objective, slices.Min(h.Loss), e.Score)
			}
		}
	}
}

func TestGatesWiredByHandGiveTheirTruthTables(t *testing.T) {
	unit := func(bias float32, weights ...float32) mlp.Layer {
		return mlp.Layer{Weights: slices.Collect(slices.Chunk(weights, 1)), Biases: []float32{bias}}
	}
	andAndNor := mlp.Layer{Weights: [][]float32{{20, -20}, {20, -20}}, Biases: []float32{-30, 10}, Activation: mlp.Sigmoid}
	for gate, layers := range map[string][]mlp.Layer{
		"and": {unit(-30, 20, 20)}, "or": {unit(-10, 20, 20)}, "not": {unit(10, -20)},
		"xnor": {andAndNor, unit(-10, 20, 20)}, "xor": {andAndNor, unit(10, -20, -20)},
	} {
		l := exampleLesson(t, gate, 0)
		m, err := mlp.NewModel(mlp.Weights{Layers: layers})
		l.succeed(err)
		e := l.evaluate(m)
		for row, p := range e.Predictions {
			l.expect(gate, p.Values[0], float64(e.Truth[row]), 1e-4)
		}
		if gate == "xnor" {
			values, err := m.Activations(l.set.Inputs(), 3)
			l.succeed(err)
			for i, want := range []float64{1, 1, 1, 0, 1} { // the inputs, AND, NOR and the output
				l.expect("an activation", slices.Concat(values...)[i], want, 1e-4)
			}
		}
	}
}

func TestOneUnitLearnsEveryGateButXORAndXNOR(t *testing.T) {
	for gate, separable := range map[string]bool{"and": true, "or": true, "not": true, "xor": false, "xnor": false} {
		l := exampleLesson(t, gate, 0)
		for seed := range uint64(5) {
			c := l.preset("logistic")
			c.Initializer, c.Seed = mlp.InitScaled, seed
			if _, e := l.fit(c); separable {
				l.expect(gate+": the accuracy", e.Score, 1, 0)
			} else {
				l.expect(gate+": the least loss", e.Loss, math.Ln2, 1e-5) // that of a coin toss
			}
		}
	}
}

func TestAHiddenLayerLearnsXORAndXNOR(t *testing.T) {
	for _, gate := range []string{"xor", "xnor"} {
		l := exampleLesson(t, gate, 0)
		for seed := range uint64(20) {
			c := l.preset("course")
			c.Seed = seed
			_, e := l.fit(c)
			l.expect(gate+": the loss", e.Loss, 0, 0.01)
		}
	}
}

func TestThePerceptronLearnsANDAndNeverXOR(t *testing.T) {
	l := exampleLesson(t, "and", 0)
	m, e := l.fit(l.preset("perceptron"))
	// Rosenblatt's rule, as it is worked on paper; w[0] is the bias.
	var w [3]float32
	epochs := 0
	for wrong := true; wrong; epochs++ {
		wrong = false
		for _, row := range [][3]float32{{0, 0, -1}, {0, 1, -1}, {1, 0, -1}, {1, 1, 1}} {
			if x1, x2, y := row[0], row[1], row[2]; y*(w[0]+w[1]*x1+w[2]*x2) <= 0 {
				w, wrong = [3]float32{w[0] + y, w[1] + y*x1, w[2] + y*x2}, true
			}
		}
	}
	layer, h := m.Layers()[0], m.History()
	got := [3]float32{layer.Biases[0], layer.Weights[0][0], layer.Weights[1][0]}
	if got != w || len(h.Loss) != epochs || h.Stop != mlp.StopNoMistakes || e.Score != 1 {
		t.Errorf("got %v after %d epochs (%s), want %v after %d", got, len(h.Loss), h.Stop, w, epochs)
	}

	l = exampleLesson(t, "xor", 0)
	m, e = l.fit(l.preset("perceptron"))
	if h := m.History(); len(h.Loss) != 1000 || h.Stop != mlp.StopEpochs || e.Score == 1 {
		t.Errorf("XOR stopped after %d epochs (%s) with the accuracy %v", len(h.Loss), h.Stop, e.Score)
	}
}

func TestEveryPresetsGradientPassesTheCheck(t *testing.T) {
	for _, set := range []string{"xor", "five", "iris"} {
		l := exampleLesson(t, set, 0)
		for _, name := range mlp.Presets() {
			c := l.preset(name)
			c.L2 = 3
			check, err := mlp.CheckGradient(t.Context(), l.set, c)
			l.succeed(err)
			if !check.Passed {
				t.Errorf("%s on %s: the gradients differ by %v", name, set, check.Difference)
			}
		}
	}
}

func TestLBFGSTakesAFirstStepOnHugeInputs(t *testing.T) {
	for _, size := range []float32{1e3, 1e10, 1e20, 1e30} {
		l := lesson{t, sure(data.NewClassSet([]float32{-size, size, size, size}, 1, []string{"a", "b", "b", "a"}))}
		_, e := l.fit(l.preset("logistic"))
		if e.Loss > 0.57 { // it starts at log 2; the weight alone can bring it to 0.5623
			t.Errorf("inputs of %v leave the loss at %v", size, e.Loss)
		}
	}
}
