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
	title, note, footnote string
	body                  func(canvas)
	right, bottom         float64                     // how far the body reaches
	layout                func(width float64) *Figure // draws the body anew within a width; nil if it cannot

	titles, notes, footnotes []string // in lines
	width, height            float64
}

const (
	margin = 20
	// bodyTop is where a picture starts, under a line each of title and note.
	bodyTop = 72
	// These part the lines of a title and of a note.
	titleLine, noteLine = 24, 18
	// unbounded is the width that a figure has until [Figure.Within] gives it one.
	unbounded = math.MaxInt32
)

// newFigure frames a body that reaches as far as right and bottom.
func newFigure(title, note string, right, bottom float64, body func(canvas)) *Figure {
	const maxHeading = 900
	f := &Figure{title: titleFont.fit(title, maxHeading), note: noteFont.fit(note, maxHeading), body: body, right: right, bottom: bottom}
	f.frame(unbounded)
	return f
}

// flexible returns a figure that [Figure.Within] can lay out again.
func flexible(layout func(width float64) *Figure) *Figure {
	f := layout(unbounded)
	f.layout = layout
	return f
}

// Within returns the figure laid out for a width of so many pixels, at least 360, with text of
// the same size. Legends move below, and a matrix or a grid of images may show fewer.
// Only the pictures of scores, curves and importance can shrink; others just wrap their headings.
func (f *Figure) Within(width float64) *Figure {
	const narrowest = 360
	width = min(max(width, narrowest), unbounded)
	fitted := *f
	if f.layout != nil {
		fitted = *f.layout(width)
		fitted.footnote, fitted.layout = f.footnote, f.layout
	}
	fitted.frame(max(width, fitted.right+margin))
	return &fitted
}

// addFootnote puts a line of text under the figure.
func (f *Figure) addFootnote(text string) {
	f.footnote = text
	f.frame(unbounded)
}

// frame breaks the texts round the body into lines, and sets the size.
func (f *Figure) frame(width float64) {
	room := width - 2*margin
	f.titles, f.notes, f.footnotes = titleFont.wrap(f.title, room), noteFont.wrap(f.note, room), nil
	f.height = math.Ceil(f.drop() + f.bottom + margin)
	if f.footnote != "" {
		f.footnotes = noteFont.wrap(f.footnote, room)
		f.height += 4 + noteLine*float64(len(f.footnotes))
	}
	f.width = math.Ceil(max(f.right, margin+titleFont.widest(f.titles), margin+noteFont.widest(slices.Concat(f.notes, f.footnotes))) + margin)
}

// drop is how far a heading of further lines moves the body down.
func (f *Figure) drop() float64 {
	return float64(titleLine*(len(f.titles)-1) + noteLine*(len(f.notes)-1))
}

func (f *Figure) draw(c canvas) {
	c.polygons(paper, pen{}, rect{0, 0, f.width, f.height}.corners())
	for i, line := range f.titles {
		c.text(titleFont, point{margin, float64(26 + titleLine*i)}, line)
	}
	for i, line := range f.notes {
		c.text(noteFont, point{margin, float64(26 + titleLine*len(f.titles) + noteLine*i)}, line)
	}
	f.body(lowered{c, f.drop()})
	for i, line := range f.footnotes {
		c.text(noteFont, point{margin, math.Ceil(f.drop()+f.bottom) + float64(16+noteLine*i)}, line)
	}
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
