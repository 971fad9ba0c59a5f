package plot

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/plaintext"
)

// A scatter is rows with two inputs and a class each.
type scatter struct {
	xLabel, yLabel string
	points         []point // a coordinate may be missing, as NaN
	classes        []int   // indices into names
	names          []string
}

// More points than this would hide the regions.
const maxPoints = 2000

// figure draws the points over the regions that classify gives.
func (s scatter) figure(title, note string, classify classifier, seed uint64) (*Figure, error) {
	var xs, ys span
	var complete []int
	for i, p := range s.points {
		if finite(p.x) && finite(p.y) {
			xs.add(p.x)
			ys.add(p.y)
			complete = append(complete, i)
		}
	}
	if len(complete) == 0 {
		return nil, errors.New("no row has a number for both inputs, so there is nothing to draw")
	}
	rows := sample(len(complete), maxPoints, seed)
	for i, row := range rows {
		rows[i] = complete[row]
	}
	if len(rows) < len(s.points) {
		note += fmt.Sprintf("; %s are drawn", plaintext.Thousands(len(rows)))
	}
	padding := 0.06 + 0.6/float64(len(rows)+1)
	a := newAxes(newAxis(s.xLabel, xs, padding), newAxis(s.yLabel, ys, padding), regionSide, regionSide)
	found, err := findRegions(a.x, a.y, classify)
	if err != nil {
		return nil, err
	}
	img := found.image()
	radius := min(max(62/math.Sqrt(float64(len(rows))), 2.8), 9)
	return chart(title, note, a, s.entries(), func(c canvas, a axes) {
		c.pixels(a.area, img)
		a.draw(c, pen{})
		for _, layer := range s.layers(a, rows) {
			for _, class := range slices.Sorted(maps.Keys(layer)) {
				drawMarkers(c, class, radius*math.Sqrt(a.area.width/regionSide), layer[class]...)
			}
		}
	}), nil
}

// layers groups canvas positions by class, a few rows at a time, so that no
// class lies on top of all the others.
func (s scatter) layers(a axes, rows []int) (layers []map[int][]point) {
	for chunk := range slices.Chunk(rows, 100) {
		layer := map[int][]point{}
		for _, i := range chunk {
			layer[s.classes[i]] = append(layer[s.classes[i]], a.at(s.points[i]))
		}
		layers = append(layers, layer)
	}
	return layers
}

func (s scatter) entries() []entry {
	entries := []entry{{label: "Class"}}
	for class, name := range s.names {
		entries = append(entries, entry{label: name, key: func(c canvas, at point) {
			c.polygons(tintOf(class), pen{}, rect{at.x - 15, at.y - 9, 30, 18}.corners())
			drawMarkers(c, class, 4.5, at)
		}})
	}
	return entries
}
