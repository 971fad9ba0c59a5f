package data

import "github.com/mlp/mlp/internal/tabular"

// Number is any element type an Array can hold.
type Number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | int | float32 | float64
}

// An Array is a row-major block of numbers. It keeps its element type, so an image
// set costs one byte a pixel. One read from a large sparse matrix stores no zeros.
type Array tabular.Array

// NewArray wraps values, without copying them, as an array of the given shape.
func NewArray[T Number](values []T, shape ...int) (*Array, error) {
	a, err := tabular.NewArray(values, shape...)
	return (*Array)(a), err
}

// Shape returns the length of each dimension.
func (a *Array) Shape() []int { return (*tabular.Array)(a).Shape() }

// Float64s returns a copy of the values in row-major order.
func (a *Array) Float64s() []float64 { return (*tabular.Array)(a).Float64s() }
