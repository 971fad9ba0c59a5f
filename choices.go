package mlp

// Activation is the function that a hidden unit applies to its weighted sum.
type Activation string

// The activations.
const (
	Identity  Activation = "identity"
	Sigmoid   Activation = "sigmoid"
	Tanh      Activation = "tanh"
	ReLU      Activation = "relu"
	LeakyReLU Activation = "leaky-relu" // slope 0.01 below zero
	ELU       Activation = "elu"
	SELU      Activation = "selu"
	GELU      Activation = "gelu" // the exact x·Φ(x)
	SiLU      Activation = "silu"
	Mish      Activation = "mish"
)

// Loss compares the last layer's outputs z (the logits) with the targets t, and adds up over the
// outputs. It also fixes how z becomes a prediction.
type Loss string

// The losses. Two classes share one output unit under SigmoidLoss and
// PerceptronLoss; otherwise each class has its own.
const (
	SoftmaxLoss    Loss = "softmax"    // cross-entropy of softmax(z)
	SigmoidLoss    Loss = "sigmoid"    // cross-entropy of σ(z), for each output
	SquaredLoss    Loss = "squared"    // (z−t)²
	HuberLoss      Loss = "huber"      // ½(z−t)² within HuberDelta, linear beyond
	PoissonLoss    Loss = "poisson"    // eᶻ − t·z; predicts eᶻ
	QuantileLoss   Loss = "quantile"   // τ(t−z) for z ≤ t, (1−τ)(z−t) above; predicts the quantile τ, Config.Quantile
	PerceptronLoss Loss = "perceptron" // max(0, −y·z) for y = ±1; training ends when no row is wrong
)

// Optimizer is the rule by which gradients move the weights.
type Optimizer string

// The optimizers.
const (
	SGD      Optimizer = "sgd"
	Nesterov Optimizer = "nesterov"
	Adam     Optimizer = "adam"
	AdamW    Optimizer = "adamw" // Adam, with a WeightDecay of 0.01 unless one is given
	LBFGS    Optimizer = "lbfgs" // over all rows at once; an epoch is one iteration
)

var optimizers = []Optimizer{SGD, Nesterov, Adam, AdamW, LBFGS}

// Schedule is how the learning rate changes over a run.
type Schedule string

// The schedules, as factors on Config.Rate while t goes from 0 to 1.
const (
	ScheduleConstant Schedule = "constant"
	ScheduleLinear   Schedule = "linear"    // 1 − t
	ScheduleCosine   Schedule = "cosine"    // ½(1 + cos πt)
	ScheduleStep     Schedule = "step"      // 1; a tenth from t = ½; a hundredth from t = ¾
	ScheduleOneCycle Schedule = "one-cycle" // a linear rise over the first tenth, then ScheduleCosine
	ScheduleWaves    Schedule = "waves"     // ½(1 − cos 2π·log₂(1+15t)): four ever longer waves
)

var schedules = []Schedule{ScheduleConstant, ScheduleLinear, ScheduleCosine, ScheduleStep, ScheduleOneCycle, ScheduleWaves}

// Scaling is how columns of numbers become inputs. Under any but ScaleNone, the
// targets of a regression are standardised too, except for PoissonLoss.
type Scaling string

// The scalings.
const (
	ScaleNone     Scaling = "none"
	ScaleStandard Scaling = "standard" // mean 0, standard deviation 1
	ScaleMinMax   Scaling = "minmax"   // 0 to 1
	ScaleShared   Scaling = "shared"   // 0 to 1 by one map for all columns, as suits pixels
	ScaleRobust   Scaling = "robust"   // median 0, interquartile range 1, softly clipped at ±3
	ScaleRamps    Scaling = "ramps"    // robust, plus piecewise-linear ramps between quantiles
)

// Initializer is how the first weights are drawn. Biases start at zero.
type Initializer string

// The initialisations.
const (
	// InitScaled is normal, with He's variance before ReLU and its relatives,
	// LeCun's before SELU, and Glorot's elsewhere.
	InitScaled Initializer = "scaled"
	// InitQuiet is normal with variance 1/inputs, and zero in the last layer.
	InitQuiet   Initializer = "quiet"
	InitZeros   Initializer = "zeros"
	InitUniform Initializer = "uniform" // in [0, 1)
)

var inits = []Initializer{InitScaled, InitQuiet, InitZeros, InitUniform}

var precisions = []Precision{PrecisionAuto, F32, TF32, BF16}

// Precision is what the factors of the products in a training step are rounded to.
// Weights, sums and prediction stay float32. Where a precision would be no faster,
// training uses F32 and gives a notice.
type Precision string

// The precisions.
const (
	F32  Precision = "f32"
	BF16 Precision = "bf16" // Intel's AMX, AMD processors with AVX-512 BF16, and GPUs
	TF32 Precision = "tf32" // GPUs

	// PrecisionAuto is BF16 where the processor is faster in it at the network's sizes, and
	// otherwise F32, as it is on a GPU and with LBFGS. [Trainer.Config] has the choice.
	PrecisionAuto Precision = "auto"
)
