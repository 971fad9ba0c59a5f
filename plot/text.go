package plot

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	vgfont "gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/mlp/mlp/internal/plaintext"
)

// A font is a way to set text.
type font struct {
	size   float64
	colour color.Color
	anchor float64 // the share of the text's width that lies before its position
	angle  float64 // degrees, anticlockwise
}

var (
	titleFont = font{size: 20, colour: ink}
	noteFont  = font{size: 13, colour: faintInk}
	axisFont  = font{size: 15, colour: ink}
	labelFont = font{size: 13, colour: ink}
)

// The baseline lies this share of the font's size below the middle of a digit.
const baseline = 0.35

// No label from a user's file gets wider than this.
const maxLabelWidth = 250

func (f font) centred() font               { f.anchor = 0.5; return f }
func (f font) flushRight() font            { f.anchor = 1; return f }
func (f font) turned(degrees float64) font { f.angle = degrees; return f }
func (f font) in(c color.Color) font       { f.colour = c; return f }

// typeface is Liberation Sans, which has the widths of Arial and Helvetica.
var typeface = sync.OnceValue(func() *opentype.Font {
	face, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		panic("plot: the embedded font is damaged: " + err.Error())
	}
	return face
})

func (f font) face() vgfont.Face {
	return vgfont.Face{Font: vgfont.Font{Size: vg.Length(f.size)}, Face: typeface()}
}

func hasGlyph(r rune) bool {
	glyph, err := typeface().GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// width is the room that text needs in any SVG viewer. It allows a full square
// for a character that the viewer will take from another font.
func (f font) width(text string) float64 {
	const slack = 1.14 // a viewer without our fonts is likely to use the wider DejaVu Sans
	foreign := 0.0
	own := strings.Map(func(r rune) rune {
		if hasGlyph(r) {
			return r
		}
		if !unicode.In(r, unicode.Mn, unicode.Cf) {
			foreign += f.size
		}
		return -1
	}, text)
	face := f.face()
	return slack*float64(face.Width(own)) + foreign
}

func (f font) widest(texts []string) float64 {
	width := 0.0
	for _, text := range texts {
		width = max(width, f.width(text))
	}
	return width
}

// fit escapes control codes in text and, if it is wider than width, shortens it.
func (f font) fit(text string, width float64) string { return f.fitAll([]string{text}, width)[0] }

// fitAll is fit for labels that must still be told apart.
func (f font) fitAll(texts []string, width float64) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = plaintext.Terminal(text)
	}
	return plaintext.ShortenAll(texts, func(text string) bool { return f.width(text) <= width })
}

// wrap breaks a text into lines no wider than width.
func (f font) wrap(text string, width float64) []string {
	if f.width(text) <= width {
		return []string{text}
	}
	var lines []string
	for word := range strings.SplitSeq(text, " ") {
		if last := len(lines) - 1; last >= 0 && f.width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, f.fit(word, width))
		}
	}
	return lines
}

// number writes x with at most that many significant digits and a true minus.
func number(x float64, digits int) string {
	text := strconv.FormatFloat(x+0, 'g', digits, 64) // −0 + 0 is 0
	if size := math.Abs(x); size >= 1 && size < 1e6 {
		rounded, _ := strconv.ParseFloat(text, 64)
		text = strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(text)
}

// percent writes a share to a tenth of a per cent, never rounding it up to 100.
func percent(share float64) string {
	if share < 1 {
		share = min(share, 0.999)
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
}
