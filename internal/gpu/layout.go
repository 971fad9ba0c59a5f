package gpu

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
)

// A Route is a way to run a step. All give the same results, to rounding.
type Route int

// Fastest chooses by size. The others let tests reach every kernel with small problems.
const (
	Fastest Route = iota
	SmallTiles
	LargeTiles
)

// A layout places a network in the arena. It depends on the spec alone, so a
// result does not depend on how much memory was free.
type layout struct {
	layers               []layer // and last the input scale, if any
	depth                int     // layers without it
	sparse               layer   // the sparse weights, if it has inputs
	stateSize, arenaSize int     // in floats
	denseSize            int     // of the state, before the sparse weights
	resident             bool    // the arena fits in shared memory, and has no sparse weights
	// The most rows in a piece of a step, and in a piece that is only measured.
	stepRows, capacity int
}

func newLayout(spec engine.Spec, route Route) (layout, error) {
	const (
		fewestRows, usualRows, mostRows = 32, 1024, 8192
		activationFloats                = 1 << 26
	)
	batch := max(spec.Batch, fewestRows)
	// A stride of 4 modulo 8 spreads a column of quads over the banks of shared memory.
	l := place(spec, min(batch, mostRows), func(width int) int { return (width+4)/8*8 + 4 })
	if l.resident = route == Fastest && l.arenaSize <= sharedFloats && !l.hasSparse(); l.resident {
		return l, nil
	}
	// Rows begin on the 32-byte sectors that global memory is read in.
	sectors := func(width int) int { return width/8*8 + 8 }
	l = place(spec, 1, sectors)
	fitting := max(fewestRows, activationFloats/(l.arenaSize-3*l.stateSize))
	l = place(spec, min(max(batch, usualRows), mostRows, fitting), sectors)
	l.stepRows = min(batch, l.capacity)
	if l.arenaSize > math.MaxInt32 {
		return l, fmt.Errorf("a network of %d parameters is too large for the GPU, where it and its optimizer must fit in 8 GiB; use a smaller one, or the CPU", spec.Size())
	}
	return l, nil
}

// place lays out buffers for so many rows. A stride leaves room for a row's closing 1.
func place(spec engine.Spec, rows int, stride func(width int) int) layout {
	l := layout{depth: len(spec.Layers), stepRows: rows, capacity: rows}
	take := func(rows, width int) int32 {
		at := l.arenaSize
		l.arenaSize += rows * stride(width)
		return int32(at)
	}
	dense, o := spec.Dense(), spec.Optimizer
	shapes := dense.Layers
	if dense.InputScale {
		shapes = append(slices.Clip(shapes), engine.Layer{Out: dense.Inputs(), Bias: true})
	}
	for i, s := range shapes {
		next := layer{
			in: int32(s.In), out: int32(s.Out), inStride: int32(stride(s.In)), outStride: int32(stride(s.Out)),
			bias: oneIf(s.Bias), activation: int32(slices.Index(engine.Activations, s.Activation)),
			number: int32(i), hidden: oneIf(i < l.depth-1), biasRate: float32(o.ScaleRate),
		}
		if i < l.depth {
			next.rate, next.biasRate = float32(o.WeightRates[i]), float32(o.BiasRate)
		}
		next.w = take(next.weightRows(), s.Out)
		l.layers = append(l.layers, next)
	}
	l.denseSize = l.arenaSize
	sparseWeights := take(spec.SparseInputs, spec.Layers[0].Out)
	l.stateSize, l.arenaSize = l.arenaSize, 3*l.arenaSize

	x, below := take(rows, dense.Inputs()), int32(0)
	if dense.InputScale {
		below = take(rows, dense.Inputs())
		l.layers[l.depth].x, l.layers[l.depth].delta = take(rows, 0), below
	}
	for i, s := range spec.Layers {
		this := &l.layers[i]
		this.x, this.below, this.y, this.delta = x, below, take(rows, s.Out), take(rows, s.Out)
		x, below = this.y, this.delta
	}
	if spec.SparseInputs > 0 {
		l.sparse = l.layers[0]
		l.sparse.in, l.sparse.bias, l.sparse.w = int32(spec.SparseInputs), 0, sparseWeights
		l.layers[0].afterSparse = 1
	}
	return l
}

func (l *layout) hasSparse() bool { return l.sparse.in > 0 }

func (l *layout) hasScale() bool { return len(l.layers) > l.depth }

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

func (l layer) weightRows() int { return int(l.in + l.bias) }

// eachRow pairs the rows of a flat slice of parameters with those of a padded one.
func (l *layout) eachRow(flat, padded []float32, visit func(flat, padded []float32)) {
	visitRows := func(of layer, top, bottom int) {
		for row := top; row < bottom; row++ {
			visit(flat[:of.out], padded[int(of.w)+row*int(of.outStride):][:of.out])
			flat = flat[of.out:]
		}
	}
	for i, this := range l.layers {
		visitRows(this, 0, int(this.in))
		if i == 0 {
			visitRows(l.sparse, 0, int(l.sparse.in))
		}
		visitRows(this, int(this.in), this.weightRows())
	}
}

// model returns all that the kernels need to know, but for addresses.
func (l *layout) model(spec engine.Spec) model {
	o := spec.Optimizer
	a, b := spec.TargetMap(spec.Outputs())
	m := model{
		seed: spec.Seed, depth: int32(l.depth), groups: int32(len(l.layers)), scale: -1,
		stateSize: int32(l.stateSize), arenaSize: int32(l.arenaSize),
		loss: int32(slices.Index(engine.AllLosses, spec.Loss)), optimizer: optimizerSGD,
		targetScale: float32(a), targetShift: float32(b), lossParameter: float32(spec.ParameterValue()),
		l2: float32(spec.L2), beta1: float32(o.Beta1), beta2: float32(o.Beta2), epsilon: float32(o.Epsilon),
	}
	if l.hasScale() {
		m.scale = l.layers[l.depth].w
	}
	switch {
	case o.Adam:
		m.optimizer = optimizerAdam
	case o.Nesterov:
		m.optimizer = optimizerNesterov
	}
	return m
}
