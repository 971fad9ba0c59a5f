package rows

import (
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
)

// encodeInputs returns a set's inputs, which are either dense or sparse.
func (d *Data) encodeInputs(set *data.Set) (rows engine.Rows, surprises encode.Report, err error) {
	if d.Inputs.Sparse == nil {
		rows.Inputs, surprises, err = d.Inputs.Encode(set.Inputs())
		return rows, surprises, err
	}
	sparse, surprises, err := d.Inputs.EncodeSparse(set.Inputs())
	return engine.Rows{Sparse: engine.SparseRows(sparse)}, surprises, err
}

// rowValues returns about how many float32s a row's inputs take.
func (d *Data) rowValues() int {
	if d.Inputs.Sparse == nil {
		return d.Inputs.Width()
	}
	return encode.SparseRowValues(d.Train.Inputs())
}
