package plot

import (
	"image"
	"math"
)

// A tile is an image with lines of text under it.
type tile struct {
	image    *image.Paletted
	captions []string
}

// A tileGrid sets tiles of one size in rows.
type tileGrid struct {
	tiles         []tile
	columns       int
	width, height float64 // of an image
	pitch         point   // from one tile to the next
}

const captionHeight, maxCaption = 16, 130

// newTileGrid makes the longer side of each image about side, and a whole number
// of screen pixels to each of its own where it can.
func newTileGrid(tiles []tile, columns int, side float64) tileGrid {
	const gap = 8
	size := tiles[0].image.Bounds().Size()
	zoom := side / float64(max(size.X, size.Y))
	if zoom > 1 {
		zoom = math.Round(zoom)
	}
	g := tileGrid{tiles: tiles, columns: min(columns, len(tiles))}
	g.width, g.height = max(zoom*float64(size.X), gap), max(zoom*float64(size.Y), gap)
	g.pitch = point{g.width + gap, g.height + gap}
	for i, t := range tiles {
		tiles[i].captions = labelFont.fitAll(t.captions, max(g.width, maxCaption))
		g.pitch.x = max(g.pitch.x, math.Ceil(labelFont.widest(tiles[i].captions))+2*gap)
		g.pitch.y = max(g.pitch.y, g.height+gap+captionHeight*float64(len(t.captions)))
	}
	return g
}

// within returns the grid with as many columns as fit a width, and then no more rows than fit a page.
func (g tileGrid) within(width float64) tileGrid {
	const mostRows = 6
	if fit := int((width - 2*margin) / g.pitch.x); fit < g.columns {
		g.columns, g.tiles = fit, g.tiles[:min(len(g.tiles), fit*mostRows)]
	}
	return g
}

func (g tileGrid) area() rect {
	rows := (len(g.tiles) + g.columns - 1) / g.columns
	return rect{margin, bodyTop, g.pitch.x * float64(g.columns), g.pitch.y * float64(rows)}
}

func (g tileGrid) draw(c canvas) {
	for i, t := range g.tiles {
		x := margin + float64(i%g.columns)*g.pitch.x + math.Floor((g.pitch.x-g.width)/2)
		r := rect{x, bodyTop + float64(i/g.columns)*g.pitch.y, g.width, g.height}
		c.pixels(r, t.image)
		c.polygons(nil, tilePen, r.corners())
		f := labelFont
		for line, caption := range t.captions {
			c.text(f.centred(), point{r.centre().x, r.bottom() + 10 + captionHeight*float64(line)}, caption)
			f = noteFont
		}
	}
}

func (g tileGrid) figure(title, note string) *Figure {
	return newFigure(title, note, g.area().right(), g.area().bottom(), g.draw)
}
