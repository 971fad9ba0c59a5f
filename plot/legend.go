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

// A legend lists entries in columns to the right of an area.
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
)

func newLegend(beside rect, entries []entry) legend {
	l := legend{corner: point{beside.right() + 20, beside.y}, entries: slices.Clone(entries)}
	rows := int(beside.height / legendRow)
	if room := legendColumns*rows - 1; len(entries) > room+1 {
		l.entries = append(l.entries[:room], entry{label: "and " + plaintext.Thousands(len(entries)-room) + " more"})
	}
	columns := max(1, (len(l.entries)+rows-1)/rows)
	l.rows = max(1, (len(l.entries)+columns-1)/columns)
	detailWidth := 0.0
	for i, e := range l.entries {
		l.entries[i].label = labelFont.fit(e.label, maxLabelWidth)
		l.labelWidth = max(l.labelWidth, labelFont.width(l.entries[i].label)+12)
		detailWidth = max(detailWidth, noteFont.width(e.detail))
	}
	l.columnWidth = legendKey + l.labelWidth + detailWidth
	return l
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
