package plot

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/study"
)

// Dependence draws what [study.PartialDependence] found, for the class, label or target that
// of names. If that is "", it draws the positive one of two classes, the first ten of more
// or of labels, or the first target.
func Dependence(m *mlp.Model, d *study.Dependence, of string, options ...Option) (*Figure, error) {
	if m == nil {
		return nil, errNoModel
	}
	if d == nil || len(d.Cells) == 0 || len(d.Means) == 0 || len(d.Means) != len(d.Outputs) {
		return nil, errors.New("there is no dependence to draw")
	}
	from, to := 0, min(len(d.Outputs), len(palette))
	if of = cmp.Or(of, m.Positive()); of != "" && len(d.Outputs) > 1 {
		if from = slices.Index(d.Outputs, of); from < 0 {
			return nil, message.New("%v is %s, but the model predicts %s", message.ExplainOf, message.Quote(of), message.QuoteList(d.Outputs))
		}
	}
	if of != "" || m.Task() == data.Regress {
		to = from + 1
	}
	var lines []series
	var means span
	for j := from; j < to; j++ {
		line := series{label: cmp.Or(d.Outputs[j], "prediction"), style: j - from, marked: to-from > 1}
		for i, mean := range d.Means[j] {
			means.add(mean)
			line.points = append(line.points, point{positionOf(d, i), mean})
		}
		lines = append(lines, line)
	}
	label := "Mean prediction"
	if model.Of(m).HasProbabilities() {
		label = "Mean probability"
	}
	s := configure("How the prediction moves with "+d.Column, options)
	note := "The mean over " + plaintext.Counted(d.Rows, "row") + ", each given the same value in this column"
	if d.Numbers == nil {
		return dotChart(s.title, note, newAxis(label, means, 0.08), d.Cells, lines), nil
	}
	var positions span
	for _, p := range lines[0].points {
		positions.add(p.x)
	}
	a := newAxes(newAxis(d.Column, positions, 0.02), newAxis(label, means, 0.08), 560, 360)
	f := lineChart(s.title, note+"; the ticks mark its quantiles", a, lines, "")
	chart := f.body
	f.body = func(c canvas) {
		chart(c)
		for _, p := range lines[0].points {
			c.line(framePen, point{a.at(p).x, a.area.bottom()}, point{a.at(p).x, a.area.bottom() - 8})
		}
	}
	return f, nil
}

// positionOf returns a number itself, a date in years, or a category's place.
func positionOf(d *study.Dependence, i int) float64 {
	const year = 365.2425 * 24 * 60 * 60
	switch {
	case d.Numbers == nil:
		return float64(i)
	case d.Kind == data.KindDate:
		return 1970 + d.Numbers[i]/year
	}
	return d.Numbers[i]
}

// dotChart has a line for each category, on which each series has a marker at its point's y.
func dotChart(title, note string, scale axis, categories []string, lines []series) *Figure {
	const lineHeight, width = 26, 420
	names := labelFont.fitAll(categories, maxLabelWidth)
	area := rect{margin + labelFont.widest(names) + 12, bodyTop, width, lineHeight * float64(len(names))}
	var entries []entry
	for _, s := range lines {
		entries = append(entries, entry{label: s.label, key: func(c canvas, at point) { drawMarkers(c, s.style, 5, at) }})
	}
	key := newLegend(rect{area.x, area.y, area.width, max(area.height, lineHeight*float64(len(lines)))}, entries)
	return newFigure(title, note, key.right(), max(area.bottom()+xAxisHeight, area.y+lineHeight*float64(len(lines))), func(c canvas) {
		drawScale(c, scale, area)
		c.text(axisFont.centred(), point{area.centre().x, area.bottom() + 38}, scale.label)
		for i, name := range names {
			y := area.y + lineHeight*(float64(i)+0.5)
			c.line(gridPen, point{area.x, y}, point{area.right(), y})
			c.text(labelFont.flushRight(), point{area.x - 10, y}, name)
			for _, s := range lines {
				drawMarkers(c, s.style, 5, point{area.x + scale.share(s.points[i].y)*area.width, y})
			}
		}
		key.draw(c)
	})
}

// drawScale draws upright grid lines over an area, and their values under it.
func drawScale(c canvas, scale axis, area rect) {
	_, labels := scale.ticks(maxTicks)
	ticks, labels := scale.ticks(min(maxTicks, area.width/(labelFont.widest(labels)+24)))
	for i, tick := range ticks {
		x := area.x + scale.share(tick)*area.width
		c.line(gridPen, point{x, area.y}, point{x, area.bottom()})
		c.text(noteFont.centred(), point{x, area.bottom() + 12}, labels[i])
	}
}
