package mlp

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
)

// FullBatch is the Config.Batch that puts every row in each step.
const FullBatch = -1

// Config says what to train and how. A zero field means the default beside it,
// or else "off". [Auto] and [Preset] return Configs to use or to adjust.
type Config struct {
	// The network.
	Hidden      []int       `json:"hidden"`               // units in each hidden layer; nil is 100, and []int{} is none
	Activation  Activation  `json:"activation,omitempty"` // ReLU
	NoBias      bool        `json:"no_bias,omitempty"`
	Initializer Initializer `json:"init,omitempty"` // InitScaled
	// Start gives the first weights, and the defaults of Hidden, Activation and
	// Loss. A trained model also brings its encoding and its classes.
	Start    *Model `json:"-"`
	Ensemble int    `json:"ensemble,omitempty"` // networks whose last sums are averaged; 1

	// The inputs.
	Scale Scaling `json:"scale,omitempty"` // ScaleStandard
	Poly  int     `json:"poly,omitempty"`  // adds every product of number columns up to this degree
	// LearnScale learns a factor for each input, which ends up in the first layer.
	// It yields to L2, which large factors on small weights would evade.
	LearnScale bool `json:"input_scale,omitempty"`

	// The objective.
	Loss           Loss    `json:"loss,omitempty"`        // softmax; sigmoid for two classes or labels; squared for values
	SumLoss        bool    `json:"sum_loss,omitempty"`    // the sum over a batch's rows, not the mean
	HuberDelta     float64 `json:"huber_delta,omitempty"` // 1
	LabelSmoothing float64 `json:"label_smoothing,omitempty"`
	// L2 is λ. Over m training rows, λ/(2m) times the squared weights is added to
	// the mean loss, or λ/2 times them to the sum. Biases are left out.
	L2      float64 `json:"l2,omitempty"`
	Dropout float64 `json:"dropout,omitempty"` // the share of hidden outputs zeroed in training
	// BalanceClasses weights rows so that every class counts the same. ClassWeights,
	// by class name, and a set's own row weights multiply that.
	BalanceClasses bool               `json:"balance_classes,omitempty"`
	ClassWeights   map[string]float64 `json:"class_weights,omitempty"`

	// The descent.
	Optimizer   Optimizer `json:"optimizer,omitempty"`    // Adam
	Rate        float64   `json:"rate,omitempty"`         // 0.001 for Adam, 0.01 for SGD
	Schedule    Schedule  `json:"schedule,omitempty"`     // ScheduleConstant
	Momentum    float64   `json:"momentum,omitempty"`     // 0 for SGD; 0.9 for Nesterov, and as Adam's β₁
	Beta2       float64   `json:"beta2,omitempty"`        // Adam's; 0.999
	WeightDecay float64   `json:"weight_decay,omitempty"` // each step multiplies the weights by 1 − rate·WeightDecay
	// LayerRates multiplies Adam's rate by √(256/inputs) in each layer, so that one
	// Rate suits layers of any width.
	LayerRates bool `json:"layer_rates,omitempty"`
	// Fade lowers Dropout and WeightDecay to zero over the second half of the run.
	Fade    bool `json:"fade,omitempty"`
	Batch   int  `json:"batch,omitempty"`    // rows in a step, or FullBatch; 128
	InOrder bool `json:"in_order,omitempty"` // do not shuffle
	Epochs  int  `json:"epochs,omitempty"`   // 30, or as many as make 3,000 steps

	// Validation. With Valid or Holdout, the epoch of least validation loss is kept.
	Valid    *data.Set `json:"-"`
	Holdout  float64   `json:"holdout,omitempty"`  // the share of rows, and of each class, to set aside
	Patience int       `json:"patience,omitempty"` // epochs without a new best before stopping; implies a Holdout of 0.1
	// Reserve is a Holdout that is given back. Its rows validate the first four fifths
	// of the epochs. The last fifth goes on from the best of those on all rows, under
	// the Schedule once more (ScheduleOneCycle for ScheduleWaves), at Rate·s^1.5 if the best came a
	// share s of the way. It yields to Valid, Holdout and Patience, and is off
	// with fewer than five epochs, with LBFGS and with PerceptronLoss.
	Reserve float64 `json:"reserve,omitempty"`
	// Calibrate divides the last layer by the temperature that gives the validation
	// rows the least log loss. It needs such rows, and the softmax or sigmoid loss.
	Calibrate bool `json:"calibrate,omitempty"`

	Precision Precision `json:"precision,omitempty"` // F32
	Seed      uint64    `json:"seed"`
	Threads   int       `json:"-"` // at most; GOMAXPROCS
	Device    Device    `json:"-"` // nil is the CPU
	// Progress is called between steps, some tens of times a second.
	Progress func(Progress) `json:"-"`
}

// Progress is how far training has come.
type Progress struct {
	Epoch, Epochs int     // the one under way, from 1, and the most there will be
	Done          float64 // the share of all steps, from 0 to 1
	Rows          int64   // trained on so far, over all epochs
	Loss          float64 // in this epoch so far
}

func (c Config) clone() Config {
	c.Hidden, c.ClassWeights = slices.Clone(c.Hidden), maps.Clone(c.ClassWeights)
	return c
}

