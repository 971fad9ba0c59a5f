package cpu

import (
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// A layer is an engine.Layer with its kernels looked up.
type layer struct {
	engine.Layer     // In counts dense inputs alone
	width        int // Out, padded
	activate     kernel.Activation
	rectified    bool // ReLU, which a product applies as it stores
	linear       bool
	// A predictor sums a narrow layer's inputs before this one apart from the rest; 0 if not.
	half int
}

func newLayers(k *kernel.Set, n engine.Network) []layer {
	layers := make([]layer, len(n.Layers))
	for i, l := range n.Dense().Layers {
		layers[i] = layer{
			Layer: l, width: k.Pad(l.Out), activate: kernel.ActivationOf(l.Activation),
			rectified: l.Activation == engine.ReLU, linear: l.Activation == engine.Identity,
		}
	}
	return layers
}

// entryWork is what one sparse entry costs, counted in multiply-adds. Its weights are
// seldom in cache (BenchmarkSparseStep).
func (l *layer) entryWork() int { return 16 * l.width }

// sumSparse starts a row of the first layer's sums: y = b + Σ value·W[index], over a
// row's sparse entries and the sparse weights.
func (l *layer) sumSparse(k *kernel.Set, y []float32, p *params, rows *engine.SparseRows, row int) {
	indices, values := rows.Row(row)
	k.SumRows(y[:l.Out], p.biases[0], kernel.Matrix{Data: p.sparse, Stride: l.Out}, indices, values)
	clear(y[l.Out:l.width])
}

// forward computes y = f(start + x·W) for so many rows, and f′ too unless slopes is
// the zero Matrix. start is the biases or, after sumSparse, y itself. next is the memory
// that will be wanted after W.
func (l *layer) forward(
	k multiplier, rows int, x kernel.Matrix, w *panels, start, y, slopes kernel.Matrix, next []float32,
) {
	if l.In == 0 {
		k.Activate(l.activate, rows, w.width, y, slopes)
		return
	}
	p := kernel.Product{Rows: rows, Depth: l.In, A: x.Data, RowStride: x.Stride, Start: start, Out: y}
	if l.rectified && slopes.Data == nil {
		p.Finish = kernel.Rectify
	}
	k.multiply(&p, w, next)
	if slopes.Data != nil || !l.rectified && !l.linear {
		k.Activate(l.activate, rows, w.width, y, slopes)
	}
}

// A multiplier multiplies rows by weights: in bfloat16 if it has room for pairs, or has a
// matrix unit and the weights are packed.
type multiplier struct {
	*kernel.Set
	pairs   *pairScratch
	unit    *kernel.MatrixUnit
	packedA *kernel.Packed // room for a block of rows
	lead    kernel.Lead    // if set, prefetched in place of A's next rows
}

// forwardRow is forward for one row. That is bound by reading the weights, so it
// visits only the listed terms of x, those that are not zero. The sums are the same.
func (l *layer) forwardRow(k *kernel.Set, x []float32, terms []int32, w *panels, start, y []float32) {
	finish := kernel.Keep
	if l.rectified {
		finish = kernel.Rectify
	}
	if l.half > 0 {
		first := min(l.half, len(terms))
		if first > 0 && int(terms[first-1]) >= l.half { // some of those inputs are zero
			first, _ = slices.BinarySearch(terms[:first], int32(l.half))
		}
		k.MultiplyRowInHalves(y[:w.width], start, x, terms, first, w.data, w.height, finish)
	} else {
		k.MultiplyRow(y[:w.width], start, x, terms, w.data, w.height, finish)
	}
	if !l.rectified && !l.linear {
		k.Activate(l.activate, 1, w.width, kernel.Matrix{Data: y}, kernel.Matrix{})
	}
}

// forwardInHalves is forward with the sums split at l.half, as forwardRow has them. rest is
// room for a matrix like y, with one row more.
func (l *layer) forwardInHalves(k multiplier, rows int, x kernel.Matrix, w *panels, start, y, rest kernel.Matrix) {
	p := kernel.Product{Rows: rows, Depth: l.half, A: x.Data, RowStride: x.Stride, Start: start, Out: y}
	k.lead.RowStride /= 2 // each half prefetches half
	k.multiplyFrom(0, &p, w, nil)
	clear(rest.Data[:w.width])
	p.Depth, p.A, p.Start, p.Out = l.In-l.half, x.Data[l.half:], kernel.Matrix{Data: rest.Data}, rest.From(1, 0)
	k.lead.Data = k.lead.Data[min(len(k.lead.Data), rows*k.lead.RowStride):]
	k.multiplyFrom(l.half, &p, w, nil)
	if k.Add(rows, w.width, y, p.Out); !l.linear {
		k.Activate(l.activate, rows, w.width, y, kernel.Matrix{})
	}
}

// A product goes through a panel in blocks of this many values, which stay in
// the second-level cache while every row passes over them (BenchmarkStep).
const blockValues = 1 << 16

// Every kernel's tallest tiles divide this many rows. A product prefetches A so far ahead.
const tallestTile = 12

// With so few weights, blocking and prefetching cost more than they save.
const fewWeights = 1 << 11

// multiply computes whole, a product as wide as w with w for its B. While it
// works on one block of w it prefetches the following one, and finally next.
func (k multiplier) multiply(whole *kernel.Product, w *panels, next []float32) {
	if k.unit != nil && w.packed != nil {
		k.multiplyPacked(whole, w)
		return
	}
	k.multiplyFrom(0, whole, w, next)
}

// multiplyFrom is multiply for a B that starts at a row of w. In bfloat16 that must be 0.
func (k multiplier) multiplyFrom(top int, whole *kernel.Product, w *panels, next []float32) {
	if w.width <= w.panel && len(w.data) <= fewWeights {
		whole.Columns, whole.DepthStride, whole.B = w.width, 1, kernel.Matrix{Data: w.data[top*w.width:], Stride: w.width}
		k.Multiply(whole)
		return
	}
	from := 0
	if k.pairs != nil && whole.Depth >= fewestPaired {
		from = k.multiplyPairs(whole, w)
	}
	p := kernel.Product{Rows: whole.Rows, RowStride: whole.RowStride, DepthStride: 1}
	for j := from; j < w.width; j += w.panel {
		strip := w.strip(j)
		p.Columns, p.Start, p.Out = strip.Stride, whole.Start.From(0, j), whole.Out.From(0, j)
		if whole.Finish >= kernel.Gate {
			p.Gate = whole.Gate.From(0, j)
		}
		step := whole.Depth
		if size := step * p.Columns; size > blockValues {
			step = ceilDiv(step, ceilDiv(size, blockValues))
		}
		for d := 0; d < whole.Depth; d += step {
			p.Depth, p.Finish = min(step, whole.Depth-d), kernel.Keep
			p.A, p.B = whole.A[d:], strip.From(top+d, 0)
			p.Ahead = w.data[j*w.height+(top+d+p.Depth)*p.Columns:]
			if d+p.Depth == whole.Depth {
				p.Finish, p.Ahead = whole.Finish, w.data[(j+p.Columns)*w.height:]
			}
			if len(p.Ahead) == 0 {
				p.Ahead = next
			}
			p.Ahead = p.Ahead[:min(len(p.Ahead), step*w.panel, blockValues)]
			p.Lead = kernel.Lead{}
			if j == 0 && k.lead.Data != nil {
				p.Lead = k.lead
			} else if j == 0 && p.Rows > tallestTile { // later panels find A in cache
				p.Lead = kernel.Lead{Data: whole.A[tallestTile*p.RowStride:], RowStride: p.RowStride, DepthStride: tallestTile}
			}
			k.Multiply(&p)
			p.Start = p.Out
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
