package mlp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func networkOf(tb testing.TB, inputs, outputs int, c mlp.Config) *mlp.Network {
	tb.Helper()
	network, err := mlp.NewNetwork(inputs, outputs, c)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(network.Close)
	return network
}

func wantNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestStepsOnGivenGradientsMatchPyTorch(t *testing.T) {
	var record struct { // by testdata/pytorch_network.py
		Inputs    []float32
		Layers    []mlp.Layer
		Gradients [][]float32
		Cases     []struct {
			Config  mlp.Config
			Outputs [][]float64 // of each layer, after the last step
		}
	}
	err := json.Unmarshal(sure(os.ReadFile("testdata/pytorch_network.json")), &record)
	if err != nil || len(record.Cases) == 0 {
		t.Fatalf("the record has %d cases: %v", len(record.Cases), err)
	}
	for _, c := range record.Cases {
		record.Layers[0].Activation, record.Layers[1].Activation = c.Config.Activation, c.Config.Activation
		c.Config.Start = sure(mlp.NewModel(mlp.Weights{Layers: record.Layers}))
		network := networkOf(t, 3, 3, c.Config)
		for step, gradients := range record.Gradients {
			wantNoError(t, network.SetRate(c.Config.Rate/float64(1+step)))
			wantNoError(t, network.Step(record.Inputs, gradients))
		}
		for layer, want := range c.Outputs {
			got := make([]float32, len(want))
			if layer == len(c.Outputs)-1 {
				wantNoError(t, network.Forward(got, record.Inputs))
			} else {
				wantNoError(t, network.Hidden(got, record.Inputs, layer))
			}
			for i := range want {
				what := fmt.Sprintf("by %s, layer %d's value %d", c.Config.Optimizer, layer, i)
				wantNear(t, what, float64(got[i]), want[i], 2e-6)
			}
		}
	}
}

// The batch is larger than the buffers, and worth several threads.
func TestTheSquaredLossByHandTrainsAsFitDoes(t *testing.T) {
	const rows, inputs, outputs = 1100, 40, 19
	x, y := normalValues(1, rows*inputs), normalValues(2, rows*outputs)
	config := mlp.Config{Hidden: []int{70, 33}, Optimizer: mlp.SGD, Momentum: 0.5, Seed: 3}
	network, out := networkOf(t, inputs, outputs, config), make([]float32, len(y))
	for range 3 {
		wantNoError(t, network.Forward(out, x))
		for i := range out {
			out[i] = 2 * (out[i] - y[i]) / rows
		}
		wantNoError(t, network.Step(x, out))
	}
	config.Scale, config.Batch, config.Epochs = mlp.ScaleNone, mlp.FullBatch, 3
	want := outputsOf(fitted(t, sure(data.NewValueSet(x, inputs, y)), config), x...)
	copied := outputsOf(sure(mlp.NewModel(mlp.Weights{Layers: network.Layers(), Task: data.Regress})), x...)
	wantNoError(t, network.Forward(out, x))
	for i := 0; i < len(want) && !t.Failed(); i++ {
		wantNear(t, fmt.Sprint("output ", i), float64(out[i]), float64(want[i]), 1e-5)
		wantNear(t, fmt.Sprint("the model's output ", i), float64(copied[i]), float64(want[i]), 1e-5)
	}
}

