// Package example has small data sets to learn and test with. All are for
// classification.
//
//	digits   1,797 handwritten digits as 8×8 images, with pixels from 0 to 16
//	iris     150 flowers of three species, measured in four ways, in centimetres
//	and, or, not, xor, xnor
//	         truth tables
//	five     200 points in four wedges and the diagonal cross between them
//	spiral   600 points on three arms
//	moons    400 points on two half circles
//	circles  400 points on two rings
//
// Generated sets have the columns x1, x2 and label. In five, both inputs
// are normal with standard deviation 2; with u = x1+x2 and v = x1−x2, class 0 is
// u ≥ 1, v < −1; class 1 is u ≥ 1, v ≥ 1; class 2 is u < −1, v ≥ 1; class 3 is
// u < −1, v < −1; and class 4 is the rest. A draw whose mean square exceeds 4.8
// along some direction is replaced, so that a linear model's gradient descent at
// rate 0.001 converges on 200 rows whatever the seed.
//
// # Credit
//
// digits is the test part of "Optical Recognition of Handwritten Digits" by
// E. Alpaydin and C. Kaynak (1998). iris is from R. A. Fisher, "The use of multiple
// measurements in taxonomic problems" (1936). Both come from the UCI Machine
// Learning Repository (CC BY 4.0) by way of scikit-learn's copies, in which two
// rows of iris are corrected to Fisher's paper.
package example

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
)

const maxRows = 10_000_000

// A source makes a set of that many rows, or of its own default if rows is 0.
// Messages call the set name.
type source interface {
	load(name string, rows int, seed uint64) (*data.Set, error)
}

var sources = []struct {
	name string
	source
}{
	{"digits", embedded(digits)},
	{"iris", embedded(iris)},
	{"and", gate{0, 0, 0, 1}},
	{"or", gate{0, 1, 1, 1}},
	{"not", gate{1, 0}},
	{"xor", gate{0, 1, 1, 0}},
	{"xnor", gate{1, 0, 0, 1}},
	{"five", cloud{200, five}},
	{"spiral", cloud{600, spiral}},
	{"moons", cloud{400, moons}},
	{"circles", cloud{400, circles}},
}

// Names returns the names that [Load] takes.
func Names() []string {
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.name
	}
	return names
}

// Load returns the named set, at its usual size if rows is 0.
//
// Points in the plane are drawn afresh for each seed and each number of rows, so
// one set can test a model that was trained on another. A gate repeats its truth
// table to make up the rows. digits and iris have one size.
func Load(name string, rows int, seed uint64) (*data.Set, error) {
	for _, s := range sources {
		if s.name != strings.ToLower(name) {
			continue
		}
		name = "example:" + s.name
		if rows < 0 || rows > maxRows {
			return nil, fmt.Errorf("%s cannot have %d rows; ask for 1 to %d", name, rows, maxRows)
		}
		return s.load(name, rows, seed)
	}
	return nil, fmt.Errorf("there is no example %q; choose from %s", name, strings.Join(Names(), ", "))
}

// classSet makes the set that predicts the last of the columns from the others.
func classSet(name string, columns ...data.Column) (*data.Set, error) {
	table, err := data.NewTable(columns...)
	if err != nil {
		return nil, err
	}
	return table.WithName(name).Classes(strconv.Itoa(len(columns)))
}
