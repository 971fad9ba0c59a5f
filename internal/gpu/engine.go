package gpu

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/mlp/mlp/internal/engine"
)

// Engine trains on a card. It implements engine.Engine.
type Engine struct {
	spec engine.Spec
	layout
	stream  stream
	kernels *module
	model   model

	// Graphs of one piece, of unrolled pieces, and of one that is only measured.
	// A resident network needs none.
	stepGraph, unrolledGraph, measureGraph uintptr

	arena, table, header, losses  buffer // these never move, so graphs can name them
	order, pieces, sums, gradient buffer
	parts                         [2]part
	staging                       staging

	leg       leg
	rowLosses []float64
	padded    []float32 // scratch: a number per parameter, as the arena has them
}

// So many steps are also captured as one graph, which spares the gaps between graphs.
const unrolled = 8

// NewEngine returns an engine whose state is all zeros.
func (c *Card) NewEngine(spec engine.Spec, route Route) (*Engine, error) {
	l, err := newLayout(spec, route)
	if err != nil {
		return nil, err
	}
	e := &Engine{spec: spec, layout: l, stream: stream{card: c}, model: l.model(spec), rowLosses: make([]float64, l.capacity)}
	err = e.stream.do(func() {
		e.kernels, e.stream.err = c.module(cmp.Or(spec.Precision, engine.F32))
		plan := planner{&e.layout, route, c.processors}
		step := plan.step()
		e.allocate()
		if !e.resident {
			e.stepGraph, e.unrolledGraph = e.capture(step, 1), e.capture(step, unrolled)
			e.measureGraph = e.capture(plan.forward(e.capacity), 1)
		}
	})
	if err != nil {
		return nil, cmp.Or(err, e.Close())
	}
	return e, nil
}

func (e *Engine) allocate() {
	s, m := &e.stream, &e.model
	s.open()
	m.arena, m.run = s.reserve(&e.arena, 4*e.arenaSize), s.reserve(&e.header, int(unsafe.Sizeof(run{})))
	m.losses, m.layers = s.reserve(&e.losses, 8*e.capacity), store(s, &e.table, e.layers)
	s.zero(m.arena, e.arenaSize)
	for _, l := range e.layers { // the column of ones
		s.enqueue(cuMemsetD2D32Async, uintptr(m.arena)+4*uintptr(l.x+l.in), 4*uintptr(l.inStride), uintptr(math.Float32bits(1)), 1, uintptr(e.capacity))
	}
}

func (e *Engine) capture(nodes []node, times int) uintptr {
	return e.stream.capture(func() {
		for range times {
			for _, n := range nodes {
				e.stream.launch(e.kernels, n.kernel, n.blocks, &launch{model: e.model, layer: *n.layer})
			}
		}
	})
}

// Run implements engine.Engine.
func (e *Engine) Run(steps []engine.Step) (loss float64, err error) {
	err = e.stream.do(func() {
		e.begin(engine.Train, nil, len(steps) == 1)
		e.reserveDeltas(steps...)
		for _, step := range steps {
			e.addStep(step, pieceUpdates)
		}
		loss = e.end()
	})
	return loss, err
}

// Gradient implements engine.Engine.
func (e *Engine) Gradient(step engine.Step, gradient []float32) (loss float64, err error) {
	err = e.stream.do(func() {
		e.begin(engine.Train, nil, true)
		e.reserveDeltas(step)
		e.addStep(step, 0)
		loss = e.end()
		e.read(gradient, e.gradient.at)
	})
	return loss, err
}

// Forward implements engine.Engine.
func (e *Engine) Forward(part engine.Part, rows []int32, sums []float32) (loss float64, err error) {
	err = e.stream.do(func() {
		e.begin(part, sums, true)
		for batch := range slices.Chunk(rows, e.capacity) {
			e.add(piece{flags: pieceMeasures, dropScale: 1}, batch)
		}
		loss = e.end()
	})
	return loss, err
}

// Export implements engine.Engine.
func (e *Engine) Export(s engine.State) error { return e.eachOf(s, e.read) }

// Restore implements engine.Engine.
func (e *Engine) Restore(s engine.State) error { return e.eachOf(s, e.write) }

func (e *Engine) eachOf(s engine.State, move func([]float32, address)) error {
	return e.stream.do(func() {
		for i, flat := range [][]float32{s.Params, s.First, s.Second} {
			if flat != nil {
				move(flat, e.arena.at+address(4*i*e.stateSize))
			}
		}
	})
}

func (e *Engine) read(flat []float32, from address) {
	download(&e.stream, e.scratch(), from)
	if e.stream.wait(); e.stream.err == nil {
		e.eachRow(flat, e.padded, func(flat, padded []float32) { copy(flat, padded) })
	}
}

func (e *Engine) write(flat []float32, to address) {
	clear(e.scratch())
	e.eachRow(flat, e.padded, func(flat, padded []float32) { copy(padded, flat) })
	upload(&e.stream, to, e.padded)
	e.stream.wait()
}

func (e *Engine) scratch() []float32 {
	if e.padded == nil {
		e.padded = make([]float32, e.stateSize)
	}
	return e.padded
}

// Close implements engine.Engine.
func (e *Engine) Close() error { return e.stream.do(e.stream.close) }
