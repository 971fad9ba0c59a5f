package plot

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
)

// WriteSVG writes the figure as one svg element, which serves as a file or inside
// an HTML page. Labels are real text, in any script that the viewer has a font for.
func (f *Figure) WriteSVG(w io.Writer) error {
	c := new(svgCanvas)
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img"`+
		` width="%[1]v" height="%[2]v" viewBox="0 0 %[1]v %[2]v" stroke-linejoin="round"`+
		` font-family="Liberation Sans,Arial,Helvetica,sans-serif">`+"\n", f.width, f.height)
	c.printf("<title>%s</title>\n<desc>%s</desc>\n", html.EscapeString(f.title), html.EscapeString(f.note))
	f.draw(c)
	c.printf("</svg>\n")
	if c.err != nil {
		return c.err
	}
	_, err := w.Write(c.out)
	return err
}

// svgCanvas stands in for gonum's, which places text by the widths of its own
// font, names no other font, and blurs pixels.
type svgCanvas struct {
	out []byte
	err error
}

func (c *svgCanvas) printf(format string, args ...any) { c.out = fmt.Appendf(c.out, format, args...) }

func tenths(x float64) float64 { return math.Round(10*x)/10 + 0 }

func hex(c color.Color) string {
	if c == nil {
		return "none"
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// trace writes points as steps, which are shorter than positions. Taking them
// between rounded positions keeps errors from adding up.
func (c *svgCanvas) trace(points []point) {
	c.printf("M%v %v", tenths(points[0].x), tenths(points[0].y))
	separator := 'l'
	for i, p := range points[1:] {
		c.printf("%c%v %v", separator, tenths(tenths(p.x)-tenths(points[i].x)), tenths(tenths(p.y)-tenths(points[i].y)))
		separator = ' '
	}
}

func (c *svgCanvas) openPath(fill color.Color, outline pen) {
	c.printf(`<path fill="%s"`, hex(fill))
	if outline.width > 0 {
		c.printf(` stroke="%s" stroke-width="%v"`, hex(outline.colour), tenths(outline.width))
	}
	if len(outline.dashes) > 0 {
		var dashes []string
		for _, d := range outline.dashes {
			dashes = append(dashes, strconv.FormatFloat(d, 'f', -1, 64))
		}
		c.printf(` stroke-dasharray="%s"`, strings.Join(dashes, " "))
	}
	c.printf(` d="`)
}

func (c *svgCanvas) closePath() { c.printf("\"/>\n") }

func (c *svgCanvas) line(p pen, points ...point) {
	c.openPath(nil, p)
	c.trace(points)
	c.closePath()
}

func (c *svgCanvas) polygons(fill color.Color, outline pen, corners ...[]point) {
	c.openPath(fill, outline)
	for _, polygon := range corners {
		c.trace(polygon)
		c.printf("z")
	}
	c.closePath()
}

func (c *svgCanvas) discs(fill color.Color, outline pen, radius float64, centres ...point) {
	c.openPath(fill, outline)
	for _, p := range centres {
		// Two half circles: a viewer scales an arc's radius up until it spans its ends.
		c.printf("M%v %va1 1 0 0 0 %[3]v 0 1 1 0 0 0-%[3]v 0z", tenths(p.x-radius), tenths(p.y), tenths(2*radius))
	}
	c.closePath()
}

func (c *svgCanvas) text(f font, at point, text string) {
	c.printf(`<text x="%v" y="%v" font-size="%v" fill="%s"`, tenths(at.x), tenths(at.y+baseline*f.size), f.size, hex(f.colour))
	switch f.anchor {
	case 0.5:
		c.printf(` text-anchor="middle"`)
	case 1:
		c.printf(` text-anchor="end"`)
	}
	if f.angle != 0 {
		c.printf(` transform="rotate(%v %v %v)"`, -f.angle, tenths(at.x), tenths(at.y))
	}
	c.printf(">%s</text>\n", html.EscapeString(text))
}

func (c *svgCanvas) pixels(r rect, img *image.Paletted) {
	var file bytes.Buffer
	if err := png.Encode(&file, enlarged(img)); err != nil {
		c.err = err
	}
	c.printf(`<image x="%v" y="%v" width="%v" height="%v" preserveAspectRatio="none"`+
		` image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,%s"/>`+"\n",
		tenths(r.x), tenths(r.y), tenths(r.width), tenths(r.height), base64.StdEncoding.EncodeToString(file.Bytes()))
}

// enlarged repeats the pixels of a small image, since some viewers smooth it
// whatever they are told.
func enlarged(img *image.Paletted) *image.Paletted {
	const enough = 64
	size := img.Bounds().Size()
	zoom := max(1, enough/max(size.X, size.Y))
	out := image.NewPaletted(image.Rectangle{Max: size.Mul(zoom)}, img.Palette)
	for i := range out.Pix {
		out.Pix[i] = img.ColorIndexAt(i%out.Stride/zoom, i/out.Stride/zoom)
	}
	return out
}
