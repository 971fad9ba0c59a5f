package cpu

import (
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/team"
)

// sparsePhase moves the weights of the sparse inputs that a batch touches, by
// dW[input] = Σ value·delta[position]. It runs once, after the batch's last chunk, so
// what is carried along is the first layer's deltas and not a gradient.
type sparsePhase struct {
	e       *Engine
	deltas  kernel.Matrix // a row for each position in the batch
	touched engine.Touched
	state   [][]float32 // the sparse weights and the sums that the optimizer keeps; nil before the first update

	bounds  []int
	scratch []sparseScratch // by worker
}

// sparseScratch is a worker's room for a group of inputs.
type sparseScratch struct {
	gradient []float32
	tails    [3][]float32 // for each of sparsePhase.state
}

// The phase is bound by the latency of memory. So it takes inputs in groups, and prefetches
// the next group's rows while it works on one (BenchmarkSparseStep).
const (
	groupInputs = 8
	taskInputs  = 8 * groupInputs
)

func newSparsePhase(e *Engine) *sparsePhase {
	n, lent, out := e.spec.Network, e.spec.Lent, e.layers[0].Out
	e.weights.sparse = sparseWeights(n, lent.Params)
	e.first.sparse, e.second.sparse = sparseWeights(n, lent.First), sparseWeights(n, lent.Second)
	e.weights.needSparse(n)

	s := &sparsePhase{e: e, bounds: make([]int, e.team.Size()+1)}
	s.deltas.Stride = e.layers[0].width
	for range e.team.Size() {
		scratch := sparseScratch{gradient: aligned(groupInputs * e.k.Pad(out))}
		for j := range scratch.tails {
			scratch.tails[j] = aligned(groupInputs * e.k.Lanes())
		}
		s.scratch = append(s.scratch, scratch)
	}
	return s
}

// reserve makes room for a batch of some rows that has twice the mean number of entries,
// and the longest row besides. Room for the worst batch could be many times that.
func (s *sparsePhase) reserve(rows *engine.SparseRows) {
	longest := 0
	for i := range rows.Len() {
		longest = max(longest, rows.Starts[i+1]-rows.Starts[i])
	}
	s.touched.Reserve(min(2*rows.MeanEntries()*min(s.e.spec.Batch, rows.Len())+longest, rows.Entries()))
}

// flushedSparse returns the rows with zero for each value below a floor. If there are any
// such, the result's values lie in room, whose memory it reuses.
func flushedSparse(k *kernel.Set, floor kernel.Floor, rows engine.SparseRows, room *engine.SparseRows) engine.SparseRows {
	if rows.Entries() == 0 {
		return rows
	}
	from, to := rows.Starts[0], rows.Starts[rows.Len()]
	if !k.AnyBelow(floor, rows.Values[from:to]) {
		return rows
	}
	room.Starts, room.Values = resized(room.Starts, len(rows.Starts)), resized(room.Values, to-from)
	for i, start := range rows.Starts {
		room.Starts[i] = start - from
	}
	k.Flush(floor, room.Values, rows.Values[from:to])
	return engine.SparseRows{Starts: room.Starts, Indices: rows.Indices[from:to], Values: room.Values}
}

// begin makes room for the deltas of a batch.
func (s *sparsePhase) begin(rows int) {
	usual := max(rows, s.e.spec.Batch)
	s.deltas.Data = slices.Grow(s.deltas.Data[:0], usual*s.deltas.Stride)[:rows*s.deltas.Stride]
}

// keepDeltas copies those of so many rows, from a position in the batch on.
func (s *sparsePhase) keepDeltas(position, rows int, deltas kernel.Matrix) {
	s.e.k.Copy(rows, s.deltas.Stride, s.deltas.From(position, 0), deltas)
}

// sum writes the gradient of the i-th touched input's weights, without the L2 term.
func (s *sparsePhase) sum(gradient []float32, i int) {
	positions, values := s.touched.ByInput.Row(i)
	s.e.k.SumRows(gradient[:s.e.layers[0].Out], s.e.rows.zeros, s.deltas, positions, values)
}

// gradient writes that of every sparse weight, for the batch whose deltas are kept.
func (s *sparsePhase) gradient(rows *engine.SparseRows, batch []int32, gradient []float32) {
	s.touched.Group(rows, batch)
	clear(gradient)
	for i, input := range s.touched.Inputs {
		s.sum(gradient[int(input)*s.e.layers[0].Out:], i)
	}
	addL2(gradient, s.e.weights.sparse, s.e.spec.L2)
}

// needState allocates the optimizer's sums, unless they are lent or restored.
func (s *sparsePhase) needState() {
	e, o := s.e, &s.e.spec.Optimizer
	kept := []*params{e.weights}
	switch {
	case o.Adam:
		kept = append(kept, e.first, e.second)
	case !o.Plain():
		kept = append(kept, e.first)
	}
	for _, p := range kept {
		p.needSparse(e.spec.Network)
		s.state = append(s.state, p.sparse)
	}
}

// update does the phase, for the batch whose deltas are kept.
func (s *sparsePhase) update(rows *engine.SparseRows, batch []int32, threads int) {
	if s.state == nil {
		s.needState()
	}
	s.touched.Group(rows, batch)
	if tasks := ceilDiv(len(s.touched.Inputs), taskInputs); tasks > 0 {
		s.e.team.Run(s, team.Even(s.bounds, tasks, threads))
	}
}

// group returns the touched inputs from one on, as many as make a group or are left.
func (s *sparsePhase) group(from int) []int32 {
	all := s.touched.Inputs
	return all[min(from, len(all)):min(from+groupInputs, len(all))]
}

// Do implements team.Job.
func (s *sparsePhase) Do(worker, task int) {
	scratch, out := &s.scratch[worker], s.e.layers[0].Out
	end := min((task+1)*taskInputs, len(s.touched.Inputs))
	for from := task * taskInputs; from < end; from += groupInputs {
		for _, block := range s.state {
			s.e.k.PrefetchRows(kernel.Matrix{Data: block, Stride: out}, s.group(from+groupInputs))
		}
		inputs := s.group(from)
		for i := range inputs {
			s.sum(scratch.gradient[i*out:], from+i)
		}
		s.e.updateSparse(s.state, inputs, scratch)
	}
}
