package modelfile

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// Objective returns the loss that the model is measured by, without smoothing or L2.
func (m *Model) Objective() engine.Objective {
	return engine.Objective{Loss: m.Loss, Sum: m.SumLoss, HuberDelta: m.HuberDelta}
}

// Class returns the place of the class that a row's last sums choose. Decisions are
// taken on the sums, which still differ where probabilities have rounded to 1.
func (m *Model) Class(z []float64) int {
	switch {
	case len(z) > 2 || len(z) == 2 && m.Threshold == 0:
		return slices.Index(z, slices.Max(z))
	case len(z) == 1 && z[0] > m.Boundary(), len(z) == 2 && m.Probabilities(z)[1] > m.Threshold:
		return 1
	}
	return 0
}

// PositiveThreshold returns Threshold, which must be set, as it applies to the positive class.
func (m *Model) PositiveThreshold() float64 {
	if m.FirstIsPositive {
		return math.Round((1-m.Threshold)*1e15) / 1e15 // 0.1 again, not 0.09999999999999998
	}
	return m.Threshold
}

// Boundary returns the sum above which a yes-or-no output says yes.
func (m *Model) Boundary() float64 {
	switch {
	case m.Threshold > 0:
		return math.Log(m.Threshold / (1 - m.Threshold))
	case m.Loss == engine.SquaredLoss || m.Loss == engine.HuberLoss:
		return 0.5
	}
	return 0
}

// Probabilities returns one for each class, from a row's last sums under the softmax
// or the sigmoid loss.
func (m *Model) Probabilities(z []float64) []float64 {
	switch {
	case m.Loss == engine.SoftmaxLoss:
		return ref.Link(engine.SoftmaxLink, z)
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
