package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/train"
)

// A Network is bare layers and an optimizer, for a loss of your own: there is no data set, no
// encoding, and no function after the last layer. Rows and outputs are row-major.
//
// It is for one goroutine at a time. Forward, Hidden and Step allocate only for a batch larger
// than any before, and use several cores when there is enough to do.
type Network struct {
	shape             engine.Network
	engine            *cpu.Engine // nil once closed
	kernels           *kernel.Set
	rate, weightDecay float64
	steps             int
}

// networkFields are those of Config that mean something without a data set or a loss.
var networkFields = []string{
	"Hidden", "Activation", "NoBias", "Initializer", "Start",
	"Optimizer", "Rate", "Momentum", "Beta2", "WeightDecay", "LayerRates", "Batch", "Seed", "Threads",
}

// NewNetwork returns a network with so many inputs and outputs. Of the Config it takes Hidden,
// Activation, NoBias, Initializer, Optimizer, Rate, Momentum, Beta2, WeightDecay, LayerRates, Seed
// and Threads; Batch, as the usual number of rows, which sizes buffers and limits nothing; and
// Start, if that is one network whose inputs are not encoded. Any other setting is an error.
func NewNetwork(inputs, outputs int, config Config) (*Network, error) {
	if min(inputs, outputs) < 1 || max(inputs, outputs) > encode.MaxWidth {
		return nil, fmt.Errorf("a network cannot have %d inputs and %d outputs; give 1 to %d of each",
			inputs, outputs, encode.MaxWidth)
	}
	if err := config.checkBare(); err != nil {
		return nil, err
	}
	config.Loss = SquaredLoss // never computed: it stands for outputs that are taken as they are
	c := config.withDefaults(new(data.Set))
	target, noTarget := Weights{Task: data.Regress}.target(outputs)
	k, noKernel := kernel.Chosen()
	if err := cmp.Or(c.check(), noTarget, noKernel); err != nil {
		return nil, err
	}
	shape, err := c.network(inputs, target)
	if err != nil {
		return nil, err
	}
	plan := train.Plan{Seed: c.Seed, Initializer: string(c.Initializer), Spec: engine.Spec{
		Network: shape, Objective: engine.Objective{Loss: engine.SquaredLoss}, Optimizer: c.optimizer(shape),
		Batch: c.Batch, Threads: min(cmp.Or(c.Threads, math.MaxInt), runtime.GOMAXPROCS(0)),
	}}
	if c.Start != nil {
		plan.Start = model.Of(c.Start)
	}
	n := &Network{shape: shape, engine: cpu.New(plan.Spec, k), kernels: k, rate: c.Rate, weightDecay: c.WeightDecay}
	return n, n.engine.Restore(engine.State{Params: plan.FirstParams()})
}

// checkBare reports the first setting that a Network would have to ignore.
func (c Config) checkBare() error {
	for field, value := range reflect.ValueOf(c).Fields() {
		if !value.IsZero() && !slices.Contains(networkFields, field.Name) {
			return &ConfigError{field.Name, "does not apply to a Network; leave it out"}
		}
	}
	start := model.Of(c.Start)
	return cmp.Or(
		refuse(c.Optimizer == LBFGS, "Optimizer", "is L-BFGS, which needs the loss itself; choose another"),
		refuse(c.Batch < 0, "Batch", "is %d; give the usual number of rows in a step", c.Batch),
		refuse(c.Start != nil && (len(start.Members) != 1 || !start.Inputs.IsIdentity()), "Start",
			"is not one network whose inputs are taken as they are; to have its first member take encoded "+
				"inputs, give NewModel its Layers"),
	)
}

// Forward fills out with the last layer's outputs for each row, under the current weights.
func (n *Network) Forward(out, rows []float32) error {
	return n.forwardTo(len(n.shape.Layers)-1, out, rows)
}

// Hidden is Forward for the activations of a hidden layer, counted from 0.
func (n *Network) Hidden(out, rows []float32, layer int) error {
	if hidden := len(n.shape.Layers) - 1; n.engine != nil && (layer < 0 || layer >= hidden) {
		return fmt.Errorf("there is no hidden layer %d; the network has %d, counted from 0", layer, hidden)
	}
	return n.forwardTo(layer, out, rows)
}

func (n *Network) forwardTo(layer int, out, rows []float32) error {
	if err := n.checkBatch(rows, layer, "out", out); err != nil {
		return err
	}
	if n.engine.ForwardTo(layer, out, rows); !n.kernels.Finite(out) {
		return fmt.Errorf("the network overflows on row %d, counting from 0, after %d steps; "+
			"scale the inputs, or start again with a lower Rate",
			slices.IndexFunc(out, notFinite)/n.shape.Layers[layer].Out, n.steps)
	}
	return nil
}

// Step moves the weights once. gradients has the derivative of your loss with respect to each
// output of each row, as Forward gives them. They are summed over the rows, so for a mean loss
// divide by their number.
//
// It goes forward on the rows again, so any other calls may come between Forward and Step.
// With an error or with no rows, nothing changes.
func (n *Network) Step(rows, gradients []float32) error {
	if err := n.checkBatch(rows, len(n.shape.Layers)-1, "gradients", gradients); err != nil || len(rows) == 0 {
		return err
	}
	if err := n.checkFinite("gradients", gradients, n.shape.Outputs()); err != nil {
		return err
	}
	n.engine.Descend(engine.Step{Number: n.steps, Rate: n.rate, Shrink: n.rate * n.weightDecay}, rows, gradients)
	n.steps++
	return nil
}

// checkBatch checks rows, and a slice that is to have a value for each of them and each unit of a layer.
func (n *Network) checkBatch(rows []float32, layer int, name string, values []float32) error {
	if n.engine == nil {
		return errors.New("the network is closed or zero; get one from NewNetwork")
	}
	inputs, units := n.shape.Inputs(), n.shape.Layers[layer].Out
	switch count := len(rows) / inputs; {
	case len(rows)%inputs != 0:
		return fmt.Errorf("%d numbers do not make whole rows of the network's %d inputs", len(rows), inputs)
	case len(values) != count*units:
		return fmt.Errorf("%d rows of %d units need %d values, but %s has %d", count, units, count*units, name, len(values))
	}
	return n.checkFinite("rows", rows, inputs)
}

func (n *Network) checkFinite(name string, values []float32, width int) error {
	if n.kernels.Finite(values) {
		return nil
	}
	at := slices.IndexFunc(values, notFinite)
	return fmt.Errorf("%s holds %v at row %d, column %d, counting from 0; a Network takes only finite numbers",
		name, values[at], at/width, at%width)
}

func notFinite(x float32) bool { return x-x != 0 }

// SetRate changes the learning rate of the steps that follow.
func (n *Network) SetRate(rate float64) error {
	err := checkAmount("Rate", rate)
	if err == nil {
		n.rate = rate
	}
	return err
}

// Layers returns a copy of the current weights. [NewModel] makes a model of them, to save, to
// share between goroutines, or to Start from. After Close it returns nil.
func (n *Network) Layers() []Layer {
	params := make([]float32, n.shape.Size())
	if n.engine == nil || n.engine.Export(engine.State{Params: params}) != nil {
		return nil
	}
	return layersOver(n.shape, params)
}

// Close ends the network's goroutines.
func (n *Network) Close() {
	if n.engine != nil {
		_ = n.engine.Close() // the CPU's cannot fail
		n.engine = nil
	}
}
