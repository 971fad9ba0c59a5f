package cpu

import "github.com/mlp/mlp/internal/kernel"

// tilePhase turns a chunk's values and deltas into gradients, dW = xᵀ·dy and
// db = Σ dy, a tile at a time, and applies each while it is in cache.
type tilePhase struct {
	e           *Engine
	tasks       []tileTask
	bounds      [][]int // by thread count
	weightCount int
	number      int           // of phases run
	shared      bool          // whether this phase has several threads
	scratch     []tileScratch // by worker
	one         []float32

	// scaleParts has the input scale's gradient from each panel of the first
	// layer, to be added up in a fixed order.
	scaleParts kernel.Matrix
}

// tileScratch is a worker's own memory.
type tileScratch struct {
	gradient []float32 // of one tile
	// A task's columns of x and dy, copied together when the originals span more
	// pages than the processor can keep translations for.
	x, dy  []float32
	dyTask tileTask // whose columns dy holds; stale unless its bottom is the phase's number
	_      [line]float32
}

// A tileTask is rows [top, bottom) and columns [left, right) of a layer's
// dense weights. The task at the top has those columns' biases too, and only them in a
// layer with no dense inputs.
type tileTask struct{ layer, top, bottom, left, right int }

const (
	// tileRows is a multiple of every vector length and of the tallest tiles.
	tileRows = 48
	// The deltas under a task's columns are at most this many values, so that they
	// stay in the second-level cache from one task to the next (BenchmarkStep).
	groupValues = 1 << 18
	// Columns of a matrix of more values than this, 96 pages, are copied before use.
	spreadValues = 96 << 10
)

func (t *tilePhase) init(e *Engine) {
	panel := e.k.Panel()
	t.e, t.one, t.bounds = e, []float32{1}, make([][]int, e.team.Size()+1)
	group := max(1, groupValues/(e.rows.capacity*panel)) * panel
	widest, tallest := e.rows.values[0].Stride, 0
	for l, layer := range e.layers {
		widest = max(widest, e.rows.deltas[l].Stride)
		t.weightCount += layer.In * layer.width
		height, width := tileRows, group
		if e.isPacked(l) { // its deltas take half the room
			height, width = packedTileRows, 2*group
		}
		tallest = max(tallest, height)
		for left := 0; left < layer.width; left += width {
			for top := 0; top < max(1, layer.In); top += height {
				t.tasks = append(t.tasks, tileTask{l, top, min(top+height, layer.In), left, min(left+width, layer.width)})
			}
		}
	}
	for threads := 1; threads <= e.team.Size(); threads++ {
		t.scratch = append(t.scratch, tileScratch{gradient: aligned(tallest * panel)})
		if s, rows := &t.scratch[threads-1], e.rows.capacity; e.paired || rows*widest > spreadValues {
			s.x, s.dy = aligned(rows*tileRows), aligned(rows*min(group, widest))
		}
		t.bounds[threads] = t.share(min(threads, len(t.tasks)))
	}
	if e.spec.InputScale {
		t.scaleParts = newMatrix(ceilDiv(e.layers[0].width, panel), len(e.weights.scale))
	}
}

// share cuts the tasks into runs with about the same number of weights.
func (t *tilePhase) share(threads int) []int {
	bounds, done := []int{0}, 0
	for i, task := range t.tasks {
		size := (task.bottom - task.top) * (task.right - task.left)
		if len(bounds) < threads && done+size/2 >= t.weightCount/threads*len(bounds) {
			bounds = append(bounds, i)
		}
		done += size
	}
	return append(bounds, len(t.tasks))
}

func (t *tilePhase) run(threads int) {
	e, c := t.e, &t.e.chunk
	t.number, t.shared = t.number+1, threads > 1
	e.team.Run(t, t.bounds[threads])
	if !e.spec.InputScale || !c.last() {
		return
	}
	total := t.scaleParts.Data[:len(e.weights.scale)]
	for part := t.scaleParts.Stride; part < len(t.scaleParts.Data); part += t.scaleParts.Stride {
		for i, g := range t.scaleParts.Data[part:][:len(total)] {
			total[i] += g
		}
	}
	if !c.update {
		copy(e.gradient.scale, total)
		return
	}
	e.updateScale(total)
}

