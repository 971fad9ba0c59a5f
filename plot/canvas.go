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
