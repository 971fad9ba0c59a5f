package mlp

import (
	"slices"

	"github.com/mlp/mlp/data"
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

// interpret turns one row's sums into an answer.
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
			if sum > m.parts.Boundary() {
				p.Labels = append(p.Labels, target.Classes[j])
			}
		}
	case data.Classify:
		p.Index = m.parts.Class(z)
		p.Class = target.Classes[p.Index]
	}
	switch {
	case !m.hasProbabilities():
	case target.Task == data.Multilabel || m.Loss() == SoftmaxLoss: // they are the outputs
		p.Probabilities = slices.Clone(p.Values)
	default:
		p.Probabilities = m.parts.Probabilities(z)
	}
	return p
}
