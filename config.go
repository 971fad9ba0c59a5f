package mlp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mlp/mlp/data"
)

// FullBatch is the Config.Batch that puts every row in each step.
const FullBatch = -1

// Config says what to train and how. A zero field means the default beside it,
// or else "off". [Auto] and [Preset] return Configs to use or to adjust.
//
// The command's flags have these names, except that Rate is --lr, Start is --init,
// and BalanceClasses and ClassWeights are --class-weight.
type Config struct {
	// The network.
	Hidden      []int       `json:"hidden"`               // units in each hidden layer; nil is 100, and []int{} is none
	Activation  Activation  `json:"activation,omitempty"` // ReLU
	NoBias      bool        `json:"no_bias,omitempty"`
	Initializer Initializer `json:"init,omitempty"` // InitScaled
	// Start gives the first weights, and the defaults of Hidden, Activation and
	// Loss. A trained model also brings its encoding and its classes. Each layer
	// keeps its width and its activation: Hidden, if set, must be the model's, and
	// Activation that of its first hidden layer.
	Start    *Model `json:"-"`
	Ensemble int    `json:"ensemble,omitempty"` // networks whose logits are averaged; 1, but see Effort

	// The inputs.
	Scale Scaling `json:"scale,omitempty"` // ScaleStandard
	Poly  int     `json:"poly,omitempty"`  // adds every product of number columns up to this degree
	// AutoFeatures gives each column the inputs that suit it: scores for text, target
	// statistics for many categories, a trend beyond the training range, and a logarithm for a
	// skewed target; see docs/accuracy.md. It is off unless Scale is ScaleRobust or ScaleRamps.
	AutoFeatures bool `json:"auto_features,omitempty"`
	// LearnScale learns a factor for each input, which ends up in the first layer.
	// It yields to L2, which large factors on small weights would evade.
	LearnScale bool `json:"input_scale,omitempty"`

	// The objective.
	Loss           Loss    `json:"loss,omitempty"`        // softmax; sigmoid for two classes or labels; squared for values
	SumLoss        bool    `json:"sum_loss,omitempty"`    // the sum over a batch's rows, not the mean
	HuberDelta     float64 `json:"huber_delta,omitempty"` // 1
	Quantile       float64 `json:"quantile,omitempty"`    // the level τ of QuantileLoss, which it implies; 0.5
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
	// Effort multiplies Epochs; [Auto] has 1. Any Effort also steadies a run: the rate warms up,
	// the weights are averaged over the latest steps, and under LayerRates the last layer is slower.
	//
	// If Ensemble is left at 0, the epochs are a budget. Two networks train until their validation
	// loss has clearly turned. With Reserve, what is left then trains further pairs on all rows,
	// each for as many epochs as did best, up to 8·Effort networks.
	Effort float64 `json:"effort,omitempty"`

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
	// Time names a column of dates or numbers. The rows of Holdout or Reserve are then the
	// latest by it, as the future will be. Without either, it implies a Reserve of 0.1.
	Time string `json:"time,omitempty"`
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

// stored returns the Config as a file holds it.
func (c Config) stored() Config {
	c.Start, c.Valid, c.Threads, c.Device, c.Progress = nil, nil, 0, nil, nil
	if len(c.ClassWeights) == 0 {
		c.ClassWeights = nil
	}
	return c.clone()
}

// withDefaults fills in all that does not depend on how many rows are held out.
func (c Config) withDefaults(set *data.Set) Config {
	c = c.clone()
	if c.Quantile != 0 {
		c.Loss = cmp.Or(c.Loss, QuantileLoss)
	}
	if c.Start != nil {
		c.inherit(c.Start, set)
	}
	if c.Hidden == nil {
		c.Hidden = []int{100}
	}
	c.Activation, c.Initializer = cmp.Or(c.Activation, ReLU), cmp.Or(c.Initializer, InitScaled)
	c.Optimizer, c.Schedule = cmp.Or(c.Optimizer, Adam), cmp.Or(c.Schedule, ScheduleConstant)
	if c.Scale = cmp.Or(c.Scale, ScaleStandard); c.Effort == 0 {
		c.Ensemble = cmp.Or(c.Ensemble, 1)
	}
	c.AutoFeatures = c.AutoFeatures && (c.Scale == ScaleRobust || c.Scale == ScaleRamps)
	c.Loss = cmp.Or(c.Loss, defaultLoss(set.Task(), len(set.Classes())))
	if c.Loss == HuberLoss {
		c.HuberDelta = cmp.Or(c.HuberDelta, 1)
	}
	if c.Loss == QuantileLoss {
		c.Quantile = cmp.Or(c.Quantile, c.Start.Config().Quantile, 0.5)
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
	if c.Time != "" {
		c.Reserve = cmp.Or(c.Reserve, 0.1)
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
