package plot

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/ranking"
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
	rivals, note := e.rivals(model, criterion{"average precision", "in no row", func(r ranking.Result) float64 {
		return cmp.Or(r.AveragePrecision, math.NaN())
	}})
	if len(rivals) == 0 {
		return nil, errors.New("a precision-recall curve needs rows of the positive class; use data that has some")
	}
	var lines []series
	for _, r := range rivals {
		curve, err := metrics.NewPrecisionRecall(r.positive, r.scores)
		if err != nil {
			return nil, err
		}
		r.detail, r.points = fmt.Sprintf("AP %.4f", curve.AveragePrecision), staircase(curve)
		lines = append(lines, r.series)
	}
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
