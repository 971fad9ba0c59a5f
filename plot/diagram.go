package plot

import (
	"cmp"
	"math"
	"slices"
)

// A column is one layer of a network diagram, or its inputs.
type column struct {
	heading, detail string
	units           int
	names           []string // written beside the outer columns; nil for none
	// weight gives the weight into a unit from one of the column before, or from
	// its bias unit.
	weight func(from, to int) float64
	bias   bool // whether this column has a bias unit that feeds the next
}

// What a place in a column can hold, other than the index of a unit.
const (
	biasUnit = -1
	ellipsis = -2
)

// places lists what is drawn, from the top.
func (c column) places() (places []int) {
	const most, kept = 12, 4
	if c.bias {
		places = append(places, biasUnit)
	}
	for unit := 0; unit < c.units; unit++ {
		if c.units > most && unit == kept {
			places, unit = append(places, ellipsis), c.units-kept
		}
		places = append(places, unit)
	}
	return places
}

type node struct {
	unit  int
	at    point
	label string
}

type edge struct {
	from, to point
	weight   float64
}

// A diagram is a network laid out on the canvas.
type diagram struct {
	columns []column
	nodes   [][]node
	edges   [][]edge // into each column
	area    rect     // of the nodes' centres
	radius  float64
	small   bool // has room for the weights in figures
}

func newDiagram(columns []column) *diagram {
	const mostWritten = 16
	d := &diagram{columns: columns, small: true}
	tallest := 0
	for i, c := range columns {
		tallest = max(tallest, len(c.places()))
		if i > 0 && len(columns[i-1].places())*c.units > mostWritten {
			d.small = false
		}
	}
	pitch := point{max(150, min(280, 840/float64(len(columns)-1))), 42}
	d.radius = 14
	if d.small {
		pitch, d.radius = point{340, min(110, 560/float64(tallest))}, 21
	}
	d.area = rect{0, bodyTop + 56 + d.radius, pitch.x * float64(len(columns)-1), pitch.y * float64(tallest-1)}
	d.area.x = margin + max(70, d.radius+10+labelFont.widest(columns[0].labels()))
	for i, c := range columns {
		places, labels := c.places(), c.labels()
		nodes := make([]node, len(places))
		for j, unit := range places {
			y := d.area.centre().y + (float64(j)-float64(len(places)-1)/2)*pitch.y
			nodes[j] = node{unit, point{d.area.x + float64(i)*pitch.x, y}, labels[j]}
		}
		d.nodes = append(d.nodes, nodes)
		if i > 0 {
			d.edges = append(d.edges, connect(d.nodes[i-1], nodes, c.weight))
		}
	}
	return d
}

// labels has one label, perhaps empty, for each place.
func (c column) labels() []string {
	places := c.places()
	labels := make([]string, len(places))
	for i, unit := range places {
		if c.names != nil && unit >= 0 {
			labels[i] = c.names[unit]
		}
	}
	return labelFont.fitAll(labels, maxLabelWidth)
}

func connect(from, to []node, weight func(from, to int) float64) (edges []edge) {
	for _, a := range from {
		for _, b := range to {
			if a.unit != ellipsis && b.unit >= 0 {
				edges = append(edges, edge{a.at, b.at, weight(a.unit, b.unit)})
			}
		}
	}
	return edges
}

func (d *diagram) figure(title, note string) *Figure {
	right := d.area.right() + max(70, d.radius+10+labelFont.widest(d.columns[len(d.columns)-1].labels()))
	keyAt := point{margin + 15, d.area.bottom() + d.radius + 30}
	return newFigure(title, note, right, keyAt.y+6, func(c canvas) {
		for _, edges := range d.edges {
			d.drawEdges(c, edges)
		}
		for i := range d.columns {
			d.drawColumn(c, i)
		}
		for i, label := range []string{"positive weight", "negative weight"} {
			at := point{keyAt.x + 150*float64(i), keyAt.y}
			c.line(d.pen(1-2*float64(i)), point{at.x - 15, at.y}, point{at.x + 15, at.y})
			c.text(labelFont, point{at.x + 23, at.y}, label)
		}
	})
}

