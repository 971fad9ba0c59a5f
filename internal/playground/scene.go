package playground

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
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

const pointsName = "points.csv"

var (
	generated = []string{"five", "spiral", "moons", "circles"}
	gates     = []string{"and", "or", "xor", "xnor"}

	errLargeFile = fmt.Errorf("the playground takes files of up to %d MiB; use fewer rows, or mlp train", maxFile>>20)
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

// readFile tests on a fifth of the rows, if there are enough.
func (s *scene) readFile(from source, seed uint64) error {
	const fewestToSplit = 50
	if len(from.File) > maxFile {
		return errLargeFile
	}
	name := cmp.Or(from.FileName, "the file")
	table, err := csvfile.Read(bytes.NewReader(from.File), csvfile.Name(name))
	if err != nil {
		return err
	}
	set, err := table.Set(data.Classify)
	if err != nil {
		return err
	}
	x, y, err := twoInputs(set.Inputs(), name)
	if err != nil {
		return err
	}
	s.Columns = [3]string{set.Inputs().Names()[x], set.Inputs().Names()[y], set.Targets().Names()[0]}
	s.Notices = message.Page.Lines(tabular.OfSet(set).Notices())
	s.Classes = set.Classes()
	points, err := pointsOf(set, x, y)
	if err != nil {
		return err
	}
	var split data.Split
	if set.Rows() >= fewestToSplit {
		if split, err = set.HoldOut(0.2, seed); err != nil {
			return err
		}
	}
	for row, p := range points {
		switch _, tests := slices.BinarySearch(split.Test, row); {
		case math.IsNaN(p.X) || math.IsNaN(p.Y):
		case tests:
			s.Test = append(s.Test, p)
		default:
			s.Train = append(s.Train, p)
		}
	}
	if skipped := len(points) - len(s.Train) - len(s.Test); skipped > 0 {
		s.Notices = append(s.Notices, fmt.Sprintf("rows left out for lacking an input: %d", skipped))
	}
	return nil
}

func twoInputs(inputs *data.Table, name string) (x, y int, err error) {
	const form = "the playground needs two columns of numbers, and then the class"
	var used []int
	var leftOut string
	for i, column := range tabular.Of(inputs).Columns() {
		switch {
		case column.Err != nil:
			return 0, 0, column.Err
		case column.Used && column.Format.Kind != data.KindNumber:
			return 0, 0, fmt.Errorf("%s: the column %q is read as a %s; %s", name, column.Name, column.Format.Kind, form)
		case column.Used:
			used = append(used, i)
		case leftOut == "":
			leftOut = fmt.Sprintf(", as %.40q is left out (%s)", column.Name, message.Page.Word(column.Why))
		}
	}
	if len(used) != 2 {
		return 0, 0, fmt.Errorf("%s: the number of usable inputs is %d%s; %s", name, len(used), leftOut, form)
	}
	return used[0], used[1], nil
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
	if low >= high {
		return [2]float64{-3, 3}
	}
	margin := (high - low) * (0.05 + 1/float64(len(points)+1))
	return [2]float64{low - margin, high + margin}
}

// sets returns the points to train on, and those to test on or nil.
func (s *scene) sets() (train, test *data.Set, err error) {
	if !slices.ContainsFunc(s.Train, func(p point) bool { return p.Class != s.Train[0].Class }) {
		return nil, nil, errors.New("add points of at least two classes: choose a class, then click the picture")
	}
	if train, err = s.setOf(s.Train); err != nil {
		return nil, nil, err
	}
	for _, column := range tabular.Of(train.Inputs()).Columns() {
		if !column.Used {
			return nil, nil, fmt.Errorf("so far %q cannot be used (%s); add more points, spread in both directions", column.Name, message.Page.Word(column.Why))
		}
	}
	if len(s.Test) > 0 {
		test, err = s.setOf(s.Test)
	}
	return train, test, err
}

func (s *scene) setOf(points []point) (*data.Set, error) {
	xs, ys, classes := make([]float64, len(points)), make([]float64, len(points)), make([]string, len(points))
	for i, p := range points {
		xs[i], ys[i], classes[i] = p.X, p.Y, p.Class
	}
	table, err := data.NewTable(data.Numbers(s.Columns[0], xs), data.Numbers(s.Columns[1], ys), data.Texts(s.Columns[2], classes))
	if err != nil {
		return nil, err
	}
	return table.Classes(s.Columns[2])
}

// pointsFile is the rows that are trained on, as CSV.
func (r *run) pointsFile(*http.Request, nothing) ([]byte, error) {
	columns := r.scene.Columns
	rows := [][]string{{plaintext.Cell(columns[0]), plaintext.Cell(columns[1]), plaintext.Cell(columns[2])}}
	for _, p := range r.scene.Train {
		rows = append(rows, []string{strconv.FormatFloat(p.X, 'g', -1, 64), strconv.FormatFloat(p.Y, 'g', -1, 64), plaintext.Cell(p.Class)})
	}
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(rows)
	return file.Bytes(), err
}
