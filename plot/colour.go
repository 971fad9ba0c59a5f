package plot

import (
	"image"
	"image/color"
	"math"
	"slices"
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

var (
	paper    = rgb(0xffffff)
	ink      = rgb(0x1a1a1a)
	faintInk = rgb(0x5f5f5f)
	blue     = rgb(0x0072b2)
	red      = rgb(0xd55e00)

	gridPen  = pen{colour: rgb(0xe6e6e6), width: 1}
	framePen = pen{colour: rgb(0x8c8c8c), width: 1}
	tilePen  = pen{colour: rgb(0xd0d0d0), width: 1}
)

// palette is six of Okabe and Ito's colours for colour-blind readers, a grey and
// three of Paul Tol's. No palette keeps ten classes apart for every reader, so
// shapes or dashes go with it.
var palette = []color.RGBA{
	blue, rgb(0xe69f00), rgb(0x009e73), rgb(0xcc79a7), rgb(0x555555),
	red, rgb(0x56b4e9), rgb(0x882255), rgb(0x999933), rgb(0x332288),
}

func colourOf(i int) color.RGBA { return palette[i%len(palette)] }

// mix returns the colour a share t of the way from a to b.
func mix(a, b color.RGBA, t float64) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + t*(float64(b)-float64(a)))) }
	return color.RGBA{R: channel(a.R, b.R), G: channel(a.G, b.G), B: channel(a.B, b.B), A: 255}
}

// A ramp is a run of evenly spaced colours.
type ramp []color.RGBA

var (
	greys     = ramp{paper, rgb(0x000000)}
	blues     = ramp{paper, rgb(0x74b3dc), blue, rgb(0x08305c)}
	blueToRed = ramp{rgb(0x08407a), rgb(0x62a9d6), paper, rgb(0xf09a55), rgb(0x8a3400)} // negative is blue, as in the playground
)

// A ramp has this many steps, and one more shade. Few shades make small files.
const rampSteps = 64

// step returns the step nearest to t, from 0 to 1. NaN, a missing value, is paper.
func (r ramp) step(t float64) int {
	if math.IsNaN(t) {
		return slices.Index(r, paper) * rampSteps / (len(r) - 1)
	}
	return int(math.Round(min(max(t, 0), 1) * rampSteps))
}

func (r ramp) shade(step int) color.RGBA {
	t := float64(step*(len(r)-1)) / rampSteps
	i := min(int(t), len(r)-2)
	return mix(r[i], r[i+1], t-float64(i))
}

func (r ramp) at(t float64) color.RGBA { return r.shade(r.step(t)) }

// image returns a blank image whose colour indices are steps.
func (r ramp) image(width, height int) *image.Paletted {
	shades := make(color.Palette, rampSteps+1)
	for step := range shades {
		shades[step] = r.shade(step)
	}
	return image.NewPaletted(image.Rect(0, 0, width, height), shades)
}

// legibleOn returns the colour for text on a background.
func legibleOn(background color.RGBA) color.RGBA {
	if color.GrayModel.Convert(background).(color.Gray).Y < 120 {
		return paper
	}
	return ink
}
