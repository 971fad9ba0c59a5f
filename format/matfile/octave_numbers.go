package matfile

import (
	"math"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/rawarray"
)

// block reads the numbers of an array of the given shape.
func (o octave) block(shape ...int) ([]float64, error) {
	count, err := o.budget.Take(8, shape...)
	if err != nil {
		return nil, err
	}
	return o.numbers(count)
}

func (o octave) dense(v *Variable, columnMajor bool) error {
	values, err := o.block(v.Shape...)
	if err != nil {
		return err
	}
	if columnMajor {
		values = rawarray.RowMajor(values, v.Shape)
	}
	v.Array, err = data.NewArray(values, v.Shape...)
	return err
}

// sparse reads lines of row, column and value.
func (o octave) sparse(v *Variable) error {
	counts, err := o.counts("nnz", "rows", "columns")
	if err != nil {
		return err
	}
	table, err := o.block(counts[0], 3)
	if err != nil {
		return err
	}
	v.Shape = counts[1:]
	return o.fillSparse(v, counts[0], func(k int) entry { return entry{table[3*k] - 1, table[3*k+1] - 1, table[3*k+2]} })
}

func (o octave) diagonal(v *Variable) (err error) {
	if v.Shape, err = o.counts("rows", "columns"); err != nil {
		return err
	}
	values, err := o.block(min(v.Shape[0], v.Shape[1]))
	if err != nil {
		return err
	}
	return o.densify(v, len(values), func(k int) entry { return entry{float64(k), float64(k), values[k]} })
}

// permutation reads where the 1 lies in each column ("c") or each row ("r").
// Indexing eye(K) by labels can give one.
func (o octave) permutation(v *Variable) error {
	size, err := o.counts("size")
	if err != nil {
		return err
	}
	orientation, _ := o.keyword("orient")
	places, err := o.block(size[0])
	if err != nil {
		return err
	}
	v.Shape = []int{size[0], size[0]}
	return o.densify(v, len(places), func(k int) entry {
		if orientation == "r" {
			return entry{float64(k), places[k] - 1, 1}
		}
		return entry{places[k] - 1, float64(k), 1}
	})
}

// steps expands base:increment:limit. A constant range stores its length in place of the limit.
func (o octave) steps(v *Variable) error {
	legend, err := o.take()
	if err != nil {
		return err
	}
	numbers, err := o.numbers(3)
	if err != nil {
		return err
	}
	base, end, step := numbers[0], numbers[1], numbers[2]
	const tolerance = 3 * 0x1p-52 // so that 0:0.1:0.3 reaches 0.3
	length := max(0, math.Floor((end-base)/step*(1+tolerance))+1)
	if strings.Contains(legend, "length") {
		length, end = end, base
	}
	if !isIndex(length, math.MaxInt32) {
		v.Unusable = "it is a range of no usable length"
		return nil
	}
	v.Shape = []int{1, int(length)}
	if err := o.budget.Limit.Expansion(int64(len(legend)), 8*int64(length)); err != nil {
		v.Unusable = message.Page.Word(err) + "; if you trust the file, raise the memory limit"
		return nil // the variable records it, and the others stay readable
	}
	return o.densify(v, int(length), func(k int) entry {
		x := base + float64(float64(k)*step)
		if (x-end)*step > 0 {
			x = end
		}
		return entry{0, float64(k), x}
	})
}
