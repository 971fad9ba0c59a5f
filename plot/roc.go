package plot

import (
	"errors"
	"fmt"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/ranking"
	"github.com/mlp/mlp/metrics"
)

// ROC draws ROC curves with their areas: that of the positive one of two classes, or
// else of each class or label against the rest. Of more than twelve, it draws
// those with the lowest area.
func ROC(model *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("ROC curve", options)
	e, err := s.evaluate("an ROC curve", model, set, data.Classify, data.Multilabel)
	if err != nil {
		return nil, err
	}
	rivals, note := e.rivals(model, criterion{"AUC", "in every row or in none", func(r ranking.Result) float64 { return r.ROCAUC }})
	if len(rivals) == 0 {
		return nil, errors.New("an ROC curve needs rows both with and without a class; use data with at least two of the model's classes")
	}
	var lines []series
	worst := 0.0 // of the areas' shortfalls
	for _, r := range rivals {
		roc, err := metrics.NewROC(r.positive, r.scores)
		if err != nil {
			return nil, err
		}
		r.detail = fmt.Sprintf("AUC %.4f", roc.AUC)
		for i, x := range roc.FalsePositiveRate {
			r.points = append(r.points, point{x, roc.TruePositiveRate[i]})
		}
		lines, worst = append(lines, r.series), max(worst, 1-roc.AUC)
	}
	unit := span{0, 1, true}
	a := newAxes(newAxis("False positive rate", unit, 0.02), newAxis("True positive rate", unit, 0.02), 480, 480)
	return lineChart(s.title, note, a, lines, "chance", func(c canvas, a axes) {
		if 0 < worst && worst < 0.02 {
			drawCorner(c, a.area, lines, min(0.2, max(0.01, roundStep(25*worst))))
		}
	}), nil
}

// drawCorner magnifies the top left corner of an ROC chart, where the curves of
// a good model lie on top of each other, into its empty lower right.
func drawCorner(c canvas, chart rect, lines []series, extent float64) {
	side := min(172, chart.width-130)
	inset := axes{
		x: axis{high: extent}, y: axis{low: 1 - extent, high: 1},
		area: rect{chart.right() - side - 26, chart.bottom() - side - 40, side, side},
	}
	c.polygons(paper, pen{}, rect{inset.area.x - 44, inset.area.y - 10, side + 64, side + 36}.corners())
	inset.drawFrame(c, gridPen, 2.5)
	c.text(noteFont.flushRight(), point{inset.area.right() - 6, inset.area.bottom() - 12}, "top left, enlarged")
	for _, s := range lines {
		if s.points = corner(s.points, extent); len(s.points) > 1 {
			s.draw(c, inset)
		}
	}
}

// corner returns the part of a rising line where x ≤ extent and y ≥ 1 − extent.
func corner(line []point, extent float64) (inside []point) {
	for i, q := range line[1:] {
		p, floor := line[i], 1-extent
		if q.y < floor {
			continue
		}
		if p.y < floor {
			p = p.towards(q, (floor-p.y)/(q.y-p.y))
		}
		if p.x > extent {
			break
		}
		if q.x > extent {
			q = p.towards(q, (extent-p.x)/(q.x-p.x))
		}
		inside = append(inside, p, q)
	}
	return inside
}
