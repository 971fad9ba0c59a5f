// Package govalue says what a Go program's values and struct fields mean as cells.
// Training from structs or SQL rows, records and typed predictors all go through it,
// so that a value means the same in each.
package govalue

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/mlp/mlp/internal/tabular"
)

// A Kind says which field of a Value holds it.
type Kind uint8

// The kinds. Missing is also the kind of a type whose values differ in theirs, such as any.
const (
	Missing Kind = iota
	Float
	Int
	Bool // Int is 0 or 1
	Text
	Time
)

// A Value is a Go value without its pointers and wrappers. The zero Value is missing.
type Value struct {
	Kind  Kind
	Float float64
	Int   int64
	Text  string // it may share the memory of a []byte, so it must not be kept
	Time  time.Time
}

// Of returns what a value means.
func Of(value any) (Value, error) {
	switch value := value.(type) { // the usual ones are spared reflection
	case nil:
		return Value{}, nil
	case Value:
		return value, nil
	case float64:
		return Value{Kind: Float, Float: value}, nil
	case string:
		return Value{Kind: Text, Text: value}, nil
	}
	var v Value
	err := v.read(reflect.ValueOf(value))
	return v, err
}

// Cell returns the value as a table stores it. A bool is the text true or false.
func (v *Value) Cell() tabular.Cell {
	switch v.Kind {
	case Float:
		return tabular.NumberCell(v.Float)
	case Int:
		return tabular.IntCell(v.Int)
	case Bool:
		return tabular.TextCell(strconv.FormatBool(v.Int == 1))
	case Text:
		return tabular.TextCell(v.Text)
	case Time:
		return tabular.TimeCell(v.Time)
	}
	return tabular.Cell{}
}

// A form is the way in which values of a type are read.
type form uint8

const (
	unreadable form = iota
	asFloat
	asInt
	asUint
	asBool
	asString
	asBytes
	asTime
	asNamedTime // type Day time.Time
	asPointer   // or an interface
	asNull      // sql.Null[T], sql.NullString and the like
	asValuer
)

var timeType, valuerType = reflect.TypeFor[time.Time](), reflect.TypeFor[driver.Valuer]()

// formOf reads a named number, string or bool as that, whatever its methods.
func formOf(t reflect.Type) form {
	switch kind := t.Kind(); {
	case kind == reflect.Float32 || kind == reflect.Float64:
		return asFloat
	case kind >= reflect.Int && kind <= reflect.Int64:
		return asInt
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		return asUint
	case kind == reflect.Bool:
		return asBool
	case kind == reflect.String:
		return asString
	case kind == reflect.Pointer || kind == reflect.Interface:
		return asPointer
	case t == timeType:
		return asTime
	case t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null"):
		return asNull
	case reflect.PointerTo(t).Implements(valuerType):
		return asValuer
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return asBytes
	case t.ConvertibleTo(timeType):
		return asNamedTime
	}
	return unreadable
}

// mostWrappers ends the unwrapping of a value that points to itself.
const mostWrappers = 16

// formsOf returns the form of a type and of each that it wraps, as far as the type tells.
func formsOf(t reflect.Type) (forms []form) {
	for len(forms) < mostWrappers {
		f := formOf(t)
		switch forms = append(forms, f); {
		case f == asNull:
			t = t.Field(0).Type
		case t.Kind() == reflect.Pointer:
			t = t.Elem()
		default:
			return forms
		}
	}
	return []form{unreadable}
}

// read sets v to what x means. It takes the forms of x's type, if they are known.
func (v *Value) read(x reflect.Value, known ...form) error {
	for depth := 0; x.IsValid(); depth++ {
		f := unreadable
		if depth < len(known) {
			f = known[depth]
		} else if depth < mostWrappers {
			f = formOf(x.Type())
		}
		switch f {
		case asPointer:
			x = x.Elem()
		case asNull:
			if !x.Field(1).Bool() { // Valid
				v.Kind = Missing
				return nil
			}
			x = x.Field(0)
		case asValuer:
			value, err := valuerOf(x).Value()
			if err != nil {
				return fmt.Errorf("holds a %v whose Value failed: %w", x.Type(), err)
			}
			x = reflect.ValueOf(value)
		case unreadable:
			return errUnreadable(x.Type())
		default:
			v.set(x, f)
			return nil
		}
	}
	v.Kind = Missing
	return nil
}

// errUnreadable, like every error of a value, goes after the name of its column.
func errUnreadable(t reflect.Type) error {
	return fmt.Errorf("holds a %v; give a number, a string, a bool, a time, a driver.Valuer or null", t)
}

// valuerOf works on a copy, since the method may want a pointer.
func valuerOf(x reflect.Value) driver.Valuer {
	pointer := reflect.New(x.Type())
	pointer.Elem().Set(x)
	return pointer.Interface().(driver.Valuer)
}

func (v *Value) set(x reflect.Value, f form) {
	switch v.Kind = kinds[f]; f {
	case asFloat:
		v.Float = x.Float()
	case asInt:
		v.Int = x.Int()
	case asUint:
		if v.Int = int64(x.Uint()); x.Uint() > math.MaxInt64 {
			v.Kind, v.Text = Text, strconv.FormatUint(x.Uint(), 10)
		}
	case asBool:
		if v.Int = 0; x.Bool() {
			v.Int = 1
		}
	case asString:
		v.Text = x.String()
	case asBytes:
		if b := x.Bytes(); utf8.Valid(b) {
			v.Text = unsafe.String(unsafe.SliceData(b), len(b))
		} else { // a model's file holds only text
			v.Text = hex.EncodeToString(b)
		}
	case asNamedTime:
		v.set(x.Convert(timeType), asTime)
	case asTime:
		if v.Time, _ = reflect.TypeAssert[time.Time](x); v.Time.IsZero() {
			v.Kind = Missing
		}
	}
}

var kinds = [asValuer + 1]Kind{
	asFloat: Float, asInt: Int, asUint: Int, asBool: Bool, asString: Text, asBytes: Text, asTime: Time, asNamedTime: Time,
}
