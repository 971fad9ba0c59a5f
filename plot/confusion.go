package plot

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
)

const maxConfusionClasses = 40

// Confusion draws how many rows of each class were taken for each other class.
// Of more than 40 classes, or than fit [Figure.Within] a width, it draws those with the most mistakes.
func Confusion(model *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("Confusion matrix", options)
	e, err := s.evaluate("a confusion matrix", model, set, data.Classify)
	if err != nil {
		return nil, err
	}
	totals, mistakes := make([]int, len(e.names)), make([]float64, len(e.names))
	counts := map[[2]int]int{} // a matrix would take classes² of room
	for row, truth := range e.Truth {
		predicted := e.Predictions[row].Index
		totals[truth]++
		if counts[[2]int{truth, predicted}]++; predicted != truth {
			mistakes[truth]++
			mistakes[predicted]++
		}
	}
	cellSide := max(leastCellSide, labelFont.width(strconv.Itoa(slices.Max(slices.Collect(maps.Values(counts)))))+1)
	return flexible(func(width float64) *Figure {
		candidates := pick(e.names, highest(mistakes, maxConfusionClasses))
		room := width - margin - heatMapEdge - labelFont.widest(labelFont.fitAll(candidates, labelRoom(width)))
		kept, note := highest(mistakes, min(maxConfusionClasses, int(room/cellSide))), e.accuracy()
		slices.Sort(kept)
		if len(kept) < len(totals) {
			note += fmt.Sprintf("; the %d of %s classes with the most mistakes", len(kept), plaintext.Thousands(len(totals)))
		}
		names := pick(e.names, kept)
		count := func(i, j int) int { return counts[[2]int{kept[i], kept[j]}] }
		return heatMap{
			rowTitle: "True class", columnTitle: "Predicted class", rows: names, columns: names,
			shade: func(i, j int) float64 { return float64(count(i, j)) / float64(max(totals[kept[i]], 1)) },
			text: func(i, j int) string {
				if count(i, j) == 0 && len(kept) > 5 {
					return "" // the few mistakes stand out among empty cells
				}
				return strconv.Itoa(count(i, j))
			},
			bar: colourBar{colours: blues, label: "Share of the true class", ticks: []string{"0%", "50%", "100%"}},
		}.figure(s.title, note, width)
	}), nil
}
