package playground

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

const pointsName = "points.csv"

var (
	errLargeFile = fmt.Errorf("the playground takes files of up to %d MiB; use fewer rows, or mlp train", maxFile>>20)

	// bothInputs keeps a coordinate that runs 1, 2, 3, … from being left out as an id.
	bothInputs = []string{"1", "2"}
)

// checkFile lets the page try a file before it gives up the points that it has.
func checkFile(_ *http.Request, from source) (nothing, error) {
	_, err := newScene(from, 0)
	return nothing{}, err
}

// readFile tests on a fifth of the rows, if there are enough.
func (s *scene) readFile(from source, seed uint64) error {
	const fewestToSplit = 50
	if len(from.File) > maxFile {
		return errLargeFile
	}
	name := cmp.Or(from.FileName, "the file")
	table, err := csvfile.Read(bytes.NewReader(from.File), csvfile.Name(name))
	if err == nil && table.Width() == len(s.Columns) {
		table, err = csvfile.Read(bytes.NewReader(from.File), csvfile.Name(name), csvfile.With(data.Options{Use: bothInputs}))
	}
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
	s.Notices = page.Lines(tabular.OfSet(set).Notices())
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
			leftOut = fmt.Sprintf(", as %.40q is left out (%s)", column.Name, page.Word(column.Why))
		}
	}
	if len(used) != 2 {
		return 0, 0, fmt.Errorf("%s: the number of usable inputs is %d%s; %s", name, len(used), leftOut, form)
	}
	return used[0], used[1], nil
}

func (r *run) pointsFile(*http.Request, nothing) ([]byte, error) { return r.scene.csv() }

// csv returns the rows that are trained on.
func (s *scene) csv() ([]byte, error) {
	columns := s.Columns
	rows := [][]string{{plaintext.Cell(columns[0]), plaintext.Cell(columns[1]), plaintext.Cell(columns[2])}}
	for _, p := range s.Train {
		rows = append(rows, []string{strconv.FormatFloat(p.X, 'g', -1, 64), strconv.FormatFloat(p.Y, 'g', -1, 64), plaintext.Cell(p.Class)})
	}
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(rows)
	return file.Bytes(), err
}

// misreading says how the points of train change on their way through points.csv, or is "".
func (s *scene) misreading(train *data.Set) string {
	const otherwise = "Read back from points.csv, the columns or the rows are not quite these, so the command may train another model."
	names := slices.Concat(s.Columns[:], train.Classes())
	if at := slices.IndexFunc(names, func(name string) bool { return plaintext.Cell(name) != name }); at >= 0 {
		return fmt.Sprintf("In points.csv, %.40s is written as %.41s, so that a spreadsheet does not run it. "+
			"The command's model has that name, and its weights may differ.", names[at], plaintext.Cell(names[at]))
	}
	file, err := s.csv()
	if err != nil {
		return otherwise
	}
	table, err := csvfile.Read(bytes.NewReader(file), csvfile.With(data.Options{Use: bothInputs}))
	if err != nil || !slices.Equal(table.Names(), s.Columns[:]) {
		return otherwise
	}
	set, err := table.Set(data.Classify)
	if err != nil || !slices.Equal(set.Classes(), train.Classes()) || !slices.Equal(set.Labels(), train.Labels()) {
		return otherwise
	}
	if _, _, err := twoInputs(set.Inputs(), pointsName); err != nil {
		return otherwise
	}
	return ""
}