// Do implements team.Job.
func (t *tilePhase) Do(worker, index int) {
	e, task, s := t.e, &t.tasks[index], &t.scratch[worker]
	if e.isPacked(task.layer) {
		t.doPacked(task, s.gradient)
		return
	}
	rows, panel := len(e.chunk.rows), e.k.Panel()
	x, deltas := e.rows.values[task.layer].From(0, task.top), e.rows.deltas[task.layer]
	if task.bottom == 0 {
		for j := task.left; j < task.right && e.layers[0].Bias; j += panel {
			p := kernel.Product{Columns: min(panel, task.right-j), Depth: rows, B: deltas.From(0, j)}
			t.biases(0, j, &p, s.gradient)
		}
		return
	}
	// Other cores wrote part of the next task's x.
	p := kernel.Product{Lead: kernel.Lead{Data: x.Data[min(tileRows+5, len(x.Data)):], RowStride: 1, DepthStride: x.Stride}}
	paired, packedX := e.paired && rows >= fewestPaired, x
	if width := task.right - task.left; paired && width >= panel || rows*x.Stride > spreadValues && width > panel {
		packedX = t.pack(s.x, x, e.k.Pad(task.bottom-task.top), paired, true)
	}
	columns := tileTask{task.layer, 0, t.number, task.left, task.right}
	for j := task.left; j < task.right; j += panel {
		p.Columns, p.Depth, p.B, p.Paired = min(panel, task.right-j), rows, deltas.From(0, j), false
		if task.top == 0 && e.layers[task.layer].Bias {
			t.biases(task.layer, j, &p, s.gradient)
		}
		p.Rows, p.A, p.RowStride, p.DepthStride = task.bottom-task.top, packedX.Data, 1, packedX.Stride
		switch p.Paired = paired && p.Columns == panel; {
		case p.Paired:
			p.Depth = ceilDiv(rows, 2)
		case paired:
			p.A, p.DepthStride = x.Data, x.Stride
		}
		if p.Paired || rows*deltas.Stride > spreadValues {
			p.B = t.pack(s.dy[(j-task.left)*rows:], p.B, p.Columns, p.Paired, s.dyTask != columns)
		}
		t.weights(task, j, &p, s.gradient)
		p.Lead = kernel.Lead{}
	}
	s.dyTask = columns
}

// pack returns columns of m, for all the chunk's rows, as a matrix of their own in
// room. It writes them only if what room holds is stale.
func (t *tilePhase) pack(room []float32, m kernel.Matrix, columns int, paired, stale bool) kernel.Matrix {
	packed, rows := kernel.Matrix{Data: room, Stride: columns}, len(t.e.chunk.rows)
	switch {
	case stale && paired:
		pairRows(t.e.k, packed, m, rows, ceilDiv(rows, 2), columns, t.e.rows.multipliers[0].pairs.zeros)
	case stale:
		t.e.k.Copy(rows, columns, packed, m)
	}
	return packed
}

// accumulating makes p add this chunk's share to a gradient. The sums so far
// are in kept; they go back there unless they are complete and about to be
// applied, which it reports.
func (t *tilePhase) accumulating(p *kernel.Product, kept, scratch []float32) (apply bool) {
	c := &t.e.chunk
	apply = c.update && c.last()
	p.Start, p.Out = kernel.Matrix{Data: t.e.rows.zeros}, kernel.Matrix{Data: kept, Stride: p.Columns}
	if c.offset > 0 {
		p.Start = p.Out
	}
	if apply {
		p.Out.Data = scratch
	}
	return apply
}

// biases finishes p, whose B is dy, as the product of a row of ones with that.
func (t *tilePhase) biases(l, j int, p *kernel.Product, scratch []float32) {
	e := t.e
	var kept []float32
	if e.gradient != nil {
		kept = e.gradient.biases[l][j:]
	}
	p.Rows, p.A, p.DepthStride, p.Claim = 1, t.one, 0, nil
	apply := t.accumulating(p, kept, scratch)
	if e.k.Multiply(p); apply {
		e.updateBiases(l, j, scratch[:p.Columns])
	}
}

// weights finishes p, the product xᵀ·dy for the task's panel at column j.
func (t *tilePhase) weights(task *tileTask, j int, p *kernel.Product, scratch []float32) {
	e, c, l := t.e, &t.e.chunk, task.layer
	w := e.weights.weights[l].strip(j).From(task.top, 0)
	var kept []float32
	if e.gradient != nil {
		kept = e.gradient.weights[l].strip(j).From(task.top, 0).Data
	}
	if t.shared {
		p.Claim = w.Data[:p.Rows*p.Columns] // other cores have read these
	}
	apply := t.accumulating(p, kept, scratch)
	if e.isPacked(l) {
		e.unit.Multiply(p, e.rows.factors[l].x.From(task.top), e.rows.factors[l].dy.From(j))
	} else {
		e.k.Multiply(p)
	}
	if l == 0 && e.spec.InputScale && c.last() {
		e.k.SplitScale(p.Columns, p.Out, w, e.weights.scale[task.top:], t.scaleParts.From(j/e.k.Panel(), task.top).Data[:p.Rows])
	}
	if apply {
		e.updateWeights(task, j, scratch)
	}
}
