// Package rows makes a set or a corpus ready for training. It holds out the validation
// rows, fits the encoding, weighs the rows, and then lends them to the training loop as
// a Source: from memory, from disk, or as they are fed.
package rows

import (
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/engine"
)

// A Source has encoded training rows, and lends them a window at a time.
type Source interface {
	// Rows returns how many there are, over all processes. Reserved rows come last.
	Rows() int
	// MostBatch returns the largest batch that a window can hold.
	MostBatch() int
	// Window returns the window that has a step of a pass. It lasts until the next call.
	Window(p Pass, step int) (Window, error)
	Close()
}

// A Pass is one epoch over a source's first so many rows.
type Pass struct{ Epoch, Rows, Batch int }

// Steps returns the number of batches.
func (p Pass) Steps() int { return (p.Rows + p.Batch - 1) / p.Batch }

// RowsBefore returns how many rows the first so many steps take.
func (p Pass) RowsBefore(step int) int { return min(step*p.Batch, p.Rows) }

// A Window is this process's rows for some consecutive steps of a pass. Which rows
// those are follows from the seed and the step alone, so a checkpoint needs nothing of it.
type Window struct {
	Pass
	First, End int          // the steps, counted within the pass
	Held       *engine.Rows // the same pointer for as long as it is the same rows
	Used       int          // the steps take the first so many of Held
	Shuffle    bool

	shares cluster.Shares // of the pass's rows; nil if one process has all
	rank   int
}

// A Batch is a step's rows, as places in the window's order: From ≤ i < To. Other
// processes have so many more rows Before and After those.
type Batch struct{ From, To, Before, After int }

// BatchAt returns the rows of a step, which is counted within the pass.
func (w Window) BatchAt(step int) Batch {
	start, from, to := w.RowsBefore(w.First), w.RowsBefore(step), w.RowsBefore(step+1)
	if len(w.shares) <= 1 {
		return Batch{From: from - start, To: to - start}
	}
	own := w.shares.Before(start)[w.rank]
	earlier, later := w.shares.Before(from), w.shares.Before(to)
	return Batch{
		From:   earlier[w.rank] - own,
		To:     later[w.rank] - own,
		Before: later[:w.rank].Total() - earlier[:w.rank].Total(),
		After:  later[w.rank+1:].Total() - earlier[w.rank+1:].Total(),
	}
}

// memory is a Source whose one window has all the rows.
type memory struct {
	held    *engine.Rows
	rows    int
	inOrder bool
}

func (m memory) Rows() int      { return m.rows }
func (m memory) MostBatch() int { return m.rows }
func (m memory) Close()         {}

func (m memory) Window(p Pass, _ int) (Window, error) {
	return Window{Pass: p, End: p.Steps(), Held: m.held, Used: p.Rows, Shuffle: !m.inOrder && p.Batch < p.Rows}, nil
}
