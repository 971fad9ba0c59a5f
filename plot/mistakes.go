package plot

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

// Mistakes draws the rows that the model gets wrong with the most confidence: 40
// of them as images if the rows are images, and otherwise 20 as a list.
func Mistakes(model *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("Most confident mistakes", options)
	e, err := s.evaluate("a picture of mistakes", model, set, data.Classify)
	if err != nil {
		return nil, err
	}
	table := set.Inputs()
	known, ok := table.Image()
	if !ok {
		known, _ = model.Image()
	}
	shape, err := s.imageShape(known, len(pixelColumns(table)))
	if err != nil {
		return nil, err
	}
	wrong := e.mistakes()
	note := func(shown int) string {
		return fmt.Sprintf("%d of %s in %s", shown, plaintext.Counted(len(wrong), "mistake"), plaintext.Counted(e.Rows, "row"))
	}
	if len(wrong) == 0 {
		return newFigure(s.title, "There are none: "+e.accuracy(), 0, bodyTop-margin, func(canvas) {}), nil
	}
	if shape != (data.Image{}) {
		rows := wrong[:min(len(wrong), 40)]
		images, err := readImages(table.Subset(rows), shape)
		if err == nil {
			tiles := e.mistakeTiles(table, images, rows)
			return flexible(func(width float64) *Figure {
				grid := newTileGrid(slices.Clone(tiles), 8, 84).within(width)
				return grid.figure(s.title, note(len(grid.tiles))+"; true class → prediction, the model's confidence, and the place in the data")
			}), nil
		}
		if s.height != 0 { // otherwise the columns only happened to make a square
			return nil, err
		}
	}
	rows := wrong[:min(len(wrong), 20)]
	return e.mistakeList(s.title, note(len(rows)), table, rows), nil
}

// mistakes returns the wrong rows, the most confident first. It notes every row's confidence.
func (s *scored) mistakes() []int {
	var rows []int
	s.confidences = make([]float64, s.Rows)
	for i, p := range s.All() {
		s.confidences[i], s.probable = support(p, p.Index), p.Probabilities != nil
		if p.Index != s.Truth[i] {
			rows = append(rows, i)
		}
	}
	return pick(rows, highest(pick(s.confidences, rows), len(rows)))
}

func (s scored) confidence(row int) string {
	if !s.probable {
		return "score " + number(s.confidences[row], 3)
	}
	return percent(s.confidences[row])
}

func (s scored) mistakeTiles(table *data.Table, images []*image.Paletted, rows []int) []tile {
	tiles, names := make([]tile, len(rows)), s.namesIn(rows, maxCaption-labelFont.width("→ "))
	longNames := labelFont.widest(s.names) > 40
	for k, i := range rows {
		truth, prediction := plaintext.InOrder(names[s.Truth[i]]), plaintext.InOrder(names[s.Predictions[i].Index])
		captions := []string{truth + " → " + prediction}
		if longNames {
			captions = []string{truth, "→ " + prediction}
		}
		place := "line "
		if tabular.Of(table).Place(i).Line == 0 {
			place = "row "
		}
		tiles[k] = tile{images[k], append(captions, s.confidence(i), place+strconv.Itoa(table.Line(i)))}
	}
	return tiles
}

// namesIn fits the names of the true and the predicted classes of some rows to a width.
func (s scored) namesIn(rows []int, width float64) map[int]string {
	var classes []int
	for _, i := range rows {
		classes = append(classes, s.Truth[i], s.Predictions[i].Index)
	}
	names := map[int]string{}
	for k, name := range labelFont.fitAll(pick(s.names, classes), width) {
		names[classes[k]] = name
	}
	return names
}

// mistakeList draws a line for each row, with its confidence as a bar.
func (s scored) mistakeList(title, note string, table *data.Table, rows []int) *Figure {
	const lineHeight, gap, barWidth = 24, 20, 200
	columns := [][]string{{"Line"}, {"True class"}, {"Prediction"}, {"Confidence"}}
	names := s.namesIn(rows, maxLabelWidth)
	full := 1.0 // the confidence that fills a bar
	for _, i := range rows {
		p := s.Predictions[i]
		for j, cell := range []string{strconv.Itoa(table.Line(i)), names[s.Truth[i]], names[p.Index], s.confidence(i)} {
			columns[j] = append(columns[j], cell)
		}
		full = max(full, s.confidences[i])
	}
	lefts := []float64{margin}
	for j, cells := range columns {
		lefts = append(lefts, lefts[j]+labelFont.widest(cells)+gap)
	}
	barLeft := lefts[len(columns)]
	middle := func(line int) float64 { return bodyTop + lineHeight*(float64(line)+0.5) }
	return newFigure(title, note, barLeft+barWidth, middle(len(rows))+lineHeight/2, func(c canvas) {
		for j, cells := range columns {
			c.text(noteFont, point{lefts[j], middle(0)}, cells[0])
			for k, cell := range cells[1:] {
				c.text(labelFont, point{lefts[j], middle(k + 1)}, cell)
			}
		}
		for k, i := range rows {
			y := middle(k + 1)
			c.line(gridPen, point{margin, y - lineHeight/2}, point{barLeft + barWidth, y - lineHeight/2})
			c.polygons(red, pen{}, rect{barLeft, y - 6, barWidth * max(s.confidences[i], 0) / full, 12}.corners())
		}
	})
}
