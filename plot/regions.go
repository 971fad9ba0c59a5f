package plot

import (
	"image"
	"image/color"
	"slices"
)

// A classifier gives the class of each point.
type classifier func([]point) ([]int, error)

// The plane is classified at the corners of blocks, and pixel by pixel only in
// the blocks whose corners disagree.
const (
	regionSide   = 480 // on the canvas
	regionPixels = regionSide * pngScale
	regionBlock  = 6
)

// regions holds the class at each pixel of a square, row by row from the top.
type regions []int

func findRegions(x, y axis, classify classifier) (regions, error) {
	const corners = regionPixels/regionBlock + 1
	valueAt := func(column, row float64) point {
		return point{x.value(column / regionPixels), y.value(1 - row/regionPixels)}
	}
	points := make([]point, corners*corners)
	for i := range points {
		points[i] = valueAt(float64(i%corners*regionBlock), float64(i/corners*regionBlock))
	}
	coarse, err := classify(points)
	if err != nil {
		return nil, err
	}
	r := make(regions, regionPixels*regionPixels)
	var doubtful []int
	for i := range r {
		k := i/regionPixels/regionBlock*corners + i%regionPixels/regionBlock
		r[i] = coarse[k]
		if coarse[k+1] != r[i] || coarse[k+corners] != r[i] || coarse[k+corners+1] != r[i] {
			doubtful = append(doubtful, i)
		}
	}
	for batch := range slices.Chunk(doubtful, len(points)) {
		for j, i := range batch {
			points[j] = valueAt(float64(i%regionPixels)+0.5, float64(i/regionPixels)+0.5)
		}
		classes, err := classify(points[:len(batch)])
		if err != nil {
			return nil, err
		}
		for j, i := range batch {
			r[i] = classes[j]
		}
	}
	return r, nil
}

func tintOf(class int) color.RGBA { return mix(paper, colourOf(class), 0.22) }

// image tints each region and draws a line where two meet.
func (r regions) image() *image.Paletted {
	colours := color.Palette{framePen.colour}
	for class := range palette {
		colours = append(colours, tintOf(class))
	}
	img := image.NewPaletted(image.Rect(0, 0, regionPixels, regionPixels), colours)
	for i, class := range r {
		img.Pix[i] = uint8(1 + class%len(palette))
		if i%regionPixels > 0 && r[i-1] != class {
			img.Pix[i], img.Pix[i-1] = 0, 0
		}
		if i >= regionPixels && r[i-regionPixels] != class {
			img.Pix[i], img.Pix[i-regionPixels] = 0, 0
		}
	}
	return img
}
