package cpu

import "github.com/mlp/mlp/internal/kernel"

// The optimizer is applied here alone: to a gradient that is still in cache, or to one
// that several engines have summed. The step is the current chunk's.

// weightRule returns the optimizer's rule for a layer's weights, which alone are regularised.
func (e *Engine) weightRule(l int) kernel.Rule {
	step := &e.chunk.step
	return e.rule.At(step.Rate*e.spec.Optimizer.WeightRates[l], e.spec.L2, step.Shrink)
}

// updateWeights moves a task's rows of the panel at column j, and refreshes Wᵀ.
func (e *Engine) updateWeights(task *tileTask, j int, gradient []float32) {
	l, rule := task.layer, e.weightRule(task.layer)
	from, to := e.weights.weights[l].span(task.top, task.bottom, j)
	e.k.Update(&rule, e.weights.weights[l].data[from:], gradient[:to-from],
		e.first.weights[l].data[from:], e.second.weights[l].data[from:])
	if l > 0 {
		e.transpose(l, task.top, task.bottom, j)
	}
}

// updateSparse moves the weights of some sparse inputs, whose gradients lie end to end in
// s. Their rows are not whole vectors, so they too are laid end to end for the optimizer.
func (e *Engine) updateSparse(inputs []int32, s *sparseScratch) {
	rule, out, adam := e.weightRule(0), e.layers[0].Out, e.spec.Optimizer.Adam
	gatherRows(kernel.Matrix{Data: s.weights, Stride: out}, e.weights.sparse, out, inputs)
	gatherRows(kernel.Matrix{Data: s.first, Stride: out}, e.first.sparse, out, inputs)
	if adam {
		gatherRows(kernel.Matrix{Data: s.second, Stride: out}, e.second.sparse, out, inputs)
	}
	e.k.Update(&rule, s.weights, s.gradient[:e.k.Pad(len(inputs)*out)], s.first, s.second)
	scatterRows(e.weights.sparse, s.weights, out, inputs)
	scatterRows(e.first.sparse, s.first, out, inputs)
	if adam {
		scatterRows(e.second.sparse, s.second, out, inputs)
	}
}

func scatterRows(dst, src []float32, width int, rows []int32) {
	for i, row := range rows {
		copy(dst[int(row)*width:][:width], src[i*width:])
	}
}

// updateBiases moves a layer's biases from column j on, as many as gradient has.
func (e *Engine) updateBiases(l, j int, gradient []float32) {
	rule := e.rule.At(e.chunk.step.Rate*e.spec.Optimizer.BiasRate, 0, 0)
	e.k.Update(&rule, e.weights.biases[l][j:], gradient, e.first.biases[l][j:], e.second.biases[l][j:])
}

func (e *Engine) updateScale(gradient []float32) {
	rule := e.rule.At(e.chunk.step.Rate*e.spec.Optimizer.ScaleRate, 0, 0)
	e.k.Update(&rule, e.weights.scale, gradient, e.first.scale, e.second.scale)
}

// transpose copies rows [top, bottom) of the panel at column j into Wᵀ.
func (e *Engine) transpose(l, top, bottom, j int) {
	w, into := e.weights.weights[l].strip(j), &e.transposed[l]
	for i := top; i < bottom; i += e.k.Lanes() {
		within := i & (into.panel - 1)
		e.k.Transpose(into.strip(i-within).From(j, within), w.From(i, 0), w.Stride)
	}
}
