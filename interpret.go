package mlp

import (
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

func (m *Model) hasProbabilities() bool { return m.Loss() == SoftmaxLoss || m.Loss() == SigmoidLoss }

func (m *Model) interpretAll(sums []float32) []Prediction {
	predictions := make([]Prediction, 0, len(sums)/m.Outputs())
	for row := range slices.Chunk(sums, m.Outputs()) {
		predictions = append(predictions, m.interpret(ref.Widen(row)))
	}
	return predictions
}

// interpret turns one row's sums into an answer. Decisions are taken on the sums,
// which still differ where probabilities have rounded to 1.
func (m *Model) interpret(z []float64) Prediction {
	target := m.parts.Target
	p := Prediction{Index: -1, Values: ref.Link(m.parts.Loss.Link(), z)}
	switch target.Task {
	case data.Regress:
		for j, v := range p.Values {
			p.Values[j] = target.Inverse(j, v)
		}
		return p
	case data.Multilabel:
		for j, sum := range z {
			if sum > m.boundary() {
				p.Labels = append(p.Labels, target.Classes[j])
			}
		}
	case data.Classify:
		p.Index = slices.Index(z, slices.Max(z))
		if len(z) == 1 && z[0] > m.boundary() {
			p.Index = 1
		}
	}
	if m.hasProbabilities() {
		p.Probabilities = m.probabilities(z, p.Values)
	}
	if target.Task == data.Classify {
		if len(z) == 2 && m.parts.Threshold > 0 {
			p.Index = 0
			if p.Probabilities[1] > m.parts.Threshold {
				p.Index = 1
			}
		}
		p.Class = target.Classes[p.Index]
	}
	return p
}

// boundary returns the sum above which a yes-or-no output says yes.
func (m *Model) boundary() float64 {
	switch threshold := m.parts.Threshold; {
	case threshold > 0:
		return math.Log(threshold / (1 - threshold))
	case m.Loss() == SquaredLoss || m.Loss() == HuberLoss:
		return 0.5
	}
	return 0
}

func (m *Model) probabilities(z, outputs []float64) []float64 {
	switch {
	case m.Task() == data.Multilabel || m.Loss() == SoftmaxLoss:
		return slices.Clone(outputs)
	case len(z) == 1:
		return ref.Link(engine.SigmoidLink, []float64{-z[0], z[0]})
	}
	// σ(z)/Σσ(z) as a softmax of log σ(z), which holds when every σ(z) underflows.
	logs := make([]float64, len(z))
	for j, sum := range z {
		logs[j] = min(sum, 0) - math.Log1p(math.Exp(-math.Abs(sum)))
	}
	return ref.Link(engine.SoftmaxLink, logs)
}
