// Package rawarray turns the packed numbers of a binary file into a row-major
// data.Array. It never allocates much more than the file has delivered, so a
// false size in a header costs nothing.
package rawarray

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/limit"
)

// MaxDimensions is NumPy's limit on the length of a shape.
const MaxDimensions = 64

// ErrTruncated reports a file that holds less than it declares.
var ErrTruncated = errors.New("the file ends early; it is cut short or damaged, so copy or download it again")

// A Layout says how an array's values lie in a file.
type Layout struct {
	Order       binary.ByteOrder
	Shape       []int
	ColumnMajor bool // the first index changes fastest
}

// A Type is an element type.
type Type struct {
	Name  string
	Width int // in bytes
	Read  func(io.Reader, Layout, *limit.Budget) (*data.Array, error)
}

// The element types that files store.
var (
	Int8    = Type{"int8", 1, read[int8]}
	Uint8   = Type{"uint8", 1, read[uint8]}
	Int16   = Type{"int16", 2, read[int16]}
	Uint16  = Type{"uint16", 2, read[uint16]}
	Int32   = Type{"int32", 4, read[int32]}
	Uint32  = Type{"uint32", 4, read[uint32]}
	Int64   = Type{"int64", 8, read[int64]}
	Uint64  = Type{"uint64", 8, read[uint64]}
	Float32 = Type{"float32", 4, read[float32]}
	Float64 = Type{"float64", 8, read[float64]}
)

func read[T data.Number](r io.Reader, layout Layout, budget *limit.Budget) (*data.Array, error) {
	values, err := Values[T](r, layout, budget)
	if err != nil {
		return nil, err
	}
	return data.NewArray(values, layout.Shape...)
}

const (
	chunkValues = 1 << 14
	growth      = 16
)

// Values reads an array's values and returns them in row-major order.
func Values[T data.Number](r io.Reader, layout Layout, budget *limit.Budget) ([]T, error) {
	width := binary.Size(T(0))
	count, err := budget.Take(width, layout.Shape...)
	if err != nil {
		return nil, err
	}
	var values []T
	isNative := layout.Order == nil || layout.Order.Uint16([]byte{1, 0}) == binary.NativeEndian.Uint16([]byte{1, 0})
	for len(values) < count {
		if len(values) == cap(values) {
			values = append(make([]T, 0, nextCapacity(len(values), count)), values...)
		}
		from := len(values)
		values = values[:min(from+chunkValues, cap(values))]
		raw := unsafe.Slice((*byte)(unsafe.Pointer(&values[from])), (len(values)-from)*width)
		if err := Fill(r, raw); err != nil {
			return nil, err
		}
		for ; !isNative && len(raw) > 0; raw = raw[width:] {
			slices.Reverse(raw[:width])
		}
	}
	if layout.ColumnMajor {
		values = RowMajor(values, layout.Shape)
	}
	return values, nil
}

// nextCapacity climbs through …, count/growth², count/growth, count, so the
// buffers left behind add up to a small share of the last.
func nextCapacity(have, count int) int {
	for count > chunkValues && count/growth > have {
		count /= growth
	}
	return count
}

// Fill reads exactly len(buffer) bytes.
func Fill(r io.Reader, buffer []byte) error {
	_, err := io.ReadFull(r, buffer)
	return Explain(err)
}

// Skip passes over exactly n bytes.
func Skip(r io.Reader, n int64) error {
	_, err := io.CopyN(io.Discard, r, n)
	return Explain(err)
}

// End checks that nothing is left, which also makes a decompressor verify its checksum.
func End(r io.Reader) error {
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return errors.New("there is more data than the header declares; the file is damaged, or several were joined")
	case errors.Is(err, io.EOF):
		return nil
	default:
		return Explain(err)
	}
}

// Explain turns an unexpected end of input into ErrTruncated.
func Explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrTruncated
	}
	return err
}

// RowMajor reorders column-major values.
func RowMajor[T any](values []T, shape []int) []T {
	if len(shape) < 2 || len(values) == 0 || shape[0] == len(values) || shape[len(shape)-1] == len(values) {
		return values
	}
	rows := shape[0]
	width := len(values) / rows
	// offsets[k] is the row-major place, within a row, of the k-th stored column.
	offsets := make([]int, 1, width)
	stride := width
	for _, n := range shape[1:] {
		stride /= n
		block := offsets
		for i := 1; i < n; i++ {
			for _, offset := range block {
				offsets = append(offsets, offset+i*stride)
			}
		}
	}
	const band = 64 // rows whose cache lines stay hot across neighbouring columns
	out := make([]T, len(values))
	for top := 0; top < rows; top += band {
		for k, offset := range offsets {
			for i := top; i < min(top+band, rows); i++ {
				out[i*width+offset] = values[k*rows+i]
			}
		}
	}
	return out
}

// Float16 widens an IEEE half-precision number.
func Float16(half uint16) float32 {
	// Shifted into a float32's fields, the exponent's bias is 15 where 127 is meant.
	sign, rest := uint32(half>>15)<<31, uint32(half&0x7FFF)<<13
	if half&0x7C00 == 0x7C00 {
		rest |= 0x7F800000 // infinity or NaN
	}
	return math.Float32frombits(sign|rest) * 0x1p112
}

// ShapeText writes a shape as 5000×400.
func ShapeText(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, "×")
}

// Damaged reports a fault in a file's structure.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%s; the file is damaged, so save or download it again", fmt.Sprintf(format, args...))
}
