package plot

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/ranking"
)

// A rival is a class against the rest: whether each row has it, and how strongly the
// model speaks for it.
type rival struct {
	series   // with a label and a style, but no points
	class    int
	positive []bool
	scores   []float64
}

// A criterion chooses the classes that get a curve.
type criterion struct {
	name, absence string
	// of returns a class's score, or NaN if it can have no curve.
	of func(ranking.Result) float64
}

// rivals returns the positive one of two classes, or else the twelve classes or labels
// that do worst, and a note that says which they are.
func (s scored) rivals(m *mlp.Model, by criterion) (rivals []rival, note string) {
	const most = 12
	rows, classes := s.supports(m), m.Classes()
	var candidates []int
	var shortfalls []float64
	considered := 0
	for class, result := range ranking.EachClass(rows, len(classes)) {
		if m.Positive() != "" && classes[class] != m.Positive() {
			continue
		}
		considered++
		if score := by.of(result); !math.IsNaN(score) {
			candidates, shortfalls = append(candidates, class), append(shortfalls, 1-score)
		}
	}
	note = plaintext.Counted(s.Rows, "row") + "; each against the rest"
	if m.Positive() != "" {
		note = plaintext.Counted(s.Rows, "row") + "; the positive class is " + s.names[slices.Index(classes, m.Positive())]
	}
	if absent := considered - len(candidates); absent > 0 {
		note += fmt.Sprintf("; left out, being %s: %d", by.absence, absent)
	}
	if len(candidates) > most {
		note += fmt.Sprintf("; the %d of %s with the lowest %s", most, plaintext.Thousands(len(candidates)), by.name)
	}
	for i, class := range slices.Sorted(slices.Values(pick(candidates, highest(shortfalls, most)))) {
		line := series{label: s.names[class], style: i, dashes: [][]float64{nil, dashed, {2, 2}}[i%3]}
		rivals = append(rivals, rival{series: line, class: class})
	}
	for has, supports := range rows {
		for i := range rivals {
			r := &rivals[i]
			r.positive, r.scores = append(r.positive, slices.Contains(has, r.class)), append(r.scores, supports[r.class])
		}
	}
	return rivals, note
}

// supports yields the model's classes that each row has, and its support for all of them.
func (s scored) supports(m *mlp.Model) ranking.Rows {
	return func(yield func([]int, []float64) bool) {
		has, supports := []int{}, make([]float64, len(m.Classes()))
		for row, p := range s.All() {
			has = has[:0]
			for class := range supports {
				supports[class] = support(p, class)
				if s.Truth != nil && s.Truth[row] == class || s.Truth == nil && s.Targets[row*len(supports)+class] == 1 {
					has = append(has, class)
				}
			}
			if !yield(has, supports) {
				return
			}
		}
	}
}
