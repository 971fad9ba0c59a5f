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
	// Gradient writes the gradient of the step's Objective, and changes nothing. It has
	// the L2 term of every weight, even of sparse ones that Run would leave alone.
	Gradient(step Step, gradient []float32) (loss float64, err error)
	// Forward measures the given rows without dropout. Unless sums is nil it
	// receives the last layer's sums, len(rows)×outputs.
	Forward(part Part, rows []int32, sums []float32) (loss float64, err error)
	// Export fills the slices of s that are not nil.
	Export(s State) error
	// Restore copies the slices of s that are not nil.
	Restore(s State) error
	Close() error
}

// A Sharer is an Engine that can take a step together with others of its kind and Spec.
type Sharer interface {
	// RunShare takes a step whose batch has so many rows before and after its own,
	// which may be none. sum must add up all the engines' slices in place; it is called
	// once, or with sparse inputs up to three times. The loss is that of its own rows.
	// An error from sum is returned, with State unchanged.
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
	Inputs []float32  // rows×DenseInputs
	Sparse SparseRows // a row for each, if the network has SparseInputs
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
	// Lent spares copies of the sparse weights: an engine may keep them, and their sums, in
	// those of its slices that are not nil. Export(Lent) and Restore(Lent) then copy only
	// the rest. The slices must be all zeros, or be given to Restore before any other use.
	// Until Close, any Run, RunShare or Restore may change them; they hold the whole
	// state only after Export(Lent), and the caller writes to them only for Restore(Lent).
	Lent State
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

// A Maker is an mlp.Device that can train.
type Maker interface {
	NewEngine(Spec) (Engine, error)
}
