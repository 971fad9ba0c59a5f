package model

import (
	"slices"
	"sync"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// sparseChunkRows is ChunkRows for sparse rows, whose encoding is smaller than their table.
const sparseChunkRows = 1 << 12

// forwardSparseRows is ForwardRows for all of a table, by a model of sparse rows.
func (m *Model) forwardSparseRows(logits []float32, table *data.Table) (encode.Report, error) {
	rows, surprises, err := m.Inputs.EncodeSparse(table)
	if err != nil || table.Rows() == 0 {
		return surprises, err
	}
	m.predictor.PredictSparse(logits, nil, engine.SparseRows(rows), engine.IdentityLink)
	if row := m.firstOverflow(logits); row >= 0 {
		return surprises, overflowAt(table, row)
	}
	return surprises, nil
}

func overflowAt(table *data.Table, row int) error {
	return message.New("this row's numbers are so large that the network overflows").
		At(tabular.Of(table).Place(row)).Advise("check their units")
}

var sparseBuffers = sync.Pool{New: func() any { return new(encode.SparseRows) }}

// predictSparseNumbers runs the network on rows that have a number for each column.
func (m *Model) predictSparseNumbers(out, rows []float32) {
	buffer := sparseBuffers.Get().(*encode.SparseRows)
	defer sparseBuffers.Put(buffer)
	if m.Inputs.EncodeSparseNumbers(buffer, rows); len(rows) > 0 {
		m.predictor.PredictSparse(out, nil, engine.SparseRows(*buffer), m.Loss.Link())
	}
}

// EncodeRow returns all the inputs of a table's row, with the zeros of a sparse one.
func (m *Model) EncodeRow(table *data.Table, row int) ([]float32, error) {
	if table = table.Subset([]int{row}); m.Inputs.Sparse == nil {
		inputs, _, err := m.Inputs.Encode(table)
		return inputs, err
	}
	sparse, _, err := m.Inputs.EncodeSparse(table)
	inputs := make([]float32, m.Inputs.Width())
	for i, input := range sparse.Indices {
		inputs[input] = sparse.Values[i]
	}
	return inputs, err
}

// ColumnCount returns the length of Columns.
func (m *Model) ColumnCount() int {
	if m.Inputs.Sparse == nil {
		return len(m.Inputs.Columns)
	}
	return m.Inputs.Sparse.Width
}

// Columns returns the names of the columns that PredictNumbers takes.
func (m *Model) Columns() []string {
	if m.Inputs.Sparse == nil {
		return m.Inputs.Names()
	}
	names := make([]string, m.Inputs.Sparse.Width)
	for position := range names {
		names[position] = m.Inputs.SparseName(position)
	}
	return names
}

// Dense returns a model that gives the same answers, and has an encode.Column for each column.
// That is the model itself, unless it takes sparse rows.
func Dense[P public](p *P) (*P, error) {
	m := Of(p)
	if m.Inputs.Sparse == nil {
		return p, nil
	}
	const mostWeights = 1 << 25 // most are zeros, and an export holds several copies
	width, units := m.Inputs.Sparse.Width, m.Layers[0].Out
	if width > encode.MaxWidth || float64(width)*float64(units*len(m.Members)) > mostWeights {
		return nil, message.New("this needs the model's sparse rows made dense, and %d columns for %d units are too many", width, units).
			Advise("train on at most %d columns", min(encode.MaxWidth, mostWeights/units/len(m.Members)))
	}
	inputs, dense := m.Inputs.Densified(), *m
	dense.Inputs, dense.Layers, dense.Members, dense.predictor = inputs, slices.Clone(m.Layers), nil, nil
	dense.Layers[0].In = inputs.Width()
	for _, params := range m.Members {
		spread := make([]float32, inputs.Width()*units, dense.Network().Size())
		for input, position := range m.Inputs.Sparse.Positions {
			copy(spread[int(position)*units:], params[input*units:][:units])
		}
		dense.Members = append(dense.Members, append(spread, params[m.Layers[0].In*units:]...))
	}
	return Publish[P](&dense)
}
