package cpu

import (
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/team"
)

// rowPhase takes blocks of a chunk's rows forward and backward. Every buffer
// has a row for each row of the chunk.
type rowPhase struct {
	e        *Engine
	capacity int
	blocks   int
	bounds   []int

	values []kernel.Matrix // values[l] goes into layer l; the last holds the output sums
	scaled kernel.Matrix   // values[0] times the input scale
	slopes []kernel.Matrix // f′ times the dropout factor, for hidden layers
	deltas []kernel.Matrix // the gradient with respect to each layer's sums

	targets                    kernel.Matrix
	rowWeights, losses, totals []float32
	rowKeys, unitKeys          kernel.Keys
	zeros                      []float32

	multipliers []multiplier      // by worker, for training
	factors     []gradientFactors // by layer; nil ones unless it is packed
}

const (
	// A chunk has at most this many rows, and fewer if they would hold more than
	// chunkValues: the second phase reads them all for every tile (BenchmarkStep).
	chunkRows   = 1024
	chunkValues = 1 << 23
	// A block's rows stay in the second-level cache from layer to layer.
	blockRows = 132
)

func (r *rowPhase) init(e *Engine) {
	widest, total := 0, e.spec.DenseInputs()
	for _, l := range e.layers {
		widest, total = max(widest, l.width), total+3*l.width
	}
	r.e, r.capacity = e, max(1, min(chunkRows, max(e.spec.Batch, 64), chunkValues/total))
	r.bounds = make([]int, e.team.Size()+1)
	padded, inputs := e.k.Pad(r.capacity), e.k.Pad(e.spec.DenseInputs())
	r.values = []kernel.Matrix{newMatrix(padded, inputs)}
	if e.spec.InputScale {
		r.scaled = newMatrix(padded, inputs)
	}
	r.factors = make([]gradientFactors, len(e.layers))
	for i, l := range e.layers {
		r.values = append(r.values, newMatrix(padded, l.width))
		r.slopes = append(r.slopes, newMatrix(padded, l.width))
		r.deltas = append(r.deltas, newMatrix(padded, l.width))
		if e.isPacked(i) {
			r.factors[i].x = kernel.NewPacked(kernel.TransposedAsA, padded, l.In)
			r.factors[i].dy = kernel.NewPacked(kernel.AsB, padded, l.Out)
		}
	}
	r.targets = newMatrix(r.capacity, e.k.Pad(e.spec.Outputs()))
	r.rowWeights, r.losses, r.totals, r.rowKeys = aligned(padded), aligned(padded), aligned(padded), aligned(padded)
	for range e.team.Size() {
		k := multiplier{Set: e.k, unit: e.unit}
		switch {
		case e.paired:
			k.pairs = newPairScratch(e.k, min(r.capacity, blockRows), max(widest, inputs))
		case e.unit != nil:
			k.packedA = kernel.NewPacked(kernel.AsA, min(r.capacity, packedBlockRows), max(widest, inputs))
		}
		r.multipliers = append(r.multipliers, k)
	}
	r.unitKeys, r.zeros = kernel.UnitKeys(widest), aligned(widest)
}

// run does the phase, and adds the rows' losses in order to loss.
func (r *rowPhase) run(threads int, loss float64) float64 {
	const fewestRows = 4 // in a block worth a thread
	rows := len(r.e.chunk.rows)
	threads = min(threads, ceilDiv(rows, fewestRows))
	r.blocks = threads * ceilDiv(rows, threads*blockRows)
	if r.packs() {
		r.blocks = min(ceilDiv(rows, kernel.PackedStrip), threads*ceilDiv(rows, threads*packedBlockRows))
	}
	r.e.team.Run(r, team.Even(r.bounds, r.blocks, threads))
	r.e.k.Losses(r.e.loss, r.rowWeights, r.losses[:r.e.k.Pad(rows)], r.totals)
	for _, rowLoss := range r.losses[:rows] {
		loss += float64(rowLoss)
	}
	return loss
}

// packs reports whether this chunk goes through the matrix unit. Forward alone never does.
func (r *rowPhase) packs() bool { return r.e.unit != nil && r.e.chunk.train }

func (r *rowPhase) firstRow(block int) int {
	rows := len(r.e.chunk.rows)
	if r.packs() {
		return min(rows, ceilDiv(rows, kernel.PackedStrip)*block/r.blocks*kernel.PackedStrip)
	}
	return rows * block / r.blocks
}

// Do implements team.Job.
func (r *rowPhase) Do(worker, block int) {
	c, k := &r.e.chunk, multiplier{Set: r.e.k}
	if c.train {
		k = r.multipliers[worker]
	}
	from, to := r.firstRow(block), r.firstRow(block+1)
	r.gather(from, to)
	r.forward(k, from, to)
	last := len(r.e.layers) - 1
	if c.source.ownLoss {
		r.e.k.Copy(to-from, r.e.layers[last].width, r.deltas[last].From(from, 0), r.targets.From(from, 0))
	} else {
		r.e.k.Compare(r.e.loss, float32(r.e.spec.RowFactor(len(c.step.Rows)+r.e.rowsElsewhere)),
			r.values[last+1].From(from, 0), r.targets.From(from, 0), r.deltas[last].From(from, 0),
			r.rowWeights[from:to], r.losses[from:to], r.totals[from:to])
	}
	if c.train {
		r.backward(k, from, to)
	}
	if c.train && r.e.sparse != nil {
		r.e.sparse.keepDeltas(r.e.rowsBefore+c.offset+from, to-from, r.deltas[0].From(from, 0))
	}
}

