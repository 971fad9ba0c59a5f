package plot

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/study"
)

// Importance draws what [study.Importance] found: for each column a bar for the rise
// in loss, with a whisker of one standard deviation. It draws the first twenty. If the
// model reads images, or with [ImageSize], it shades every pixel instead.
func Importance(model *mlp.Model, columns []study.ColumnImportance, options ...Option) (*Figure, error) {
	s := configure("Importance by column", options)
	if model == nil {
		return nil, errNoModel
	}
	if len(columns) == 0 {
		return nil, errors.New("there are no columns to draw")
	}
	for _, column := range columns {
		if !finite(column.Loss.Mean + column.Loss.Deviation) {
			return nil, fmt.Errorf("the importance of %q is not a finite number, so it cannot be drawn; check that column for extreme values", column.Column)
		}
	}
	known, isImage := model.Image()
	if !isImage && s.height == 0 {
		return importanceBars(s.title, columns), nil
	}
	shape, err := s.imageShape(known, len(model.Columns()))
	if err != nil {
		return nil, err
	}
	return importanceMap(s.title, shape, model.Columns(), columns), nil
}

func importanceMap(title string, shape data.Image, pixels []string, columns []study.ColumnImportance) *Figure {
	rises, largest := map[string]float64{}, 0.0
	for _, column := range columns {
		rises[column.Column], largest = column.Loss.Mean, max(largest, column.Loss.Mean)
	}
	values := make([]float64, len(pixels))
	for i, name := range pixels {
		values[i] = rises[name]
	}
	largest = cmp.Or(largest, 1)
	zoom := 360 / float64(max(shape.Height, shape.Width))
	area := rect{margin, bodyTop, zoom * float64(shape.Width), max(zoom*float64(shape.Height), 80)}
	img, key := paint(values, shape, 0, largest, blues), colourBar{area, blues, "Rise in loss", []string{"0", number(largest, 3)}}
	return newFigure(title, "The rise in loss when a pixel is shuffled among the images", key.right(), area.bottom(), func(c canvas) {
		c.pixels(area, img)
		c.polygons(nil, framePen, area.corners())
		key.draw(c)
	})
}

func importanceBars(title string, columns []study.ColumnImportance) *Figure {
	const lineHeight, barWidth = 26, 420
	shown := columns[:min(len(columns), 20)]
	note := "The rise in loss when a column is shuffled, ± one standard deviation"
	if len(shown) < len(columns) {
		note += fmt.Sprintf("; the first %d of %s", len(shown), plaintext.Thousands(len(columns)))
	}
	rises := span{filled: true}
	var names, figures []string
	var losses []study.Summary
	for _, column := range shown {
		loss := column.Loss
		rises.add(loss.Mean - loss.Deviation)
		rises.add(loss.Mean + loss.Deviation)
		names, figures = append(names, labelFont.fit(column.Column, maxLabelWidth)), append(figures, number(loss.Mean, 3))
		losses = append(losses, loss)
	}
	scale := newAxis("", rises, 0.01)
	area := rect{margin + labelFont.widest(names) + 12, bodyTop, barWidth, lineHeight * float64(len(shown))}
	x := func(rise float64) float64 { return area.x + scale.share(rise)*area.width }
	return newFigure(title, note, area.right()+12+noteFont.widest(figures), area.bottom(), func(c canvas) {
		for i, loss := range losses {
			y := area.y + lineHeight*(float64(i)+0.5)
			c.line(gridPen, point{area.x, y}, point{area.right(), y})
			c.text(labelFont.flushRight(), point{area.x - 10, y}, names[i])
			c.polygons(blue, pen{}, rect{x(0), y - 8, x(loss.Mean) - x(0), 16}.corners())
			c.line(pen{colour: ink, width: 1.5}, point{x(loss.Mean - loss.Deviation), y}, point{x(loss.Mean + loss.Deviation), y})
			c.text(noteFont, point{area.right() + 12, y}, figures[i])
		}
		c.line(framePen, point{x(0), area.y}, point{x(0), area.bottom()})
	})
}
