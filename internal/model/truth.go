package model

import (
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
)

// Truth is a set's true answers, in the terms of a model.
type Truth struct {
	// For classes: the model's, then any that only the set has; and each row's.
	Classes []string
	Labels  []int
	// For values and labels: rows×outputs, as they were given.
	Values []float64

	model   *Model
	encoded engine.Rows // as the loss takes them; a label is -1 if the model lacks it
	targets []float64   // scratch for one row
}

// Truth reads a set's targets. A label that training never saw is always answered
// wrongly, but it is an error if all are such.
func (m *Model) Truth(set *data.Set) (t *Truth, err error) {
	t = &Truth{model: m, targets: make([]float64, m.Network().Outputs())}
	if m.Target.Task != data.Classify {
		if t.encoded.Targets, err = m.Target.Values(set); err != nil {
			return nil, err
		}
		t.Values, err = m.Target.Raw(set)
		return t, err
	}
	labels, unseen, err := m.Target.Labels(set)
	if err != nil {
		return nil, err
	}
	t.encoded.Labels, t.Classes = labels, slices.Concat(m.Target.Classes, unseen)
	added := make(map[string]int, len(unseen))
	for i, class := range unseen {
		added[class] = m.Target.Width() + i
	}
	ownLabels, ownClasses := set.Labels(), set.Classes()
	t.Labels = make([]int, len(labels))
	for row, label := range labels {
		if t.Labels[row] = int(label); label < 0 {
			t.Labels[row] = added[ownClasses[ownLabels[row]]]
		}
	}
	return t, nil
}

// LossFactor turns the sum of the rows' losses into the model's own, averaged or summed.
func (t *Truth) LossFactor() float64 {
	rows := len(t.encoded.Targets) / len(t.targets)
	for _, label := range t.encoded.Labels {
		if label >= 0 {
			rows++
		}
	}
	return t.model.Objective().RowFactor(max(1, rows))
}

// Loss returns that of a row's logits, or 0 if the model lacks the row's label.
func (t *Truth) Loss(row int, z []float64) float64 {
	if t.encoded.Labels != nil && t.encoded.Labels[row] < 0 {
		return 0
	}
	t.encoded.FillTargets(t.targets, row)
	return ref.RowLoss(t.model.Objective(), z, t.targets)
}

// Right reports whether a row's logits choose its class, or all its labels and no other.
func (t *Truth) Right(row int, z []float64) bool {
	if t.Labels != nil {
		return t.model.Class(z) == t.Labels[row]
	}
	for j, logit := range z {
		if (logit > t.model.Boundary()) != (t.Values[row*len(z)+j] == 1) {
			return false
		}
	}
	return true
}
