package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// Objective returns the loss that the model is measured by, without smoothing or L2.
func (m *Model) Objective() engine.Objective {
	return engine.Objective{Loss: m.Loss, Sum: m.SumLoss, HuberDelta: m.HuberDelta, QuantileLevel: cmp.Or(m.Quantile, 0.5)}
}

// Class returns the place of the class that a row's logits choose. Decisions are
// taken on the logits, which still differ where probabilities have rounded to 1.
func (m *Model) Class(z []float64) int {
	var room [2]float64
	switch {
	case len(z) > 2 || len(z) == 2 && m.Threshold == 0:
		return slices.Index(z, slices.Max(z))
	case len(z) == 1 && z[0] > m.Boundary(), len(z) == 2 && m.probabilitiesInto(room[:], z)[1] > m.Threshold:
		return 1
	}
	return 0
}

// Boundary returns the logit above which a yes-or-no output says yes.
func (m *Model) Boundary() float64 {
	switch {
	case m.Threshold > 0:
		return math.Log(m.Threshold / (1 - m.Threshold))
	case m.Loss == engine.SquaredLoss || m.Loss == engine.HuberLoss:
		return 0.5
	}
	return 0
}

// Probabilities returns one for each class, from a row's logits under the softmax
// or the sigmoid loss.
func (m *Model) Probabilities(z []float64) []float64 { return m.probabilitiesInto(nil, z) }

func (m *Model) probabilitiesInto(p, z []float64) []float64 {
	switch {
	case m.Loss == engine.SoftmaxLoss:
		return ref.LinkInto(p, engine.SoftmaxLink, z)
	case len(z) == 1:
		return ref.LinkInto(p, engine.SigmoidLink, []float64{-z[0], z[0]})
	}
	// σ(z)/Σσ(z) as a softmax of log σ(z), which holds when every σ(z) underflows.
	logs := slices.Grow(p[:0], len(z))[:len(z)]
	for j, logit := range z {
		logs[j] = min(logit, 0) - math.Log1p(math.Exp(-math.Abs(logit)))
	}
	return ref.LinkInto(logs, engine.SoftmaxLink, logs)
}

// HasProbabilities reports whether the outputs are probabilities.
func (m *Model) HasProbabilities() bool {
	link := m.Loss.Link()
	return link == engine.SoftmaxLink || link == engine.SigmoidLink
}

// HasTwoClasses reports whether a row is one of two classes.
func (m *Model) HasTwoClasses() bool { return m.Target.Task == data.Classify && m.Target.Width() == 2 }

// TakesThreshold reports whether its decisions are each a yes or a no, by a probability.
func (m *Model) TakesThreshold() bool {
	return m.HasProbabilities() && (m.HasTwoClasses() || m.Target.Task == data.Multilabel)
}

// CheckTakesThreshold says why the model takes no threshold, if it does not.
func (m *Model) CheckTakesThreshold() error {
	if m.TakesThreshold() {
		return nil
	}
	return fmt.Errorf("a threshold needs the probabilities of two classes or of labels, "+
		"but this model's task is %s, with %d outputs and the %s loss", m.Target.Task, m.Network().Outputs(), m.Loss)
}

// Positive returns the place of the positive one of two classes.
func (m *Model) Positive() int {
	if m.FirstIsPositive {
		return 0
	}
	return 1
}

// TargetName returns what a regression's output is called: its column, or else its number.
func (m *Model) TargetName(output int) string {
	if output < len(m.Target.Columns) {
		return m.Target.Columns[output]
	}
	return strconv.Itoa(output + 1)
}

// A Prediction is an mlp.Prediction, which says what its fields are.
type Prediction struct {
	Class         string
	Index         int
	Labels        []string
	Probabilities []float64
	Values        []float64
	Notices       []string
}

// Decide returns the answer for a row's logits. For classes and labels it leaves out the
// Values and Probabilities, whose size grows with their number.
func (m *Model) Decide(z []float64) (p Prediction) {
	m.decideInto(&p, z)
	return p
}

func (m *Model) decideInto(p *Prediction, z []float64) {
	values, labels := p.Values, p.Labels
	*p = Prediction{Index: -1}
	switch m.Target.Task {
	case data.Regress:
		p.Values = ref.LinkInto(values, m.Loss.Link(), z)
		for j, v := range p.Values {
			p.Values[j] = m.Target.Inverse(j, v)
		}
	case data.Multilabel:
		p.Labels = labels[:0]
		for j, logit := range z {
			if logit > m.Boundary() {
				p.Labels = append(p.Labels, m.Target.Classes[j])
			}
		}
	case data.Classify:
		p.Index = m.Class(z)
		p.Class = m.Target.Classes[p.Index]
	}
}

// Answer is Decide with nothing left out.
func (m *Model) Answer(z []float64) (p Prediction) {
	m.AnswerInto(&p, z)
	return p
}

// AnswerInto is Answer in the room of an earlier prediction's slices.
func (m *Model) AnswerInto(p *Prediction, z []float64) {
	values, probabilities := p.Values, p.Probabilities
	if m.decideInto(p, z); m.Target.Task == data.Regress {
		return
	}
	p.Values = ref.LinkInto(values, m.Loss.Link(), z)
	switch {
	case !m.HasProbabilities():
	case m.Target.Task == data.Multilabel || m.Loss == engine.SoftmaxLoss: // they are the outputs
		p.Probabilities = probabilities[:0]
		p.Probabilities = append(p.Probabilities, p.Values...)
	default:
		p.Probabilities = m.probabilitiesInto(probabilities, z)
	}
}
