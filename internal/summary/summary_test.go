package summary

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/tabular"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFisherAgreesWithSciPy(t *testing.T) {
	var cases []struct {
		A, RowsA, B, RowsB int
		P                  float64
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/fisher.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		if got := Fisher(c.A, c.RowsA, c.B, c.RowsB); !(math.Abs(got/c.P-1) < 1e-6) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// correlated has rows of three standard-normal numbers. The first two have a correlation of 0.9.
func correlated(rows int) (values []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	for range rows {
		x := random.NormFloat64()
		values = append(values, x, 0.9*x+math.Sqrt(1-0.81)*random.NormFloat64(), random.NormFloat64())
	}
	return values
}

func TestTheBackgroundHasTheMomentsOfTheRowsButNoneOfThem(t *testing.T) {
	values, in := correlated(3000), encode.Identity(3, 1)
	s := must(New(in, must(data.FromRows(values, 3))))
	background := tabular.Of(must(s.Background(in, s.BackgroundRows())))
	var columns [3][]float64
	for i := range columns {
		columns[i] = must(background.ReadColumn(i, in.Columns[i].Format))
	}
	for _, want := range []struct {
		i, j    int
		product float64
	}{{0, 0, 1}, {2, 2, 1}, {0, 1, 0.9}, {0, 2, 0}} {
		mean := 0.0
		for row, x := range columns[want.i] {
			mean += x * columns[want.j][row] / float64(background.Rows())
		}
		if math.Abs(mean-want.product) > 0.13 { // two standard errors of 256 rows
			t.Errorf("the mean product of columns %d and %d is %.3f, want %v", want.i, want.j, mean, want.product)
		}
	}
	for given := range slices.Chunk(values, 3) {
		for row, x := range columns[0] {
			if x == given[0] && columns[1][row] == given[1] && columns[2][row] == given[2] {
				t.Errorf("the background has the row %v", given)
			}
		}
	}
}

func TestManyRareCategoriesAreNoDriftUntilTheyAreOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	draw := func(rows, first int) (cells Cells) {
		for code := range 2000 {
			cells.Names = append(cells.Names, strconv.Itoa(first+code))
		}
		for range rows {
			cells.Codes = append(cells.Codes, random.Int32N(2000))
		}
		return cells
	}
	h := NewHistogram(draw(8000, 0), 64)
	for first, moved := range map[int]bool{0: false, 2000: true} {
		counts := make([]int, len(h.Counts))
		for _, bin := range h.Bins(draw(50_000, first)) {
			counts[bin]++
		}
		if shift := h.Compare(counts, 0.01); shift.P < 0.01 != moved || moved && shift.Bin != h.OtherBin() {
			t.Errorf("with codes from %d, the shift is %+v", first, shift)
		}
	}
}

func TestADamagedSummaryIsRefused(t *testing.T) {
	in := encode.Identity(3, 1)
	for name, damage := range map[string]func(*Summary){
		"a column less":    func(s *Summary) { s.Columns = s.Columns[1:] },
		"no quantiles":     func(s *Summary) { s.Quantiles = 0 },
		"a count less":     func(s *Summary) { s.Columns[1].Counts = s.Columns[1].Counts[1:] },
		"a negative count": func(s *Summary) { s.Columns[1].Counts[0] = -1 },
		"no rows":          func(s *Summary) { clear(s.Columns[1].Counts) },
		"falling edges":    func(s *Summary) { slices.Reverse(s.Columns[1].Edges) },
		"a rank less":      func(s *Summary) { s.Columns[2].Ranks = s.Columns[2].Ranks[1:] },
		"no ranks":         func(s *Summary) { s.Columns[0].Ranks = nil },
		"other outputs":    func(s *Summary) { s.Outputs = &Moments{Rows: 1} },
	} {
		s := must(New(in, must(data.FromRows(correlated(50), 3))))
		if err := s.Validate(in, 1); err != nil {
			t.Fatal(err)
		}
		if damage(s); s.Validate(in, 1) == nil {
			t.Errorf("a summary with %s is taken", name)
		}
	}
}
