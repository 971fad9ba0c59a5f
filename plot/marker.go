package plot

import "math"

// shapes are the markers, of about equal area; nil is a disc. Their number has
// no factor in common with the palette's, so 70 classes all look different.
var shapes = [][]point{
	nil,
	{{0, -1.4}, {1.25, 0.85}, {-1.25, 0.85}},
	{{-0.88, -0.88}, {0.88, -0.88}, {0.88, 0.88}, {-0.88, 0.88}},
	{{0, -1.3}, {1.2, 0}, {0, 1.3}, {-1.2, 0}},
	star(4, 1.45, 0.55, math.Pi/4),
	{{0, 1.4}, {1.25, -0.85}, {-1.25, -0.85}},
	star(5, 1.5, 0.68, 0),
}

func star(tips int, outer, inner, turn float64) []point {
	corners := make([]point, 2*tips)
	for i := range corners {
		radius := [2]float64{outer, inner}[i%2]
		sin, cos := math.Sincos(turn + float64(i)*math.Pi/float64(tips))
		corners[i] = point{radius * sin, -radius * cos}
	}
	return corners
}

// drawMarkers draws the marker of a class or a series at each place.
func drawMarkers(c canvas, style int, radius float64, places ...point) {
	fill := colourOf(style)
	outline := pen{colour: mix(fill, ink, 0.55), width: min(radius/6, 1)}
	shape := shapes[style%len(shapes)]
	if shape == nil {
		c.discs(fill, outline, radius, places...)
		return
	}
	polygons := make([][]point, len(places))
	for i, at := range places {
		for _, corner := range shape {
			polygons[i] = append(polygons[i], point{at.x + radius*corner.x, at.y + radius*corner.y})
		}
	}
	c.polygons(fill, outline, polygons...)
}
