// Package wire reads and writes the part of ONNX's protocol buffers that dense
// networks use. It has no generated code, so it registers no names that could clash
// with another ONNX package in the same program.
package wire

import "fmt"

// MLDomain holds the operators for classical machine learning; the standard ones are in "".
const MLDomain = "ai.onnx.ml"

// A Model is a ModelProto together with its graph.
type Model struct {
	IRVersion int
	Producer  string
	Opsets    map[string]int // by domain
	Metadata  map[string]string

	Nodes           []*Node
	Initializers    []*Tensor
	Inputs, Outputs []Port
}

// A Port is an input or an output of the graph.
type Port struct {
	Name  string
	Type  Type  // 0 if it is not a tensor
	Shape []int // Free for an axis of any length
}

// Free is the length of an axis that is not fixed. It is written under the name "rows".
const Free = -1

// A Node applies an operator to named values.
type Node struct {
	Name, Op, Domain string
	Inputs, Outputs  []string
	Attributes       []Attribute
}

// An Attribute holds a float32, an int64, a string, a slice of one of those, or
// a *Tensor. Its Value is nil for the other kinds.
type Attribute struct {
	Name  string
	Value any
}

// The kinds of attribute.
const (
	floatKind   = 1
	intKind     = 2
	stringKind  = 3
	tensorKind  = 4
	floatsKind  = 6
	intsKind    = 7
	stringsKind = 8
)

// A Type is that of a tensor's elements.
type Type int64

// The element types.
const (
	Float    Type = 1
	Uint8    Type = 2
	Int8     Type = 3
	Uint16   Type = 4
	Int16    Type = 5
	Int32    Type = 6
	Int64    Type = 7
	String   Type = 8
	Bool     Type = 9
	Float16  Type = 10
	Double   Type = 11
	BFloat16 Type = 16
)

var types = map[Type]struct {
	name  string
	bytes int
}{
	Float: {"float32", 4}, Double: {"float64", 8}, Float16: {"float16", 2}, BFloat16: {"bfloat16", 2},
	Uint8: {"uint8", 1}, Int8: {"int8", 1}, Uint16: {"uint16", 2}, Int16: {"int16", 2},
	Int32: {"int32", 4}, Int64: {"int64", 8}, Bool: {"bool", 1}, String: {"string", 0},
}

func (t Type) String() string {
	if known, ok := types[t]; ok {
		return known.name
	}
	return fmt.Sprintf("type %d", int64(t))
}

// IsFloat reports whether the type holds fractions.
func (t Type) IsFloat() bool { return t == Float || t == Double || t == Float16 || t == BFloat16 }

// IsNumber reports whether the type is a known one other than String.
func (t Type) IsNumber() bool { return types[t].bytes > 0 }
