package plot

import "math"

// A series is one line of a chart.
type series struct {
	label, detail string
	points        []point // finite values, not canvas positions
	style         int     // picks the colour and the marker
	dashes        []float64
	marked        bool // a few markers tell it apart without colour
}

var dashed = []float64{7, 4}

func (s series) pen() pen { return pen{colourOf(s.style), 2, s.dashes} }

func (s series) key(c canvas, at point) {
	c.line(s.pen(), point{at.x - 15, at.y}, point{at.x + 15, at.y})
	if s.marked {
		drawMarkers(c, s.style, 4, at)
	}
}

func (s series) draw(c canvas, a axes) {
	// Of the points within half a pixel of each other, one is enough.
	var line []point
	for i, value := range s.points {
		p := a.at(value)
		if i == 0 || i == len(s.points)-1 || distance(p, line[len(line)-1]) > 0.5 {
			line = append(line, p)
		}
	}
	c.line(s.pen(), line...)
	if s.marked || len(line) == 1 {
		const markers = 5
		for i := len(s.points) - 1; i >= 0; i -= len(s.points)/markers + 1 {
			drawMarkers(c, s.style, 4, a.at(s.points[i]))
		}
	}
}

func distance(p, q point) float64 { return math.Hypot(p.x-q.x, p.y-q.y) }

// lineChart draws series, each of at least one point. If diagonal is not empty,
// it names a line from (0, 0) to (1, 1). Overlays are drawn last.
func lineChart(title, note string, a axes, lines []series, diagonal string, overlays ...func(canvas, axes)) *Figure {
	var entries []entry
	for _, s := range lines {
		entries = append(entries, entry{s.label, s.detail, s.key})
	}
	dotted := pen{framePen.colour, 1, []float64{2, 3}}
	if diagonal != "" {
		entries = append(entries, entry{label: diagonal, key: func(c canvas, at point) {
			c.line(dotted, point{at.x - 15, at.y}, point{at.x + 15, at.y})
		}})
	}
	return chart(title, note, a, entries, func(c canvas, a axes) {
		a.draw(c, gridPen)
		if diagonal != "" {
			c.line(dotted, a.at(point{0, 0}), a.at(point{1, 1}))
		}
		for _, s := range lines {
			s.draw(c, a)
		}
		for _, draw := range overlays {
			draw(c, a)
		}
	})
}
