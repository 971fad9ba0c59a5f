// Package model is a fitted model: its parts, its file (docs/model-format.md), and
// predicting and scoring a chunk of rows at a time. [Of] reaches the one in an mlp.Model.
package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/interval"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/summary"
	"github.com/mlp/mlp/internal/tabular"
)

// Limits on a network.
const (
	MaxLayers  = 256
	MaxParams  = 1 << 28 // over all members
	MaxClasses = 1 << 16
	MaxMembers = 256
)

// A Model takes a row through Inputs, then through each member's Layers; it
// averages their logits, and applies the link of Loss. Once [Publish] has readied it for
// use it must not be changed.
type Model struct {
	Inputs *encode.Inputs `json:"inputs"`
	Layers []engine.Layer `json:"layers"`
	Target *encode.Target `json:"target"`

	Loss       engine.Loss `json:"loss"`
	SumLoss    bool        `json:"sum_loss,omitempty"`
	HuberDelta float64     `json:"huber_delta,omitempty"`
	Quantile   float64     `json:"quantile,omitempty"` // the quantile loss's level; 0 stands for one half
	// Threshold is the probability above which the second of two classes, or a
	// label, is predicted. 0 stands for one half.
	Threshold float64 `json:"threshold,omitempty"`
	// FirstIsPositive names the class that curves and scores are about. It changes no answer.
	FirstIsPositive bool `json:"first_is_positive,omitempty"`

	// Training records the settings and the history; given weights have none.
	// Its type is the public package's.
	Training any `json:"training,omitempty"`

	// Summary describes the training data, and Intervals a regression's errors for each target.
	// A model may lack either. Predictions do not use them.
	Summary   *summary.Summary        `json:"summary,omitempty"`
	Intervals []*interval.Calibration `json:"intervals,omitempty"`

	// Choices says how the training file was read; nil for given weights, and in early files.
	Choices *tabular.Choices `json:"choices,omitempty"`

	// Members has each network's parameters, in the order of engine.Network.
	Members [][]float32 `json:"-"`

	// Assumed says what an import had to take for granted.
	Assumed []*message.Message `json:"-"`

	version   int // of the file that it came from, which it keeps; 0 for a new model
	predictor *cpu.Predictor
	numbers   cpu.Encoder // for rows that are all numbers
}

// Clone returns a copy whose parts can be changed.
func (m *Model) Clone() *Model {
	clone, target := *m, *m.Target
	clone.Inputs, clone.Layers, clone.Target = m.Inputs.Clone(), slices.Clone(m.Layers), &target
	clone.Members, clone.predictor = nil, nil
	for _, params := range m.Members {
		clone.Members = append(clone.Members, slices.Clone(params))
	}
	return &clone
}

// Network returns the shape that the members share.
func (m *Model) Network() engine.Network {
	return engine.Network{Layers: m.Layers, SparseInputs: m.Inputs.SparseWidth()}
}

// CheckNetwork reports layers that do not chain or that pass a limit.
func CheckNetwork(layers []engine.Layer, members int) error {
	if len(layers) < 1 || len(layers) > MaxLayers {
		return fmt.Errorf("a network has 1 to %d layers, not %d", MaxLayers, len(layers))
	}
	if members < 1 || members > MaxMembers {
		return fmt.Errorf("an ensemble has 1 to %d members, not %d", MaxMembers, members)
	}
	params := 0.0
	for i, l := range layers {
		switch {
		case l.In < 1 || l.Out < 1:
			return fmt.Errorf("layer %d is %d×%d; it needs at least one input and one unit", i+1, l.In, l.Out)
		case i > 0 && l.In != layers[i-1].Out:
			return fmt.Errorf("layer %d takes %d inputs, but layer %d gives %d", i+1, l.In, i, layers[i-1].Out)
		case !slices.Contains(engine.Activations, l.Activation):
			return fmt.Errorf("layer %d has the activation %q; the choices are %v", i+1, l.Activation, engine.Activations)
		}
		params += float64(members) * (float64(l.In) + 1) * float64(l.Out)
	}
	if params > MaxParams {
		return fmt.Errorf("the network has %.0f parameters, and the limit is %d; use fewer or narrower layers", params, MaxParams)
	}
	return nil
}

// Validate reports whether the model is safe to run.
func (m *Model) Validate() error {
	if m.Inputs == nil || m.Target == nil {
		return errors.New("it describes no inputs or no target")
	}
	if err := errors.Join(m.Inputs.Validate(), m.Target.Validate(), CheckNetwork(m.Layers, len(m.Members))); err != nil {
		return err
	}
	n := m.Network()
	switch {
	case n.Inputs() != m.Inputs.Width():
		return fmt.Errorf("the first layer takes %d inputs, but the columns give %d", n.Inputs(), m.Inputs.Width())
	case n.Outputs() != m.Target.Width() && (!m.HasTwoClasses() || n.Outputs() != 1):
		return fmt.Errorf("the last layer's %d outputs do not fit %d classes or targets", n.Outputs(), m.Target.Width())
	case !(m.Threshold >= 0 && m.Threshold < 1):
		return fmt.Errorf("the threshold is %v; it must lie between 0 and 1", m.Threshold)
	case !(m.Quantile >= 0 && m.Quantile < 1):
		return fmt.Errorf("the quantile is %v; it must lie between 0 and 1", m.Quantile)
	case len(m.Inputs.TrendInputs()) > 0 && (m.Target.Task != data.Regress || n.Outputs() != 1):
		return errors.New("it has a trend, but not one value to predict")
	case m.FirstIsPositive && !m.HasTwoClasses():
		return errors.New("it has a positive class, but not two classes")
	}
	if err := CheckLoss(m.Loss, m.Target.Task, n.Outputs()); err != nil {
		return err
	}
	for _, params := range m.Members {
		if i := slices.IndexFunc(params, func(w float32) bool { return math.IsNaN(float64(w - w)) }); i >= 0 {
			return fmt.Errorf("parameter %d is %v; weights must be finite", i+1, params[i])
		}
	}
	return m.validateSummaries()
}

// CheckLoss reports a loss that makes no sense for a task with so many outputs.
func CheckLoss(loss engine.Loss, task data.Task, outputs int) error {
	suited := map[data.Task][]engine.Loss{
		data.Classify:   {engine.SoftmaxLoss, engine.SigmoidLoss, engine.SquaredLoss, engine.HuberLoss, engine.PerceptronLoss},
		data.Multilabel: {engine.SigmoidLoss, engine.SquaredLoss, engine.HuberLoss, engine.PerceptronLoss},
		data.Regress:    {engine.SquaredLoss, engine.HuberLoss, engine.PoissonLoss, engine.QuantileLoss},
	}[task]
	switch {
	case !slices.Contains(suited, loss):
		return fmt.Errorf("the loss %q does not suit the task %s, whose losses are %v; choose one of those, or another task", loss, task, suited)
	case loss == engine.SoftmaxLoss && outputs == 1:
		return errors.New("softmax over one output is always 1; use the sigmoid loss")
	}
	return nil
}