// withDefaults fills in all that does not depend on how many rows are held out.
func (c Config) withDefaults(set *data.Set) Config {
	c = c.clone()
	if c.Start != nil {
		c.inherit(c.Start, set)
	}
	if c.Hidden == nil {
		c.Hidden = []int{100}
	}
	c.Activation, c.Initializer, c.Scale = cmp.Or(c.Activation, ReLU), cmp.Or(c.Initializer, InitScaled), cmp.Or(c.Scale, ScaleStandard)
	c.Optimizer, c.Schedule, c.Ensemble = cmp.Or(c.Optimizer, Adam), cmp.Or(c.Schedule, ScheduleConstant), cmp.Or(c.Ensemble, 1)
	c.Loss = cmp.Or(c.Loss, defaultLoss(set.Task(), len(set.Classes())))
	if c.Loss == HuberLoss {
		c.HuberDelta = cmp.Or(c.HuberDelta, 1)
	}
	switch c.Optimizer {
	case SGD:
		c.Rate = cmp.Or(c.Rate, 0.01)
	case Nesterov:
		c.Rate, c.Momentum = cmp.Or(c.Rate, 0.01), cmp.Or(c.Momentum, 0.9)
	case AdamW:
		c.WeightDecay = cmp.Or(c.WeightDecay, 0.01)
		fallthrough
	case Adam:
		c.Rate, c.Momentum, c.Beta2 = cmp.Or(c.Rate, 0.001), cmp.Or(c.Momentum, 0.9), cmp.Or(c.Beta2, 0.999)
	case LBFGS:
		c.Batch, c.Epochs = cmp.Or(c.Batch, FullBatch), cmp.Or(c.Epochs, 400)
	}
	c.Batch = cmp.Or(c.Batch, 128)
	if c.Patience > 0 && c.Valid == nil {
		c.Holdout = cmp.Or(c.Holdout, 0.1)
	}
	c.LearnScale = c.LearnScale && c.L2 == 0
	c.Calibrate = c.Calibrate && (c.Loss == SoftmaxLoss || c.Loss == SigmoidLoss)
	return c
}

func defaultLoss(task data.Task, classes int) Loss {
	switch {
	case task == data.Regress:
		return SquaredLoss
	case task == data.Classify && classes > 2:
		return SoftmaxLoss
	}
	return SigmoidLoss
}

// A ConfigError is a setting that cannot be used, at all or for the task at hand.
type ConfigError struct {
	Field   string // of Config
	Problem string
}

func (e *ConfigError) Error() string { return e.Field + " " + e.Problem }

// check reports the first unusable setting of a Config that has its defaults.
func (c Config) check() error {
	lbfgs := c.Optimizer == LBFGS
	const notForLBFGS = "does not apply to L-BFGS, which takes exact steps of its own over all rows; leave it out, or choose another optimizer"
	return cmp.Or(
		oneOf("Activation", engine.Activation(c.Activation), engine.Activations), oneOf("Initializer", c.Initializer, inits),
		oneOf("Scale", string(c.Scale), encode.Scales), oneOf("Loss", engine.Loss(c.Loss), engine.Losses),
		oneOf("Precision", engine.Precision(cmp.Or(c.Precision, F32)), engine.Precisions),
		oneOf("Optimizer", c.Optimizer, optimizers), oneOf("Schedule", c.Schedule, schedules),
		share("LabelSmoothing", c.LabelSmoothing), share("Dropout", c.Dropout), share("Holdout", c.Holdout),
		share("Reserve", c.Reserve), share("Momentum", c.Momentum), share("Beta2", c.Beta2),
		amount("Rate", c.Rate), amount("L2", c.L2), amount("WeightDecay", c.WeightDecay), amount("HuberDelta", c.HuberDelta),
		amount("Ensemble", c.Ensemble), amount("Poly", c.Poly), amount("Epochs", c.Epochs),
		amount("Patience", c.Patience), amount("Threads", c.Threads),
		refuse(c.Poly > encode.MaxPoly, "Poly", "is %d; the limit is %d", c.Poly, encode.MaxPoly),
		refuse(c.Epochs > maxEpochs, "Epochs", "is %d; the limit is %d", c.Epochs, maxEpochs),
		refuse(slices.ContainsFunc(c.Hidden, func(n int) bool { return n < 1 }), "Hidden", "is %v; every layer needs at least one unit", c.Hidden),
		refuse(c.Batch < FullBatch, "Batch", "is %d; it must be a number of rows, or full", c.Batch),
		refuse(c.Valid != nil && c.Holdout > 0, "Holdout", "cannot go with a validation set of your own; give one of the two"),
		refuse(lbfgs && c.Batch != FullBatch, "Batch", notForLBFGS), refuse(lbfgs && c.Dropout > 0, "Dropout", notForLBFGS),
		refuse(lbfgs && c.Rate > 0, "Rate", notForLBFGS), refuse(lbfgs && c.WeightDecay > 0, "WeightDecay", notForLBFGS),
		refuse(lbfgs && c.Schedule != ScheduleConstant, "Schedule", notForLBFGS), refuse(lbfgs && c.Momentum > 0, "Momentum", notForLBFGS),
	)
}

const maxEpochs = 10_000_000

func refuse(when bool, field, format string, args ...any) error {
	if !when {
		return nil
	}
	return &ConfigError{field, fmt.Sprintf(format, args...)}
}

func oneOf[T ~string](field string, value T, choices []T) error {
	return refuse(!slices.Contains(choices, value), field, "is %q; the choices are %v", value, choices)
}

func share(field string, value float64) error {
	return refuse(!(value >= 0 && value < 1), field, "is %v; it must be at least 0 and less than 1", value)
}

func amount[T int | float64](field string, value T) error {
	return refuse(!(value >= 0 && float64(value) <= math.MaxFloat32), field, "is %v; it must be a finite number, and not negative", value)
}
