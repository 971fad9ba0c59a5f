package playground

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
)

const (
	regionSide = 128 // cells along the picture of regions
	tileSide   = 20  // and along that of a unit's response
	mostDrawn  = 10  // units in a layer
)

// A view turns a run's models into pictures of its scene.
type view struct {
	cells   []float32   // x and y of each cell of the regions, row by row from the top left
	tile    *data.Table // the same for a unit's response
	classes []byte      // the place in the scene's list of each of the model's classes
	inputs  []unit      // those to draw: the columns and their products, but not their ramps
}

// regions have a byte for each cell.
type regions struct {
	Side    int    `json:"side"`
	Classes []byte `json:"classes"`
	Margins []byte `json:"margins"` // how far the class leads the next, from 0 to 255
}

// A layer is the inputs, or a layer of units.
type layer struct {
	Size  int    `json:"size"`
	Units []unit `json:"units"` // those that are drawn
}

type unit struct {
	Index    int      `json:"index"`
	Name     string   `json:"name"`
	Class    *byte    `json:"class"` // of an output
	Bias     *number  `json:"bias"`
	Weights  []number `json:"weights"`  // from each unit drawn in the layer before
	Response []byte   `json:"response"` // over the plane: 128 is zero, 1 and 255 are ∓ the largest size
}

func newView(s *scene, m *mlp.Model) (*view, error) {
	parts := model.Of(m)
	var err error
	v := &view{inputs: inputUnits(parts.Inputs)}
	for _, class := range m.Classes() {
		v.classes = append(v.classes, byte(max(0, slices.Index(s.Classes, class))))
	}
	xs, ys := s.grid(regionSide)
	for i := range xs {
		v.cells = append(v.cells, float32(xs[i]), float32(ys[i]))
	}
	xs, ys = s.grid(tileSide)
	v.tile, err = data.NewTable(data.Numbers(s.Columns[0], xs), data.Numbers(s.Columns[1], ys))
	return v, err
}

// grid returns the centres of side×side cells.
func (s *scene) grid(side int) (xs, ys []float64) {
	for i := range side * side {
		right, down := (float64(i%side)+0.5)/float64(side), (float64(i/side)+0.5)/float64(side)
		xs, ys = append(xs, s.X[0]+right*(s.X[1]-s.X[0])), append(ys, s.Y[1]-down*(s.Y[1]-s.Y[0]))
	}
	return xs, ys
}

func inputUnits(in *encode.Inputs) (units []unit) {
	powers := map[int][2]int{} // of the two columns, in each input
	add := func(index int, power [2]int) {
		var factors []string
		for column, n := range power {
			if n > 0 {
				factors = append(factors, in.Columns[column].Name+[maxPoly + 1]string{"", "", "²", "³", "⁴", "⁵", "⁶"}[n])
			}
		}
		powers[index], units = power, append(units, unit{Index: index, Name: strings.Join(factors, "·")})
	}
	second, firstTerm := in.Span(1)
	add(0, [2]int{1, 0})
	add(second, [2]int{0, 1})
	for i, term := range in.Terms() {
		a, b := powers[term.A], powers[term.B]
		add(firstTerm+i, [2]int{a[0] + b[0], a[1] + b[1]})
	}
	return units[:min(len(units), mostDrawn)]
}

func (v *view) regions(m *mlp.Model) (regions, error) {
	const cells = regionSide * regionSide
	width := m.Outputs()
	outputs, r := make([]float32, cells*width), regions{regionSide, make([]byte, cells), make([]byte, cells)}
	if err := m.Predict(outputs, v.cells); err != nil {
		return r, err
	}
	for i := range cells {
		scores := outputs[i*width:][:width]
		if width == 1 && m.Loss() == mlp.SigmoidLoss {
			scores = []float32{1 - scores[0], scores[0]}
		} else if width == 1 {
			scores = []float32{0, scores[0]}
		}
		best, next := 0, float32(math.Inf(-1))
		for class, score := range scores[1:] {
			if next = max(next, min(score, scores[best])); score > scores[best] {
				best = class + 1
			}
		}
		if r.Classes[i] = v.classes[best]; scores[best] > next { // not if either is NaN
			r.Margins[i] = byte(255 * min(scores[best]-next, 1))
		}
	}
	return r, nil
}

func (v *view) layers(m *mlp.Model) ([]layer, error) {
	values := make([][][]float64, v.tile.Rows()) // by cell, layer and unit
	for cell := range values {
		var err error
		if values[cell], err = m.Activations(v.tile, cell); err != nil {
			return nil, err
		}
	}
	layers := []layer{{Size: len(values[0][0])}}
	for _, input := range v.inputs {
		input.Weights, input.Response = []number{}, response(values, 0, input.Index)
		layers[0].Units = append(layers[0].Units, input)
	}
	weights, classes := m.Layers(), m.Classes()
	for l, w := range weights {
		next := layer{Size: len(w.Weights[0])}
		for j := range min(next.Size, mostDrawn) {
			u := unit{Index: j, Name: fmt.Sprintf("h%d.%d", l+1, j+1), Response: response(values, l+1, j)}
			if l == len(weights)-1 {
				class := len(classes) - next.Size + j // a single unit speaks for the second class
				u.Name, u.Class = classes[class], &v.classes[class]
			}
			if w.Biases != nil {
				u.Bias = new(number(w.Biases[j]))
			}
			for _, from := range layers[l].Units {
				u.Weights = append(u.Weights, number(w.Weights[from.Index][j]))
			}
			next.Units = append(next.Units, u)
		}
		layers = append(layers, next)
	}
	return layers, nil
}

// response scales a unit's values by the largest of them, or by 1 if that is more, so
// that a unit which hardly answers looks faint.
func response(values [][][]float64, layer, unit int) []byte {
	largest, shades := 1.0, make([]byte, len(values))
	for _, cell := range values {
		largest = max(largest, math.Abs(cell[layer][unit]))
	}
	for i, cell := range values {
		shades[i] = 128
		if share := cell[layer][unit] / largest; !math.IsNaN(share) {
			shades[i] = byte(128 + math.Round(127*share))
		}
	}
	return shades
}
