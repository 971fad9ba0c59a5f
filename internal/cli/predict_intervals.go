package cli

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
)

type intervalFlags struct {
	level       float64 // 0 if not given
	calibration string
}

func (f *intervalFlags) addTo(flags *pflag.FlagSet) {
	flags.Var(number(&f.level, "between 0 and 1, as 0.9 is", isProbability), "interval",
		"add to a regression the bounds that hold the true value in a share `P` of rows, such as 0.9")
	flags.Var(path(&f.calibration), "calibration",
		"calibrate --interval on `DATA` with true values that the model was not trained on (default: the rows held out in training)")
}

// prepare returns the model with the intervals that the flags ask for.
func (f *intervalFlags) prepare(d *dataFlags, m *mlp.Model) (*mlp.Model, error) {
	switch err := model.Of(m).CheckRegression(); {
	case f.level == 0 && f.calibration != "":
		return nil, usagef("--calibration is for --interval; add --interval 0.9")
	case f.level == 0:
		return m, nil
	case err != nil:
		return nil, usagef("%w, so pass --proba instead of --interval", err)
	}
	if f.calibration != "" {
		scoring := *d
		scoring.purpose, scoring.read.Data.Keep = forScoring, nil
		set, err := scoring.setFor(m, f.calibration)
		if err != nil {
			return nil, err
		}
		if m, err = m.WithCalibration(set); err != nil {
			return nil, err
		}
	}
	return m, model.Of(m).CheckLevel(f.level)
}

// bounds returns each row's lower bounds and then its upper ones, or nil if none are asked for.
func (f *intervalFlags) bounds(m *mlp.Model, table *data.Table, predictions []mlp.Prediction) ([][]float64, error) {
	if f.level == 0 {
		return nil, nil
	}
	var values []float64
	for _, p := range predictions {
		values = append(values, p.Values...)
	}
	lower, upper, err := model.Of(m).Bounds(table, values, f.level)
	if err != nil {
		return nil, err
	}
	bounds, n := make([][]float64, len(predictions)), m.Outputs()
	for row := range bounds {
		bounds[row] = slices.Concat(lower[row*n:][:n], upper[row*n:][:n])
	}
	return bounds, nil
}
