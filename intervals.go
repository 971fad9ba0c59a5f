package mlp

import (
	"fmt"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/interval"
	"github.com/mlp/mlp/internal/model"
)

// An Interval is a regression's answer for one row, with bounds. Each has a value for each target.
type Interval struct{ Values, Lower, Upper []float64 }

// PredictIntervals is [Model.PredictTable] for a regression, with bounds that hold the true
// value in a share of rows: the level, such as 0.9. That is a promise over many rows that are
// like the training data. The bounds are further apart for rows like those with large errors.
//
// Training calibrates them if it validates on 19 rows or more, and has at most 16 targets.
// For other models, see [Model.WithCalibration].
func (m *Model) PredictIntervals(table *data.Table, level float64) ([]Interval, Surprises, error) {
	parts, n := model.Of(m), m.Outputs()
	if err := parts.CheckLevel(level); err != nil {
		return nil, Surprises{}, err
	}
	var values []float64
	_, surprises, err := parts.Logits(table, func(_ int, z []float64) { values = append(values, parts.Decide(z).Values...) })
	if err != nil {
		return nil, Surprises{}, err
	}
	lower, upper, err := parts.Bounds(table, values, level)
	if err != nil {
		return nil, Surprises{}, err
	}
	intervals := make([]Interval, table.Rows())
	for row := range intervals {
		intervals[row] = Interval{values[row*n:][:n:n], lower[row*n:][:n:n], upper[row*n:][:n:n]}
	}
	return intervals, surprisesOf(surprises), nil
}

// HasIntervals reports whether [Model.PredictIntervals] can be used.
func (m *Model) HasIntervals() bool { return model.Of(m).Intervals != nil }

// WithCalibration returns a regression with intervals calibrated on a set that it was not
// trained on. Half of the rows tell where errors are larger, and half how large they are.
func (m *Model) WithCalibration(set *data.Set) (*Model, error) {
	return m.with(func(parts *model.Model) error {
		if err := parts.CheckRegression(); err != nil {
			return err
		}
		if set == nil || set.Rows() < 2*interval.FewestRows {
			return fmt.Errorf("calibrating intervals needs at least %d rows with their true values", 2*interval.FewestRows)
		}
		halves, err := set.HoldOut(0.5, 0)
		if err == nil {
			parts.Intervals, err = parts.FitIntervals(set.Subset(halves.Train), set.Subset(halves.Test))
		}
		return err
	})
}

// fitIntervals calibrates on the validation rows, with the model that has not been trained on them.
func (t *Trainer) fitIntervals() ([]*interval.Calibration, error) {
	const mostTargets = 16
	d := t.data
	if d.Target.Task != data.Regress || d.Target.Width() > mostTargets || d.Valid == nil || d.Valid.Rows() < interval.FewestRows {
		return nil, nil
	}
	validated, err := t.run.Validated()
	if validated == nil || err != nil {
		return nil, err
	}
	reserved := make(map[int]bool, d.Reserved)
	for row := range d.Reserved {
		reserved[d.Valid.SourceRow(row)] = true
	}
	var others []int
	for row := range d.Train.Rows() {
		if !reserved[d.Train.SourceRow(row)] {
			others = append(others, row)
		}
	}
	return validated.FitIntervals(d.Train.Subset(others), d.Valid)
}
