package tabular

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp/internal/notation"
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

// FromArray returns a table over a, without copying it. The first dimension is
// the rows and the others are flattened. Its columns have no names, are all
// used, and are matched by position. Three dimensions are taken as images.
func FromArray(a *Array) *Table {
	s := &source{array: a, height: 1, width: 1}
	for i, n := range a.shape {
		if i == 0 {
			s.height = n
		} else {
			s.width *= n
		}
	}
	if len(a.shape) == 3 || len(a.shape) == 4 && a.shape[3] == 1 {
		s.image = Image{Height: a.shape[1], Width: a.shape[2]}
	} else if len(a.shape) == 4 && a.shape[1] == 1 {
		s.image = Image{Height: a.shape[2], Width: a.shape[3]}
	}
	return &Table{source: s}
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
		return notation.FormatNumber(shortest)
	case float64:
		return notation.FormatNumber(x)
	}
	return fmt.Sprint(v[i])
}

func (v typed[T]) read(dst []float64, from int) {
	for i, x := range v[from : from+len(dst)] {
		dst[i] = float64(x)
	}
}
