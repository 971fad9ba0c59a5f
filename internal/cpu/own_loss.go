package cpu

import (
	"time"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// The caller of these two methods works out the loss, and Spec.Objective plays no part. They
// are for dense networks, replace the Train part, and allocate only for a batch larger than any before.

// ForwardTo writes what comes out of layer l for each row of inputs.
func (e *Engine) ForwardTo(l int, out, inputs []float32) {
	c, width := &e.chunk, e.layers[l].Out
	rows := e.loadOwn(inputs, nil)
	*c = chunk{step: engine.Step{Rows: rows}, source: &e.parts[engine.Train]}
	for ; c.offset < len(rows); c.offset += e.rows.capacity {
		c.rows = rows[c.offset:min(c.offset+e.rows.capacity, len(rows))]
		e.rows.run(e.governor.Threads(), 0)
		for i := range c.rows {
			copy(out[(c.offset+i)*width:][:width], e.rows.values[l+1].From(i, 0).Data)
		}
	}
}

// Descend takes a step on all the rows of inputs, given the gradient of the loss with respect
// to the last layer's sums, rows×outputs. It ignores step.Rows.
func (e *Engine) Descend(step engine.Step, inputs, gradients []float32) {
	start := time.Now()
	step.Rows = e.loadOwn(inputs, gradients)
	_, _ = e.step(step, true, false, e.governor.Threads()) // it fails only when interrupted
	e.governor.Record(float64(len(step.Rows)), time.Since(start))
}

// loadOwn returns the numbers of the rows that it loads.
func (e *Engine) loadOwn(inputs, gradients []float32) []int32 {
	e.parts[engine.Train] = part{
		Rows: engine.Rows{Inputs: inputs, Targets: gradients}, ownLoss: true,
		hasTiny: e.k.AnyBelow(kernel.Tiny, inputs) || e.k.AnyBelow(kernel.Tiny, gradients),
	}
	rows := len(inputs) / e.spec.Inputs()
	for len(e.inOrder) < rows {
		e.inOrder = append(e.inOrder, int32(len(e.inOrder)))
	}
	return e.inOrder[:rows]
}
