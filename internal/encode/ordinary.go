package encode

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
)

// IsOrdinary reports whether a record can be encoded without a table: it spells
// every name exactly, no value has to be parsed, and none is a surprise.
func (in *Inputs) IsOrdinary(record map[string]any) bool {
	p := in.planned()
	for i := range in.Columns {
		if _, ok := in.Columns[i].ordinary(p.indexes[i], record); !ok {
			return false
		}
	}
	return in.Sparse == nil
}

// EncodeOrdinary fills dst, which is Width long, as Encode would for the record.
// It reports false if the record has to go through Records instead.
func (in *Inputs) EncodeOrdinary(dst []float32, record map[string]any) bool {
	p := in.planned()
	for i := range in.Columns {
		c, inputs := &in.Columns[i], dst[p.starts[i]:p.starts[i+1]]
		x, ok := c.ordinary(p.indexes[i], record)
		switch {
		case !ok:
			return false
		case c.Format.Kind == data.KindCategory:
			clear(inputs)
			inputs[int(x)] = 1
		default:
			c.encode(inputs, x)
		}
	}
	in.FillTerms(dst)
	return !slices.ContainsFunc(dst[p.starts[len(in.Columns)]:], func(x float32) bool { return x-x != 0 })
}

// ordinary returns the record's number for this column, or its category's input.
func (c *Column) ordinary(index map[string]int32, record map[string]any) (x float64, ok bool) {
	value, present := record[c.Name]
	if !present {
		return 0, false
	}
	if c.Format.Kind == data.KindCategory {
		return c.ordinaryCategory(index, value)
	}
	switch value := value.(type) {
	case nil:
		return math.NaN(), c.MarkMissing
	case float64:
		x = value
	case float32:
		x = float64(value)
	case int:
		x = float64(value)
	default:
		return 0, false
	}
	// A number such as -999 may stand for a missing one.
	coded := slices.ContainsFunc(c.Format.Missing, func(token string) bool { return strings.ContainsAny(token, "0123456789") })
	return x, c.Format.Kind == data.KindNumber && !coded && x >= c.Low && x <= c.High
}

func (c *Column) ordinaryCategory(index map[string]int32, value any) (input float64, ok bool) {
	var name string
	switch value := value.(type) {
	case nil:
	case string:
		name = value
	case json.Number:
		name = string(value)
	default:
		return 0, false
	}
	at, ok := index[name]
	return float64(at), ok && at >= 0 && c.Categories[at] == name
}
