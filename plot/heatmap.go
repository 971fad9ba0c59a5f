package plot

import (
	"image/color"
	"math"
)

// A heatMap is a table of coloured cells.
type heatMap struct {
	rowTitle, columnTitle string
	rows, columns         []string
	shade                 func(row, column int) float64 // a place on the bar's ramp
	text                  func(row, column int) string  // nil for none
	bar                   colourBar
}

// heatMapEdge is the room left of the rows' labels.
const heatMapEdge = margin + 34

// labelRoom is the most that a heat map's labels take of a width.
func labelRoom(width float64) float64 { return min(maxLabelWidth, max(100, width/7)) }

// figure leaves out the colour bar if there is no room for it.
func (h heatMap) figure(title, note string, width float64) *Figure {
	h.rows, h.columns = labelFont.fitAll(h.rows, labelRoom(width)), labelFont.fitAll(h.columns, labelRoom(width))
	left := heatMapEdge + labelFont.widest(h.rows)
	side := h.cellSide(width - margin - left - 1)
	area := rect{left, bodyTop, side * float64(len(h.columns)), side * float64(len(h.rows))}
	columnFont, labelsHeight := labelFont.centred(), 20.0
	if widest := labelFont.widest(h.columns); widest > side-4 {
		columnFont, labelsHeight = labelFont.flushRight().turned(45), 20+widest/math.Sqrt2
		area.x = max(area.x, margin+labelsHeight-side/2)
	}
	area.x = math.Ceil(area.x)
	h.bar.beside = area
	h.bar.beside.height = max(area.height, 140)
	right, bottom := area.right(), area.bottom()+labelsHeight+28
	hasBar := h.bar.right()+margin <= width
	if hasBar {
		right, bottom = h.bar.right(), max(bottom, h.bar.area().bottom())
	}
	return newFigure(title, note, right, bottom, func(c canvas) {
		h.drawCells(c, area, side)
		if h.text != nil {
			h.drawText(c, area, side)
		}
		for i, label := range h.rows {
			c.text(labelFont.flushRight(), point{area.x - 8, area.y + (float64(i)+0.5)*side}, label)
		}
		for j, label := range h.columns {
			c.text(columnFont, point{area.x + (float64(j)+0.5)*side, area.bottom() + 13}, label)
		}
		c.text(axisFont.centred().turned(90), point{margin + 7, area.centre().y}, h.rowTitle)
		c.text(axisFont.centred(), point{area.centre().x, area.bottom() + labelsHeight + 20}, h.columnTitle)
		if hasBar {
			h.bar.draw(c)
		}
	})
}

// leastCellSide holds a line of text.
const leastCellSide = 22

// cellSide fills about 480 units, or more if labels or the cells' text need it, but no more than the room.
func (h heatMap) cellSide(room float64) float64 {
	side := min(max(480/float64(max(len(h.rows), len(h.columns))), leastCellSide), 120)
	if h.text != nil {
		for i := range h.rows {
			for j := range h.columns {
				side = max(side, labelFont.width(h.text(i, j))+6)
			}
		}
	}
	return min(math.Ceil(side), math.Floor(room/float64(len(h.columns))))
}

func (h heatMap) colour(row, column int) color.RGBA { return h.bar.colours.at(h.shade(row, column)) }

func (h heatMap) drawCells(c canvas, area rect, side float64) {
	cells := map[color.RGBA][][]point{}
	var colours []color.RGBA
	for i := range h.rows {
		for j := range h.columns {
			if fill := h.colour(i, j); fill != paper {
				if cells[fill] == nil {
					colours = append(colours, fill)
				}
				cells[fill] = append(cells[fill], rect{area.x + float64(j)*side, area.y + float64(i)*side, side, side}.corners())
			}
		}
	}
	for _, fill := range colours {
		c.polygons(fill, pen{}, cells[fill]...)
	}
	for i := 1.0; i < float64(len(h.rows)); i++ {
		c.line(gridPen, point{area.x, area.y + i*side}, point{area.right(), area.y + i*side})
	}
	for j := 1.0; j < float64(len(h.columns)); j++ {
		c.line(gridPen, point{area.x + j*side, area.y}, point{area.x + j*side, area.bottom()})
	}
	c.polygons(nil, framePen, area.corners())
}

func (h heatMap) drawText(c canvas, area rect, side float64) {
	f := labelFont.centred()
	if side > 80 {
		f.size = titleFont.size
	}
	for i := range h.rows {
		for j := range h.columns {
			if text := h.text(i, j); text != "" {
				c.text(f.in(legibleOn(h.colour(i, j))), point{area.x + (float64(j)+0.5)*side, area.y + (float64(i)+0.5)*side}, text)
			}
		}
	}
}
