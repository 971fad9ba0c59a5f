package govalue

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Field is a struct's field that stands for a column.
type Field struct {
	Column string // its tag's name, or else its own
	Option string // what follows the comma in its tag
	Name   string // such as "Customer.Age", for messages
	Type   reflect.Type

	index []int // of each embedded struct that it lies in, then its own
	forms []form
}

// Fields returns the exported fields of a struct, or of a pointer to one, with those
// of embedded structs, less any that are tagged `mlp:"-"`.
func Fields(t reflect.Type) ([]Field, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct, or a pointer to one", t)
	}
	var fields []Field
	var closed []int // the last field whose own fields, which follow it, are no columns
	for _, f := range reflect.VisibleFields(t) {
		if closed != nil && len(f.Index) > len(closed) && slices.Equal(f.Index[:len(closed)], closed) {
			continue
		}
		tag, forms := f.Tag.Get("mlp"), formsOf(f.Type)
		if tag != "-" && f.Anonymous && isPlainStruct(f.Type) {
			continue
		}
		if closed = f.Index; tag == "-" || !f.IsExported() {
			continue
		}
		column, option, _ := strings.Cut(tag, ",")
		field := Field{
			Column: cmp.Or(column, f.Name), Option: option, Type: f.Type, index: f.Index, forms: forms,
			Name: strings.TrimPrefix(t.Name()+"."+f.Name, "."),
		}
		if at := slices.IndexFunc(fields, func(other Field) bool { return other.Column == field.Column }); at >= 0 {
			return nil, fmt.Errorf("the fields %s and %s are both the column %q; change a tag",
				fields[at].Name, field.Name, field.Column)
		}
		fields = append(fields, field)
	}
	if fields == nil {
		return nil, fmt.Errorf("%v has no exported field to be a column", t)
	}
	return fields, nil
}

// isPlainStruct reports whether a type is a struct, or points to one, that is not one value as a time is.
func isPlainStruct(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && formOf(t) == unreadable
}

// Kind returns that of the field's values, or Missing if its type does not tell. It is
// an error if the type cannot be read.
func (f *Field) Kind() (Kind, error) {
	last := f.forms[len(f.forms)-1]
	if last == unreadable {
		return Missing, fmt.Errorf("the field %s %w", f.Name, errUnreadable(f.Type))
	}
	return kinds[last], nil
}

// Read sets v to the field's value in a struct. Under a nil embedded pointer it is missing.
// It allocates only for a driver.Valuer, a named time, and bytes that are not text.
func (f *Field) Read(v *Value, row reflect.Value) error {
	for depth, i := range f.index {
		if depth > 0 && row.Kind() == reflect.Pointer {
			if row = row.Elem(); !row.IsValid() {
				v.Kind = Missing
				return nil
			}
		}
		row = row.Field(i)
	}
	if err := v.read(row, f.forms...); err != nil {
		return fmt.Errorf("the field %s %w", f.Name, err)
	}
	return nil
}
