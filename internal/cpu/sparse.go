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

	taskInputs int // the most in a task
	bounds     []int
	scratch    []sparseScratch // by worker
}

// sparseScratch holds a task's rows, end to end.
type sparseScratch struct{ gradient, weights, first, second []float32 }

// A task has about so many weights, and its scratch stays in the first-level cache
// (BenchmarkSparseStep).
const taskWeights = 1 << 10

func newSparsePhase(e *Engine) *sparsePhase {
	n, lent, out := e.spec.Network, e.spec.Lent, e.layers[0].Out
	e.weights.sparse = sparseWeights(n, lent.Params)
	e.first.sparse, e.second.sparse = sparseWeights(n, lent.First), sparseWeights(n, lent.Second)
	e.weights.needSparse(n)

	s := &sparsePhase{e: e, taskInputs: max(1, taskWeights/out), bounds: make([]int, e.team.Size()+1)}
	s.deltas.Stride = e.layers[0].width
	size := e.k.Pad(s.taskInputs * out)
	for range e.team.Size() {
		s.scratch = append(s.scratch, sparseScratch{aligned(size), aligned(size), aligned(size), aligned(size)})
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

// update does the phase, for the batch whose deltas are kept.
func (s *sparsePhase) update(rows *engine.SparseRows, batch []int32, threads int) {
	e := s.e
	e.first.needSparse(e.spec.Network)
	if e.spec.Optimizer.Adam {
		e.second.needSparse(e.spec.Network)
	}
	s.touched.Group(rows, batch)
	if tasks := ceilDiv(len(s.touched.Inputs), s.taskInputs); tasks > 0 {
		e.team.Run(s, team.Even(s.bounds, tasks, threads))
	}
}

// Do implements team.Job.
func (s *sparsePhase) Do(worker, task int) {
	scratch, out := &s.scratch[worker], s.e.layers[0].Out
	from := task * s.taskInputs
	inputs := s.touched.Inputs[from:min(from+s.taskInputs, len(s.touched.Inputs))]
	for i := range inputs {
		s.sum(scratch.gradient[i*out:], from+i)
	}
	s.e.updateSparse(inputs, scratch)
}