// pen draws a weight given as a share, from −1 to 1, of its layer's largest.
func (d *diagram) pen(weight float64) pen {
	colour, size := red, math.Abs(weight)
	if weight < 0 {
		colour = blue
	}
	if !d.small {
		return pen{colour: mix(paper, colour, 0.2+0.8*size), width: 0.5 + 1.8*size}
	}
	if weight == 0 {
		return tilePen
	}
	return pen{colour: colour, width: 0.8 + 2.4*size}
}

func (d *diagram) drawEdges(c canvas, edges []edge) {
	largest := math.SmallestNonzeroFloat64
	for _, e := range edges {
		largest = max(largest, math.Abs(e.weight))
	}
	weakestFirst := func(a, b edge) int { return cmp.Compare(math.Abs(a.weight), math.Abs(b.weight)) }
	for _, e := range slices.SortedStableFunc(slices.Values(edges), weakestFirst) {
		c.line(d.pen(e.weight/largest), e.from, e.to)
	}
	if !d.small {
		return
	}
	for i, at := range clearSpots(edges) {
		text := weightText(edges[i].weight)
		width := labelFont.width(text) + 5
		c.polygons(paper, pen{colour: d.pen(edges[i].weight / largest).colour, width: 1}, rect{at.x - width/2, at.y - 9, width, 18}.corners())
		c.text(labelFont.centred(), at, text)
	}
}

// clearSpots finds on each edge the point furthest from other edges and labels.
func clearSpots(edges []edge) (spots []point) {
	const enough = 22
	for i, e := range edges {
		var best point
		bestRoom := math.Inf(-1)
		for step := range 33 {
			t := 0.18 + 0.02*float64(step)
			at, room := e.from.towards(e.to, t), float64(enough)
			for j, other := range edges {
				if j != i {
					room = min(room, other.clearance(at))
				}
			}
			for _, spot := range spots {
				room = min(room, max(math.Abs(spot.x-at.x)-40, math.Abs(spot.y-at.y)-18)*4)
			}
			// With equal room, nearer the middle is better.
			if room -= math.Abs(t - 0.5); room > bestRoom {
				best, bestRoom = at, room
			}
		}
		spots = append(spots, best)
	}
	return spots
}

// clearance is the height between a label's centre and the nearest that e comes
// to it over the label's width. It is negative if e passes through.
func (e edge) clearance(label point) float64 {
	const halfWidth = 20
	slope := (e.to.y - e.from.y) / (e.to.x - e.from.x)
	return math.Abs(e.from.y+slope*(label.x-e.from.x)-label.y) - halfWidth*math.Abs(slope)
}

func (d *diagram) drawColumn(c canvas, i int) {
	x := d.nodes[i][0].at.x
	c.text(axisFont.centred(), point{x, bodyTop + 14}, d.columns[i].heading)
	c.text(noteFont.centred(), point{x, bodyTop + 33}, d.columns[i].detail)
	outline := pen{colour: faintInk, width: 1.5}
	for _, n := range d.nodes[i] {
		switch n.unit {
		case ellipsis:
			c.discs(faintInk, pen{}, 2, point{x, n.at.y - 8}, n.at, point{x, n.at.y + 8})
		case biasUnit:
			c.discs(paper, outline, d.radius, n.at)
			c.text(labelFont.centred(), n.at, "+1")
		default:
			c.discs(rgb(0xe4e9ee), outline, d.radius, n.at)
		}
		switch {
		case n.label == "":
		case i == 0:
			c.text(labelFont.flushRight(), point{x - d.radius - 8, n.at.y}, n.label)
		default:
			c.text(labelFont, point{x + d.radius + 8, n.at.y}, n.label)
		}
	}
}
