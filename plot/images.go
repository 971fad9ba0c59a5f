package plot

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// Images draws 100 rows, chosen at random, as a grid of images, dark on white.
// For a set, pass its Inputs.
func Images(rows *data.Table, options ...Option) (*Figure, error) {
	s := configure("Sample images", options)
	if rows == nil || rows.Rows() == 0 {
		return nil, errors.New("there are no rows to draw")
	}
	known, _ := rows.Image()
	width := len(pixelColumns(rows))
	shape, err := s.imageShape(known, width)
	if err != nil {
		return nil, err
	}
	if shape == (data.Image{}) {
		return nil, message.New("rows of %s are not known to be images", plaintext.Counted(width, "value")).
			Advise("give their height and width (%v)", message.ImageSize)
	}
	images, err := readImages(rows.Subset(sample(rows.Rows(), 100, s.seed)), shape)
	if err != nil {
		return nil, err
	}
	tiles := make([]tile, len(images))
	for i, img := range images {
		tiles[i].image = img
	}
	note := fmt.Sprintf("%d of %s, chosen at random; %d×%d pixels", len(tiles), plaintext.Counted(rows.Rows(), "row"), shape.Height, shape.Width)
	return newTileGrid(tiles, 10, 58).figure(s.title, note), nil
}

// imageShape settles how a row of that many values makes an image, from the
// options and the shape that is known. It is the zero Image if the row makes none.
func (s *settings) imageShape(shape data.Image, values int) (data.Image, error) {
	const leastGuessed = 8
	side := int(math.Sqrt(float64(values)))
	switch {
	case s.height != 0 || s.width != 0:
		if s.height < 1 || s.width < 1 || values%s.height != 0 || values/s.height != s.width {
			return shape, fmt.Errorf("images of %d×%d pixels do not fit rows of %s", s.height, s.width, plaintext.Counted(values, "value"))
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

// pixelColumns returns the columns that the user has not dropped.
func pixelColumns(t *data.Table) (columns []int) {
	for j := range t.Width() {
		if !tabular.Of(t).Dropped(j) {
			columns = append(columns, j)
		}
	}
	return columns
}

// readImages paints every row, all on one scale.
func readImages(t *data.Table, shape data.Image) ([]*image.Paletted, error) {
	columns, infos := pixelColumns(t), tabular.Of(t).Columns()
	values, column := make([]float64, t.Rows()*len(columns)), make([]float64, t.Rows())
	for k, j := range columns {
		format := infos[j].Format
		format.Kind = data.KindNumber
		read, err := tabular.Of(t).Reader(j, format)
		if err != nil {
			return nil, err
		}
		read(column, 0)
		for i, v := range column {
			values[i*len(columns)+k] = v
		}
	}
	white, black := inkLevels(values)
	var images []*image.Paletted
	for row := range slices.Chunk(values, len(columns)) {
		images = append(images, paint(row, shape, white, black, greys))
	}
	return images, nil
}

// inkLevels returns the values to draw as white and as black: the least and the
// greatest, unless there is a background. That is a value near either end which
// fills a fifth of the pixels. It is white, and the other end is black.
func inkLevels(values []float64) (white, black float64) {
	sorted := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) })
	if len(sorted) == 0 {
		return 0, 1
	}
	slices.Sort(sorted)
	commonest, most, start := 0.0, 0, 0
	for i, v := range sorted {
		if v != sorted[start] {
			start = i
		}
		if i-start+1 > most {
			commonest, most = v, i-start+1
		}
	}
	low, high := sorted[0], sorted[len(sorted)-1]
	switch place := (commonest - low) / (high - low); {
	case most < len(sorted)/5:
	case place < 0.25:
		return commonest, high
	case place > 0.75:
		return commonest, low
	}
	return low, high
}

// paint colours a row of values, first and last being those at the ramp's ends.
func paint(values []float64, shape data.Image, first, last float64, colours ramp) *image.Paletted {
	img := colours.image(shape.Width, shape.Height)
	for i, v := range values {
		x, y := i%shape.Width, i/shape.Width
		if shape.ColumnMajor {
			x, y = i/shape.Height, i%shape.Height
		}
		img.SetColorIndex(x, y, uint8(colours.step((v-first)/(last-first))))
	}
	return img
}
