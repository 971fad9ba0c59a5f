package plot

import (
	"fmt"
	"math"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
)

// Residuals draws a regression's true values against its predictions, and beside
// them the residuals, true − predicted. Of more than 2,000 rows, that many are chosen
// at random; of more than four targets, the first four are drawn.
func Residuals(model *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("Residuals", options)
	if model == nil {
		return nil, errNoModel
	}
	if model.Task() != data.Regress {
		return nil, fmt.Errorf("residuals need a model that predicts numbers, but this one's task is %q; draw its ROC curve or its mistakes", model.Task())
	}
	e, err := model.Score(set)
	if err != nil {
		return nil, err
	}
	names := model.Targets()
	if len(names) != model.Outputs() {
		names = numbered("y", model.Outputs())
	}
	rows, drawn := sample(e.Rows, maxPoints, s.seed), names[:min(len(names), 4)]
	note := plaintext.Counted(e.Rows, "row") + "; RMSE " + number(e.RMSE, 4) + "; on the dotted lines the prediction is exact"
	if len(rows) < e.Rows {
		note += "; " + plaintext.Thousands(len(rows)) + " rows are drawn"
	}
	if len(drawn) < len(names) {
		note += fmt.Sprintf("; the first %d of %s", len(drawn), plaintext.Counted(len(names), "target"))
	}
	var panels []dotPanel
	right := 0.0
	for target, name := range drawn {
		pairs := make([]point, len(rows))
		for i, row := range rows {
			pairs[i] = point{e.Predictions[row].Values[target], e.Targets[row*len(names)+target]}
		}
		fit, residuals := residualPanels(name, pairs, float64(target)*(panelSide+xAxisHeight+margin))
		panels, right = append(panels, fit, residuals), max(right, residuals.axes.area.right())
	}
	return newFigure(s.title, note, right+margin, panels[len(panels)-1].axes.area.bottom()+xAxisHeight, func(c canvas) {
		for _, panel := range panels {
			panel.draw(c)
		}
	}), nil
}

const panelSide = 360

// A dotPanel is values, and a line that they would ideally lie on.
type dotPanel struct {
	axes   axes
	values []point
	ideal  [2]point
}

// residualPanels takes pairs of a prediction and a true value.
func residualPanels(name string, pairs []point, down float64) (fit, residuals dotPanel) {
	var values, errors span
	for _, p := range pairs {
		if residual := p.y - p.x; finite(residual) {
			values.add(p.x)
			values.add(p.y)
			errors.add(residual)
			errors.add(-residual)
			fit.values, residuals.values = append(fit.values, p), append(residuals.values, point{p.x, residual})
		}
	}
	x := newAxis("Predicted "+name, values, 0.04)
	fit.axes = newAxes(x, newAxis("True "+name, values, 0.04), panelSide, panelSide).moved(0, down)
	residuals.axes = newAxes(x, newAxis("True − predicted", errors, 0.04), panelSide, panelSide).moved(fit.axes.area.right(), down)
	fit.ideal, residuals.ideal = [2]point{{x.low, x.low}, {x.high, x.high}}, [2]point{{x.low, 0}, {x.high, 0}}
	return fit, residuals
}

func (p dotPanel) draw(c canvas) {
	p.axes.draw(c, gridPen)
	places := make([]point, len(p.values))
	for i, value := range p.values {
		places[i] = p.axes.at(value)
	}
	c.discs(blue, pen{}, min(max(45/math.Sqrt(float64(len(places))), 1.3), 5), places...)
	c.line(pen{red, 1.5, []float64{3, 3}}, p.axes.at(p.ideal[0]), p.axes.at(p.ideal[1]))
}
