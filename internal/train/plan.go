// Package train is the training loop. It takes a [Plan] with every default settled, draws
// batches from a rows.Source, and gives them to one engine for each member of an ensemble.
// Memory, disk, fed rows and ranks differ only in that source and in those engines.
package train

import (
	"math"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/ref"
)

// A Plan is an mlp.Config, resolved. Fields of the same name mean the same.
type Plan struct {
	Spec        engine.Spec // less what differs between members: Seed, Threads and Interruption
	NewEngine   func(engine.Spec) (engine.Engine, error)
	Accelerated bool // whether the engines are a device's

	Members, Threads int
	Seed             uint64
	Initializer      string
	Start            *model.Model // or nil

	Epochs, Batch, Patience        int
	Schedule                       string
	Rate, WeightDecay, Dropout, L2 float64
	LBFGS, Fade, Calibrate         bool

	// Steady warms the rate up, and makes a member's weights a running average.
	Steady bool
	// Scouting, if not 0, is the most epochs that are validated. They end early once the loss
	// has clearly turned, and what is left of Epochs trains more members, up to MostMembers.
	Scouting, MostMembers int
	SilentInputs          []int // start with no weight

	Progress func(Progress)        // or nil
	Diverged func(epoch int) error // makes the error for a loss that is not finite

	trainRows int
}

// Progress is an mlp.Progress.
type Progress struct {
	Epoch, Epochs int
	Done          float64
	Rows          int64
	Loss          float64
}

// objective turns Σ weight·loss over so many rows into the mean loss or, for a
// summed loss, into the sum that as many rows as are trained on would have.
func (p *Plan) objective(total float64, rows int) float64 {
	if p.Spec.Sum {
		return total * (float64(p.trainRows) / float64(rows))
	}
	return total / float64(rows)
}

// penalty returns the L2 term of the objective over all training rows, at params.
func (p *Plan) penalty(params []float32) float64 {
	if p.L2 == 0 {
		return 0
	}
	return p.objective(ref.Penalty(p.Spec.Network, params, p.L2), p.trainRows)
}

// runLength returns how many steps an engine takes at a time. Between such runs the
// loop shows progress, and notices that a context has ended.
func (p *Plan) runLength(batch int) int {
	const runWork, mostSteps = 1 << 28, 1 << 12 // forward multiply-adds, and steps
	steps := runWork / float64(p.rowWork()) / float64(max(batch, 8))
	if p.Accelerated {
		steps *= 64 // it is that much faster, and idles between runs
	}
	return max(1, int(min(mostSteps, steps)))
}

// rowWork returns about how many multiply-adds a row's forward pass takes.
func (p *Plan) rowWork() int {
	const sparseEntries = 256 // some tens to a row, and each several times as slow as a dense input
	return p.Spec.Dense().Size() + min(p.Spec.SparseInputs, sparseEntries)*p.Spec.Layers[0].Out
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
