package plot

import (
	"math"
)

// A span is the range of the finite values added to it.
type span struct {
	low, high float64
	filled    bool
}

func (s *span) add(x float64) {
	switch {
	case !finite(x):
	case s.filled:
		s.low, s.high = min(s.low, x), max(s.high, x)
	default:
		*s = span{x, x, true}
	}
}

func finite(x float64) bool { return x-x == 0 }

// An axis maps a range of values to the shares 0 to 1.
type axis struct {
	label     string
	low, high float64
	log       bool
	whole     bool // only whole numbers get a tick
}

// newAxis covers s, and a share of its length more at each end.
func newAxis(label string, s span, padding float64) axis {
	const largest = 1e300 // the range itself must stay finite
	low, high := min(max(s.low, -largest), largest), min(max(s.high, -largest), largest)
	pad := padding * (high - low)
	if size := max(-low, high); high-low <= max(1e-12*size, 1/largest) {
		pad = max(1, size/100)
	}
	return axis{label: label, low: low - pad, high: high + pad}
}

func (a axis) share(x float64) float64 {
	if a.log {
		return (math.Log(x) - math.Log(a.low)) / (math.Log(a.high) - math.Log(a.low))
	}
	return (x - a.low) / (a.high - a.low)
}

// value undoes share on a linear axis.
func (a axis) value(share float64) float64 { return a.low + share*(a.high-a.low) }

// ticks returns at most most+1 round values and their labels.
func (a axis) ticks(most float64) (values []float64, labels []string) {
	digits := 1
	if a.log {
		values = decades(a.low, a.high, most)
	} else {
		step := roundStep((a.high - a.low) / most)
		if a.whole {
			step = max(step, 1)
		}
		for i := math.Ceil(a.low/step - 1e-9); i <= a.high/step+1e-9; i++ {
			values = append(values, i*step)
		}
		digits = 2 + int(math.Log10(max(-a.low, a.high, step)/step))
	}
	for _, v := range values {
		labels = append(labels, number(v, digits))
	}
	return values, labels
}

// roundStep is the least of 1, 2 or 5 times a power of ten that reaches least.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// decades returns powers of ten in a range, and three times each if there is room.
func decades(low, high, most float64) (values []float64) {
	count := math.Log10(high) - math.Log10(low)
	factors := []float64{1}
	if 2*count <= most {
		factors = append(factors, 3)
	}
	step := math.Ceil(count / most)
	for power := step * math.Floor(math.Log10(low)/step); power <= math.Log10(high); power += step {
		for _, factor := range factors {
			if v := factor * math.Pow(10, power); low <= v && v <= high {
				values = append(values, v)
			}
		}
	}
	return values
}

// axes are two axes and the area between them.
type axes struct {
	x, y axis
	area rect
	edge float64 // where the margin to its left begins
}

const (
	maxTicks = 10
	// xAxisHeight is the room for ticks and a label under the area.
	xAxisHeight = 48
	// tickOverhang is how far the last tick's label may reach into the right margin.
	tickOverhang = 10
)

func newAxes(x, y axis, width, height float64) axes {
	x.label, y.label = axisFont.fit(x.label, width), axisFont.fit(y.label, height)
	_, labels := y.ticks(maxTicks)
	left := math.Ceil(margin + 34 + labelFont.widest(labels))
	return axes{x: x, y: y, area: rect{left, bodyTop, width, height}}
}

func (a axes) moved(right, down float64) axes {
	a.edge, a.area.x, a.area.y = a.edge+right, a.area.x+right, a.area.y+down
	return a
}

// at returns where the values p lie on the canvas.
func (a axes) at(p point) point {
	return point{a.area.x + a.x.share(p.x)*a.area.width, a.area.bottom() - a.y.share(p.y)*a.area.height}
}

// draw draws the frame, ticks and labels, and grid lines with the given pen.
func (a axes) draw(c canvas, grid pen) {
	a.drawFrame(c, grid, maxTicks)
	c.text(axisFont.centred(), point{a.area.centre().x, a.area.bottom() + 40}, a.x.label)
	c.text(axisFont.centred().turned(90), point{a.edge + margin + 7, a.area.centre().y}, a.y.label)
}

func (a axes) drawFrame(c canvas, grid pen, mostTicks float64) {
	const tick = 5
	r := a.area
	_, labels := a.x.ticks(mostTicks)
	values, labels := a.x.ticks(min(mostTicks, r.width/(labelFont.widest(labels)+24)))
	for i, v := range values {
		x := r.x + a.x.share(v)*r.width
		c.line(grid, point{x, r.y}, point{x, r.bottom()})
		c.line(framePen, point{x, r.bottom()}, point{x, r.bottom() + tick})
		c.text(labelFont.centred(), point{x, r.bottom() + 16}, labels[i])
	}
	values, labels = a.y.ticks(mostTicks)
	for i, v := range values {
		y := r.bottom() - a.y.share(v)*r.height
		c.line(grid, point{r.x, y}, point{r.right(), y})
		c.line(framePen, point{r.x - tick, y}, point{r.x, y})
		c.text(labelFont.flushRight(), point{r.x - tick - 4, y}, labels[i])
	}
	c.polygons(nil, framePen, r.corners())
}
