package model

import (
	"errors"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/summary"
)

// Expectations returns what a row's logits are averaged as: each class's probability,
// and otherwise each output.
func (m *Model) Expectations(z []float64) []float64 {
	p := m.Answer(z)
	if p.Probabilities != nil {
		return p.Probabilities
	}
	return p.Values
}

// ExpectationNames returns the class, label or target of each of [Model.Expectations].
// Targets that had no names get "".
func (m *Model) ExpectationNames() []string {
	switch outputs := m.Network().Outputs(); {
	case m.Target.Task == data.Regress && len(m.Target.Columns) == 0:
		return make([]string, outputs)
	case m.Target.Task == data.Regress:
		return m.Target.Columns
	case !m.HasProbabilities(): // one output speaks for the second of two classes
		return m.Target.Classes[len(m.Target.Classes)-outputs:]
	}
	return m.Target.Classes
}

// SampleRows draws at most n of so many rows, and fewer if predicting them would take
// more than a moment.
func (m *Model) SampleRows(rows, n int) []int {
	const work, fewestRows = int64(1) << 34, 64 // multiply-adds
	return summary.SampleRows(rows, int(min(int64(n), max(fewestRows, work/int64(m.RowWork())))))
}

// WithOutputs returns a summary of a table's columns, completed by one of the model's
// predictions for it.
func (m *Model) WithOutputs(columns *summary.Summary, table *data.Table) (*summary.Summary, error) {
	const mostOutputs, mostRows = 256, 2000
	complete, outputs := *columns, new(summary.Moments)
	if m.Network().Outputs() > mostOutputs {
		return &complete, nil
	}
	sample := table.Subset(m.SampleRows(table.Rows(), min(mostRows, summary.SampleSize(len(m.Inputs.Columns)))))
	_, _, err := m.Logits(sample, func(_ int, z []float64) { outputs.Add(m.Expectations(z)) })
	if outputs.Finite() {
		complete.Outputs = outputs
	}
	return &complete, err
}

// NeedSummary returns an error unless the model has a summary of its training data.
func (m *Model) NeedSummary() error {
	if err := m.Err(); err != nil || m.Summary != nil {
		return err
	}
	if m.Inputs.Sparse != nil {
		return encode.ErrSparse
	}
	lacks := message.New("the model has no summary of its training data").
		Advise("give rows like those it was trained on with %v", message.Reference.To(message.AnyFile))
	if m.Training != nil && len(m.Inputs.Columns) <= MostSummarised {
		lacks.Advise("train it again")
	}
	return lacks
}

// MostSummarised is the most columns that training sums up.
const MostSummarised = 4096

// validateSummaries checks the summary and the intervals, for a model whose other parts are valid.
func (m *Model) validateSummaries() error {
	if m.Intervals != nil && (m.Target.Task != data.Regress || len(m.Intervals) != m.Target.Width()) {
		return errors.New("its intervals are not those of its targets")
	}
	for _, c := range m.Intervals {
		if err := c.Validate(len(m.Inputs.Columns)); err != nil {
			return err
		}
	}
	return m.Summary.Validate(m.Inputs, len(m.ExpectationNames()))
}
