package matfile

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/rawarray"
)

// The types of level-5 data elements, as MathWorks' "MAT-File Format" names them.
const (
	miINT8       = 1
	miUINT8      = 2
	miUINT16     = 4
	miINT32      = 5
	miUINT32     = 6
	miDOUBLE     = 9
	miMATRIX     = 14
	miCOMPRESSED = 15
	miUTF8       = 16
	miUTF16      = 17
	miUTF32      = 18
)

var elementTypes = map[uint32]rawarray.Type{
	miINT8: rawarray.Int8, miUINT8: rawarray.Uint8, 3: rawarray.Int16, miUINT16: rawarray.Uint16,
	miINT32: rawarray.Int32, miUINT32: rawarray.Uint32, 7: rawarray.Float32, miDOUBLE: rawarray.Float64,
	12: rawarray.Int64, 13: rawarray.Uint64,
	miUTF8: rawarray.Uint8, miUTF16: rawarray.Uint16, miUTF32: rawarray.Uint32,
}

// An element is a tagged stretch of a level-5 file. Reading it yields its
// content, which for a matrix is further elements.
type element struct {
	io.LimitedReader
	order   binary.ByteOrder
	code    uint32
	size    int64
	current *element // the child being read
	padding int64    // bytes after current, up to a multiple of 8
}

// next leaves the current child, read or not, and returns the following one.
func (e *element) next() (*element, error) {
	if e.current != nil {
		if err := rawarray.Skip(e.current, e.current.N); err != nil {
			return nil, err
		}
		if err := rawarray.Skip(e, e.padding); err != nil {
			return nil, err
		}
	}
	child, err := readTag(e, e.order)
	if err != nil {
		return nil, err
	}
	e.current, e.padding = child, 0
	if child.R == io.Reader(e) {
		if child.code != miMATRIX {
			e.padding = -child.size & 7
		}
		if child.size > e.N {
			return nil, rawarray.Damaged("a part claims %d bytes where %d are left", child.size, e.N)
		}
	}
	return child, nil
}

// readTag reads a type and a size. Content of up to four bytes may share the
// tag's eight; the size is then in the upper half of the first word.
func readTag(r io.Reader, order binary.ByteOrder) (*element, error) {
	tag := make([]byte, 8)
	if err := rawarray.Fill(r, tag); err != nil {
		return nil, err
	}
	code, size := order.Uint32(tag), int64(order.Uint32(tag[4:]))
	short := int64(code >> 16)
	if short > 4 {
		return nil, rawarray.Damaged("a tag is not valid")
	}
	if short > 0 {
		code, size, r = code&0xFFFF, short, bytes.NewReader(tag[4:])
	}
	return &element{LimitedReader: io.LimitedReader{R: r, N: size}, order: order, code: code, size: size}, nil
}

// nextBytes returns the content of the next child, which may have at most most bytes.
func (e *element) nextBytes(most int64) ([]byte, error) {
	child, err := e.next()
	if err != nil {
		return nil, err
	}
	if child.size > most {
		return nil, rawarray.Damaged("a header claims %d bytes", child.size)
	}
	content := make([]byte, child.size)
	return content, rawarray.Fill(child, content)
}

// nextNumbers returns the next child's numbers, whatever their stored type.
func (e *element) nextNumbers(budget *limit.Budget) ([]float64, error) {
	child, err := e.next()
	if err != nil {
		return nil, err
	}
	return child.numbers(budget)
}

func (e *element) numbers(budget *limit.Budget) ([]float64, error) {
	stored, err := e.numberType()
	if err != nil {
		return nil, err
	}
	shape := []int{int(e.size / int64(stored.Width))}
	if _, err := budget.Take(8, shape...); err != nil {
		return nil, err
	}
	array, err := stored.Read(e, rawarray.Layout{Order: e.order, Shape: shape}, budget)
	if err != nil {
		return nil, err
	}
	return array.Float64s(), nil
}

func (e *element) numberType() (rawarray.Type, error) {
	stored, ok := elementTypes[e.code]
	if !ok {
		return stored, rawarray.Damaged("numbers are stored in the unknown type %d", e.code)
	}
	return stored, nil
}
