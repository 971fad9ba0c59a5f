package plot

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/mlp/mlp/data"
)

// Images draws 100 rows, chosen at random, as a grid of images, dark on white.
// For a set, pass its Inputs.
func Images(rows *data.Table, options ...Option) (*Figure, error) {
	s := configure("Sample images", options)
	if rows == nil || rows.Rows() == 0 {
		return nil, errors.New("there are no rows to draw")
	}
	known, _ := rows.Image()
	shape, err := s.imageShape(known, rows.Width())
	if err != nil {
		return nil, err
	}
	if shape == (data.Image{}) {
		return nil, fmt.Errorf("rows of %s are not known to be images; give their height and width", counted(rows.Width(), "value"))
	}
	images, err := readImages(rows.Subset(sample(rows.Rows(), 100, s.seed)), shape)
	if err != nil {
		return nil, err
	}
	tiles := make([]tile, len(images))
	for i, img := range images {
		tiles[i].image = img
	}
	note := fmt.Sprintf("%d of %s, chosen at random; %d×%d pixels", len(tiles), counted(rows.Rows(), "row"), shape.Height, shape.Width)
	return newTileGrid(tiles, 10, 58).figure(s.title, note), nil
}

// imageShape settles how a row of that many values makes an image, from the
// options and the shape that is known. It is the zero Image if the row makes none.
func (s *settings) imageShape(shape data.Image, values int) (data.Image, error) {
	const leastGuessed = 8
	side := int(math.Sqrt(float64(values)))
	switch {
	case s.height != 0 || s.width != 0:
		if s.height < 1 || values%s.height != 0 || values/s.height != s.width {
			return shape, fmt.Errorf("images of %d×%d pixels do not fit rows of %s", s.height, s.width, counted(values, "value"))
		}
		shape.Height, shape.Width = s.height, s.width
	case shape.Height*shape.Width == values:
	case side >= leastGuessed && side*side == values:
		shape = data.Image{Height: side, Width: side}
	default:
		return data.Image{}, nil
	}
	if s.columnMajor != nil {
		shape.ColumnMajor = *s.columnMajor
	}
	return shape, nil
}

// readImages paints every row, on one scale from white for the least value to
// black for the greatest.
func readImages(t *data.Table, shape data.Image) ([]image.Image, error) {
	rows := make([][]float64, t.Rows())
	for i := range rows {
		rows[i] = make([]float64, t.Width())
	}
	var levels span
	column := make([]float64, t.Rows())
	for j, info := range t.Columns() {
		format := info.Format
		format.Kind = data.KindNumber
		read, err := t.Reader(j, format)
		if err != nil {
			return nil, err
		}
		read(column, 0)
		for i, v := range column {
			rows[i][j] = v
			levels.add(v)
		}
	}
	images := make([]image.Image, len(rows))
	for i, row := range rows {
		images[i] = paint(row, shape, levels, greys)
	}
	return images, nil
}

// paint colours a row of values, s.low and s.high being the ends of the ramp.
func paint(values []float64, shape data.Image, s span, colours ramp) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, shape.Width, shape.Height))
	for i, v := range values {
		x, y := i%shape.Width, i/shape.Width
		if shape.ColumnMajor {
			x, y = i/shape.Height, i%shape.Height
		}
		img.SetRGBA(x, y, colours.at((v-s.low)/(s.high-s.low)))
	}
	return img
}
