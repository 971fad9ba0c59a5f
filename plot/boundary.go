package plot

import (
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
)

// Boundary draws a set's points over the regions in which the model predicts each
// class. The model must read two columns of numbers. Of more than 2,000 rows, that
// many are chosen at random.
func Boundary(m *mlp.Model, set *data.Set, options ...Option) (*Figure, error) {
	s := configure("Decision regions", options)
	if n := len(m.Columns()); n != 0 && n != 2 { // evaluate refuses a missing model
		return nil, fmt.Errorf("a boundary needs a model of two inputs, but this one has %d; train on two columns, or draw its confusion matrix", n)
	}
	e, err := s.evaluate("a boundary", m, set, data.Classify)
	if err != nil {
		return nil, err
	}
	parts := model.Of(m)
	points, err := readPoints(parts.Inputs, set.Inputs())
	if err != nil {
		return nil, err
	}
	labels := inputNames(parts.Inputs)
	if !parts.Inputs.Named && set.Inputs().Named() && set.Inputs().Width() == 2 {
		labels = set.Inputs().Names()
	}
	rows := scatter{xLabel: labels[0], yLabel: labels[1], points: points, classes: e.Truth, names: e.names}
	return rows.figure(s.title, e.accuracy(), classifierOf(m), s.seed)
}

// readPoints reads a model's two columns in their own units. An encoding that
// only centres them finds them in the table by the model's own rules.
func readPoints(in *encode.Inputs, table *data.Table) ([]point, error) {
	centred := &encode.Inputs{Scale: encode.ScaleStandard, Named: in.Named, FileColumns: in.FileColumns, SetColumns: in.SetColumns}
	for _, c := range in.Columns {
		if c.Format.Kind != data.KindNumber {
			return nil, fmt.Errorf("a boundary needs two columns of numbers, but %q is read as a %s; train on other columns, or draw the confusion matrix", c.Name, c.Format.Kind)
		}
		centred.Columns = append(centred.Columns, encode.Column{
			Name: c.Name, Position: c.Position, Index: c.Index, Format: c.Format,
			Center: c.Center, Fill: c.Center, Factor: 1, MarkMissing: true,
		})
	}
	rows, _, err := centred.Encode(table)
	if err != nil {
		return nil, err
	}
	points := make([]point, table.Rows())
	for i := range points {
		row := rows[4*i:] // x, whether it is missing, y, whether it is missing
		points[i] = point{in.Columns[0].Center + float64(row[0]), in.Columns[1].Center + float64(row[2])}
		if row[1] != 0 || row[3] != 0 {
			points[i].x = math.NaN()
		}
	}
	return points, nil
}

func classifierOf(m *mlp.Model) classifier {
	names := m.Columns()
	batch := max(1, 1<<20/m.Outputs()) // each prediction holds all the outputs
	return func(points []point) (classes []int, _ error) {
		for part := range slices.Chunk(points, batch) {
			xs, ys := make([]float64, len(part)), make([]float64, len(part))
			for i, p := range part {
				xs[i], ys[i] = p.x, p.y
			}
			table, err := data.NewTable(data.Numbers(names[0], xs), data.Numbers(names[1], ys))
			if err != nil {
				return nil, err
			}
			predictions, _, err := m.PredictTable(table)
			if err != nil {
				return nil, err
			}
			for _, p := range predictions {
				classes = append(classes, p.Index)
			}
		}
		return classes, nil
	}
}
