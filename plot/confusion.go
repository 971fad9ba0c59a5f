package plot

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/metrics"
)

const maxConfusionClasses = 40

// Confusion draws how many rows of each class were taken for each other class.
// Of more than 40 classes, it draws those with the most mistakes.
func Confusion(model *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("Confusion matrix", options)
	e, err := s.evaluate("a confusion matrix", model, set, data.Classify)
	if err != nil {
		return nil, err
	}
	matrix, err := metrics.NewConfusion(e.Truth, e.predicted(), e.names)
	if err != nil {
		return nil, err
	}
	return confusionFigure(s.title, e.accuracy(), matrix), nil
}

func confusionFigure(title, note string, matrix *metrics.Confusion) *Figure {
	totals, mistakes := make([]int, len(matrix.Classes)), make([]float64, len(matrix.Classes))
	for i, counts := range matrix.Counts {
		for j, n := range counts {
			totals[i] += n
			if i != j {
				mistakes[i] += float64(n)
				mistakes[j] += float64(n)
			}
		}
	}
	kept := highest(mistakes, maxConfusionClasses)
	slices.Sort(kept)
	if len(kept) < len(totals) {
		note += fmt.Sprintf("; the %d of %s classes with the most mistakes", len(kept), plaintext.Thousands(len(totals)))
	}
	names := pick(matrix.Classes, kept)
	count := func(i, j int) int { return matrix.Counts[kept[i]][kept[j]] }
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
	}.figure(title, note)
}
