package cpu

import (
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// In bfloat16 a product's factors are rounded and paired just before use: term k
// shares a lane with term k + half. Nothing is stored in that form.

// With fewer terms than this, pairing costs more than it saves.
const fewestPaired = 32

// gainsByPairs reports whether a layer is as large as those that were measured to gain on Zen 5.
// Each block of rows pairs the weights anew, so a small batch might not repay that.
func gainsByPairs(l engine.Layer, batch int) bool { return min(l.In, l.Out, batch) >= 128 }

// pairScratch is a worker's room for one product's factors.
type pairScratch struct{ a, b, zeros []float32 }

func newPairScratch(k *kernel.Set, rows, depth int) *pairScratch {
	half := k.Pad(ceilDiv(depth, 2))
	return &pairScratch{aligned(rows * strideFor(half)), aligned(half * k.Panel()), aligned(max(tileRows, k.Panel()))}
}

// pairRows pairs each of the first half rows of src with the row that far below it,
// or with zeros where that is past the last.
func pairRows(k *kernel.Set, dst, src kernel.Matrix, rows, half, columns int, zeros []float32) {
	both := rows - half
	k.Pair(both, columns, dst, src, src.From(half, 0))
	if both < half {
		k.Pair(half-both, columns, dst.From(both, 0), src.From(both, 0), kernel.Matrix{Data: zeros})
	}
}

// multiplyPairs does the whole panels of a product, and returns the column after
// them. The rows of A must reach w.height; w has zeros there.
func (k multiplier) multiplyPairs(whole *kernel.Product, w *panels) (column int) {
	if w.width < w.panel {
		return 0
	}
	half := k.Pad(w.height / 2)
	both := w.height - half
	x, a := kernel.Matrix{Data: whole.A, Stride: whole.RowStride}, kernel.Matrix{Data: k.pairs.a, Stride: strideFor(half)}
	k.Pair(whole.Rows, both, a, x, x.From(0, half))
	if both < half {
		k.Pair(whole.Rows, half-both, a.From(0, both), x.From(0, both), kernel.Matrix{Data: k.pairs.zeros})
	}
	p := kernel.Product{
		Paired: true, Rows: whole.Rows, Columns: w.panel, Depth: half, Finish: whole.Finish,
		A: a.Data, RowStride: a.Stride, DepthStride: 1, B: kernel.Matrix{Data: k.pairs.b, Stride: w.panel},
	}
	for ; column+w.panel <= w.width; column += w.panel {
		pairRows(k.Set, p.B, w.strip(column), w.height, half, w.panel, k.pairs.zeros)
		p.Start, p.Out = whole.Start.From(0, column), whole.Out.From(0, column)
		if whole.Finish >= kernel.Gate {
			p.Gate = whole.Gate.From(0, column)
		}
		rest := w.data[(column+w.panel)*w.height:]
		p.Ahead = rest[:min(len(rest), w.height*w.panel)]
		k.Multiply(&p)
	}
	return column
}
