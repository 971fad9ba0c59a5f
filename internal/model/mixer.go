package model

import (
	"errors"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/ref"
)

// A Mixer runs the network on mixed rows: rows in which some columns come from another row.
// It adds to the first layer's sums only what a column changes, so the cost of a mixed row
// does not grow with the number of columns. It is safe for concurrent use.
type Mixer struct {
	model          *Model
	k              *kernel.Set
	units, outputs int // of the first layer and the last
	members        []splitNetwork
}

// A splitNetwork is a network's first layer, and the others.
type splitNetwork struct {
	weights kernel.Matrix
	biases  []float32
	others  *cpu.Predictor // nil if there are none
}

// NewMixer returns the mixer of a model that is ready for use.
func (m *Model) NewMixer() (*Mixer, error) {
	if m.Inputs.Sparse != nil {
		return nil, encode.ErrSparse
	}
	k, _ := kernel.Chosen() // Compile has checked it
	first := m.Layers[0]
	x := &Mixer{model: m, k: k, units: first.Out, outputs: m.Network().Outputs()}
	for _, params := range m.Members {
		groups := engine.Split(m.Network(), params)
		n := splitNetwork{weights: kernel.Matrix{Data: groups.Weights[0], Stride: first.Out}, biases: make([]float32, first.Out)}
		if copy(n.biases, groups.Biases[0]); len(m.Layers) > 1 {
			later := params[len(groups.Weights[0])+len(groups.Biases[0]):]
			n.others = cpu.NewPredictor(k, engine.Network{Layers: m.Layers[1:]}, [][]float32{later})
		}
		x.members = append(x.members, n)
	}
	return x, nil
}

// RowWork returns about how many multiply-adds a mixed row takes.
func (x *Mixer) RowWork() int {
	const unitWork = 64 // to change a sum of the first layer, and activate it
	work := (unitWork + x.model.Inputs.Contrasts.Width()) * x.units
	if others := x.members[0].others; others != nil {
		work += others.RowWork()
	}
	return work * len(x.members)
}

// Encoded are rows that can be mixed.
type Encoded struct {
	*Mixer
	Rows   int
	inputs []float32 // rows×width
	logits []float32 // rows×outputs
	sums   []float32 // rows×members×units; nil unless mixed rows can start from these
}

// Encode returns a table's rows as ones that columns can be taken from.
func (x *Mixer) Encode(table *data.Table) (e *Encoded, err error) {
	e = &Encoded{Mixer: x, Rows: table.Rows(), logits: make([]float32, table.Rows()*x.outputs)}
	if _, err := x.model.ForwardRows(e.logits, table, 0, e.Rows, 0); err != nil {
		return nil, err
	}
	e.inputs, _, err = x.model.Inputs.Encode(table)
	return e, err
}

// EncodeStarts returns a table's rows as ones that mixed rows can also start from.
func (x *Mixer) EncodeStarts(table *data.Table) (*Encoded, error) {
	e, err := x.Encode(table)
	if err != nil {
		return nil, err
	}
	e.sums = make([]float32, e.Rows*len(x.members)*x.units)
	var change engine.SparseRows
	zeros := make([]float32, x.model.Inputs.Width())
	for row := range e.Rows {
		change.Reset()
		addChanges(&change, 0, zeros, e.row(row))
		for member, n := range x.members {
			x.k.SumRows(e.sumsOf(row, member), n.biases, n.weights, change.Indices, change.Values)
		}
	}
	return e, nil
}

func (e *Encoded) row(i int) []float32 {
	width := e.model.Inputs.Width()
	return e.inputs[i*width:][:width]
}

func (e *Encoded) sumsOf(row, member int) []float32 {
	return e.sums[(row*len(e.members)+member)*e.units:][:e.units]
}

// Logits returns those of a row as it is.
func (e *Encoded) Logits(row int) []float64 { return ref.Widen(e.logits[row*e.outputs:][:e.outputs]) }

// Differs reports whether a row differs in a column from another, as the network sees them.
func (e *Encoded) Differs(row, column int, other *Encoded, otherRow int) bool {
	from, to := e.model.Inputs.Span(column)
	return !slices.Equal(e.row(row)[from:to], other.row(otherRow)[from:to])
}

// addChanges lists the inputs that differ between two runs of them, which begin at first.
func addChanges(changes *engine.SparseRows, first int, before, after []float32) {
	for i, value := range after {
		if value != before[i] {
			changes.Indices, changes.Values = append(changes.Indices, int32(first+i)), append(changes.Values, value-before[i])
		}
	}
}

