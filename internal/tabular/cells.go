package tabular

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A form is how a cell was spelled. With the cell's value it gives the text
// back, so a column's kind can be decided after its last row, and decided
// otherwise by a model, without holding the file in memory.
type form uint8

const (
	formDecimals form = 0x1f // mask: digits after the mark
	formComma    form = 0x20 // the mark is a comma
	formExponent form = 0x40
	formTyped    form = 0x80 // came as a number, not as text
	formText     form = 0xc0 // the value is an entry of the dictionary
)

var powersOfTen = func() (powers [formDecimals + 1]float64) {
	for i := range powers {
		powers[i] = math.Pow10(i)
	}
	return powers
}()

// mayGroup reports whether the mark could also be grouping thousands: 1,234.
func (f form) mayGroup(value float64) bool {
	return f&^formComma == 3 && math.Abs(value) >= 1 && math.Abs(value) < 1000
}

// marks counts a column's numbers by the decimal mark they need.
type marks struct {
	point, comma             int // 1.5 and 1,234.5; 1,5 and 1.234,5
	eitherPoint, eitherComma int // 1.234; 1,234
}

// A block is a run of one column's cells.
type block struct {
	wide   []float64
	narrow []int32 // instead of wide: each value times 10^decimals
	forms  []form  // nil if every cell has the form below
	form   form
}

// cells holds one column, at 4 to 9 bytes a cell.
type cells struct {
	blocks   []block
	shift    uint // a block has 1<<shift rows
	verbatim bool // numbers go to the dictionary too
	marks    marks
	texts    dictionary
}

// fromText returns the value and form that stand for a cell.
func (c *cells) fromText(text []byte) (float64, form) {
	if !c.verbatim {
		text = bytes.TrimSpace(text)
		if value, f, ok := scanPlain(text); ok {
			return value, f
		}
	}
	return float64(c.texts.add(text)), formText
}

func (c *cells) fromCell(cell Cell) (float64, form) {
	if cell.typed && !math.IsInf(cell.number, 0) {
		return cell.number, formTyped
	}
	return c.fromText([]byte(cell.String()))
}

func (m *marks) count(comma, either bool, cells int) {
	switch {
	case comma && either:
		m.eitherComma += cells
	case comma:
		m.comma += cells
	case either:
		m.eitherPoint += cells
	default:
		m.point += cells
	}
}

// A stage gathers rows until they make a block for each column. Writing each
// cell straight to its column would miss the cache on a wide table.
type stage struct {
	values []float64 // row-major
	forms  []form

	column      []float64 // scratch for one column
	columnForms []form
	narrow      []int32
}

// blockShift keeps the stage to about 64 Ki cells, with 128 to 2,048 rows.
func blockShift(width int) uint { return uint(min(11, max(7, 16-bits.Len(uint(width))))) }

// row makes room for one more row.
func (s *stage) row(width int) ([]float64, []form) {
	n := len(s.values)
	s.values, s.forms = slices.Grow(s.values, width)[:n+width], slices.Grow(s.forms, width)[:n+width]
	return s.values[n:], s.forms[n:]
}

// flush adds a block to each column, in the least room that loses nothing.
func (s *stage) flush(columns []column) {
	if len(s.values) == 0 {
		return
	}
	rows := len(s.values) / len(columns)
	if cap(s.column) < rows {
		s.column, s.columnForms, s.narrow = make([]float64, rows), make([]form, rows), make([]int32, rows)
	}
	values, forms, narrow := s.column[:rows], s.columnForms[:rows], s.narrow[:rows]
	for i := range columns {
		c := &columns[i].cells
		b := block{form: s.forms[i]}
		var differ form
		for row := range values {
			value, f := s.values[row*len(columns)+i], s.forms[row*len(columns)+i]
			if values[row], forms[row], differ = value, f, differ|(f^b.form); f&formDecimals != 0 {
				c.marks.count(f&formComma != 0, f.mayGroup(value), 1)
			}
		}
		if differ != 0 {
			b.forms = slices.Clone(forms)
		}
		if narrowed(narrow, values, forms) {
			b.narrow = slices.Clone(narrow)
		} else {
			b.wide = slices.Clone(values)
		}
		c.blocks = append(c.blocks, b)
	}
	s.values, s.forms = s.values[:0], s.forms[:0]
}

// narrowed fills narrow and reports whether that gives every value back.
func narrowed(narrow []int32, values []float64, forms []form) bool {
	for i, value := range values {
		whole := int32(value)
		back := float64(whole)
		if decimals := forms[i] & formDecimals; decimals != 0 {
			whole = int32(math.RoundToEven(value * powersOfTen[decimals]))
			back = float64(whole) / powersOfTen[decimals]
		}
		if back != value {
			return false
		}
		narrow[i] = whole
	}
	return true
}

// read copies the values of consecutive rows, whatever their forms.
func (c *cells) read(dst []float64, from int) {
	for len(dst) > 0 {
		b, i := &c.blocks[from>>c.shift], from&(1<<c.shift-1)
		part := dst[:min(len(dst), 1<<c.shift-i)]
		switch {
		case b.wide != nil:
			copy(part, b.wide[i:])
		case b.forms == nil && b.form&formDecimals == 0:
			for j, whole := range b.narrow[i:][:len(part)] {
				part[j] = float64(whole)
			}
		default:
			for j := range part {
				part[j], _ = b.at(i + j)
			}
		}
		dst, from = dst[len(part):], from+len(part)
	}
}

func (c *cells) at(row int) (float64, form) { return c.blocks[row>>c.shift].at(row & (1<<c.shift - 1)) }

func (b *block) at(i int) (float64, form) {
	f := b.form
	if b.forms != nil {
		f = b.forms[i]
	}
	if b.wide != nil {
		return b.wide[i], f
	}
	return float64(b.narrow[i]) / powersOfTen[f&formDecimals], f
}

// spell returns the text of a cell that at returned.
func (c *cells) spell(value float64, f form) string {
	switch f {
	case formText:
		return string(c.texts.entry(int(value)))
	case formTyped:
		return formatNumber(value)
	}
	style := byte('f')
	if f&formExponent != 0 {
		style = 'e'
	}
	text := strconv.FormatFloat(value, style, int(f&formDecimals), 64)
	if f&formComma != 0 {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

func (c *cells) text(row int) string { return c.spell(c.at(row)) }

// entry returns a text of the dictionary without the spaces round it.
func (c *cells) entry(i int) string { return string(bytes.TrimSpace(c.texts.entry(i))) }

// formatNumber gives the shortest text that reads back as value.
func formatNumber(value float64) string {
	if value == 0 {
		return "0"
	}
	if size := math.Abs(value); size < 1e-6 || size >= 1e21 {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
