// Package cpu trains and runs networks in float32 on the kernels of package kernel.
//
// A step has two phases. The first is split by rows: forward, loss and deltas.
// The second is split by tiles of weights: the gradient over the whole batch,
// then the update while the tile is in cache. No sum crosses threads, so the
// bits are the same at any thread count. Sparse inputs add a third phase, split by
// the rows of weights that the batch touches.
package cpu

import (
	"slices"
	"time"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/team"
)

// Engine implements engine.Engine.
type Engine struct {
	spec   engine.Spec
	k      *kernel.Set
	layers []layer
	loss   *kernel.Loss
	parts  [2]part

	// Large products in bfloat16 are either paired, on the vector units, or packed, on this.
	paired bool
	unit   *kernel.MatrixUnit

	weights, first, second *params
	transposed             []panels // Wᵀ, for every layer but the first
	gradient               *params  // made when a gradient must outlive its tile

	chunk  chunk
	rule   kernel.Rule // the optimizer at the chunk's step
	rows   rowPhase
	tiles  tilePhase
	sparse *sparsePhase // nil without sparse inputs

	// Only for RunShare: the batch's rows that other engines hold.
	rowsBefore, rowsElsewhere int
	sharing                   *sharing

	inOrder []int32 // 0, 1, 2, …: only for ForwardTo and Descend

	team     *team.Team
	governor *team.Governor
}

// A part is loaded rows. Values below kernel.Tiny count as zero, but the slices are the
// caller's: dense ones are flushed as they are gathered, and sparse ones in a copy.
type part struct {
	engine.Rows
	hasTiny bool // among its inputs or targets
	ownLoss bool // the targets, if there are any, are the last layer's deltas
}

// A chunk is the part of a batch that the two phases are working on. A batch
// larger than the buffers goes through in several, its gradient carried along.
type chunk struct {
	step   engine.Step
	source *part
	rows   []int32
	offset int  // of rows in step.Rows
	train  bool // whether to go backward too
	update bool // whether the gradient is applied, or only kept
}

func (c *chunk) last() bool { return c.offset+len(c.rows) == len(c.step.Rows) }

// A thread pays for its share of a barrier from about this many multiply-adds a
// step (BenchmarkStep). It is only the governor's first guess.
const workPerThread = 1 << 20

// That guess comes before any rows, and takes each to have so many sparse entries.
const usualEntries = 16

// New returns an engine whose state is all zeros.
func New(spec engine.Spec, k *kernel.Set) *Engine { return newEngine(spec, k, worthPacking) }

func newEngine(spec engine.Spec, k *kernel.Set, worthPacking func(l engine.Layer, batch int) bool) *Engine {
	dense := spec.Dense()
	spec.InputScale = dense.InputScale
	n := spec.Network
	e := &Engine{
		spec: spec, k: k, layers: newLayers(k, n), loss: k.LossOf(spec.Objective, n.Outputs()),
		weights: newParams(k, n), first: newParams(k, n), second: newParams(k, n),
		transposed: make([]panels, len(n.Layers)),
	}
	if spec.Precision == engine.BF16 {
		switch unit, err := k.MatrixUnit(); {
		case unit == nil && err == nil:
			e.paired, _ = k.Pairs()
		case unit != nil && e.choosePacked(worthPacking):
			e.unit = unit
		}
	}
	for l := 1; l < len(n.Layers); l++ {
		if !e.isPacked(l) {
			e.transposed[l] = newPanels(k, n.Layers[l].Out, n.Layers[l].In)
		}
	}
	rowWork := dense.Size() + min(n.SparseInputs, usualEntries)*e.layers[0].entryWork()
	guess := int(min(float64(rowWork)*float64(spec.Batch)/workPerThread, 1<<10))
	threads := max(1, min(spec.Threads, 16*(guess+1)))
	e.team, e.governor = team.New(threads), team.NewGovernor(guess, threads)
	e.rows.init(e)
	e.tiles.init(e)
	if n.SparseInputs > 0 {
		e.sparse = newSparsePhase(e)
	}
	if spec.Batch > e.rows.capacity {
		e.needGradient()
	}
	return e
}

// FasterInBF16 reports whether steps of so many rows take less time in bfloat16.
func FasterInBF16(k *kernel.Set, n engine.Network, batch int) bool {
	some := func(worth func(engine.Layer, int) bool) bool {
		return slices.ContainsFunc(n.Dense().Layers, func(l engine.Layer) bool { return worth(l, batch) })
	}
	if _, faster := k.Pairs(); faster {
		return some(gainsByPairs)
	}
	if !some(worthPacking) {
		return false // and the system is not asked for the unit
	}
	unit, _ := k.MatrixUnit()
	return unit != nil
}

func (e *Engine) needGradient() {
	if e.gradient == nil {
		e.gradient = newParams(e.k, e.spec.Network)
	}
}

// Load implements engine.Engine.
func (e *Engine) Load(which engine.Part, rows engine.Rows) error {
	rows.Sparse = flushedSparse(e.k, kernel.Tiny, rows.Sparse, new(engine.SparseRows))
	hasTiny := e.k.AnyBelow(kernel.Tiny, rows.Inputs) || e.k.AnyBelow(kernel.Tiny, rows.Targets)
	e.parts[which] = part{Rows: rows, hasTiny: hasTiny}
	if e.sparse != nil && which == engine.Train {
		e.sparse.reserve(&rows.Sparse)
	}
	return nil
}

