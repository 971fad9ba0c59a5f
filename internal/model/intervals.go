package model

import (
	"fmt"
	"math"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/interval"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/summary"
)

// FitIntervals returns a calibration for each target of a regression. It learns from some
// rows where errors are larger, and from others, which the model was not trained on, how large.
func (m *Model) FitIntervals(set, heldOut *data.Set) (all []*interval.Calibration, _ error) {
	rows, err := m.errorSample(set)
	if err != nil {
		return nil, err
	}
	heldOutRows, err := m.errorSample(heldOut)
	if err != nil {
		return nil, err
	}
	for j := range rows {
		c, err := interval.Fit(rows[j], heldOutRows[j], len(m.Inputs.Columns))
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

// errorSample predicts a sample of a set, and returns it for each target.
func (m *Model) errorSample(set *data.Set) ([]interval.Rows, error) {
	set = set.Subset(m.SampleRows(set.Rows(), 2*summary.SampleSize(len(m.Inputs.Columns))))
	targets, err := m.Target.Raw(set)
	if err != nil {
		return nil, err
	}
	var predicted []float64
	_, _, err = m.Logits(set.Inputs(), func(_ int, z []float64) { predicted = append(predicted, m.Decide(z).Values...) })
	if err != nil {
		return nil, err
	}
	return m.byTarget(set.Inputs(), predicted, targets)
}

// byTarget takes apart predictions, and any targets, that are rows×outputs.
func (m *Model) byTarget(table *data.Table, predicted, targets []float64) (all []interval.Rows, err error) {
	var reader summary.Reader
	if m.Inputs.Sparse == nil { // or else the rules go by the prediction alone
		reader, err = summary.NewReader(m.Inputs, table)
	}
	all = make([]interval.Rows, m.Target.Width())
	for j := range all {
		all[j].Read = reader.Read
		for i := j; i < len(predicted); i += len(all) {
			all[j].Predicted = append(all[j].Predicted, predicted[i])
		}
		for i := j; i < len(targets); i += len(all) {
			all[j].Targets = append(all[j].Targets, targets[i])
		}
	}
	return all, err
}

// CheckRegression returns an error unless the model's task is one that has intervals.
func (m *Model) CheckRegression() error {
	if err := m.Err(); err != nil || m.Target.Task == data.Regress {
		return err
	}
	return fmt.Errorf("intervals are for a regression, but the model's task is %s; its probabilities say how sure it is", m.Target.Task)
}

// CheckLevel returns an error unless the model has intervals that hold such a share of targets.
func (m *Model) CheckLevel(level float64) error {
	if err := m.CheckRegression(); err != nil {
		return err
	}
	calibration := message.Calibration.To(message.AnyFile)
	switch {
	case !(level > 0 && level < 1):
		return fmt.Errorf("the level of an interval is %v; it must lie between 0 and 1, as 0.9 does", level)
	case m.Intervals == nil:
		return message.New("the model has no intervals, as it kept no errors of held-out rows").
			Advise("give rows that it was not trained on with %v", calibration).
			Advise("train it again by the default recipe, on 100 rows or more")
	case level > m.Intervals[0].HighestLevel()+1e-9:
		highest := math.Floor(m.Intervals[0].HighestLevel()*1000+1e-6) / 1000
		return message.New("the model kept %d errors of held-out rows, too few for an interval of %v", len(m.Intervals[0].Errors), level).
			Advise("ask for %v or less", highest)
	}
	return nil
}

// Bounds returns the intervals round a table's predictions. All three are rows×outputs.
func (m *Model) Bounds(table *data.Table, predicted []float64, level float64) (lower, upper []float64, _ error) {
	if err := m.CheckLevel(level); err != nil {
		return nil, nil, err
	}
	targets, err := m.byTarget(table, predicted, nil)
	if err != nil {
		return nil, nil, err
	}
	lower, upper = make([]float64, len(predicted)), make([]float64, len(predicted))
	for j, rows := range targets {
		lows, highs, err := m.Intervals[j].Bounds(rows, level)
		if err != nil {
			return nil, nil, err
		}
		for row := range lows {
			lower[row*len(targets)+j], upper[row*len(targets)+j] = lows[row], highs[row]
		}
	}
	return lower, upper, nil
}
