package encode

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/govalue"
	"github.com/mlp/mlp/internal/tabular"
)

// A row is ordinary if it can be encoded without a table, which costs more to build than a
// small network does to run: no value has to be parsed, and none is a surprise.

// ValuesOf appends a record's value for each column. It reports false if the record does not
// spell every name exactly, or has a value that only Records can read or refuse.
func (in *Inputs) ValuesOf(values []govalue.Value, record map[string]any) (_ []govalue.Value, ok bool) {
	for i := range in.Columns {
		c := &in.Columns[i]
		given, present := record[c.Name]
		if number, ok := given.(json.Number); ok && c.Format.Kind == data.KindCategory {
			values = append(values, govalue.Value{Kind: govalue.Text, Text: string(number)})
			continue
		}
		value, err := govalue.Of(given)
		if !present || err != nil {
			return values, false
		}
		values = append(values, value)
	}
	return values, in.Sparse == nil
}

// EncodeOrdinary fills dst, which is Width long, as Encode would for a value of each column.
// It does not allocate. It reports false if the row is not ordinary.
func (in *Inputs) EncodeOrdinary(dst []float32, values []govalue.Value) bool {
	p := in.planned()
	for i := range in.Columns {
		c, inputs := &in.Columns[i], dst[p.starts[i]:p.starts[i+1]]
		if c.Format.Kind == data.KindCategory {
			level, name, ok := c.ordinaryCategory(p.indexes[i], &values[i])
			if !ok {
				return false
			}
			c.encodeCategory(inputs, level, name, c.Text)
		} else if x, ok := c.ordinaryNumber(&values[i]); ok {
			c.encode(inputs, x)
		} else {
			return false
		}
	}
	in.FillTerms(dst)
	return allFinite32(dst[p.starts[len(in.Columns)]:])
}

func (c *Column) ordinaryNumber(v *govalue.Value) (x float64, ok bool) {
	isNumber := c.Format.Kind == data.KindNumber
	switch v.Kind {
	case govalue.Missing:
		return math.NaN(), c.MarkMissing
	case govalue.Float:
		x, ok = v.Float, isNumber
	case govalue.Int, govalue.Bool:
		x, ok = float64(v.Int), isNumber
	case govalue.Time:
		x, ok = float64(v.Time.Unix())+float64(v.Time.Nanosecond())/1e9, !isNumber
	}
	// A number such as -999 may stand for a missing one.
	coded := slices.ContainsFunc(c.Format.Missing, func(token string) bool { return strings.ContainsAny(token, "0123456789") })
	return x, ok && !coded && c.isOrdinaryNumber(x)
}

func (c *Column) ordinaryCategory(index map[string]int32, v *govalue.Value) (level int, name string, ok bool) {
	switch v.Kind {
	case govalue.Missing:
	case govalue.Text:
		name = v.Text
	case govalue.Bool:
		name = c.spell(v.Int == 1)
	case govalue.Int:
		var room [20]byte
		digits := strconv.AppendInt(room[:0], v.Int, 10)
		at, known := index[string(digits)]
		if !known || at < 0 || c.Categories[at] != string(digits) {
			return 0, "", false
		}
		name = c.Categories[at]
	default:
		return 0, "", false
	}
	if len(c.Categories) == 0 {
		return -1, name, name == tabular.CategoryName(name) && !slices.Contains(c.Format.Missing, name)
	}
	at, known := index[name]
	return int(at), name, known && at >= 0 && c.Categories[at] == name
}
