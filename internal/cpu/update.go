package cpu

import "github.com/mlp/mlp/internal/kernel"

// The optimizer is applied here alone: to a gradient that is still in cache, or to one
// that several engines have summed. The step is the current chunk's.

// weightRule returns the optimizer's rule for a layer's weights, which alone are regularised.
func (e *Engine) weightRule(l int) kernel.Rule {
	step := &e.chunk.step
	return e.rule.At(step.Rate*e.spec.Optimizer.WeightRates[l], e.spec.L2, step.Shrink)
}

// updateWeights moves a task's rows of the panel at column j, and refreshes their copies.
func (e *Engine) updateWeights(task *tileTask, j int, gradient []float32) {
	l, rule := task.layer, e.weightRule(task.layer)
	from, to := e.weights.weights[l].span(task.top, task.bottom, j)
	e.k.Update(&rule, e.weights.weights[l].data[from:], gradient[:to-from],
		e.first.weights[l].data[from:], e.second.weights[l].data[from:])
	e.refresh(l, task.top, task.bottom, j)
}

// refresh brings the copies of rows [top, bottom) of the panel at column j up to date.
func (e *Engine) refresh(l, top, bottom, j int) {
	switch {
	case e.isPacked(l):
		e.packWeights(l, top, bottom, j)
	case l > 0:
		e.transpose(l, top, bottom, j)
	}
}

// updateSparse moves the weights of some sparse inputs, whose gradients lie end to end in
// s. state has the sparse weights, and then as many of their sums as the optimizer keeps.
//
// Their rows have no padding. The whole vectors of each are moved where they lie, and the
// tails that are left over are laid end to end and moved together.
func (e *Engine) updateSparse(state [][]float32, inputs []int32, s *sparseScratch) {
	rule, out := e.weightRule(0), e.layers[0].Out
	tail := out & (e.k.Lanes() - 1)
	whole := out - tail
	update := func(gradient []float32, operands *[3][]float32) {
		for absent := len(state); absent < len(operands); absent++ {
			operands[absent] = gradient // the rule multiplies that sum by zero, or ignores it
		}
		e.k.Update(&rule, operands[0], gradient, operands[1], operands[2])
	}
	var operands [3][]float32
	for i := 0; whole > 0 && i < len(inputs); i++ {
		for j, block := range state {
			operands[j] = block[int(inputs[i])*out:]
		}
		update(s.gradient[i*out:][:whole], &operands)
	}
	if tail == 0 {
		return
	}
	for i, input := range inputs {
		copyShort(s.gradient[i*tail:][:tail], s.gradient[i*out+whole:])
		for j, block := range state {
			copyShort(s.tails[j][i*tail:][:tail], block[int(input)*out+whole:])
		}
	}
	operands = s.tails
	update(s.gradient[:e.k.Pad(len(inputs)*tail)], &operands)
	for i, input := range inputs {
		for j, block := range state {
			copyShort(block[int(input)*out+whole:][:tail], s.tails[j][i*tail:])
		}
	}
}

// copyShort fills dst. For a few values a loop is cheaper than the call in copy.
func copyShort(dst, src []float32) {
	for i := range dst {
		dst[i] = src[i]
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
