package plot

import (
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
)

// outcomes gives, for each row, whether it has a class and how strongly the model
// speaks for it. The next call overwrites both.
type outcomes func(class int) (positive []bool, scores []float64)

// againstTheRest returns the classes that get a curve: the positive one of two, or else all.
func (s scored) againstTheRest(model *mlp.Model) (note string, names []string, outcome outcomes) {
	classes := len(model.Classes())
	first, end := 0, classes
	multilabel := model.Task() == data.Multilabel
	note = plaintext.Counted(s.Rows, "row") + "; each against the rest"
	if classes == 2 && !multilabel {
		first = slices.Index(model.Classes(), model.Positive())
		end, note = first+1, plaintext.Counted(s.Rows, "row")+"; the positive class is "+s.names[first]
	}
	positive, scores := make([]bool, s.Rows), make([]float64, s.Rows)
	return note, s.names[first:end], func(class int) ([]bool, []float64) {
		class += first
		for i, p := range s.Predictions {
			scores[i] = support(p, class)
			if multilabel {
				positive[i] = s.Targets[i*classes+class] == 1
			} else {
				positive[i] = s.Truth[i] == class
			}
		}
		return positive, scores
	}
}

// worstCurves styles the twelve lines that fall furthest short, and notes if there were more.
func worstCurves(lines []series, shortfalls []float64, note, measure string) ([]series, string) {
	order := highest(shortfalls, 12)
	slices.Sort(order)
	kept := pick(lines, order)
	if len(kept) < len(lines) {
		note += fmt.Sprintf("; the %d of %s with the lowest %s", len(kept), plaintext.Thousands(len(lines)), measure)
	}
	for i := range kept {
		kept[i].style, kept[i].dashes = i, [][]float64{nil, dashed, {2, 2}}[i%3]
	}
	return kept, note
}
