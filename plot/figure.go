package plot

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"unicode"
)

// A Figure is a finished picture. It can be written any number of times, from
// any goroutine, and always gives the same bytes.
type Figure struct {
	title, note   string
	width, height float64
	body          func(canvas)
}

const (
	margin = 20
	// bodyTop is where a picture starts, under its title and note.
	bodyTop = 72
)

// newFigure frames a body that reaches as far as right and bottom.
func newFigure(title, note string, right, bottom float64, body func(canvas)) *Figure {
	const maxHeading = 900
	f := &Figure{title: titleFont.fit(title, maxHeading), note: noteFont.fit(note, maxHeading), body: body}
	f.width = math.Ceil(max(right, margin+titleFont.width(f.title), margin+noteFont.width(f.note)) + margin)
	f.height = math.Ceil(bottom + margin)
	return f
}

// addFootnote puts a line of text under the figure.
func (f *Figure) addFootnote(text string) {
	const lineHeight = 22
	body, at := f.body, point{margin, f.height - margin + lineHeight - 6}
	f.width, f.height = max(f.width, math.Ceil(2*margin+noteFont.width(text))), f.height+lineHeight
	f.body = func(c canvas) {
		body(c)
		c.text(noteFont, at, text)
	}
}

func (f *Figure) draw(c canvas) {
	c.polygons(paper, pen{}, rect{0, 0, f.width, f.height}.corners())
	c.text(titleFont, point{margin, 26}, f.title)
	c.text(noteFont, point{margin, 50}, f.note)
	f.body(c)
}

// NeedsSVG returns the labels that only SVG can show properly. PNG has one font,
// with the Latin, Greek and Cyrillic scripts, and draws other letters as boxes
// or out of order.
func (f *Figure) NeedsSVG() []string {
	var texts textList
	f.draw(&texts)
	texts = slices.DeleteFunc(texts, func(text string) bool {
		return !strings.ContainsFunc(text, func(r rune) bool { return !hasGlyph(r) || unicode.Is(unicode.Hebrew, r) })
	})
	slices.Sort(texts)
	return slices.Compact(texts)
}

// textList is a canvas that keeps only the text.
type textList []string

func (l *textList) text(_ font, _ point, text string)       { *l = append(*l, text) }
func (*textList) line(pen, ...point)                        {}
func (*textList) polygons(color.Color, pen, ...[]point)     {}
func (*textList) discs(color.Color, pen, float64, ...point) {}
func (*textList) pixels(rect, *image.Paletted)              {}
