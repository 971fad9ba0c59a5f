package plot

import (
	"errors"
	"fmt"

	"github.com/mlp/mlp/study"
)

// Importance draws what [study.Importance] found: for each column a bar for the rise
// in loss, with a whisker of one standard deviation. It draws the first twenty.
func Importance(columns []study.ColumnImportance, options ...Option) (*Figure, error) {
	const lineHeight, barWidth = 26, 420
	s := configure("Importance by column", options)
	if len(columns) == 0 {
		return nil, errors.New("there are no columns to draw")
	}
	shown := columns[:min(len(columns), 20)]
	note := "The rise in loss when a column is shuffled, ± one standard deviation"
	if len(shown) < len(columns) {
		note += fmt.Sprintf("; the first %d of %s", len(shown), grouped(len(columns)))
	}
	rises := span{filled: true}
	var names, figures []string
	var losses []study.Summary
	for _, column := range shown {
		loss := column.Loss
		if !finite(loss.Mean + loss.Deviation) {
			return nil, fmt.Errorf("the importance of %q is not a finite number, so it cannot be drawn; check that column for extreme values", column.Column)
		}
		rises.add(loss.Mean - loss.Deviation)
		rises.add(loss.Mean + loss.Deviation)
		names, figures = append(names, labelFont.fit(column.Column, maxLabelWidth)), append(figures, number(loss.Mean, 3))
		losses = append(losses, loss)
	}
	scale := newAxis("", rises, 0.01)
	area := rect{margin + labelFont.widest(names) + 12, bodyTop, barWidth, lineHeight * float64(len(shown))}
	x := func(rise float64) float64 { return area.x + scale.share(rise)*area.width }
	return newFigure(s.title, note, area.right()+12+noteFont.widest(figures), area.bottom(), func(c canvas) {
		for i, loss := range losses {
			y := area.y + lineHeight*(float64(i)+0.5)
			c.line(gridPen, point{area.x, y}, point{area.right(), y})
			c.text(labelFont.flushRight(), point{area.x - 10, y}, names[i])
			c.polygons(blue, pen{}, rect{x(0), y - 8, x(loss.Mean) - x(0), 16}.corners())
			c.line(pen{colour: ink, width: 1.5}, point{x(loss.Mean - loss.Deviation), y}, point{x(loss.Mean + loss.Deviation), y})
			c.text(noteFont, point{area.right() + 12, y}, figures[i])
		}
		c.line(framePen, point{x(0), area.y}, point{x(0), area.bottom()})
	}), nil
}
