package mlp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
)

// A ConfigError is a setting that cannot be used, at all or for the task at hand.
type ConfigError struct {
	Field   string // of Config
	Problem string
}

func (e *ConfigError) Error() string { return e.Field + " " + e.Problem }

// check reports the first unusable setting of a Config that has its defaults.
func (c Config) check() error {
	lbfgs := c.Optimizer == LBFGS
	const notForLBFGS = "does not apply to L-BFGS, which chooses its own steps and takes each over all rows; " +
		"leave it out, or choose another optimizer"
	emptyLayer := slices.ContainsFunc(c.Hidden, func(units int) bool { return units < 1 })
	return cmp.Or(
		checkChoice("Activation", engine.Activation(c.Activation), engine.Activations),
		checkChoice("Initializer", c.Initializer, inits),
		checkChoice("Scale", string(c.Scale), encode.Scales),
		checkChoice("Loss", engine.Loss(c.Loss), engine.AllLosses),
		checkChoice("Precision", cmp.Or(c.Precision, F32), precisions),
		checkChoice("Optimizer", c.Optimizer, optimizers), checkChoice("Schedule", c.Schedule, schedules),
		checkShare("LabelSmoothing", c.LabelSmoothing), checkShare("Dropout", c.Dropout), checkShare("Holdout", c.Holdout),
		checkShare("Reserve", c.Reserve), checkShare("Momentum", c.Momentum), checkShare("Beta2", c.Beta2),
		checkAmount("Rate", c.Rate), checkAmount("L2", c.L2), checkAmount("WeightDecay", c.WeightDecay),
		checkAmount("HuberDelta", c.HuberDelta), checkAmount("Ensemble", c.Ensemble), checkAmount("Poly", c.Poly),
		checkAmount("Epochs", c.Epochs), checkAmount("Patience", c.Patience), checkAmount("Threads", c.Threads),
		checkShare("Quantile", c.Quantile),
		refuse(c.Quantile > 0 && c.Loss != QuantileLoss, "Quantile", "is for the quantile loss, but the loss is %s; leave one out", c.Loss),
		refuse(c.Valid != nil && c.Time != "", "Time", "cannot go with a validation set of your own; give one of the two"),
		refuse(!(c.Effort >= 0 && c.Effort <= maxEffort), "Effort", "is %v; it must be from 0 to %d", c.Effort, maxEffort),
		refuse(c.Poly > encode.MaxPoly, "Poly", "is %d; the limit is %d", c.Poly, encode.MaxPoly),
		refuse(c.Epochs > maxEpochs, "Epochs", "is %d; the limit is %d", c.Epochs, maxEpochs),
		refuse(emptyLayer, "Hidden", "is %v; every layer needs at least one unit", c.Hidden),
		refuse(c.Batch < FullBatch, "Batch", "is %d; it must be a number of rows, or full", c.Batch),
		refuse(c.Valid != nil && c.Holdout > 0, "Holdout", "cannot go with a validation set of your own; give one of the two"),
		refuse(lbfgs && c.Batch != FullBatch, "Batch", notForLBFGS), refuse(lbfgs && c.Dropout > 0, "Dropout", notForLBFGS),
		refuse(lbfgs && c.Rate > 0, "Rate", notForLBFGS), refuse(lbfgs && c.WeightDecay > 0, "WeightDecay", notForLBFGS),
		refuse(lbfgs && c.Schedule != ScheduleConstant, "Schedule", notForLBFGS),
		refuse(lbfgs && c.Momentum > 0, "Momentum", notForLBFGS),
	)
}

// checkSampled reports a setting that needs more than a sample of the rows in memory.
func (c *Config) checkSampled() error {
	const needsAll = "which needs all rows in the memory of one process; choose another, or give one file and more memory"
	return cmp.Or(
		refuse(c.Optimizer == LBFGS, "Optimizer", "is L-BFGS, "+needsAll),
		refuse(c.Time != "", "Time", "needs all rows in the memory of one process; give more memory, or validate on a file of the latest rows instead"),
		refuse(c.Loss == PerceptronLoss, "Loss", "is the perceptron's, "+needsAll),
	)
}

const maxEpochs, maxEffort = 10_000_000, 100

func refuse(when bool, field, format string, args ...any) error {
	if !when {
		return nil
	}
	return &ConfigError{field, fmt.Sprintf(format, args...)}
}

func checkChoice[T ~string](field string, value T, choices []T) error {
	return refuse(!slices.Contains(choices, value), field, "is %q; the choices are %v", value, choices)
}

func checkShare(field string, value float64) error {
	return refuse(!(value >= 0 && value < 1), field, "is %v; it must be at least 0 and less than 1", value)
}

func checkAmount[T int | float64](field string, value T) error {
	return refuse(!(value >= 0 && float64(value) <= math.MaxFloat32), field, "is %v; it must be a finite number, and not negative", value)
}

// blame makes an error, if there is one, the fault of a setting.
func blame(field string, err error) error {
	if field == "Loss" { // the one that presets set whatever the task
		return refuse(err != nil, field, "(which a preset may have set) cannot be used: %v", err)
	}
	return refuse(err != nil, field, "cannot be used: %v", err)
}

// checkNetwork names the setting that takes a network past a limit.
func (c *Config) checkNetwork(layers []engine.Layer) error {
	if err := model.CheckNetwork(layers, 1); err != nil {
		return blame("Hidden", err)
	}
	return blame("Ensemble", model.CheckNetwork(layers, c.members()))
}
