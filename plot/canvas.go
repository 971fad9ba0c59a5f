package plot

import (
	"image"
	"image/color"
)

// A canvas is what pictures are drawn on. Its unit is an SVG pixel, and y grows
// downwards.
type canvas interface {
	line(p pen, points ...point)
	polygons(fill color.Color, outline pen, corners ...[]point)
	discs(fill color.Color, outline pen, radius float64, centres ...point)
	// text draws one line, centred vertically on at. Users' text must have been
	// through [font.fit].
	text(f font, at point, text string)
	// pixels stretches img over r without smoothing.
	pixels(r rect, img *image.Paletted)
}

// lowered draws on a canvas, so much further down.
type lowered struct {
	canvas
	by float64
}

func (l lowered) all(points []point) []point {
	moved := make([]point, len(points))
	for i, p := range points {
		moved[i] = point{p.x, p.y + l.by}
	}
	return moved
}

func (l lowered) line(p pen, points ...point) { l.canvas.line(p, l.all(points)...) }

func (l lowered) polygons(fill color.Color, outline pen, corners ...[]point) {
	moved := make([][]point, len(corners))
	for i, polygon := range corners {
		moved[i] = l.all(polygon)
	}
	l.canvas.polygons(fill, outline, moved...)
}

func (l lowered) discs(fill color.Color, outline pen, radius float64, centres ...point) {
	l.canvas.discs(fill, outline, radius, l.all(centres)...)
}

func (l lowered) text(f font, at point, text string) {
	l.canvas.text(f, point{at.x, at.y + l.by}, text)
}

func (l lowered) pixels(r rect, img *image.Paletted) {
	l.canvas.pixels(rect{r.x, r.y + l.by, r.width, r.height}, img)
}

// A pen draws lines. The zero pen draws nothing.
type pen struct {
	colour color.Color
	width  float64
	dashes []float64
}

type point struct{ x, y float64 }

// towards returns the point a share t of the way from p to q.
func (p point) towards(q point, t float64) point {
	return point{p.x + t*(q.x-p.x), p.y + t*(q.y-p.y)}
}

type rect struct{ x, y, width, height float64 }

func (r rect) right() float64  { return r.x + r.width }
func (r rect) bottom() float64 { return r.y + r.height }
func (r rect) centre() point   { return point{r.x + r.width/2, r.y + r.height/2} }

func (r rect) corners() []point {
	return []point{{r.x, r.y}, {r.right(), r.y}, {r.right(), r.bottom()}, {r.x, r.bottom()}}
}
