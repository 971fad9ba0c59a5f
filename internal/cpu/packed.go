package cpu

import (
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// With a matrix unit, a large layer's three products take their factors in bfloat16, packed.
// Each is packed by the worker that has just made it, while it is in cache: W and Wᵀ after
// their tile's update, to stay so until the next, and x and dy by blocks of rows. The
// weights, the sums and everything between the products stay float32.

// gradientFactors are those of a packed layer's dW = xᵀ·dy, for a whole chunk.
type gradientFactors struct{ x, dy *kernel.Packed }

const (
	// A block of rows has at most so many. It reads all of W, which for a wide layer comes
	// from the last-level cache: at the unit's peak, about 5 bytes a cycle.
	packedBlockRows = 6 * kernel.PackedStrip
	// A task has so many rows of weights: whole strips, and 24 KiB of gradient for each panel.
	packedTileRows = 3 * kernel.PackedStrip
)

// worthPacking reports whether a layer's products are large enough to repay the packing, and
// the configuring of the tiles. At the bounds a step gains about a tenth.
func worthPacking(l engine.Layer, batch int) bool {
	const leastWeights = 1 << 12
	return min(l.In, batch) >= kernel.PackedStrip && l.Out > kernel.PackedStrip/2 && l.In*l.Out >= leastWeights
}

// choosePacked makes room for the layers that go to the matrix unit, and reports whether any do.
func (e *Engine) choosePacked(worth func(engine.Layer, int) bool) (some bool) {
	for l, layer := range e.layers {
		if layer.In == 0 || !worth(layer.Layer, e.spec.Batch) {
			continue
		}
		some, e.weights.weights[l].packed = true, kernel.NewPacked(kernel.AsB, layer.In, layer.Out)
		if l > 0 {
			e.transposed[l] = panels{
				height: layer.width, width: e.k.Pad(layer.In), packed: kernel.NewPacked(kernel.TransposedAsB, layer.In, layer.Out),
			}
		}
	}
	return some
}

func (e *Engine) isPacked(l int) bool { return e.weights.weights[l].packed != nil }

// packWeights packs rows [top, bottom) of the panel at column j, for W and for Wᵀ.
func (e *Engine) packWeights(l, top, bottom, j int) {
	w, rows := e.weights.weights[l].strip(j).From(top, 0), e.k.Pad(bottom-top)
	e.unit.Pack(e.weights.weights[l].packed, top, j, w, rows, w.Stride)
	if l > 0 {
		e.unit.Pack(e.transposed[l].packed, top, j, w, rows, w.Stride)
	}
}

// packForGradient packs rows [from, to) of a matrix of the chunk. They are the depth of that
// product, so those that fill up the chunk's last tile must be zeros.
func (r *rowPhase) packForGradient(dst *kernel.Packed, m kernel.Matrix, from, to, columns int) {
	k := r.e.k
	clear(m.Data[to*m.Stride : k.Pad(to)*m.Stride])
	r.e.unit.Pack(dst, from, 0, m.From(from, 0), k.Pad(to)-from, k.Pad(columns))
}

// multiplyPacked is multiply on the matrix unit. The rows of A must reach w.height.
func (k multiplier) multiplyPacked(whole *kernel.Product, w *panels) {
	k.unit.Pack(k.packedA, 0, 0, kernel.Matrix{Data: whole.A, Stride: whole.RowStride}, k.Pad(whole.Rows), w.height)
	whole.Columns = w.width
	k.unit.Multiply(whole, *k.packedA, *w.packed)
}

// doPacked does a task of a packed layer. Its biases' gradient is summed in float32.
func (t *tilePhase) doPacked(task *tileTask, scratch []float32) {
	e, panel := t.e, t.e.k.Panel()
	for j := task.left; j < task.right; j += panel {
		p := kernel.Product{Columns: min(panel, task.right-j), Depth: len(e.chunk.rows), B: e.rows.deltas[task.layer].From(0, j)}
		if task.top == 0 && e.layers[task.layer].Bias {
			t.biases(task.layer, j, &p, scratch)
		}
		p.Rows = task.bottom - task.top
		t.weights(task, j, &p, scratch)
	}
}