func TestANetworkDoesNotAllocate(t *testing.T) {
	for _, rows := range []int{1, 200} {
		network := networkOf(t, 8, 3, mlp.Config{Hidden: []int{16}})
		x, out, hidden := normalValues(1, rows*8), make([]float32, rows*3), make([]float32, rows*16)
		allocations := testing.AllocsPerRun(20, func() {
			if err := errors.Join(network.Forward(out, x), network.Hidden(hidden, x, 0), network.Step(x, out)); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("%d rows take %v allocations", rows, allocations)
		}
	}
}

func TestANetworkRefusesSettingsThatItWouldIgnore(t *testing.T) {
	for field, config := range map[string]mlp.Config{
		"Dropout": {Dropout: 0.1}, "Loss": {Loss: mlp.SoftmaxLoss}, "Optimizer": {Optimizer: mlp.LBFGS},
		"Batch": {Batch: mlp.FullBatch}, "Hidden": {Hidden: []int{0}}, "Rate": {Rate: -1},
		"Start": {Start: fitted(t, irisSet(), mlp.Config{Epochs: 1})},
	} {
		_, err := mlp.NewNetwork(4, 3, config)
		if wrong, ok := errors.AsType[*mlp.ConfigError](err); !ok || wrong.Field != field {
			t.Errorf("%s gives %v", field, err)
		}
	}
	_, err := mlp.NewNetwork(4, -1, mlp.Config{})
	wantErrorSaying(t, err, "give 1 to 1000000 of each")
}

func TestABadBatchChangesNothing(t *testing.T) {
	network, nan := networkOf(t, 2, 1, mlp.Config{Hidden: []int{3}}), float32(math.NaN())
	before, rows, two := network.Layers(), []float32{1, 2, 3, 4}, []float32{1, 1}
	wantErrorSaying(t, network.Step(rows[:3], two), "whole rows")
	wantErrorSaying(t, network.Step(rows, two[:1]), "need 2 values, but gradients has 1")
	wantErrorSaying(t, network.Step([]float32{1, 2, 3, nan}, two), "rows holds NaN at row 1, column 1")
	wantErrorSaying(t, network.Step(rows, []float32{1, nan}), "gradients holds NaN at row 1, column 0")
	wantErrorSaying(t, network.Hidden(two, rows, 1), "no hidden layer 1")
	wantErrorSaying(t, network.SetRate(math.NaN()), "Rate")
	wantNoError(t, network.Step(nil, nil))
	if !reflect.DeepEqual(network.Layers(), before) {
		t.Error("the weights moved")
	}
	network.Close()
	wantErrorSaying(t, network.Forward(two, rows), "closed")
	wantErrorSaying(t, new(mlp.Network).Hidden(two, rows, 0), "closed or zero")
}

func TestANetworkThatDivergesSaysSo(t *testing.T) {
	network, out := networkOf(t, 1, 1, mlp.Config{Hidden: []int{}, Optimizer: mlp.SGD, Rate: 1e30}), []float32{0}
	wantNoError(t, network.Step([]float32{1}, []float32{1e30}))
	wantErrorSaying(t, network.Forward(out, []float32{1}), "lower Rate")
}

// BenchmarkOwnLoss sets a step of a Network, Forward and then Step, beside one of a Trainer.
func BenchmarkOwnLoss(b *testing.B) {
	const rows, inputs, outputs = 256, 54, 7
	config := mlp.Config{Hidden: []int{256, 256, 256}, Batch: rows, Threads: 1}
	x, y := normalValues(1, rows*inputs), normalValues(2, rows*outputs)
	b.Run("Network", func(b *testing.B) {
		network, out := networkOf(b, inputs, outputs, config), make([]float32, len(y))
		for b.Loop() {
			wantNoError(b, network.Forward(out, x))
			for i := range out {
				out[i] = 2 * (out[i] - y[i]) / rows
			}
			wantNoError(b, network.Step(x, out))
		}
	})
	b.Run("Trainer", func(b *testing.B) {
		config.Epochs, config.Scale = b.N, mlp.ScaleNone
		trainer := sure(mlp.NewTrainer(sure(data.NewValueSet(x, inputs, y)), config))
		defer trainer.Close()
		b.ResetTimer()
		for _, err := range trainer.Epochs(b.Context()) {
			wantNoError(b, err)
		}
	})
}

// A line is fitted under the absolute error, whose gradient is the error's sign.
func ExampleNetwork() {
	network, err := mlp.NewNetwork(1, 1, mlp.Config{Hidden: []int{}, Rate: 0.005})
	if err != nil {
		panic(err)
	}
	defer network.Close()
	x, y := []float32{-2, -1, 0, 1, 2}, []float32{-3, -1, 100, 3, 5} // 2x + 1, and an outlier
	out := make([]float32, len(x))
	for range 2000 {
		if err := network.Forward(out, x); err != nil {
			panic(err)
		}
		for i := range out {
			out[i] = float32(math.Copysign(1, float64(out[i]-y[i])))
		}
		if err := network.Step(x, out); err != nil {
			panic(err)
		}
	}
	line := network.Layers()[0]
	fmt.Printf("%.1fx + %.1f\n", line.Weights[0][0], line.Biases[0])
	// Output: 2.0x + 1.0
}
