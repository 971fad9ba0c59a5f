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
	note := plaintext.Counted(e.Rows, "row")
	if len(names) == 1 { // several may be in different units
		note += "; RMSE " + number(e.RMSE, 4)
	}
	note += "; on the dotted lines the prediction is exact"
	if len(rows) < e.Rows {
		note += "; " + plaintext.Thousands(len(rows)) + " rows are drawn"
	}
	if len(drawn) < len(names) {
		note += fmt.Sprintf("; the first %d of %s", len(drawn), plaintext.Counted(len(names), "target"))
	}
	pairs := make([][]point, len(drawn))
	for target := range drawn {
		for _, row := range rows {
			pairs[target] = append(pairs[target], point{e.Predictions[row].Values[target], e.Targets[row*len(names)+target]})
		}
	}
	return flexible(func(width float64) *Figure { return residualFigure(s.title, note, drawn, pairs, width) }), nil
}

// residualFigure sets each target's two panels side by side or, if they would be too narrow, one under the other.
func residualFigure(title, note string, names []string, pairs [][]point, width float64) *Figure {
	const panelSide, leastSide, pageHeight = 360, 240, 800
	columns, height := 2.0, float64(panelSide)
	if width < 2*(leastSide+5*margin) {
		columns, height = 1, leastSide
	} else if width < unbounded {
		height = min(panelSide, pageHeight/float64(len(names)))
	}
	var panels []dotPanel
	var right, down float64
	room := (width - 2*margin) / columns
	for target, name := range axisFont.fitAll(names, min(height, room-5*margin)-axisFont.width("Predicted ")) {
		left := 0.0
		for i, panel := range residualPanels(name, pairs[target]) {
			x, y := panel.axes.x, panel.axes.y
			side := min(panelSide, room-newAxes(x, y, panelSide, height).area.x)
			panel.axes = newAxes(x, y, side, height).moved(left, down)
			panels, right = append(panels, panel), max(right, panel.axes.area.right())
			if left = panel.axes.area.right(); i == 1 || columns == 1 {
				left, down = 0, down+height+xAxisHeight+margin
			}
		}
	}
	return newFigure(title, note, right+margin, bodyTop+down-margin, func(c canvas) {
		for _, panel := range panels {
			panel.draw(c)
		}
	})
}

// A dotPanel is values, and a line that they would ideally lie on.
type dotPanel struct {
	axes   axes
	values []point
	ideal  [2]point
}

// residualPanels takes pairs of a prediction and a true value. Its axes have no area yet.
func residualPanels(name string, pairs []point) [2]dotPanel {
	var fit, residuals dotPanel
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
	fit.axes, residuals.axes = axes{x: x, y: newAxis("True "+name, values, 0.04)}, axes{x: x, y: newAxis("True − predicted", errors, 0.04)}
	fit.ideal, residuals.ideal = [2]point{{x.low, x.low}, {x.high, x.high}}, [2]point{{x.low, 0}, {x.high, 0}}
	return [2]dotPanel{fit, residuals}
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
