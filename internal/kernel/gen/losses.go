package main

import (
	"log"
	"math"

	"github.com/mlp/mlp/internal/engine"
)

var lossFormulas = map[engine.Loss]func(*program){
	engine.SoftmaxLoss:    softmaxLoss,
	engine.SigmoidLoss:    perOutputLoss(sigmoidLoss),
	engine.SquaredLoss:    perOutputLoss(squaredLoss),
	engine.HuberLoss:      perOutputLoss(huberLoss),
	engine.PoissonLoss:    perOutputLoss(poissonLoss),
	engine.PerceptronLoss: perOutputLoss(perceptronLoss),
	engine.QuantileLoss:   perOutputLoss(quantileLoss),
}

func lossPass(loss engine.Loss) pass {
	if lossFormulas[loss] == nil {
		log.Fatalf("the loss %s has no formula in losses.go", loss)
	}
	return pass{string(loss) + "Loss", lossFormulas[loss]}
}

// The operands of the loss passes. realColumns is 1 for an output, 0 for padding.
const (
	deltas = iota
	sums
	realColumns
	targets
	rowWeights
	rowLosses
	rowTotals
)

// Their scalars. A target t stands for targetScale·t + targetShift.
const (
	targetScale = iota
	targetShift
	rowFactor
	lossParameter
)

func target(p *program) *value {
	return p.load(targets).mulAdd(p.scalar(targetScale), p.scalar(targetShift))
}

// Softmax takes three passes: belowTop, exponentials and one that divides. As one, a
// row's chain of latencies is so long that the processor cannot overlap the next row's.

// belowTop stores z − top in deltas, top being the row's largest sum.
func belowTop(p *program) {
	running := p.variable(-math.MaxFloat32)
	p.columns(func() { running.assign(p.load(realColumns).ifPositive(p.load(sums).atLeast(running), running)) })
	top := running.maxLanes()
	p.columns(func() { p.load(realColumns).ifPositive(p.load(sums).sub(top), 0).store(deltas) })
}

func exponentials(p *program) {
	p.columns(func() { exponential(p.load(deltas)) })
}

func exponential(below *value) {
	below.expAbove().flush().mul(below.p.load(realColumns)).store(deltas)
}

// lossExponentials also leaves Σ t·(z−top). The loss is log Σ e^(z−top) less that.
func lossExponentials(p *program) {
	hit := p.variable(0)
	p.columns(func() {
		below := p.load(deltas)
		hit.assign(target(p).mulAdd(below, hit))
		exponential(below)
	})
	hit.sumLanes().storeRowScalar(rowLosses)
}

func rowTotal(p *program) *value {
	total := p.variable(0)
	p.columns(func() { total.assign(total.add(p.load(deltas))) })
	return total.sumLanes()
}

func softmax(p *program) {
	share := rowTotal(p).into(1)
	p.columns(func() { p.load(deltas).mul(share).store(deltas) })
}

// softmaxLoss leaves Σ e^(z−top), so that softmaxTotals can take a vector of rows'
// logarithms at a time.
func softmaxLoss(p *program) {
	total := rowTotal(p)
	total.storeRowScalar(rowTotals)
	share, factor := total.into(1), p.rowScalar(rowWeights).mul(p.scalar(rowFactor))
	p.columns(func() {
		p.load(deltas).mul(share).sub(target(p)).mul(factor).mul(p.load(realColumns)).flush().store(deltas)
	})
}

func softmaxTotals(p *program) {
	p.columns(func() { p.load(rowTotals).log().sub(p.load(rowLosses)).mul(p.load(rowWeights)).store(rowLosses) })
}

func perOutputLoss(f func(z, t *value) (loss, delta *value)) func(*program) {
	return func(p *program) {
		weight, total := p.rowScalar(rowWeights), p.variable(0)
		factor := weight.mul(p.scalar(rowFactor))
		p.columns(func() {
			loss, delta := f(p.load(sums), target(p))
			counts := p.load(realColumns)
			total.assign(loss.mulAdd(counts, total))
			delta.mul(factor).mul(counts).flush().store(deltas)
		})
		total.sumLanes().mul(weight).storeRowScalar(rowLosses)
	}
}

// sigmoidLoss is max(z, 0) − t·z + log(1 + e^−|z|).
func sigmoidLoss(z, t *value) (loss, delta *value) {
	e := z.minusAbs().expAbove().flush()
	return z.atLeast(0).sub(t.mul(z)).add(e.log1p()), z.ifPositive(1, e).div(e.add(1)).sub(t)
}

func squaredLoss(z, t *value) (loss, delta *value) {
	miss := z.sub(t)
	return miss.mul(miss), miss.add(miss)
}

func huberLoss(z, t *value) (loss, delta *value) {
	miss, limit := z.sub(t), z.p.scalar(lossParameter)
	delta = miss.atMost(limit).atLeast(limit.negate())
	return delta.mulAdd(-0.5, miss).mul(delta), delta
}

func poissonLoss(z, t *value) (loss, delta *value) {
	mean := z.exp()
	return mean.sub(t.mul(z)), mean.sub(t)
}

func perceptronLoss(z, t *value) (loss, delta *value) {
	y := t.mulAdd(2, -1)
	delta = y.mul(z).ifPositive(0, y.negate())
	return delta.mul(z), delta
}

func quantileLoss(z, t *value) (loss, delta *value) {
	miss, level := z.sub(t), z.p.scalar(lossParameter)
	delta = miss.ifPositive(level.from(1), level.negate())
	return delta.mul(miss), delta
}
