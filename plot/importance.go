package plot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/study"
)

// Importance draws what [study.Importance] found: for each column a bar for the rise
// in loss, with a whisker of one standard deviation. It draws the first twenty. If the
// model reads images, or with [ImageSize], it shades every pixel instead.
func Importance(m *mlp.Model, columns []study.ColumnImportance, options ...Option) (*Figure, error) {
	s := configure("Importance by column", options)
	if m == nil {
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
	known, isImage := m.Image()
	if !isImage && s.height == 0 {
		return flexible(func(width float64) *Figure { return importanceBars(s.title, columns, width) }), nil
	}
	pixels := pixelNames(m)
	if s.height*s.width == len(m.Columns()) { // the others were no pixels
		pixels = m.Columns()
	}
	shape, err := s.imageShape(known, len(pixels))
	if err != nil {
		return nil, err
	}
	return flexible(func(width float64) *Figure { return importanceMap(s.title, shape, pixels, columns, width) }), nil
}

// pixelNames names the columns that make a model's image: all but those that the user dropped.
// One that training left out, such as a constant, is "".
func pixelNames(m *mlp.Model) []string {
	parts := model.Of(m)
	pixels := make([]string, parts.Inputs.SetColumns)
	for _, c := range parts.Inputs.Columns {
		pixels[c.Index] = c.Name
	}
	if parts.Choices == nil {
		return pixels
	}
	for _, choice := range slices.Backward(parts.Choices.Columns) {
		if choice.Drop && choice.Index < len(pixels) {
			pixels = slices.Delete(pixels, choice.Index, choice.Index+1)
		}
	}
	return pixels
}

func importanceMap(title string, shape data.Image, pixels []string, columns []study.ColumnImportance, width float64) *Figure {
	rises, largest := map[string]float64{}, 0.0
	for _, column := range columns {
		rises[column.Column], largest = column.Loss.Mean, max(largest, column.Loss.Mean)
	}
	values := make([]float64, len(pixels))
	for i, name := range pixels {
		values[i] = rises[name]
	}
	largest = cmp.Or(largest, 1)
	const keyWidth = 140
	zoom := min(360, width-2*margin-keyWidth) / float64(max(shape.Height, shape.Width))
	area := rect{margin, bodyTop, zoom * float64(shape.Width), max(zoom*float64(shape.Height), 80)}
	img, key := paint(values, shape, 0, largest, blues), colourBar{area, blues, "Rise in loss", []string{"0", number(largest, 3)}}
	return newFigure(title, "The rise in loss when a pixel is shuffled among the images", key.right(), area.bottom(), func(c canvas) {
		c.pixels(area, img)
		c.polygons(nil, framePen, area.corners())
		key.draw(c)
	})
}

func importanceBars(title string, columns []study.ColumnImportance, width float64) *Figure {
	const lineHeight, mostBarWidth, leastBarWidth = 26, 420, 80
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
		names, figures = append(names, column.Column), append(figures, number(loss.Mean, 3))
		losses = append(losses, loss)
	}
	scale := newAxis("", rises, 0.01)
	room := width - 2*margin - 24 - noteFont.widest(figures) - 1 // for the names and the bars
	names = labelFont.fitAll(names, min(maxLabelWidth, room-leastBarWidth))
	area := rect{margin + labelFont.widest(names) + 12, bodyTop, min(mostBarWidth, room-labelFont.widest(names)), lineHeight * float64(len(shown))}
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
