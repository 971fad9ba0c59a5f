package data

import (
	"bytes"
	"math"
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

const blockRows = 2048

// A block is a run of one column's cells.
type block struct {
	wide   []float64
	narrow []int32 // instead of wide: each value times 10^decimals
	forms  []form  // nil if every cell has the form below
	form   form
}

// cells holds one column, at 4 to 9 bytes a cell.
type cells struct {
	values   []float64 // the block being filled
	forms    []form
	verbatim bool // numbers go to the dictionary too
	marks    marks
	blocks   []block
	texts    dictionary
}

func (c *cells) addBytes(text []byte) {
	if !c.verbatim {
		if value, f, ok := scanPlain(text); ok {
			c.add(value, f)
			return
		}
		if trimmed := bytes.TrimSpace(text); len(trimmed) < len(text) {
			c.addBytes(trimmed)
			return
		}
	}
	c.add(float64(c.texts.add(text)), formText)
}

func (c *cells) addNumber(value float64) {
	switch {
	case math.IsNaN(value):
		c.addBytes(nil)
	case math.IsInf(value, 0):
		c.addBytes([]byte(formatNumber(value)))
	default:
		c.add(value, formTyped)
	}
}

func (c *cells) add(value float64, f form) {
	if f&formDecimals != 0 {
		c.marks.count(f&formComma != 0, f.mayGroup(value), 1)
	}
	c.values, c.forms = append(c.values, value), append(c.forms, f)
	if len(c.values) == blockRows {
		c.seal()
	}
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

// seal moves the block being filled into the least room that loses nothing.
func (c *cells) seal() {
	b := block{form: c.forms[0]}
	if slices.ContainsFunc(c.forms, func(f form) bool { return f != b.form }) {
		b.forms = slices.Clone(c.forms)
	}
	if b.narrow = c.narrowed(); b.narrow == nil {
		b.wide = slices.Clone(c.values)
	}
	c.blocks = append(c.blocks, b)
	c.values, c.forms = c.values[:0], c.forms[:0]
}

func (c *cells) narrowed() []int32 {
	var narrow [blockRows]int32
	for i, value := range c.values {
		whole := int32(value)
		back := float64(whole)
		if decimals := c.forms[i] & formDecimals; decimals != 0 {
			whole = int32(math.RoundToEven(value * powersOfTen[decimals]))
			back = float64(whole) / powersOfTen[decimals]
		}
		if back != value {
			return nil
		}
		narrow[i] = whole
	}
	return slices.Clone(narrow[:len(c.values)])
}

// finish ends the adding of cells.
func (c *cells) finish() {
	if len(c.values) > 0 {
		c.seal()
	}
	c.values, c.forms, c.texts.slots = nil, nil, nil
}

func (c *cells) at(row int) (float64, form) {
	b, i := &c.blocks[uint(row)/blockRows], uint(row)%blockRows
	f := b.form
	if b.forms != nil {
		f = b.forms[i]
	}
	switch {
	case b.wide != nil:
		return b.wide[i], f
	case f&formDecimals == 0:
		return float64(b.narrow[i]), f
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
