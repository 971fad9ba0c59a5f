package matfile

import (
	"bytes"
	"fmt"
	"sort"

	"github.com/mlp/mlp/internal/rawarray"
)

// A matrix's first word holds its class in the low byte, then these flags.
const (
	classCell   = 1
	classStruct = 2
	classObject = 3
	classChar   = 4
	classSparse = 5
	classDouble = 6
	classUint64 = 15
	classOpaque = 17

	flagLogical = 0x0200
	flagComplex = 0x0800
)

var classNames = []string{"", "cell", "struct", "object", "char", "double", "double", "single",
	"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "function_handle", "object"}

// readMatrix adds the variable in e. A struct's field has no name of its own and is given one.
func (f *file) readMatrix(e *element, field string, depth int) error {
	if depth > maxNesting {
		return inVariable(field, errNesting)
	}
	v, flags, err := readMatrixHeader(e)
	if field != "" {
		v.Name = field
	}
	if err != nil || v.Name == "" { // MATLAB keeps its objects' private data in a nameless variable.
		return inVariable(v.Name, err)
	}
	switch class := flags & 0xFF; {
	case e.size == 0:
		err = f.densify(&v, 0, nil)
	case flags&flagComplex != 0:
	case class == classStruct && hasSize(v.Shape, 1):
		if err := f.add(v); err != nil {
			return err
		}
		return inVariable(v.Name, f.readFields(e, v.Name, depth))
	case class == classCell:
		v.Text, err = f.readStringCells(e, v.Shape)
	case class == classChar:
		v.Text, err = f.readChars(e, v.Shape)
	case class >= classSparse && class <= classUint64:
		err = f.readNumbers(e, &v, flags)
	}
	if err != nil {
		return inVariable(v.Name, err)
	}
	return f.add(v)
}

func readMatrixHeader(e *element) (v Variable, flags uint32, err error) {
	if e.code != miMATRIX {
		return v, 0, rawarray.Damaged("an element of type %d stands where a variable should", e.code)
	}
	if e.size == 0 {
		return Variable{Kind: "double", Shape: []int{0, 0}}, classDouble, nil
	}
	words, err := e.nextBytes(8)
	if err != nil {
		return v, 0, err
	}
	if len(words) != 8 {
		return v, 0, rawarray.Damaged("a variable has no class")
	}
	flags = e.order.Uint32(words)
	v.Kind = kindOf(flags)
	class := flags & 0xFF
	if class != classOpaque {
		if v.Shape, err = readShape(e); err != nil {
			return v, 0, err
		}
	}
	name, err := e.nextBytes(maxName)
	v.Name = string(name)
	if class == classOpaque && err == nil {
		_, err = e.nextBytes(maxName) // the type system, "MCOS"
	}
	if (class == classOpaque || class == classObject) && err == nil {
		name, err = e.nextBytes(maxName)
		v.Kind = string(name)
	}
	return v, flags, err
}

func kindOf(flags uint32) string {
	class := int(flags & 0xFF)
	if class == 0 || class >= len(classNames) {
		return fmt.Sprintf("class %d", class)
	}
	kind := classNames[class]
	if flags&flagLogical != 0 {
		kind = "logical"
	}
	if flags&flagComplex != 0 {
		kind = "complex " + kind
	}
	if class == classSparse {
		kind = "sparse " + kind
	}
	return kind
}

func readShape(e *element) ([]int, error) {
	words, err := e.nextBytes(4 * rawarray.MaxDimensions)
	if err != nil {
		return nil, err
	}
	shape := make([]int, len(words)/4)
	for i := range shape {
		if shape[i] = int(int32(e.order.Uint32(words[4*i:]))); shape[i] < 0 {
			return nil, rawarray.Damaged("a dimension has the length %d", shape[i])
		}
	}
	return shape, nil
}

// hasSize reports whether an array of this shape has size elements, without overflowing.
func hasSize(shape []int, size int) bool {
	product := 1.0
	for _, n := range shape {
		if n == 0 {
			return size == 0
		}
		product *= float64(n)
	}
	return product == float64(size)
}

func (f *file) readNumbers(e *element, v *Variable, flags uint32) error {
	first, err := e.next()
	if err != nil {
		return err
	}
	logical := flags&flagLogical != 0
	switch {
	case flags&0xFF == classSparse:
	case logical && first.code == miINT32 && e.N > first.N+e.padding:
		v.Kind = "sparse logical" // Octave gives it a dense class.
	default:
		return f.readDense(first, v)
	}
	rows, err := first.numbers(&f.budget)
	if err != nil {
		return err
	}
	return f.readSparse(e, v, rows, logical)
}

// readDense keeps the stored type, which is often narrower than the class:
// MATLAB stores a double matrix of small whole numbers as bytes.
func (f *file) readDense(values *element, v *Variable) error {
	stored, err := values.numberType()
	if err != nil {
		return err
	}
	if count := int(values.size / int64(stored.Width)); !hasSize(v.Shape, count) {
		return rawarray.Damaged("it claims the shape %s but holds %d values", rawarray.ShapeText(v.Shape), count)
	}
	v.Array, err = stored.Read(values, rawarray.Layout{Order: values.order, Shape: v.Shape, ColumnMajor: true}, &f.budget)
	return err
}

// readSparse reads compressed columns: each entry's row, the index of each
// column's first entry, and the values.
func (f *file) readSparse(e *element, v *Variable, rows []float64, logical bool) error {
	starts, err := e.nextNumbers(&f.budget)
	if err != nil {
		return err
	}
	if len(v.Shape) != 2 || len(starts) <= v.Shape[1] {
		return rawarray.Damaged("a sparse matrix lacks columns")
	}
	starts = starts[:v.Shape[1]+1]
	if starts[0] != 0 || !sort.Float64sAreSorted(starts) || !isIndex(starts[v.Shape[1]], len(rows)+1) {
		return rawarray.Damaged("a sparse matrix's columns are out of order")
	}
	count := int(starts[v.Shape[1]])
	stored, err := e.next()
	if err != nil {
		return err
	}
	if logical && stored.code == miDOUBLE && stored.size < 8*int64(count) {
		stored.code = miUINT8 // MATLAB labels these bytes as doubles.
	}
	values, err := stored.numbers(&f.budget)
	if err != nil {
		return err
	}
	if len(values) < count {
		return rawarray.Damaged("a sparse matrix claims %d entries but holds %d", count, len(values))
	}
	return f.fillSparse(v, count, func(k int) entry {
		return entry{rows[k], float64(sort.SearchFloat64s(starts, float64(k+1)) - 1), values[k]}
	})
}

// readFields reads a struct's field names, each padded to one length, then a matrix for each.
func (f *file) readFields(e *element, name string, depth int) error {
	word, err := e.nextBytes(4)
	if err != nil {
		return err
	}
	names, err := e.nextBytes(64 * maxVariables)
	if err != nil || len(names) == 0 {
		return err
	}
	if len(word) != 4 || e.order.Uint32(word) == 0 || int64(e.order.Uint32(word)) > int64(len(names)) {
		return rawarray.Damaged("a struct's field names have no valid length")
	}
	for length := int(e.order.Uint32(word)); len(names) >= length; names = names[length:] {
		field, _, _ := bytes.Cut(names[:length], []byte{0})
		child, err := e.next()
		if err != nil {
			return err
		}
		if err := f.readMatrix(child, name+"."+string(field), depth+1); err != nil {
			return err
		}
	}
	return nil
}
