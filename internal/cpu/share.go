package cpu

import (
	"time"

	"github.com/mlp/mlp/internal/engine"
)

// sharing is what a step that is spread over engines needs. The gradient is summed as
// it lies, in panels, so the engines must have the same kernels.
type sharing struct {
	e        *Engine
	gradient []float32 // all of e.gradient
	batch    sharedBatch
}

func newSharing(e *Engine) *sharing {
	e.needGradient()
	g := e.gradient
	groups, size := []*[]float32{&g.scale}, 0
	for l := range g.weights {
		groups = append(groups, &g.weights[l].data, &g.biases[l])
	}
	for _, group := range groups {
		size += ceilDiv(len(*group), line) * line
	}
	s := &sharing{e: e, gradient: aligned(size)}
	for rest := s.gradient; len(groups) > 0; groups = groups[1:] {
		n := len(*groups[0])
		*groups[0], rest = rest[:n:n], rest[ceilDiv(n, line)*line:]
	}
	return s
}

var _ engine.Sharer = (*Engine)(nil)

// RunShare implements engine.Sharer.
func (e *Engine) RunShare(step engine.Step, before, after int, sum func([]float32) error) (float64, error) {
	if e.sharing == nil {
		e.sharing = newSharing(e)
	}
	s, start, threads := e.sharing, time.Now(), e.governor.Threads()
	if len(step.Rows) == 0 {
		clear(s.gradient)
	}
	e.rowsBefore, e.rowsElsewhere = before, before+after
	loss, err := e.step(step, false, false, threads)
	e.rowsBefore, e.rowsElsewhere = 0, 0
	if err != nil {
		return 0, err
	}
	e.governor.Record(float64(max(1, len(step.Rows))), time.Since(start))
	if err := sum(s.gradient); err != nil {
		return 0, err
	}
	if e.sparse != nil {
		if err := s.batch.exchange(e.sparse, step.Rows, before, after, sum); err != nil {
			return 0, err
		}
		e.sparse.update(&s.batch.rows, s.batch.positions, threads)
	}
	e.team.Run(s, e.tiles.bounds[threads])
	if e.spec.InputScale {
		e.updateScale(e.gradient.scale)
	}
	return loss, nil
}

// Do implements team.Job: it applies the summed gradient to a task's tiles.
func (s *sharing) Do(_, index int) {
	e, task := s.e, &s.e.tiles.tasks[index]
	l := task.layer
	for j := task.left; j < task.right; j += e.k.Panel() {
		strip := e.gradient.weights[l].strip(j)
		if task.top == 0 && e.layers[l].Bias {
			e.updateBiases(l, j, e.gradient.biases[l][j:][:strip.Stride])
		}
		if task.bottom > 0 {
			e.updateWeights(task, j, strip.From(task.top, 0).Data)
		}
	}
}
