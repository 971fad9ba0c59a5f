package encode

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Encode returns the table's rows, row-major and Width long. If the table is a
// float32 array and its own encoding, that is the caller's slice, so the result
// must not be written to.
func (in *Inputs) Encode(t *data.Table) ([]float32, Report, error) {
	found, err := in.Match(t)
	if err != nil {
		return nil, Report{}, err
	}
	e := encoder{Inputs: in, plan: in.planned(), table: t, report: Report{Rows: t.Rows()}}
	e.report.ByPosition = in.Named != t.Named() && !tabular.Of(t).IsArray()
	if own := tabular.Of(t).Float32s(); own != nil && e.plan.identity && t.Width() == e.plan.width && e.withinLimits(own) {
		return own, e.report, nil
	}
	if t.Rows() > math.MaxInt/4/e.plan.width {
		return nil, Report{}, tabular.Of(t).Errorf("%d rows of %d inputs do not fit in memory", t.Rows(), e.plan.width)
	}
	e.out = make([]float32, t.Rows()*e.plan.width)
	if tabular.Of(t).IsArray() && e.plan.affine != nil && t.Width() == len(in.Columns) {
		err = e.encodeArray()
	} else {
		err = e.encodeColumns(found)
	}
	if err == nil {
		err = e.addTerms()
	}
	if err != nil {
		return nil, Report{}, err
	}
	return e.out, e.report, nil
}

// An encoder is one call of Encode.
type encoder struct {
	*Inputs
	plan   *plan
	table  *data.Table
	out    []float32
	report Report
}

func (e *encoder) withinLimits(rows []float32) bool {
	columns := e.plan.affine
	for ; len(rows) > 0; rows = rows[len(columns):] {
		for i, x := range rows[:len(columns)] {
			if a := &columns[i]; !(float64(x) >= a.low && float64(x) <= a.high) {
				return false
			}
		}
	}
	return true
}

func (e *encoder) encodeArray() error {
	columns := e.plan.affine
	values := make([]float64, len(columns))
	for row := range e.table.Rows() {
		tabular.Of(e.table).ReadRow(values, row)
		dst := e.out[row*e.plan.width:][:len(columns)]
		for i, x := range values {
			if a := &columns[i]; x >= a.low && x <= a.high {
				dst[i] = float32((x - a.center) * a.factor)
			} else if err := e.encodeUnusual(dst[i:], row, i, x); err != nil {
				return err
			}
		}
	}
	return nil
}

// encodeColumns goes by runs of rows, so that the rows being written stay in cache.
func (e *encoder) encodeColumns(found []int) error {
	readers := make([]tabular.ColumnReader, len(found))
	for i, at := range found {
		var err error
		if c := &e.Columns[i]; c.Format.Kind == data.KindCategory {
			e.encodeCategories(i, at)
		} else if readers[i], err = tabular.Of(e.table).Reader(at, c.Format); err != nil {
			return err
		}
	}
	width, rows := e.plan.width, e.table.Rows()
	buffer := make([]float64, min(rows, 256, max(16, (1<<15)/width)))
	for from := 0; from < rows; from += len(buffer) {
		values := buffer[:min(len(buffer), rows-from)]
		for i, read := range readers {
			if read == nil {
				continue
			}
			read(values, from)
			c := &e.Columns[i]
			for n, x := range values {
				if dst := e.out[(from+n)*width+e.plan.starts[i]:]; x >= c.Low && x <= c.High {
					c.encode(dst, x)
				} else if err := e.encodeUnusual(dst, from+n, i, x); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// encodeUnusual encodes and counts a value that is missing or has drifted.
func (e *encoder) encodeUnusual(dst []float32, row, column int, x float64) error {
	c := &e.Columns[column]
	if c.encode(dst, x); math.Abs(x) > largest || !allFinite(float64(dst[0])) {
		return tooLarge(e.table, row, c.Name, x)
	}
	switch {
	case !math.IsNaN(x):
		e.note(Drift, column, row, func() string { return c.describeDrift(x) })
	case !c.MarkMissing:
		e.note(Missing, column, row, nil)
	}
	return nil
}

func (e *encoder) encodeCategories(column, at int) {
	c := &e.Columns[column]
	names, codes := tabular.Of(e.table).Categories(at, c.Format)
	inputs := make([]int32, len(names))
	for code, name := range names {
		inputs[code] = c.lookUp(e.plan.indexes[column], name)
	}
	for row, code := range codes {
		input := int(inputs[code])
		if input >= 0 {
			e.out[row*e.plan.width+e.plan.starts[column]+input] = 1
		}
		example := func() string { return message.Quote(names[code]) }
		switch {
		case input >= 0 && input < len(c.Categories):
		case names[code] == "":
			e.note(Missing, column, row, nil)
		case c.Pooled:
			e.note(Pooled, column, row, example)
		default:
			e.note(Unseen, column, row, example)
		}
	}
}

func (e *encoder) note(what Surprise, column, row int, example func() string) {
	if finding := e.report.find(what, column); finding.Rows > 0 {
		finding.Rows++
	} else {
		finding.Name, finding.Rows, finding.Place = e.Columns[column].Name, 1, tabular.Of(e.table).Place(row)
		if example != nil {
			finding.Example = example()
		}
	}
}

func (e *encoder) addTerms() error {
	if len(e.plan.terms) == 0 {
		return nil
	}
	e.FillTerms(e.out)
	if at := slices.IndexFunc(e.out, func(x float32) bool { return x-x != 0 }); at >= 0 {
		return message.New("a term of %v is too large for float32", message.Poly.To(e.Poly)).
			At(tabular.Of(e.table).Place(at/e.plan.width)).
			Advise("pass a lower degree").Advise("%v", message.Scale.To(ScaleStandard))
	}
	return nil
}

// EncodeNumbers encodes rows of len(Columns) numbers, NaN being missing, into
// rows of Width. It does not allocate, and reports nothing about the values.
func (in *Inputs) EncodeNumbers(dst, rows []float32) error {
	p, n := in.planned(), len(in.Columns)
	if !p.numeric {
		return errors.New("the model has columns of text or dates; predict from a table or a record")
	}
	if len(rows)%n != 0 || len(dst) != len(rows)/n*p.width {
		return fmt.Errorf("%d values are not rows of %d that encode into %d", len(rows), n, len(dst))
	}
	for out := dst; len(rows) > 0; out, rows = out[p.width:], rows[n:] {
		if p.affine != nil {
			encodeAffine(out[:n], rows[:n], p.affine)
			continue
		}
		at := 0
		for i, x := range rows[:n] {
			at += in.Columns[i].encode(out[at:], float64(x))
		}
	}
	in.FillTerms(dst)
	return nil
}

func encodeAffine(dst, row []float32, columns []affine) {
	dst, columns = dst[:len(row)], columns[:len(row)]
	for i, value := range row {
		x, a := float64(value), &columns[i]
		if math.IsNaN(x) {
			x = a.fill
		}
		dst[i] = float32((x - a.center) * a.factor)
	}
}
