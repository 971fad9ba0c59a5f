package cpu

import (
	"time"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// sharing is what a step that is spread over engines needs. The gradient is summed as
// it lies, in panels, so the engines must have the same kernels.
type sharing struct {
	e        *Engine
	gradient []float32 // all of e.gradient
	step     engine.Step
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
	if s.step = step; len(step.Rows) == 0 {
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
	e.tiles.rule = kernel.RuleOf(&e.spec.Optimizer, step.Number)
	e.team.Run(s, e.tiles.bounds[threads])
	if e.spec.InputScale {
		rule := e.tiles.rule.At(step.Rate*e.spec.Optimizer.ScaleRate, 0, 0)
		e.k.Update(&rule, e.weights.scale, e.gradient.scale, e.first.scale, e.second.scale)
	}
	return loss, nil
}

// Do implements team.Job: it applies the summed gradient to a task's tiles.
func (s *sharing) Do(_, index int) {
	e, task := s.e, &s.e.tiles.tasks[index]
	l, o := task.layer, &e.spec.Optimizer
	rule, biasRule := e.tiles.rule.At(s.step.Rate*o.WeightRates[l], e.spec.L2, s.step.Shrink), e.tiles.rule.At(s.step.Rate*o.BiasRate, 0, 0)
	for j := task.left; j < task.right; j += e.k.Panel() {
		columns := min(e.k.Panel(), task.right-j)
		if task.top == 0 && e.layers[l].Bias {
			e.k.Update(&biasRule, e.weights.biases[l][j:], e.gradient.biases[l][j:][:columns], e.first.biases[l][j:], e.second.biases[l][j:])
		}
		at := j*e.weights.weights[l].height + task.top*columns
		e.k.Update(&rule, e.weights.weights[l].data[at:], e.gradient.weights[l].data[at:][:(task.bottom-task.top)*columns],
			e.first.weights[l].data[at:], e.second.weights[l].data[at:])
		if l > 0 {
			e.transpose(l, task.top, task.bottom, j)
		}
	}
}
