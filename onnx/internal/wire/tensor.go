package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// A Tensor is a named row-major constant.
type Tensor struct {
	Name    string
	Type    Type
	Shape   []int
	Raw     []byte // little-endian numbers
	Strings []string
}

// Numbers returns a tensor of type Float, Double or Int64.
func Numbers[T int | int64 | float32 | float64](t Type, values []T, shape ...int) *Tensor {
	raw := make([]byte, 0, len(values)*types[t].bytes)
	for _, v := range values {
		switch t {
		case Float:
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(float32(v)))
		case Double:
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(float64(v)))
		default:
			raw = binary.LittleEndian.AppendUint64(raw, uint64(int64(v)))
		}
	}
	return &Tensor{Type: t, Shape: shape, Raw: raw}
}

// Len returns the number of elements that the tensor holds.
func (t *Tensor) Len() int {
	if !t.Type.IsNumber() {
		return len(t.Strings)
	}
	return len(t.Raw) / types[t.Type].bytes
}

// check compares the claimed shape with what is there. A tensor of an unknown type
// passes, and holds nothing: the node that uses it is what must be named.
func (t *Tensor) check() error {
	claimed := 1.0
	for _, n := range t.Shape {
		claimed *= float64(n)
	}
	if _, known := types[t.Type]; known && claimed != float64(t.Len()) {
		return fmt.Errorf("tensor %.80q claims %.0f values, but holds %d", t.Name, claimed, t.Len())
	}
	return nil
}

// At returns an element of a tensor of numbers.
func (t *Tensor) At(i int) float64 {
	b := t.Raw[i*types[t.Type].bytes:]
	switch t.Type {
	case Float:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(b)))
	case Double:
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	case Float16:
		return half(binary.LittleEndian.Uint16(b))
	case BFloat16:
		return float64(math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16))
	case Int64:
		return float64(int64(binary.LittleEndian.Uint64(b)))
	case Int32:
		return float64(int32(binary.LittleEndian.Uint32(b)))
	case Int16:
		return float64(int16(binary.LittleEndian.Uint16(b)))
	case Uint16:
		return float64(binary.LittleEndian.Uint16(b))
	case Int8:
		return float64(int8(b[0]))
	}
	return float64(b[0])
}

// half decodes a sign, five bits of exponent and ten of fraction.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// Float64s returns the elements of a tensor of numbers.
func (t *Tensor) Float64s() []float64 {
	values := make([]float64, t.Len())
	for i := range values {
		values[i] = t.At(i)
	}
	return values
}

// Texts returns the elements as names, with every digit of a whole number.
func (t *Tensor) Texts() []string {
	if !t.Type.IsNumber() {
		return t.Strings
	}
	texts := make([]string, t.Len())
	for i := range texts {
		switch t.Type {
		case Int64:
			texts[i] = strconv.FormatInt(int64(binary.LittleEndian.Uint64(t.Raw[8*i:])), 10)
		case Float:
			texts[i] = strconv.FormatFloat(t.At(i), 'f', -1, 32)
		default:
			texts[i] = strconv.FormatFloat(t.At(i), 'f', -1, 64)
		}
	}
	return texts
}
