// Package engine is the seam between deciding how to train and doing the
// arithmetic. It covers a run of steps, not an operation. Initialisation,
// shuffling, schedules, stopping and progress live above it, once.
package engine

// An Engine holds one network in training. It is used by one goroutine, and
// trusts its caller for lengths and ranges: errors are the device's own.
//
// Every loss it returns is Σ weight·loss over the rows, without the L2 term.
type Engine interface {
	// Load replaces a part's rows. The engine may keep the slices.
	Load(part Part, rows Rows) error
	// Run takes the steps in order and returns the sum of their losses, each
	// measured before its update.
	Run(steps []Step) (loss float64, err error)
	// Gradient writes the gradient that Run would follow for the step, L2 term
	// included, and changes nothing.
	Gradient(step Step, gradient []float32) (loss float64, err error)
	// Forward measures the given rows without dropout. Unless sums is nil it
	// receives the last layer's sums, len(rows)×outputs.
	Forward(part Part, rows []int32, sums []float32) (loss float64, err error)
	// Export fills the slices of s that are not nil.
	Export(s State) error
	// Restore takes over the slices of s that are not nil.
	Restore(s State) error
	Close() error
}

// A Sharer is an Engine that can take a step together with others of its kind and Spec.
type Sharer interface {
	// RunShare takes a step whose batch has so many rows before and after its own,
	// which may be none. sum must add up all the engines' slices in place. The loss
	// is that of its own rows. An error from sum is returned, with State unchanged.
	RunShare(step Step, before, after int, sum func([]float32) error) (loss float64, err error)
}

// Part names one of the sets of rows an engine holds.
type Part int

// Steps draw on Train.
const (
	Train Part = iota
	Valid
)

// Rows are encoded examples, with either Labels or Targets.
type Rows struct {
	Inputs []float32 // rows×inputs
	// Labels has a class per row, and stands for one-hot targets. With a single
	// output, the label (0 or 1) is the target itself.
	Labels  []int32
	Targets []float32 // rows×outputs
	Weights []float32 // nil means 1 for every row
}

// A Step is one update.
type Step struct {
	Number  int     // steps taken before it; drives Adam's correction and dropout
	Rows    []int32 // the batch
	Rate    float64
	Shrink  float64 // decoupled weight decay: weights are first multiplied by 1−Shrink
	Dropout float64 // the share of hidden outputs set to zero

	// Before and After count the batch's rows that other processes hold; see Sharer.
	Before, After int
}

// State is all that changes in training. Each slice has a number per parameter.
type State struct {
	Params []float32
	// The optimizer's decaying sums of gradients and of their squares.
	First, Second []float32
}

// Spec is what stays fixed for an engine's life.
type Spec struct {
	Network
	Objective
	Optimizer Optimizer
	Precision Precision
	Seed      uint64 // for dropout
	Batch     int    // the usual number of rows in a step; sizes buffers, limits nothing
	Threads   int    // at most this many; never changes a result
	// Interruption may be nil. An engine asks it inside a long Forward, Gradient or Run
	// of one step, and nowhere else; on an error the call returns that, having changed
	// no State.
	Interruption func() error
}

// Precision is what the factors of a step's products may be rounded to. Weights,
// sums and everything else stay float32. The zero value is F32.
type Precision string

// The precisions.
const (
	F32  Precision = "f32"
	TF32 Precision = "tf32" // 10 bits of fraction
	BF16 Precision = "bf16" // 7
)

// Precisions lists every precision.
var Precisions = []Precision{F32, TF32, BF16}

// Loss compares the last layer's sums z with targets t, summed over outputs.
type Loss string

// The losses.
const (
	SoftmaxLoss    Loss = "softmax"    // −Σ t·log softmax(z), where Σ t = 1
	SigmoidLoss    Loss = "sigmoid"    // −t·log σ(z) − (1−t)·log(1−σ(z))
	SquaredLoss    Loss = "squared"    // (z−t)²
	HuberLoss      Loss = "huber"      // ½(z−t)² within δ, δ(|z−t| − ½δ) beyond
	PoissonLoss    Loss = "poisson"    // eᶻ − t·z
	PerceptronLoss Loss = "perceptron" // max(0, −y·z) for y = 2t−1, with slope −y at z = 0
)

// Losses lists every loss.
var Losses = []Loss{SoftmaxLoss, SigmoidLoss, SquaredLoss, HuberLoss, PoissonLoss, PerceptronLoss}

// Link returns the link that the loss includes.
func (l Loss) Link() Link {
	switch l {
	case SoftmaxLoss:
		return SoftmaxLink
	case SigmoidLoss:
		return SigmoidLink
	case PoissonLoss:
		return ExpLink
	}
	return IdentityLink
}

// Objective is what a step descends: the rows' weighted losses, averaged or
// summed, plus ½·L2·‖W‖² over the weights alone.
type Objective struct {
	Loss       Loss
	Sum        bool
	L2         float64
	HuberDelta float64
	// Smoothing moves targets towards the uniform: t(1−ε) + ε/K for softmax over
	// K classes, and t(1−ε) + ε/2 for sigmoid. Other losses ignore it.
	Smoothing float64
}

// TargetMap returns the a and b of the smoothed target a·t + b.
func (o Objective) TargetMap(outputs int) (a, b float64) {
	switch o.Loss {
	case SoftmaxLoss:
		return 1 - o.Smoothing, o.Smoothing / float64(outputs)
	case SigmoidLoss:
		return 1 - o.Smoothing, o.Smoothing / 2
	}
	return 1, 0
}

// RowFactor returns what each row's loss is multiplied by in a batch.
func (o Objective) RowFactor(batch int) float64 {
	if o.Sum {
		return 1
	}
	return 1 / float64(batch)
}

// A Maker is an mlp.Device that can train.
type Maker interface {
	NewEngine(Spec) (Engine, error)
}