// rowWork estimates the forward multiply-adds in one of some rows.
func (e *Engine) rowWork(rows *part) int {
	return e.tiles.weightCount + rows.Sparse.MeanEntries()*e.layers[0].entryWork()
}

// Run implements engine.Engine.
func (e *Engine) Run(steps []engine.Step) (loss float64, _ error) {
	rowWork := e.rowWork(&e.parts[engine.Train])
	for alone := len(steps) == 1; len(steps) > 0; {
		// Look at the clock only after enough work that the look is free.
		start, rows, threads := time.Now(), 0, e.governor.Threads()
		for ; len(steps) > 0 && rows < 4*workPerThread/max(1, rowWork)+1; steps = steps[1:] {
			stepLoss, err := e.step(steps[0], true, alone, threads)
			if err != nil {
				return 0, err
			}
			loss, rows = loss+stepLoss, rows+len(steps[0].Rows)
		}
		e.governor.Record(float64(rows), time.Since(start))
	}
	return loss, nil
}

// interruption is asked between chunks, once a call has done some milliseconds' work.
func (e *Engine) interruption() error {
	const work, leastRowWork = 1 << 28, 1 << 10 // forward multiply-adds
	if e.spec.Interruption == nil || e.chunk.offset <= work/max(e.rowWork(e.chunk.source), leastRowWork) {
		return nil
	}
	return e.spec.Interruption()
}

// step changes the state only in its last chunk.
func (e *Engine) step(step engine.Step, update, interruptible bool, threads int) (loss float64, _ error) {
	size := len(step.Rows)
	if size > e.rows.capacity {
		e.needGradient()
		size = ceilDiv(size, ceilDiv(size, e.rows.capacity))
	}
	c := &e.chunk
	*c = chunk{step: step, source: &e.parts[engine.Train], train: true, update: update}
	e.rule = kernel.RuleOf(&e.spec.Optimizer, step.Number)
	if e.sparse != nil {
		e.sparse.begin(len(step.Rows) + e.rowsElsewhere)
	}
	for ; c.offset < len(step.Rows); c.offset += size {
		if interruptible {
			if err := e.interruption(); err != nil {
				return 0, err
			}
		}
		c.rows = step.Rows[c.offset:min(c.offset+size, len(step.Rows))]
		loss = e.rows.run(threads, loss)
		e.tiles.run(threads)
	}
	if e.sparse != nil && update {
		e.sparse.update(&c.source.Sparse, step.Rows, threads)
	}
	return loss, nil
}

// Gradient implements engine.Engine.
func (e *Engine) Gradient(step engine.Step, gradient []float32) (float64, error) {
	e.needGradient()
	start := time.Now()
	loss, err := e.step(step, false, true, e.governor.Threads())
	if err != nil {
		return 0, err
	}
	e.governor.Record(float64(len(step.Rows)), time.Since(start))
	for l, w := range e.weights.weights {
		addL2(e.gradient.weights[l].data, w.data, e.spec.L2)
	}
	e.gradient.exchange(e.spec.Network, gradient, unpack)
	if e.sparse != nil {
		e.sparse.gradient(&e.chunk.source.Sparse, step.Rows, sparseWeights(e.spec.Network, gradient))
	}
	return loss, nil
}

// addL2 adds the gradient of ½·l2·‖weights‖².
func addL2(gradient, weights []float32, l2 float64) {
	if factor := float32(l2); factor != 0 {
		for i, w := range weights {
			gradient[i] += factor * w
		}
	}
}

// Forward implements engine.Engine.
func (e *Engine) Forward(which engine.Part, rows []int32, sums []float32) (loss float64, _ error) {
	c, outputs := &e.chunk, e.spec.Outputs()
	*c = chunk{step: engine.Step{Rows: rows}, source: &e.parts[which]}
	for ; c.offset < len(rows); c.offset += e.rows.capacity {
		if err := e.interruption(); err != nil {
			return 0, err
		}
		c.rows = rows[c.offset:min(c.offset+e.rows.capacity, len(rows))]
		loss = e.rows.run(e.governor.Threads(), loss)
		for i := 0; sums != nil && i < len(c.rows); i++ {
			copy(sums[(c.offset+i)*outputs:][:outputs], e.rows.values[len(e.layers)].From(i, 0).Data)
		}
	}
	return loss, nil
}

// Export implements engine.Engine.
func (e *Engine) Export(s engine.State) error {
	e.weights.export(e.spec.Network, s.Params)
	e.first.export(e.spec.Network, s.First)
	e.second.export(e.spec.Network, s.Second)
	return nil
}

// Restore implements engine.Engine.
func (e *Engine) Restore(s engine.State) error {
	e.weights.restore(e.spec.Network, s.Params)
	e.first.restore(e.spec.Network, s.First)
	e.second.restore(e.spec.Network, s.Second)
	for l := 0; l < len(e.layers) && s.Params != nil; l++ {
		w := &e.weights.weights[l]
		for j := 0; j < w.width; j += w.panel {
			e.refresh(l, 0, w.height, j)
		}
	}
	return nil
}

// Close implements engine.Engine.
func (e *Engine) Close() error {
	e.team.Close()
	return nil
}
