package tabular

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Number is any element type an Array can hold.
type Number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | int | float32 | float64
}

// An Array is a dense row-major block of numbers. It keeps its element type,
// so an image set costs one byte a pixel.
type Array struct {
	shape  []int
	values elements
}

// NewArray wraps values, without copying them, as an array of the given shape.
func NewArray[T Number](values []T, shape ...int) (*Array, error) {
	size := 1
	for _, n := range shape {
		if n < 0 || n > 0 && size > math.MaxInt/n {
			return nil, fmt.Errorf("%v is not a possible shape", shape)
		}
		size *= n
	}
	if size != len(values) {
		return nil, fmt.Errorf("shape %v needs %d values, but there are %d", shape, size, len(values))
	}
	return &Array{shape: slices.Clone(shape), values: typed[T](values)}, nil
}

// Shape returns the length of each dimension.
func (a *Array) Shape() []int { return slices.Clone(a.shape) }

// Float64s returns a copy of the values in row-major order.
func (a *Array) Float64s() []float64 {
	out := make([]float64, a.values.count())
	a.values.read(out, 0)
	return out
}

// elements hides an array's element type.
type elements interface {
	count() int
	at(i int) float64
	text(i int) string
	read(dst []float64, from int)
}

type typed[T Number] []T

func (v typed[T]) count() int { return len(v) }

func (v typed[T]) at(i int) float64 { return float64(v[i]) }

func (v typed[T]) text(i int) string {
	switch x := any(v[i]).(type) {
	case float32:
		shortest, _ := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'g', -1, 32), 64)
		return formatNumber(shortest)
	case float64:
		return formatNumber(x)
	}
	return fmt.Sprint(v[i])
}

func (v typed[T]) read(dst []float64, from int) {
	for i, x := range v[from : from+len(dst)] {
		dst[i] = float64(x)
	}
}
