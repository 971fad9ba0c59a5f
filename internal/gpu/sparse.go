package gpu

import "github.com/mlp/mlp/internal/engine"

// sparseLeg holds the sparse entries of one leg, which always travel with it: by row for
// the forward pass, and by input for each step's update.
type sparseLeg struct {
	rows    engine.SparseRows // one for each of leg.order
	touched []int32           // the inputs that each step touches, step after step
	byInput engine.SparseRows // one for each of those
	step    engine.Touched    // scratch

	rowMemory, inputMemory sparseBuffers
	touchedMemory          buffer
	// deltas has the first layer's, for all but the last piece of a step.
	deltas buffer
}

// An entry travels as an index and a value, twice, and at worst with an input and a start of its own.
const entryFloats = 7

type sparseBuffers struct{ starts, indices, values buffer }

func (b *sparseBuffers) store(s *stream, rows engine.SparseRows) sparseRows {
	return sparseRows{
		starts:  store(s, &b.starts, rows.Starts),
		indices: store(s, &b.indices, rows.Indices),
		values:  store(s, &b.values, rows.Values),
	}
}

func (l *sparseLeg) reset() {
	l.rows.Reset()
	l.byInput.Reset()
	l.touched = l.touched[:0]
}

// store queues the entries, and tells a run where they will be.
func (l *sparseLeg) store(s *stream, r *run) {
	r.sparse, r.byInput = l.rowMemory.store(s, l.rows), l.inputMemory.store(s, l.byInput)
	r.touched, r.deltas = store(s, &l.touchedMemory, l.touched), l.deltas.at
}

// reserveDeltas comes before any of the steps is queued, since a step may span legs.
func (e *Engine) reserveDeltas(steps ...engine.Step) {
	for i := 0; e.hasSparse() && i < len(steps); i++ {
		if rows := len(steps[i].Rows); rows > e.stepRows {
			e.stream.reserve(&e.leg.sparse.deltas, 4*rows*int(e.sparse.outStride))
		}
	}
}

// addTouched gives the leg's last piece, which completes a step, the inputs of the step's
// batch. A gradient that is stored needs every input, for its zeros and its L2 term.
func (e *Engine) addTouched(batch []int32) {
	l, p := &e.leg.sparse, &e.leg.pieces[len(e.leg.pieces)-1]
	l.step.Group(&e.leg.part.rows.Sparse, batch)
	p.firstTouched = int32(len(l.touched))
	unlisted := int32(0) // the first input not yet given
	fillUpTo := func(end int32) {
		for ; p.flags&pieceUpdates == 0 && unlisted < end; unlisted++ {
			l.touched = append(l.touched, unlisted)
			l.byInput.Append(nil, nil)
		}
	}
	for i, input := range l.step.Inputs {
		fillUpTo(input)
		l.touched, unlisted = append(l.touched, input), input+1
		l.byInput.Append(l.step.ByInput.Row(i))
	}
	fillUpTo(e.sparse.in)
	p.touched = int32(len(l.touched)) - p.firstTouched
}
