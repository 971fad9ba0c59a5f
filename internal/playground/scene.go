package playground

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/tabular"
)

// A source is where the points come from.
type source struct {
	Data     string  `json:"data"` // an example, "blank" or "file"
	File     []byte  `json:"file"`
	FileName string  `json:"fileName"`
	Added    []point `json:"added"` // by hand; they are always trained on
}

type point struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Class string  `json:"class"`
}

// A scene is labelled points in a part of the plane.
type scene struct {
	Columns [3]string  `json:"columns"` // x, y and the class
	X       [2]float64 `json:"x"`       // from left to right
	Y       [2]float64 `json:"y"`       // from bottom to top
	Train   []point    `json:"train"`
	Test    []point    `json:"test"`
	Classes []string   `json:"classes"` // added ones come last, so that no colour changes
	Notices []string   `json:"notices"`
	// Argument is what the command line calls the training rows.
	Argument string `json:"argument"`
}

var (
	generated = []string{"five", "spiral", "moons", "circles"}
	gates     = []string{"and", "or", "xor", "xnor"}
)

func newScene(from source, seed uint64) (*scene, error) {
	s := &scene{Columns: [3]string{"x1", "x2", "label"}, Argument: pointsName, Train: []point{}, Test: []point{}, Classes: []string{}, Notices: []string{}}
	var err error
	switch {
	case from.Data == "file":
		err = s.readFile(from, seed)
	case slices.Contains(generated, from.Data) || slices.Contains(gates, from.Data):
		err = s.generate(from.Data, seed)
	case from.Data == "blank":
		s.Classes = []string{"0", "1"}
	default:
		err = fmt.Errorf("there is no set %.40q; choose one from the list", from.Data)
	}
	if err != nil {
		return nil, err
	}
	s.X, s.Y = s.extent(func(p point) float64 { return p.X }), s.extent(func(p point) float64 { return p.Y })
	if len(from.Added) > 0 {
		s.Train, s.Argument = append(s.Train, from.Added...), pointsName
	}
	if len(s.Train)+len(s.Test) > maxPoints {
		return nil, fmt.Errorf("there are %d points, and the playground takes %d; use fewer, or mlp train", len(s.Train)+len(s.Test), maxPoints)
	}
	for _, p := range slices.Concat(s.Train, s.Test) {
		if !(math.Abs(p.X) < 1e30 && math.Abs(p.Y) < 1e30) {
			return nil, fmt.Errorf("the point (%v, %v) is too far out to draw; remove it", p.X, p.Y)
		}
		if !slices.Contains(s.Classes, p.Class) {
			s.Classes = append(s.Classes, p.Class)
		}
	}
	if len(s.Classes) > maxClasses {
		return nil, fmt.Errorf("the column %q has %d classes, and the playground takes %d; put the column of classes last", s.Columns[2], len(s.Classes), maxClasses)
	}
	return s, nil
}

// generate tests on a second draw. A truth table has no other rows to test on.
func (s *scene) generate(name string, seed uint64) (err error) {
	draw := func(seed uint64) ([]point, error) {
		set, err := example.Load(name, 0, seed)
		if err != nil {
			return nil, err
		}
		s.Classes = set.Classes()
		return pointsOf(set, 0, 1)
	}
	s.Argument = "example:" + name
	if s.Train, err = draw(seed); err == nil && slices.Contains(generated, name) {
		s.Test, err = draw(seed + 1)
	}
	return err
}

func pointsOf(set *data.Set, x, y int) ([]point, error) {
	var values [2][]float64
	for i, column := range []int{x, y} {
		read, err := tabular.Of(set.Inputs()).Reader(column, tabular.Of(set.Inputs()).Columns()[column].Format)
		if err != nil {
			return nil, err
		}
		values[i] = make([]float64, set.Rows())
		read(values[i], 0)
	}
	points, classes := make([]point, set.Rows()), set.Classes()
	for row, label := range set.Labels() {
		points[row] = point{values[0][row], values[1][row], classes[label]}
	}
	return points, nil
}

// extent covers one coordinate of the points, with a margin that is wider for few.
func (s *scene) extent(coordinate func(point) float64) [2]float64 {
	points, low, high := slices.Concat(s.Train, s.Test), math.Inf(1), math.Inf(-1)
	for _, p := range points {
		low, high = min(low, coordinate(p)), max(high, coordinate(p))
	}
	switch {
	case len(points) == 0:
		return [2]float64{-3, 3}
	case low == high:
		reach := max(3, math.Abs(low))
		return [2]float64{low - reach, low + reach}
	}
	margin := (high - low) * (0.05 + 1/float64(len(points)+1))
	return [2]float64{low - margin, high + margin}
}

// sets returns the points to train on, and those to test on or nil.
func (s *scene) sets() (train, test *data.Set, err error) {
	if !slices.ContainsFunc(s.Train, func(p point) bool { return p.Class != s.Train[0].Class }) {
		return nil, nil, errors.New("add points of at least two classes: choose a class, then click the picture")
	}
	for i, differs := range []func(point) bool{
		func(p point) bool { return p.X != s.Train[0].X }, func(p point) bool { return p.Y != s.Train[0].Y },
	} {
		if !slices.ContainsFunc(s.Train, differs) {
			return nil, nil, fmt.Errorf("so far %.40q is the same at every point; add more points, spread in both directions", s.Columns[i])
		}
	}
	if train, err = s.setOf(s.Train); err != nil {
		return nil, nil, err
	}
	if len(s.Test) > 0 {
		test, err = s.setOf(s.Test)
	}
	return train, test, err
}

func (s *scene) setOf(points []point) (*data.Set, error) {
	b := tabular.NewBuilder("", infer.Options{Use: bothInputs})
	if err := b.SetNames(s.Columns[:]); err != nil {
		return nil, err
	}
	for _, p := range points {
		if err := b.Add(0, []tabular.Cell{tabular.NumberCell(p.X), tabular.NumberCell(p.Y), tabular.TextCell(p.Class)}); err != nil {
			return nil, err
		}
	}
	table, err := b.Table()
	if err != nil {
		return nil, err
	}
	return (*data.Table)(table).Set(data.Classify)
}
