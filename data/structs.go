package data

import (
	"fmt"
	"maps"
	"reflect"

	"github.com/mlp/mlp/internal/govalue"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// FromStructs returns a table with a row for each struct, or pointer to one, and a column
// for each exported field, those of embedded structs included. A tag renames a column,
// sets its [Kind], or leaves it out:
//
//	Seats int    `mlp:"seats"`
//	Zip   int    `mlp:"zip,category"`
//	Email string `mlp:"-"`
//
// A field is a number, a string or a []byte, which are read as a file's cells are; a bool,
// which is the category true or false; or a time.Time, taken in UTC. It may be behind a
// pointer, in a sql.Null, or given by a driver.Valuer. A type that is defined as a number,
// a string or a bool is read as that, whatever its methods. Nil, NaN, "", a Null that
// is not Valid and the zero time are missing values.
func FromStructs[T any](rows []T, options Options) (*Table, error) {
	return fromStructs(reflect.ValueOf(rows), options)
}

func fromStructs(rows reflect.Value, options Options) (*Table, error) {
	fields, err := govalue.Fields(rows.Type().Elem())
	if err != nil {
		return nil, err
	}
	b, err := builderOfFields(fields, options)
	if err != nil {
		return nil, err
	}
	cells := make([]tabular.Cell, len(fields))
	for n := range rows.Len() {
		row, place := reflect.Indirect(rows.Index(n)), message.Place{Row: n + 1}
		if !row.IsValid() {
			return nil, message.New("the row is nil").At(place).Advise("leave it out")
		}
		for i := range fields {
			var value govalue.Value
			if err := fields[i].Read(&value, row); err != nil {
				return nil, message.New("%v", err).At(place)
			}
			cells[i] = value.Cell()
		}
		if err := b.Add(0, cells); err != nil {
			return nil, err
		}
	}
	return asTable(b.Table())
}

// builderOfFields lets the options outrank the tags.
func builderOfFields(fields []govalue.Field, options Options) (*tabular.Builder, error) {
	names, types := make([]string, len(fields)), map[string]Kind{}
	for i, field := range fields {
		names[i] = field.Column
		if _, err := field.Kind(); err != nil {
			return nil, fmt.Errorf("%w, or tag it `mlp:\"-\"`", err)
		}
		if field.Option == "" {
			continue
		}
		types[field.Column] = Kind(field.Option)
		if err := (infer.Options{Types: types}).Validate(); err != nil {
			return nil, fmt.Errorf("the tag of %s ends in %q, which is no kind of column; give one such as %q, or none",
				field.Name, field.Option, KindCategory)
		}
	}
	maps.Copy(types, options.Types)
	options.Types = types
	b := tabular.NewBuilder("", infer.Options(options))
	return b, b.SetNames(names)
}
