package plot

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/summary"
	"github.com/mlp/mlp/study"
)

// A fall is one line of a waterfall: a bar between two values, or a mark where they are the same.
type fall struct {
	label, figure string
	from, to      float64
}

// Waterfall draws the explanation of a table's row: from the base, a bar for what each
// column adds or takes away, down to the output. Beyond the twelve largest, columns share a bar.
func Waterfall(m *mlp.Model, table *data.Table, row int, e study.Explanation, options ...Option) (*Figure, error) {
	switch {
	case m == nil:
		return nil, errNoModel
	case row < 0 || row >= table.Rows():
		return nil, fmt.Errorf("the table has no row %d; rows count from 0", row)
	case len(e.Contributions) == 0 || len(e.Contributions) != len(m.Columns()):
		return nil, errors.New("the explanation is not one of this model's")
	}
	cells, err := summary.NewReader(model.Of(m).Inputs, table)
	if err != nil {
		return nil, err
	}
	const mostBars, cellWidth = 12, 150
	digits := 3 // and more for an output that is far larger than what moves it
	for size := math.Abs(e.Contributions[e.Largest()[0]]); 10*size < math.Abs(e.Output) && digits < 9; size *= 10 {
		digits++
	}
	falls, at := []fall{{"base", number(e.Base, digits), e.Base, e.Base}}, e.Base
	add := func(label string, contribution float64) {
		figure := number(contribution, 3)
		if contribution > 0 {
			figure = "+" + figure
		}
		falls, at = append(falls, fall{label, figure, at, at + contribution}), at+contribution
	}
	for rank, column := range e.Largest() {
		if left := len(e.Contributions) - rank; rank == mostBars && left > 1 {
			add(plaintext.Counted(left, "other column"), e.Output-at)
			break
		}
		name, cell := m.Columns()[column], cmp.Or(cells.Text(row, column), "(missing)")
		add(labelFont.fit(name, maxLabelWidth)+" = "+labelFont.fit(cell, cellWidth), e.Contributions[column])
	}
	if !finite(at + e.Output) {
		return nil, errors.New("the explanation has a number that is not finite, so it cannot be drawn")
	}
	falls = append(falls, fall{"this row", number(e.Output, digits), e.Output, e.Output})
	s := configure("Why this row gets its answer", options)
	return drawFalls(s.title, describeOutput(m, e), falls), nil
}

func describeOutput(m *mlp.Model, e study.Explanation) string {
	of := noteFont.fit(cmp.Or(e.Of, "the prediction"), maxLabelWidth)
	switch {
	case m.Task() == data.Regress:
		return "What each column adds to " + of
	case e.Prediction.Probabilities == nil:
		return "What each column adds to the score of " + of
	}
	probability := func(logOdds float64) string { return percent(1 / (1 + math.Exp(-logOdds))) }
	return fmt.Sprintf("What each column adds to the log-odds of %s: from a probability of %s to %s", of, probability(e.Base), probability(e.Output))
}

func drawFalls(title, note string, falls []fall) *Figure {
	const lineHeight, barHeight, width = 26, 16, 420
	var values span
	var labels, figures []string
	for _, f := range falls {
		values.add(f.to)
		labels, figures = append(labels, f.label), append(figures, f.figure)
	}
	scale := newAxis("", values, 0.03)
	area := rect{margin + labelFont.widest(labels) + 12, bodyTop, width, lineHeight * float64(len(falls))}
	x := func(value float64) float64 { return area.x + scale.share(value)*area.width }
	right := area.right() + 12 + labelFont.widest(figures)
	return newFigure(title, note, right, area.bottom()+20, func(c canvas) {
		drawScale(c, scale, area)
		for i, f := range falls {
			y := area.y + lineHeight*(float64(i)+0.5)
			c.text(labelFont.flushRight(), point{area.x - 10, y}, f.label)
			c.text(labelFont.flushRight(), point{right, y}, f.figure)
			if i < len(falls)-1 {
				c.line(framePen, point{x(f.to), y}, point{x(f.to), y + lineHeight})
			}
			bar := rect{x(f.from), y - barHeight/2, x(f.to) - x(f.from), barHeight}
			switch {
			case i == 0 || i == len(falls)-1:
				c.discs(ink, pen{}, 5, point{x(f.to), y})
			case f.to > f.from:
				c.polygons(red, pen{}, bar.corners())
			default:
				c.polygons(blue, pen{}, bar.corners())
			}
		}
	})
}
