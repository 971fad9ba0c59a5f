package npy

import (
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/rawarray"
)

var numberTypes = map[string]rawarray.Type{
	"b1": {Name: "bool", Read: rawarray.Uint8.Read},
	"i1": rawarray.Int8, "i2": rawarray.Int16, "i4": rawarray.Int32, "i8": rawarray.Int64,
	"u1": rawarray.Uint8, "u2": rawarray.Uint16, "u4": rawarray.Uint32, "u8": rawarray.Uint64,
	"f2": {Name: "float16", Read: readFloat16}, "f4": rawarray.Float32, "f8": rawarray.Float64,
}

// unusableTypes gives, by a type's first letter, its name and the way out.
var unusableTypes = map[byte][2]string{
	'O': {"object", "it holds pickled Python objects; save array.astype(float) or array.astype(str), a mixed table as CSV, or a sparse matrix with scipy.sparse.save_npz"},
	'[': {"record", "it has named fields; save pandas.DataFrame(array) as CSV or Parquet"},
	'c': {"complex", "it is complex; save its real and imaginary parts as separate columns"},
	'f': {"longdouble", "its layout depends on the machine that wrote it; save array.astype(float)"},
	'M': {"datetime64", "it holds dates; save array.astype(str), or the table as CSV"},
	'm': {"timedelta64", "it holds durations; save array.astype(float)"},
}

func (v *Variable) readValues(r io.Reader, descr string, layout rawarray.Layout, budget *limit.Budget) (err error) {
	if number, ok := numberTypes[descr]; ok {
		v.Kind = number.Name
		v.Array, err = number.Read(r, layout, budget)
		return err
	}
	length, notLength := strconv.Atoi(descr[1:])
	switch other, known := unusableTypes[descr[0]]; {
	case descr[0] == 'U' && notLength == nil && length > 0:
		v.Kind = "str"
		v.Text, err = readStrings(r, length, layout, budget, func(units []int32) string { return string(units) })
	case descr[0] == 'S' && notLength == nil && length > 0:
		v.Kind = "bytes"
		v.Text, err = readStrings(r, length, layout, budget, func(units []byte) string { return string(units) })
	case known:
		v.Kind, v.Unusable = other[0], other[1]
	default:
		v.Kind, v.Unusable = "other", "its type is neither numbers nor text; save array.astype(float)"
	}
	for _, text := range v.Text {
		if !utf8.ValidString(text) {
			v.Text, v.Unusable = nil, "its bytes are not UTF-8; save numpy.char.decode(array, encoding)"
			break
		}
	}
	return err
}

// readStrings reads strings that are padded with zeros to length units.
func readStrings[T int32 | byte](r io.Reader, length int, layout rawarray.Layout, budget *limit.Budget, decode func([]T) string) ([]string, error) {
	const stringHeader = 16
	count, err := budget.Take(stringHeader, layout.Shape...)
	if err != nil {
		return nil, err
	}
	units, err := rawarray.Values[T](r, rawarray.Layout{Order: layout.Order, Shape: []int{count, length}}, budget)
	if err != nil {
		return nil, err
	}
	text := make([]string, count)
	for i := range text {
		text[i] = strings.TrimRight(decode(units[i*length:][:length]), "\x00")
	}
	if layout.ColumnMajor {
		text = rawarray.RowMajor(text, layout.Shape)
	}
	return text, nil
}

func readFloat16(r io.Reader, layout rawarray.Layout, budget *limit.Budget) (*data.Array, error) {
	if _, err := budget.Take(4, layout.Shape...); err != nil {
		return nil, err
	}
	halves, err := rawarray.Values[uint16](r, layout, budget)
	if err != nil {
		return nil, err
	}
	values := make([]float32, len(halves))
	for i, half := range halves {
		values[i] = rawarray.Float16(half)
	}
	return data.NewArray(values, layout.Shape...)
}
