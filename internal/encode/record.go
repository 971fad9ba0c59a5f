package encode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/govalue"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Records returns rows given by column name as a table of the encoding's columns. A
// value is a json.Number, or any that package govalue reads.
func (in *Inputs) Records(records ...map[string]any) (*data.Table, error) {
	if in.Sparse != nil {
		return in.sparseRecords(records)
	}
	names := in.Names()
	keys := make([]map[int]string, len(records))
	for n, record := range records {
		var err error
		if keys[n], err = in.otherKeys(record, names); err != nil {
			return nil, fmt.Errorf("record:%d: %w", n+1, err)
		}
	}
	var columns []int // all but the optional ones that no record has
	var present []string
	for i, name := range names {
		has := func(other map[int]string) bool { _, ok := other[i]; return ok || other == nil }
		if !in.Named || !in.Columns[i].Optional || slices.ContainsFunc(keys, has) {
			columns, present = append(columns, i), append(present, name)
		}
	}
	b := tabular.NewBuilder("record", infer.Options{})
	b.Records = true
	if err := b.SetNames(present); err != nil {
		return nil, err
	}
	row := make([]tabular.Cell, len(columns))
	for n, record := range records {
		var err error
		for at := 0; err == nil && at < len(columns); at++ {
			i := columns[at]
			row[at], err = in.Columns[i].Cell(record[cmp.Or(keys[n][i], names[i])])
		}
		if err == nil {
			err = b.Add(n+1, row)
		}
		if err != nil {
			return nil, fmt.Errorf("record:%d: %w", n+1, err)
		}
	}
	built, err := b.Table()
	return (*data.Table)(built), err
}

// otherKeys returns the record's key for each column that it has, or nil if those are all the names.
func (in *Inputs) otherKeys(record map[string]any, names []string) (keys map[int]string, _ error) {
	if !slices.ContainsFunc(names, func(name string) bool { _, ok := record[name]; return !ok }) {
		return keys, nil
	}
	have := slices.Sorted(maps.Keys(record))
	found := infer.MatchNames(have, names)
	if err := in.Lacking(found); err != nil {
		return nil, fmt.Errorf("%w; give null for a value that is not known", err)
	}
	keys = make(map[int]string, len(found))
	for i, at := range found {
		if at >= 0 {
			keys[i] = have[at]
		}
	}
	return keys, nil
}

// KeepsSpelling reports whether a number given for this column is read as text, as a
// code of twenty digits must be.
func (c *Column) KeepsSpelling() bool {
	return c.Format.Kind != data.KindNumber && c.Format.Kind != data.KindDate
}

// Cell returns a record's value for this column as a cell.
func (c *Column) Cell(value any) (tabular.Cell, error) {
	if number, ok := value.(json.Number); ok && !c.KeepsSpelling() {
		if x, err := number.Float64(); err == nil {
			return tabular.NumberCell(x), nil
		}
	}
	switch v, err := govalue.Of(value); {
	case err != nil:
		return tabular.Cell{}, fmt.Errorf("%s %w", message.Column(c.Name), err)
	case v.Kind == govalue.Bool && c.Format.Kind == data.KindNumber:
		return tabular.NumberCell(float64(v.Int)), nil
	case v.Kind == govalue.Bool:
		return tabular.TextCell(c.spell(v.Int == 1)), nil
	default:
		return v.Cell(), nil
	}
}

// spell returns the column's category for a bool, if it has one for each truth value.
func (c *Column) spell(value bool) string {
	if len(c.Categories) > mostPooled {
		return strconv.FormatBool(value)
	}
	for _, words := range [...][2]string{{"false", "true"}, {"no", "yes"}, {"f", "t"}, {"n", "y"}, {"0", "1"}} {
		var at [2]int
		for i, word := range words {
			if at[i] = slices.Index(c.Categories, word); at[i] < 0 {
				at[i] = slices.IndexFunc(c.Categories, func(name string) bool { return strings.EqualFold(name, word) })
			}
		}
		if min(at[0], at[1]) >= 0 {
			return c.Categories[at[count(value)]]
		}
	}
	return strconv.FormatBool(value)
}
