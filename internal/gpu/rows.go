package gpu

import "github.com/mlp/mlp/internal/engine"

// A part is a set of rows. If they are not on the card, its source is zero, and
// each leg brings the rows that it needs. Their sparse entries always come that way.
type part struct {
	rows engine.Rows
	source
	memory  rowBuffers
	legRows int // the most in a leg, though one piece is always allowed
}

func (p *part) onCard() bool { return p.source != source{} }

type rowBuffers struct{ inputs, targets, weights, labels buffer }

func (b *rowBuffers) store(s *stream, rows engine.Rows) source {
	return source{
		inputs: store(s, &b.inputs, rows.Inputs), targets: store(s, &b.targets, rows.Targets),
		weights: store(s, &b.weights, rows.Weights), labels: store(s, &b.labels, rows.Labels),
	}
}

func (b *rowBuffers) free(s *stream) {
	for _, each := range []*buffer{&b.inputs, &b.targets, &b.weights, &b.labels} {
		s.free(each)
	}
}

// Load implements engine.Engine. Rows stay on the card if they take at most half of
// its free memory, which leaves room for an ensemble's other members.
func (e *Engine) Load(which engine.Part, rows engine.Rows) error {
	s, p := &e.stream, &e.parts[which]
	return s.do(func() {
		p.memory.free(s)
		p.rows, p.source = rows, source{}
		free := s.freeBytes()
		if 4*(len(rows.Inputs)+len(rows.Targets)+len(rows.Weights)+len(rows.Labels)) <= free/2 && s.err == nil {
			p.source = p.memory.store(s, rows)
			if failedWith(s.err, errorOutOfMemory) { // another process was quicker
				s.err, p.source = nil, source{}
				s.wait()
				p.memory.free(s)
			}
		}
		rowFloats := 1 + e.spec.Outputs() // its number and its sums
		if e.hasSparse() {
			rowFloats += 2 + entryFloats*rows.Sparse.MeanEntries()
		}
		if !p.onCard() {
			rowFloats += e.spec.DenseInputs() + e.spec.Outputs() + 1
		}
		rowWork := max(1, e.denseSize+rows.Sparse.MeanEntries()*int(e.sparse.outStride))
		p.legRows = int(min(int64(min(legBytes, free/8)/(4*rowFloats)), legWork/int64(rowWork)))
	})
}

// staging holds the rows of one leg, on the host and on the card.
type staging struct {
	rows   engine.Rows
	memory rowBuffers
}

// stage sends the rows that order lists, and renumbers order to match.
func (e *Engine) stage(all engine.Rows, order []int32) source {
	rows := &e.staging.rows
	rows.Inputs = pick(rows.Inputs, all.Inputs, order, e.spec.DenseInputs())
	rows.Targets = pick(rows.Targets, all.Targets, order, e.spec.Outputs())
	rows.Weights = pick(rows.Weights, all.Weights, order, 1)
	rows.Labels = pick(rows.Labels, all.Labels, order, 1)
	for i := range order {
		order[i] = int32(i)
	}
	return e.staging.memory.store(&e.stream, *rows)
}

// pick overwrites picked with the listed rows of all, which may be absent.
func pick[T any](picked, all []T, order []int32, width int) []T {
	if picked = picked[:0]; len(all) > 0 {
		for _, row := range order {
			picked = append(picked, all[int(row)*width:][:width]...)
		}
	}
	return picked
}
