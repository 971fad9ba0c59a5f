package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/metrics"
)

// ROC draws ROC curves with their areas: that of the second of two classes, or
// else of each class or label against the rest. Of more than twelve, it draws
// those with the lowest area.
func ROC(model *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("ROC curve", options)
	e, err := s.evaluate("an ROC curve", model, set, data.Classify, data.Multilabel)
	if err != nil {
		return nil, err
	}
	first, classes := 0, len(model.Classes())
	multilabel := model.Task() == data.Multilabel
	note := counted(e.Rows, "row") + "; each against the rest"
	if classes == 2 && !multilabel {
		first, note = 1, counted(e.Rows, "row")+"; the positive class is "+e.names[1]
	}
	positive, scores := make([]bool, e.Rows), make([]float64, e.Rows)
	return rocFigure(s.title, note, e.names[first:classes], func(class int) ([]bool, []float64) {
		class += first
		for i, p := range e.Predictions {
			scores[i] = support(p, class)
			if multilabel {
				positive[i] = e.Targets[i*classes+class] == 1
			} else {
				positive[i] = e.Truth[i] == class
			}
		}
		return positive, scores
	})
}

const maxROCCurves = 12

// rocFigure draws a curve for each name; outcome gives, for each row, whether it
// has that class and how strongly the model speaks for it.
func rocFigure(title, note string, names []string, outcome func(class int) ([]bool, []float64)) (*Figure, error) {
	var lines []series
	var shortfalls []float64
	for class, name := range names {
		roc, err := metrics.NewROC(outcome(class))
		if err != nil {
			return nil, err
		}
		if math.IsNaN(roc.AUC) {
			continue
		}
		s := series{label: name, detail: fmt.Sprintf("AUC %.4f", roc.AUC)}
		for i, x := range roc.FalsePositiveRate {
			s.points = append(s.points, point{x, roc.TruePositiveRate[i]})
		}
		lines, shortfalls = append(lines, s), append(shortfalls, 1-roc.AUC)
	}
	if len(lines) == 0 {
		return nil, errors.New("an ROC curve needs rows both with and without a class; use data with at least two of the model's classes")
	}
	if absent := len(names) - len(lines); absent > 0 {
		note += fmt.Sprintf("; left out, being in every row or in none: %d", absent)
	}
	kept := highest(shortfalls, maxROCCurves)
	slices.Sort(kept)
	if len(kept) < len(lines) {
		note += fmt.Sprintf("; the %d of %s with the lowest AUC", len(kept), grouped(len(lines)))
	}
	for style, i := range kept {
		lines[style] = lines[i]
		lines[style].style, lines[style].dashes = style, [][]float64{nil, dashed, {2, 2}}[style%3]
	}
	unit := span{0, 1, true}
	a := newAxes(newAxis("False positive rate", unit, 0.02), newAxis("True positive rate", unit, 0.02), 480, 480)
	return lineChart(title, note, a, lines[:len(kept)], "chance"), nil
}
