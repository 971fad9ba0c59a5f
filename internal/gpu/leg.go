package gpu

import (
	"slices"

	"github.com/mlp/mlp/internal/engine"
)

// A leg is the pieces that go to the card together, and are waited for once. A run of
// steps is one leg, unless it is very long or its rows must travel with it.
type leg struct {
	part   *part
	pieces []piece
	order  []int32
	sparse sparseLeg
	sums   []float32 // what is left of Forward's
	header [1]run
	// interruptible work changes no state before its last piece.
	interruptible bool
}

const (
	mostPieces = 1 << 12 // keeps a resident launch far below a display's watchdog
	legBytes   = 1 << 26 // of row numbers, sums and travelling rows
	legWork    = 1 << 35 // forward multiply-adds; an interruption is noticed between legs
)

func (l *leg) reset() {
	l.pieces, l.order = l.pieces[:0], l.order[:0]
	l.sparse.reset()
}

func (e *Engine) begin(which engine.Part, sums []float32, interruptible bool) {
	l := &e.leg
	l.interruptible = interruptible && e.spec.Interruption != nil
	l.part, l.sums = &e.parts[which], sums
	l.reset()
	e.stream.zero(e.losses.at, 2*e.capacity)
}

// addStep cuts a step into pieces, the last of which gets a further flag.
func (e *Engine) addStep(step engine.Step, finally int32) {
	switch {
	case finally != pieceUpdates:
		e.needGradient(e.stateSize)
	case len(step.Rows) > e.stepRows:
		e.needGradient(e.denseSize)
	}
	p := piece{
		number: int32(step.Number), rate: float32(step.Rate), keep: float32(1 - step.Shrink),
		dropBelow: engine.DropBelow(step.Dropout), dropScale: float32(1 / (1 - step.Dropout)),
		rowFactor: float32(e.spec.RowFactor(len(step.Rows))),
	}
	if o := e.spec.Optimizer; o.Adam {
		a, b := o.AdamFactors(step.Number)
		p.adamFirst, p.adamSecond = float32(a), float32(b)
	}
	for batch := range slices.Chunk(step.Rows, e.stepRows) {
		if int(p.position)+len(batch) == len(step.Rows) {
			p.flags |= pieceCompletes | finally
		}
		e.add(p, batch)
		p.position, p.flags = p.position+int32(len(batch)), pieceContinues
	}
	if e.hasSparse() && len(step.Rows) > 0 {
		e.addTouched(step.Rows)
	}
}

// needGradient makes room for the gradient of so many of the state's first floats.
func (e *Engine) needGradient(floats int) {
	if 4*floats > e.gradient.bytes {
		e.stream.zero(e.stream.reserve(&e.gradient, 4*floats), floats)
	}
}

func (e *Engine) add(p piece, rows []int32) {
	l := &e.leg
	if len(l.pieces) == mostPieces || len(l.pieces) > 0 && len(l.order)+len(rows) > l.part.legRows {
		e.send()
		e.stream.wait()
		l.reset()
		if l.interruptible && e.stream.err == nil {
			e.stream.err = e.spec.Interruption()
		}
	}
	p.first, p.rows = int32(len(l.order)), int32(len(rows))
	l.pieces, l.order = append(l.pieces, p), append(l.order, rows...)
	for i := 0; e.hasSparse() && i < len(rows); i++ {
		l.sparse.rows.Append(l.part.rows.Sparse.Row(int(rows[i])))
	}
}

// send queues the leg.
func (e *Engine) send() {
	s, l := &e.stream, &e.leg
	if len(l.pieces) == 0 || s.err != nil {
		return
	}
	r := &l.header[0]
	*r = run{source: l.part.source, gradient: e.gradient.at, count: int32(len(l.pieces))}
	if !l.part.onCard() {
		r.source = e.stage(l.part.rows, l.order)
	}
	r.order, r.pieces = store(s, &e.order, l.order), store(s, &e.pieces, l.pieces)
	l.sparse.store(s, r)
	sums := min(len(l.sums), len(l.order)*e.spec.Outputs())
	if sums > 0 {
		r.sums = s.reserve(&e.sums, 4*sums)
	}
	upload(s, e.header.at, l.header[:])
	e.start(l.pieces)
	if sums > 0 {
		download(s, l.sums[:sums], r.sums)
		l.sums = l.sums[sums:]
	}
}

// start queues the launches for some pieces, which are all steps or all measured.
func (e *Engine) start(pieces []piece) {
	if e.resident {
		e.stream.launch(e.kernels, resident, 1, &launch{model: e.model})
		return
	}
	for left := len(pieces); left > 0; {
		graph, count := e.stepGraph, 1
		switch {
		case pieces[0].flags&pieceMeasures != 0:
			graph = e.measureGraph
		case left >= unrolled:
			graph, count = e.unrolledGraph, unrolled
		}
		e.stream.enqueue(cuGraphLaunch, graph)
		left -= count
	}
}

// end sends the last leg, and returns the loss since begin.
func (e *Engine) end() (loss float64) {
	e.send()
	download(&e.stream, e.rowLosses, e.losses.at)
	e.stream.wait()
	for _, rowLoss := range e.rowLosses {
		loss += rowLoss
	}
	return loss
}
