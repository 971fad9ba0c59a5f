package example

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/mlp/mlp/data"
)

// A gate lists a logic gate's outputs for the inputs 00, 01, 10 and 11, or 0 and 1.
type gate []float64

func (g gate) load(name string, rows int, _ uint64) (*data.Set, error) {
	if rows = cmp.Or(rows, len(g)); rows < len(g) {
		return nil, fmt.Errorf("%s has a truth table of %d rows; ask for at least that many", name, len(g))
	}
	var columns []data.Column
	inputs := bits.Len(uint(len(g) - 1))
	for j := range inputs {
		x := make([]float64, rows)
		for i := range x {
			x[i] = float64(i >> (inputs - 1 - j) & 1)
		}
		columns = append(columns, data.Numbers(fmt.Sprint("x", j+1), x))
	}
	y := make([]float64, rows)
	for i := range y {
		y[i] = g[i%len(g)]
	}
	return classSet(name, append(columns, data.Numbers("label", y))...)
}
