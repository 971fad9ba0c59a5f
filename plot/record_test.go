package plot

import (
	"context"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// A record is a canvas that keeps what tests look at.
type record struct {
	texts  []string
	places []point // of the texts
	images []*image.Paletted
	frames []rect // of the images
	marks  map[color.Color][]point
	lines  map[color.Color][][]point
	extent [2]span
}

func recordOf(f *Figure) *record {
	r := &record{marks: map[color.Color][]point{}, lines: map[color.Color][][]point{}}
	f.draw(r)
	return r
}

func (r *record) cover(points ...point) {
	for _, p := range points {
		if !finite(p.x) || !finite(p.y) {
			p = point{-1, -1}
		}
		r.extent[0].add(p.x)
		r.extent[1].add(p.y)
	}
}

func (r *record) line(p pen, points ...point) {
	r.lines[p.colour] = append(r.lines[p.colour], points)
	r.cover(points...)
}

func (r *record) polygons(fill color.Color, _ pen, corners ...[]point) {
	for _, polygon := range corners {
		r.marks[fill] = append(r.marks[fill], polygon[0].towards(polygon[len(polygon)/2], 0.5))
		r.cover(polygon...)
	}
}

func (r *record) discs(fill color.Color, _ pen, _ float64, centres ...point) {
	r.marks[fill] = append(r.marks[fill], centres...)
	r.cover(centres...)
}

func (r *record) text(f font, at point, text string) {
	r.texts, r.places = append(r.texts, text), append(r.places, at)
	sin, cos := math.Sincos(f.angle * math.Pi / 180)
	end := point{at.x + f.width(text)*cos, at.y - f.width(text)*sin}
	r.cover(at.towards(end, -f.anchor), at.towards(end, 1-f.anchor))
}

func (r *record) pixels(frame rect, img *image.Paletted) {
	r.images, r.frames = append(r.images, img), append(r.frames, frame)
	r.cover(frame.corners()...)
}

// says checks that each run of texts, joined by "|", was drawn in that order.
func (r *record) says(t *testing.T, runs ...string) {
	t.Helper()
	all := "|" + strings.Join(r.texts, "|") + "|"
	for _, run := range runs {
		if !strings.Contains(all, "|"+run+"|") {
			t.Errorf("%q is not in %s", run, all)
		}
	}
}

func (r *record) placeOf(text string) point { return r.places[slices.Index(r.texts, text)] }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func train(set *data.Set, c mlp.Config) *mlp.Model {
	c.Threads = 1
	return must(mlp.Fit(context.Background(), set, c))
}

// unit returns a sigmoid unit with a bias and a weight for each input.
func unit(bias float32, weights ...float32) *mlp.Model {
	layer := mlp.Layer{Weights: slices.Collect(slices.Chunk(weights, 1)), Biases: []float32{bias}}
	return must(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{layer}}))
}
