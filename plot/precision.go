package plot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/metrics"
)

// PrecisionRecall draws precision against recall, with the average precision: for
// the positive one of two classes, or else for each class or label against the rest. Of
// more than twelve, it draws those with the lowest average.
func PrecisionRecall(model *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("Precision and recall", options)
	e, err := s.evaluate("a precision-recall curve", model, set, data.Classify, data.Multilabel)
	if err != nil {
		return nil, err
	}
	note, names, outcome := e.againstTheRest(model)
	var lines []series
	var shortfalls []float64
	for class, name := range names {
		positive, scores := outcome(class)
		if !slices.Contains(positive, true) {
			continue
		}
		curve, err := metrics.NewPrecisionRecall(positive, scores)
		if err != nil {
			return nil, err
		}
		lines = append(lines, series{label: name, detail: fmt.Sprintf("AP %.4f", curve.AveragePrecision), points: staircase(curve)})
		shortfalls = append(shortfalls, 1-curve.AveragePrecision)
	}
	if len(lines) == 0 {
		return nil, errors.New("a precision-recall curve needs rows of the positive class; use data that has some")
	}
	if absent := len(names) - len(lines); absent > 0 {
		note += fmt.Sprintf("; left out, being in no row: %d", absent)
	}
	lines, note = worstCurves(lines, shortfalls, note, "average precision")
	unit := span{0, 1, true}
	return lineChart(s.title, note, newAxes(newAxis("Recall", unit, 0.02), newAxis("Precision", unit, 0.02), 480, 480), lines, ""), nil
}

// staircase returns the steps whose area is the average precision. Joining the
// points directly would claim precisions that no threshold gives.
func staircase(curve *metrics.PrecisionRecall) (points []point) {
	for i := range curve.Thresholds {
		points = append(points, point{curve.Recall[i], curve.Precision[i]}, point{curve.Recall[i+1], curve.Precision[i]})
	}
	return points
}
