package matfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/signature"
)

const (
	level4HeaderBytes = 20
	formText          = 1
	formSparse        = 2
)

var level4Types = []rawarray.Type{rawarray.Float64, rawarray.Float32, rawarray.Int32, rawarray.Int16, rawarray.Uint16, rawarray.Uint8}

func (f *file) readLevel4(r *bufio.Reader) error {
	for {
		if _, err := r.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		head, err := r.Peek(level4HeaderBytes)
		if err != nil {
			return rawarray.Explain(err)
		}
		order := signature.MAT4Order(head)
		if order == nil {
			return rawarray.Damaged("variable %d has no valid header", len(f.variables)+1)
		}
		var h signature.MAT4Header
		if err := binary.Read(r, order, &h); err != nil {
			return err
		}
		name := make([]byte, h.NameLength)
		if err := rawarray.Fill(r, name); err != nil {
			return err
		}
		v := Variable{Name: string(bytes.TrimRight(name, "\x00")), Kind: "double", Shape: []int{int(h.Rows), int(h.Columns)}}
		if err := f.readLevel4Values(r, order, h, &v); err != nil {
			return inVariable(v.Name, err)
		}
		if err := f.add(v); err != nil {
			return err
		}
	}
}

func (f *file) readLevel4Values(r io.Reader, order binary.ByteOrder, h signature.MAT4Header, v *Variable) error {
	stored := level4Types[h.Type%100/10]
	array, err := stored.Read(r, rawarray.Layout{Order: order, Shape: v.Shape, ColumnMajor: true}, &f.budget)
	if err != nil {
		return err
	}
	switch form := h.Type % 10; {
	case form == formSparse:
		return f.level4Sparse(v, array.Float64s())
	case h.Imaginary == 1:
		v.Kind = "complex double"
		return rawarray.Skip(r, int64(h.Rows)*int64(h.Columns)*int64(stored.Width))
	case form == formText:
		v.Kind, v.Text = "char", []string{}
		var row []rune
		for _, code := range array.Float64s() {
			if row = append(row, rune(code)); len(row) == v.Shape[1] {
				v.Text, row = append(v.Text, strings.TrimRight(string(row), " ")), row[:0]
			}
		}
	default:
		v.Array = array
	}
	return nil
}

// level4Sparse decodes rows of (row, column, value[, imaginary part]), of
// which the last gives the shape.
func (f *file) level4Sparse(v *Variable, table []float64) error {
	count, width := v.Shape[0]-1, v.Shape[1]
	if count < 0 || width < 3 || !isIndex(table[count*width], math.MaxInt32) || !isIndex(table[count*width+1], math.MaxInt32) {
		return rawarray.Damaged("a sparse matrix lacks its shape")
	}
	v.Kind, v.Shape = "sparse double", []int{int(table[count*width]), int(table[count*width+1])}
	if width > 3 {
		v.Kind = "sparse complex double"
		return nil
	}
	return f.fillSparse(v, count, func(k int) entry { return entry{table[3*k] - 1, table[3*k+1] - 1, table[3*k+2]} })
}
