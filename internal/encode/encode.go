package encode

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Encode returns the table's rows, row-major and Width long. If the table is a
// float32 array and its own encoding, that is the caller's slice, so the result
// must not be written to.
func (in *Inputs) Encode(t *data.Table) ([]float32, Report, error) {
	return in.encode(t, func(column, _ int) *Text { return in.Columns[column].Text })
}

func (in *Inputs) encode(t *data.Table, textFor func(column, row int) *Text) ([]float32, Report, error) {
	found, err := in.Match(t)
	if err != nil {
		return nil, Report{}, err
	}
	e := encoder{Inputs: in, plan: in.planned(), table: t, textFor: textFor, report: Report{Rows: t.Rows()}}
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
	plan    *plan
	table   *data.Table
	textFor func(column, row int) *Text
	out     []float32
	report  Report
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
		if c := &e.Columns[i]; at < 0 {
			e.encodeAbsent(i)
		} else if c.Format.Kind == data.KindCategory {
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
				if dst := e.out[(from+n)*width+e.plan.starts[i]:]; c.isOrdinaryNumber(x) {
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
	case c.Nominal && !math.IsNaN(x):
		e.note(Pooled, column, row, func() string { return strconv.FormatFloat(x, 'f', -1, 64) })
	case !math.IsNaN(x):
		e.note(Drift, column, row, func() string { return c.describeDrift(x) })
	case !c.MarkMissing:
		e.note(Missing, column, row, nil)
	}
	return nil
}

func (e *encoder) encodeCategories(column, at int) {
	c := &e.Columns[column]
	names, levels, codes := c.categoriesIn(e.table, at, e.plan.indexes[column])
	for row, code := range codes {
		level, name := int(levels[code]), names[code]
		c.encodeCategory(e.span(row, column), level, name, e.textFor(column, row))
		if what, odd := c.surpriseOf(level, name); odd {
			e.note(what, column, row, func() string { return message.Quote(name) })
		}
	}
}

// categoriesIn reads a table's column as distinct names, their levels, and which each row has.
func (c *Column) categoriesIn(t *data.Table, at int, index map[string]int32) (names []string, levels, codes []int32) {
	names, codes = tabular.Of(t).Categories(at, c.Format)
	levels = make([]int32, len(names))
	for code, name := range names {
		levels[code] = c.lookUp(index, name)
	}
	return names, levels, codes
}

// LookUp returns the place among Categories of each cell in a table's first column. It is
// their number for a pooled one, and −1 for an unseen one.
func (c *Column) LookUp(t *data.Table) []int32 {
	_, levels, codes := c.categoriesIn(t, 0, c.index())
	found := make([]int32, len(codes))
	for row, code := range codes {
		found[row] = levels[code]
	}
	return found
}

// span returns a column's inputs in a row.
func (e *encoder) span(row, column int) []float32 {
	return e.out[row*e.plan.width:][e.plan.starts[column]:e.plan.starts[column+1]]
}

func (e *encoder) encodeAbsent(column int) {
	e.report.Absent = append(e.report.Absent, e.Columns[column].Name)
	for row := range e.table.Rows() {
		copy(e.span(row, column), e.plan.absent[column])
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
	if e.FillTerms(e.out); len(e.plan.terms) == 0 {
		return nil
	}
	if at := slices.IndexFunc(e.out, func(x float32) bool { return x-x != 0 }); at >= 0 {
		return message.New("a term of %v is too large for float32", message.Poly.To(e.Poly)).
			At(tabular.Of(e.table).Place(at/e.plan.width)).
			Advise("pass a lower degree").Advise("%v", message.Scale.To(ScaleStandard))
	}
	return nil
}

// EncodeNumbers encodes rows of numbers, NaN being missing, into rows of Width. A row
// has a number for each column or, if it is shorter, for each of the [Inputs.Numbers].
// Optional columns of text are missing either way. It does not allocate, and reports nothing about the values.
func (in *Inputs) EncodeNumbers(dst, rows []float32) error {
	p, n := in.planned(), len(in.Columns)
	if p.numbers == 0 {
		return errors.New("the model has columns of text or dates; predict from a table or a record")
	}
	if len(rows) < len(dst)/p.width*n {
		n = p.numbers
	}
	if len(rows)%n != 0 || len(dst) != len(rows)/n*p.width {
		return fmt.Errorf("%d values are not rows of %d that encode into %d", len(rows), n, len(dst))
	}
	for out := dst; len(rows) > 0; out, rows = out[p.width:], rows[n:] {
		if p.affine != nil && n == len(in.Columns) {
			encodeAffine(out[:n], rows[:n], p.affine)
			continue
		}
		at, row := 0, rows
		for i := range in.Columns {
			if c := &in.Columns[i]; c.Optional && (n == p.numbers || c.Format.Kind != data.KindNumber) {
				at, row = at+copy(out[at:], p.absent[i]), row[count(n > p.numbers):]
			} else {
				at, row = at+c.encode(out[at:], float64(row[0])), row[1:]
			}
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
