package example_test

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/internal/tabular"
)

func ExampleLoad() {
	set, err := example.Load("iris", 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Rows(), set.Inputs().Names(), set.Classes())
	// Output: 150 [sepal_length sepal_width petal_length petal_width] [setosa versicolor virginica]
}

// load returns a set and its input columns.
func load(t *testing.T, name string, rows int, seed uint64) (*data.Set, [][]float64) {
	t.Helper()
	set, err := example.Load(name, rows, seed)
	if err != nil {
		t.Fatal(err)
	}
	columns := make([][]float64, set.Inputs().Width())
	for j := range columns {
		read, err := tabular.Of(set.Inputs()).Reader(j, tabular.Format{Kind: data.KindNumber})
		if err != nil {
			t.Fatal(err)
		}
		columns[j] = make([]float64, set.Rows())
		read(columns[j], 0)
	}
	return set, columns
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func TestEverySetUsesAllItsInputsAsNumbersWithoutANotice(t *testing.T) {
	for _, name := range example.Names() {
		set, _ := load(t, name, 0, 1)
		if set.Task() != data.Classify || len(set.Classes()) < 2 || len(set.Notices()) > 0 {
			t.Errorf("%s: task %s, classes %q, notices %q", name, set.Task(), set.Classes(), set.Notices())
		}
		for _, column := range tabular.Of(set.Inputs()).Columns() {
			if !column.Used || column.Format.Kind != data.KindNumber {
				t.Errorf("%s: %+v", name, column)
			}
		}
	}
}

// The figures are from scikit-learn's load_digits and load_iris.
func TestEmbeddedSetsEqualScikitLearns(t *testing.T) {
	digits, pixels := load(t, "digits", 0, 0)
	counts := make([]int, 10)
	for _, label := range digits.Labels() {
		counts[label]++
	}
	if want := []int{178, 182, 177, 183, 181, 182, 181, 179, 174, 180}; !slices.Equal(counts, want) {
		t.Errorf("rows of each digit: %v, want %v", counts, want)
	}
	if total := sum(slices.Concat(pixels...)); total != 561718 || pixels[3][0] != 13 {
		t.Errorf("the pixels add up to %v, and the fourth is %v", total, pixels[3][0])
	}
	if shape, _ := digits.Inputs().Image(); shape != (data.Image{Height: 8, Width: 8}) {
		t.Errorf("the images are %+v", shape)
	}
	_, measures := load(t, "iris", 0, 0)
	for j, want := range []float64{876.5, 458.6, 563.7, 179.9} {
		if got := sum(measures[j]); math.Abs(got-want) > 1e-9 {
			t.Errorf("iris column %d adds up to %v, want %v", j, got, want)
		}
	}
}

func TestGatesFollowTheirLogic(t *testing.T) {
	for name, logic := range map[string]func(a, b bool) bool{
		"and":  func(a, b bool) bool { return a && b },
		"or":   func(a, b bool) bool { return a || b },
		"not":  func(a, _ bool) bool { return !a },
		"xor":  func(a, b bool) bool { return a != b },
		"xnor": func(a, b bool) bool { return a == b },
	} {
		set, x := load(t, name, 10, 0)
		seen := map[[2]bool]bool{}
		for i, label := range set.Labels() {
			a, b := x[0][i] == 1, x[len(x)-1][i] == 1
			seen[[2]bool{a, b}] = true
			if logic(a, b) != (set.Classes()[label] == "1") {
				t.Errorf("%s(%v, %v) is %s", name, a, b, set.Classes()[label])
			}
		}
		if table, _ := load(t, name, 0, 0); set.Rows() != 10 || len(seen) != 1<<len(x) || table.Rows() != len(seen) {
			t.Errorf("%s has %d rows, %d of them distinct, and %d by default", name, set.Rows(), len(seen), table.Rows())
		}
	}
}

// u and v are independent and normal with variance 8, which gives each class's share.
func TestFiveHasItsWedgesAndItsCross(t *testing.T) {
	const rows = 20000
	set, x := load(t, "five", rows, 1)
	shares := make([]float64, 5)
	for i, label := range set.Labels() {
		shares[label] += 1.0 / rows
		// The wedges are up, right, down and left, each with its tip 1 from the centre.
		along := []float64{x[1][i], x[0][i], -x[1][i], -x[0][i]}
		for class := range along {
			if depth := along[class] - math.Abs(along[(class+1)%4]) - 1; math.Abs(depth) > 1e-9 && (depth > 0) != (int(label) == class) {
				t.Fatalf("(%v, %v) has class %d", x[0][i], x[1][i], label)
			}
		}
	}
	wedge := math.Pow(math.Erfc(0.25)/2, 2)
	for class, want := range []float64{wedge, wedge, wedge, wedge, 1 - 4*wedge} {
		if math.Abs(shares[class]-want) > 0.01 {
			t.Errorf("class %d has a share of %.3f, want %.3f", class, shares[class], want)
		}
	}
}

// The error of w is multiplied by I − 2·rate·XᵀX at each step, whatever the targets.
func TestLinearDescentConvergesOnFiveForEverySeed(t *testing.T) {
	for seed := range uint64(100) {
		_, x := load(t, "five", 0, seed)
		w := [2]float64{1, 0.3}
		for range 200 {
			before := w
			for i := range x[0] {
				step := 2e-3 * (before[0]*x[0][i] + before[1]*x[1][i])
				w = [2]float64{w[0] - step*x[0][i], w[1] - step*x[1][i]}
			}
		}
		if left := math.Hypot(w[0], w[1]); !(left < 1e-6) {
			t.Errorf("seed %d: an error of %v is left", seed, left)
		}
	}
}

func TestAPointsNearestNeighbourSharesItsClass(t *testing.T) {
	for _, name := range []string{"spiral", "moons", "circles"} {
		set, x := load(t, name, 0, 1)
		labels, alike := set.Labels(), 0
		for i := range labels {
			nearest, least := 0, math.Inf(1)
			for j := range labels {
				if d := math.Hypot(x[0][i]-x[0][j], x[1][i]-x[1][j]); j != i && d < least {
					nearest, least = j, d
				}
			}
			if labels[nearest] == labels[i] {
				alike++
			}
		}
		if alike < len(labels)*97/100 {
			t.Errorf("%s: only %d of %d", name, alike, len(labels))
		}
	}
}

func TestPointsRepeatOnlyForTheSameSeedAndSize(t *testing.T) {
	for _, name := range []string{"five", "spiral", "moons", "circles"} {
		points := func(rows int, seed uint64) (all [][2]float64) {
			_, x := load(t, name, rows, seed)
			for i := range rows {
				all = append(all, [2]float64{x[0][i], x[1][i]})
			}
			return all
		}
		first := points(100, 1)
		if !slices.Equal(first, points(100, 1)) {
			t.Errorf("%s differs between two calls", name)
		}
		for _, p := range slices.Concat(points(101, 1), points(100, 2)) {
			if slices.Contains(first, p) {
				t.Errorf("%s has %v in two sets", name, p)
			}
		}
	}
}

func TestBadRequestsNameTheWayOut(t *testing.T) {
	for _, c := range []struct {
		name string
		rows int
		want string
	}{
		{"mnist", 0, `no example "mnist"; choose from digits, iris, and,`},
		{"five", -1, "ask for 1 to"},
		{"five", math.MaxInt, "ask for 1 to"},
		{"iris", 10, "always has 150 rows"},
		{"xor", 3, "truth table of 4 rows"},
	} {
		if _, err := example.Load(c.name, c.rows, 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Load(%q, %d): %v, want %q", c.name, c.rows, err, c.want)
		}
	}
}