// A Batch gathers mixed rows, to run them together. It is for one goroutine.
type Batch struct {
	*Mixer
	threads int

	changes engine.SparseRows // to the inputs, for each mixed row
	origins []origin          // what each changes
	trends  []float32         // what each adds to its output
	trend   float32           // of the latest row
	start   origin
	fresh   bool // whether no column has been taken since the start

	// Inputs that several columns make, such as polynomial terms, follow those of the columns.
	firstShared     int
	current, shared []float32 // if there are any: the latest row, and its shared inputs before a change

	sums, logits, mean []float32
}

// An origin is a row that a mixed row starts from. With no rows, it is the mixed row before.
type origin struct {
	rows *Encoded
	row  int
}

// NewBatch returns an empty batch that runs on at most so many threads, or on any number if that is 0.
func (x *Mixer) NewBatch(threads int) *Batch {
	_, firstShared := x.model.Inputs.Span(len(x.model.Inputs.Columns) - 1)
	return &Batch{Mixer: x, threads: threads, firstShared: firstShared}
}

// Full reports whether the batch has as many rows as stay in cache.
func (b *Batch) Full() bool { return len(b.origins)*max(b.units, b.outputs, 64) >= 1<<16 }

// Start makes a row of [Mixer.EncodeStarts] the one that the next call of Take changes.
func (b *Batch) Start(rows *Encoded, row int) {
	b.trend = b.model.Inputs.TrendOf(rows.row(row))
	if b.start, b.fresh = (origin{rows, row}), true; b.firstShared < len(rows.row(row)) {
		b.current = append(b.current[:0], rows.row(row)...)
	}
}

// Take adds a mixed row: the one before, with a column from another row. No column may be
// taken twice after a Start.
func (b *Batch) Take(column int, donor *Encoded, row int) {
	in := b.model.Inputs
	from, to := in.Span(column)
	addChanges(&b.changes, from, b.start.rows.row(b.start.row)[from:to], donor.row(row)[from:to])
	if b.current != nil {
		b.shared = append(b.shared[:0], b.current[b.firstShared:]...)
		copy(b.current[from:to], donor.row(row)[from:to])
		in.FillTerms(b.current)
		addChanges(&b.changes, b.firstShared, b.shared, b.current[b.firstShared:])
	}
	if in.Columns[column].Trend != nil {
		at := in.TrendInput(column)
		b.trend += donor.row(row)[at] - b.start.rows.row(b.start.row)[at]
	}
	b.trends = append(b.trends, b.trend)
	b.changes.Append(nil, nil) // which ends the row
	if b.origins = append(b.origins, origin{}); b.fresh {
		b.origins[len(b.origins)-1], b.fresh = b.start, false
	}
}

// Run visits the logits of each mixed row, in order, and empties the batch. It reuses z.
// The next row must follow a Start.
func (b *Batch) Run(visit func(z []float64)) error {
	rows := len(b.origins)
	if rows == 0 {
		return nil
	}
	b.mean = resized(b.mean, rows*b.outputs)
	clear(b.mean)
	for member := range b.members {
		for i, logit := range b.runMember(member) {
			b.mean[i] += (logit - b.mean[i]) * (1 / float32(member+1))
		}
	}
	for row, trend := range b.trends { // which is 0 unless there is one output
		b.mean[row*b.outputs] += trend
	}
	b.changes.Reset()
	if b.origins, b.trends = b.origins[:0], b.trends[:0]; !b.k.Finite(b.mean) {
		return errors.New("with a column from another row, a row's numbers are so large that the network overflows; check their units")
	}
	z := make([]float64, b.outputs)
	for logits := range slices.Chunk(b.mean, b.outputs) {
		for j, logit := range logits {
			z[j] = float64(logit)
		}
		visit(z)
	}
	return nil
}

func (b *Batch) runMember(member int) (logits []float32) {
	n, size := &b.members[member], len(b.origins)*b.units
	b.sums = resized(b.sums, b.k.Pad(size))
	var before []float32
	for i, from := range b.origins {
		if from.rows != nil {
			before = from.rows.sumsOf(from.row, member)
		}
		inputs, changes := b.changes.Row(i)
		sums := b.sums[i*b.units:][:b.units]
		b.k.SumRows(sums, before, n.weights, inputs, changes)
		before = sums
	}
	if activation := b.model.Layers[0].Activation; activation != engine.Identity {
		b.k.Activate(kernel.ActivationOf(activation), 1, len(b.sums), kernel.Matrix{Data: b.sums}, kernel.Matrix{})
	}
	if n.others == nil {
		return b.sums[:size]
	}
	b.logits = resized(b.logits, len(b.mean))
	n.others.PredictOn(b.threads, b.logits, b.sums[:size], cpu.Encoder{Width: b.units}, engine.IdentityLink)
	return b.logits
}

func resized(values []float32, n int) []float32 { return slices.Grow(values[:0], n)[:n] }