func (r *rowPhase) gather(from, to int) {
	c, in, out := &r.e.chunk, r.e.spec.DenseInputs(), r.e.spec.Outputs()
	source, rows, x, t := c.source, c.rows[from:to], r.values[0], r.targets
	gatherRows(x.From(from, 0), source.Inputs, in, rows)
	switch t = t.From(from, 0); {
	case source.ownLoss && !c.train:
	case source.Labels == nil:
		gatherRows(t, source.Targets, out, rows)
	case out == 1:
		for i, row := range rows {
			t.Data[i*t.Stride] = float32(source.Labels[row])
		}
	default:
		clear(t.Data[:len(rows)*t.Stride])
		for i, row := range rows {
			t.Data[i*t.Stride+int(source.Labels[row])] = 1
		}
	}
	if source.hasTiny {
		for _, m := range []kernel.Matrix{x.From(from, 0), t} {
			r.e.k.Flush(kernel.Tiny, m.Data, m.Data[:len(rows)*m.Stride])
		}
	}
	if source.Weights != nil {
		gatherRows(kernel.Matrix{Data: r.rowWeights[from:], Stride: 1}, source.Weights, 1, rows)
		return
	}
	for i := range rows {
		r.rowWeights[from+i] = 1
	}
}

func gatherRows(dst kernel.Matrix, src []float32, width int, rows []int32) {
	for i, row := range rows {
		into, values := dst.Data[i*dst.Stride:][:width], src[int(row)*width:][:width]
		if width > 4 {
			copy(into, values)
			continue
		}
		copyShort(into, values)
	}
}

// needsSlopes reports whether hidden layer l's derivative must be stored. That of
// a ReLU with no dropout can be read off its output.
func (r *rowPhase) needsSlopes(l int) bool {
	return !r.e.layers[l].rectified || r.e.chunk.step.Dropout > 0
}

func (r *rowPhase) forward(k multiplier, from, to int) {
	e, c := r.e, &r.e.chunk
	x := r.values[0].From(from, 0)
	if e.spec.InputScale {
		e.k.ScaleColumns(to-from, r.scaled.From(from, 0), x, e.weights.scale)
		x = r.scaled.From(from, 0)
	}
	for l := range e.layers {
		y, slopes, next := r.values[l+1].From(from, 0), kernel.Matrix{}, e.transposed[l].data
		hidden := l < len(e.layers)-1
		if hidden {
			next = e.weights.weights[l+1].data
			if c.train && r.needsSlopes(l) {
				slopes = r.slopes[l].From(from, 0)
			}
		}
		start := kernel.Matrix{Data: e.weights.biases[l]}
		if l == 0 && e.sparse != nil {
			for i, row := range c.rows[from:to] {
				e.layers[0].sumSparse(e.k, y.Data[i*y.Stride:], e.weights, &c.source.Sparse, int(row))
			}
			start = y
		}
		if c.train && e.isPacked(l) {
			r.packForGradient(r.factors[l].x, r.values[l], from, to, e.layers[l].In)
		}
		e.layers[l].forward(k, to-from, x, &e.weights.weights[l], start, y, slopes, next)
		if hidden && c.step.Dropout > 0 {
			key := engine.LayerKey(e.spec.Seed, c.step.Number, l)
			for i := from; i < to; i++ {
				r.rowKeys.Set(i, engine.RowKey(key, e.rowsBefore+c.offset+i))
			}
			e.k.Dropout(c.step.Dropout, r.rowKeys[from:to], r.unitKeys[:e.layers[l].width], y, slopes)
		}
		x = y
	}
}

// backward turns each layer's deltas (rows×out) into those of the layer before
// (rows×in): dx = (dy · Wᵀ) ⊙ f′.
func (r *rowPhase) backward(k multiplier, from, to int) {
	e := r.e
	for l := len(e.layers) - 1; ; l-- {
		if e.isPacked(l) {
			r.packForGradient(r.factors[l].dy, r.deltas[l], from, to, e.layers[l].Out)
		}
		if l == 0 {
			return
		}
		dy := r.deltas[l].From(from, 0)
		p := kernel.Product{
			Rows: to - from, Depth: e.layers[l].Out, A: dy.Data, RowStride: dy.Stride,
			Start: kernel.Matrix{Data: r.zeros}, Out: r.deltas[l-1].From(from, 0),
			Finish: kernel.Gate, Gate: r.values[l].From(from, 0),
		}
		if r.needsSlopes(l - 1) {
			p.Finish, p.Gate = kernel.Scale, r.slopes[l-1].From(from, 0)
		}
		k.multiply(&p, &e.transposed[l], e.transposed[l-1].data)
	}
}
