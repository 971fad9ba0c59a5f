package plot

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// A PNG has this many pixels to the canvas's unit: enough for a projector.
const pngScale = 2

// WritePNG writes the figure as a PNG image. See also [Figure.NeedsSVG].
func (f *Figure) WritePNG(w io.Writer) error {
	size := vgimg.UseWH(vg.Length(f.width), vg.Length(f.height))
	c := pngCanvas{vgimg.NewWith(size, vgimg.UseDPI(pngScale*int(vg.Inch))), f.height}
	f.draw(c)
	return png.Encode(w, c.vg.Image())
}

type pngCanvas struct {
	vg     *vgimg.Canvas
	height float64
}

// at converts to vg's coordinates, where y grows upwards.
func (c pngCanvas) at(p point) vg.Point {
	return vg.Point{X: vg.Length(p.x), Y: vg.Length(c.height - p.y)}
}

func (c pngCanvas) trace(path *vg.Path, points []point) {
	path.Move(c.at(points[0]))
	for _, p := range points[1:] {
		path.Line(c.at(p))
	}
}

func (c pngCanvas) paint(path vg.Path, fill color.Color, outline pen) {
	if fill != nil {
		c.vg.SetColor(fill)
		c.vg.Fill(path)
	}
	var dashes []vg.Length
	for _, d := range outline.dashes {
		dashes = append(dashes, vg.Length(d))
	}
	c.vg.SetColor(outline.colour)
	c.vg.SetLineWidth(vg.Length(outline.width))
	c.vg.SetLineDash(dashes, 0)
	c.vg.Stroke(path)
}

func (c pngCanvas) line(p pen, points ...point) {
	var path vg.Path
	c.trace(&path, points)
	c.paint(path, nil, p)
}

func (c pngCanvas) polygons(fill color.Color, outline pen, corners ...[]point) {
	var path vg.Path
	for _, polygon := range corners {
		c.trace(&path, polygon)
		path.Close()
	}
	c.paint(path, fill, outline)
}

func (c pngCanvas) discs(fill color.Color, outline pen, radius float64, centres ...point) {
	var path vg.Path
	for _, centre := range centres {
		path.Move(c.at(point{centre.x + radius, centre.y}))
		path.Arc(c.at(centre), vg.Length(radius), 0, 2*math.Pi)
		path.Close()
	}
	c.paint(path, fill, outline)
}

func (c pngCanvas) text(f font, at point, text string) {
	face := f.face()
	c.vg.Push()
	defer c.vg.Pop()
	c.vg.SetColor(f.colour)
	c.vg.Translate(c.at(at))
	c.vg.Rotate(f.angle * math.Pi / 180)
	// Whole pixels keep upright text sharp.
	snap := func(position, offset float64) vg.Length {
		return vg.Length(math.Round((position+offset)*pngScale)/pngScale - position)
	}
	start := vg.Point{X: snap(at.x, -f.anchor*float64(face.Width(text))), Y: -snap(at.y, baseline*f.size)}
	c.vg.FillString(face, start, text)
}

func (c pngCanvas) pixels(r rect, img *image.Paletted) {
	dot := func(x float64) int { return int(math.Round(x * pngScale)) }
	area := image.Rect(dot(r.x), dot(r.y), dot(r.right()), dot(r.bottom()))
	draw.NearestNeighbor.Scale(c.vg.Image(), area, img, img.Bounds(), draw.Src, nil)
}
