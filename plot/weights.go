package plot

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
)

// Weights draws what each unit of the first layer responds to: as an image if the
// inputs are pixels, and otherwise as a column of a table. Of more than 64 images,
// or 32 rows or columns, it draws those with the largest weights.
//
// Imported weights do not say how their images are stored. Those of a MAT-file are
// taken to be by column and others by row, unless [ColumnMajor] says otherwise.
func Weights(m *mlp.Model, options ...Option) (*Figure, error) {
	s := configure("Weights of the first layer", options)
	parts := model.Of(m)
	if parts.Err() != nil {
		return nil, errNoModel
	}
	layer := firstLayer{weights: m.Layers()[0].Weights, inputs: parts.Inputs}
	var err error
	if layer.units, err = s.outputNames(parts); err != nil {
		return nil, err
	}
	if len(parts.Layers) > 1 {
		layer.units = numbered("", len(layer.weights[0]))
	}
	known, _ := m.Image()
	shape, err := s.imageShape(known, parts.Inputs.SetColumns)
	if err != nil {
		return nil, err
	}
	if shape != (data.Image{}) && layer.takesPixels() {
		return layer.images(s.title, memberNote(parts), shape), nil
	}
	return layer.table(s.title, memberNote(parts)), nil
}

type firstLayer struct {
	weights [][]float32 // inputs × units
	inputs  *encode.Inputs
	units   []string
}

// takesPixels reports whether each column has one weight a unit that stands for it.
func (l firstLayer) takesPixels() bool {
	return l.inputs.IsNumeric() && len(l.inputs.Terms()) == 0 && l.inputs.Contrasts == nil &&
		!slices.ContainsFunc(l.inputs.Columns, func(c encode.Column) bool { return len(c.Knots) > 0 || c.Nominal })
}

// strongest returns at most count inputs and units, each in order, by their sums
// of squared weights.
func (l firstLayer) strongest(count int) (inputs, units []int) {
	byInput, byUnit := make([]float64, len(l.weights)), make([]float64, len(l.units))
	for i, row := range l.weights {
		for j, w := range row {
			byInput[i] += float64(w) * float64(w)
			byUnit[j] += float64(w) * float64(w)
		}
	}
	inputs, units = highest(byInput, count), highest(byUnit, count)
	slices.Sort(inputs)
	slices.Sort(units)
	return inputs, units
}

// share writes "25 units", or "the strongest 100 of 256 units".
func share(shown, all int, noun string) string {
	if shown == all {
		return plaintext.Counted(all, noun)
	}
	return fmt.Sprintf("the strongest %d of %s", shown, plaintext.Counted(all, noun))
}

func (l firstLayer) images(title, note string, shape data.Image) *Figure {
	_, units := l.strongest(64)
	tiles := make([]tile, len(units))
	for k, unit := range units {
		pixels := make([]float64, l.inputs.SetColumns) // one that training left out stays 0
		largest := 0.0
		for i, c := range l.inputs.Columns {
			input, _ := l.inputs.Span(i)
			pixels[c.Index] = float64(l.weights[input][unit])
			largest = max(largest, math.Abs(pixels[c.Index]))
		}
		tiles[k] = tile{paint(pixels, shape, -largest, largest, blueToRed), []string{l.units[unit]}}
	}
	columns := max(5, int(math.Ceil(math.Sqrt(float64(len(tiles))))))
	grid := newTileGrid(tiles, columns, 640/float64(columns))
	bar := colourBar{grid.area(), blueToRed, "Weight, on each unit's own scale", []string{"−", "0", "+"}}
	bar.beside.height = max(bar.beside.height, 240)
	note = "An image for each of " + share(len(units), len(l.units), "unit") + note
	return newFigure(title, note, bar.right(), bar.beside.bottom(), func(c canvas) {
		grid.draw(c)
		bar.draw(c)
	})
}

func (l firstLayer) table(title, note string) *Figure {
	inputs, units := l.strongest(32)
	weight := func(i, j int) float64 { return float64(l.weights[inputs[i]][units[j]]) }
	largest := 0.0
	for i := range inputs {
		for j := range units {
			largest = max(largest, math.Abs(weight(i, j)))
		}
	}
	h := heatMap{
		rowTitle: "Input", columnTitle: "Unit", rows: pick(encodedNames(l.inputs), inputs), columns: pick(l.units, units),
		shade: func(i, j int) float64 { return (1 + weight(i, j)/largest) / 2 },
		bar:   colourBar{colours: blueToRed, label: "Weight", ticks: []string{weightText(-largest), "0", weightText(largest)}},
	}
	if max(len(inputs), len(units)) <= 10 {
		h.text = func(i, j int) string { return weightText(weight(i, j)) }
	}
	note = "From " + share(len(inputs), len(l.weights), "input") + " to " + share(len(units), len(l.units), "unit") + note
	return h.figure(title, note, unbounded)
}

// weightText keeps about three figures, and at most two decimals unless that leaves 0.
func weightText(w float64) string {
	switch size := math.Abs(w); {
	case size < 0.005:
		return number(w, 1)
	case size < 1:
		return number(math.Round(100*w)/100, 2)
	}
	return number(w, 3)
}
