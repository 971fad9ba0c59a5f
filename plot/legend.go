package plot

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/plaintext"
)

// An entry is one line of a legend. key draws its sample around a point;
// without one, the line is a heading or a remark.
type entry struct {
	label, detail string
	key           func(canvas, point)
}

// A legend lists entries in columns.
type legend struct {
	corner                  point
	entries                 []entry
	rows                    int
	labelWidth, columnWidth float64
}

const (
	legendRow     = 22
	legendKey     = 38
	legendColumns = 3
	legendGap     = 12 // after a label
)

// newLegend stands to the right of an area.
func newLegend(beside rect, entries []entry) legend {
	return legendAt(point{beside.right() + 20, beside.y}, entries, int(beside.height/legendRow), legendColumns, unbounded)
}

// legendAt has at most so many rows and columns, each within a width.
func legendAt(corner point, entries []entry, rows, columns int, width float64) legend {
	l := legend{corner: corner, entries: slices.Clone(entries)}
	if room := columns*rows - 1; len(entries) > room+1 {
		l.entries = append(l.entries[:room], entry{label: "and " + plaintext.Thousands(len(entries)-room) + " more"})
	}
	columns = max(1, (len(l.entries)+rows-1)/rows)
	l.rows = max(1, (len(l.entries)+columns-1)/columns)
	var labels []string
	detailWidth := 0.0
	for _, e := range l.entries {
		labels, detailWidth = append(labels, e.label), max(detailWidth, noteFont.width(e.detail))
	}
	labels = labelFont.fitAll(labels, min(maxLabelWidth, width-legendKey-legendGap-detailWidth))
	for i, label := range labels {
		l.entries[i].label = label
	}
	l.labelWidth = labelFont.widest(labels) + legendGap
	l.columnWidth = legendKey + l.labelWidth + detailWidth
	return l
}

// chart returns a figure of axes and their legend. Where the two do not fit side by side, the
// legend goes below, and the axes shrink if they must. content draws the axes too.
func chart(title, note string, a axes, entries []entry, content func(canvas, axes)) *Figure {
	const mostRowsBelow = 16
	return flexible(func(width float64) *Figure {
		a, key := a, newLegend(a.area, entries)
		right, bottom := key.right(), a.area.bottom()+xAxisHeight
		if right+margin > width {
			side := min(a.area.width, width-a.area.x-margin-tickOverhang)
			a = newAxes(a.x, a.y, side, min(a.area.height, side))
			key = legendAt(point{margin, a.area.bottom() + xAxisHeight + 6}, entries, mostRowsBelow, 1, width-2*margin)
			right, bottom = max(a.area.right()+tickOverhang, key.right()), key.corner.y+legendRow*float64(key.rows)
		}
		return newFigure(title, note, right, bottom, func(c canvas) {
			content(c, a)
			key.draw(c)
		})
	})
}

func (l legend) right() float64 {
	return l.corner.x + math.Ceil(float64(len(l.entries))/float64(l.rows))*l.columnWidth
}

func (l legend) draw(c canvas) {
	for i, e := range l.entries {
		x, y := l.corner.x+float64(i/l.rows)*l.columnWidth, l.corner.y+(float64(i%l.rows)+0.5)*legendRow
		if e.key == nil {
			c.text(noteFont, point{x, y}, e.label)
			continue
		}
		e.key(c, point{x + 15, y})
		c.text(labelFont, point{x + legendKey, y}, e.label)
		if e.detail != "" {
			c.text(noteFont, point{x + legendKey + l.labelWidth, y}, e.detail)
		}
	}
}

// A colourBar explains a ramp, to the right of an area.
type colourBar struct {
	beside  rect
	colours ramp
	label   string
	ticks   []string // evenly spaced, from the bottom
}

func (b colourBar) area() rect {
	return rect{b.beside.right() + 24, b.beside.y, 14, min(b.beside.height, 320)}
}

func (b colourBar) right() float64 { return b.area().right() + 30 + labelFont.widest(b.ticks) }

func (b colourBar) draw(c canvas) {
	img := b.colours.image(1, rampSteps+1)
	for y := range img.Pix {
		img.Pix[y] = uint8(rampSteps - y)
	}
	r := b.area()
	c.pixels(r, img)
	c.polygons(nil, framePen, r.corners())
	for i, tick := range b.ticks {
		c.text(labelFont, point{r.right() + 6, r.bottom() - r.height*float64(i)/float64(len(b.ticks)-1)}, tick)
	}
	c.text(noteFont.centred().turned(90), point{b.right() - 7, r.centre().y}, b.label)
}
