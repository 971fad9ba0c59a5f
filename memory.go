package mlp

import (
	"fmt"
	"math"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/train"
)

// checkMemory refuses a run that the process has no room for, before the rows are encoded.
func (c *Config) checkMemory(n engine.Network, d *rows.Data) error {
	batch := c.Batch
	if batch == FullBatch {
		batch = math.MaxInt
	}
	held := 0 // rows on disk take a share of the memory that is there
	if d.InMemory {
		held, batch = d.Train.Rows(), min(batch, d.Train.Rows())
	}
	if d.Valid != nil {
		held += d.Valid.Rows()
	}
	encoded := 4 * float64(held) * float64(n.DenseInputs())
	networks := float64(c.members()) * train.Footprint(n, batch, d.Valid != nil, c.Optimizer == LBFGS)
	what := fmt.Sprintf("training %s on these rows", plaintext.Counted(c.members()*n.Size(), "parameter"))
	short := limit.Room(what, encoded+networks)
	switch {
	case short == nil:
		return nil
	case encoded > networks:
		return short.Advise("use fewer rows or columns")
	case c.Optimizer == LBFGS:
		short.Advise("choose another %v, as L-BFGS takes ten times the memory", message.Optimizer)
	case c.members() > 1:
		short.Advise("train one network, with %v", message.Ensemble.To(1))
	}
	return short.Advise("give narrower layers with %v", message.Hidden)
}
