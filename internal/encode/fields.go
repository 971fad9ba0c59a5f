package encode

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/govalue"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Fields returns a struct's field for each column. It is an error if there is none, or if
// the field's type cannot hold the column's values.
func (in *Inputs) Fields(row reflect.Type) ([]*govalue.Field, error) {
	all, err := govalue.Fields(row)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(all))
	for i := range all {
		names[i] = all[i].Column
	}
	found := infer.MatchNames(names, in.Names())
	if err := in.Lacking(found); err != nil {
		return nil, fmt.Errorf("%v: %w; add a field for each, or name one by a tag such as `mlp:\"name\"`", row, err)
	}
	if i := slices.Index(found, -1); i >= 0 { // an optional one, whose absence would go unnoticed
		return nil, fmt.Errorf("%v has no field for %s; add one, and leave it empty where it is not known", row, message.Column(in.Columns[i].Name))
	}
	fields := make([]*govalue.Field, len(found))
	for i, at := range found {
		c, field := &in.Columns[i], &all[at]
		kind, err := field.Kind()
		if err != nil {
			return nil, err
		}
		if wanted := c.wantedInsteadOf(kind); wanted != "" {
			return nil, fmt.Errorf("the field %s is a %v, but the model's %s holds %s",
				field.Name, field.Type, message.Column(c.Name), wanted)
		}
		fields[i] = field
	}
	return fields, nil
}

// wantedInsteadOf says what the column holds, if that can never be a value of the given kind.
func (c *Column) wantedInsteadOf(kind govalue.Kind) string {
	switch c.Format.Kind {
	case data.KindNumber:
		if kind == govalue.Time {
			return "numbers; make it one"
		}
	case data.KindDate:
		if kind == govalue.Bool {
			return "dates; make it a time.Time"
		}
	case data.KindCategory:
		if !c.hasCategoryOf(kind) {
			return "categories such as " + message.Quote(slices.Max(c.Categories)) + "; make it a string"
		}
	}
	return ""
}

func (c *Column) hasCategoryOf(kind govalue.Kind) bool {
	if !slices.ContainsFunc(c.Categories, func(name string) bool { return name != "" }) {
		return true // there is nothing to judge by
	}
	switch kind {
	case govalue.Int, govalue.Float:
		_, takesOne := c.index()["1"] // as true does
		return takesOne || slices.ContainsFunc(c.Categories, notation.IsNumber)
	case govalue.Bool:
		return slices.Contains(c.Categories, c.spell(true)) || slices.Contains(c.Categories, c.spell(false))
	case govalue.Time:
		return slices.ContainsFunc(c.Categories, notation.IsDate)
	}
	return true
}
