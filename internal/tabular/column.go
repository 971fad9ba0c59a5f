package tabular

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
)

// A column holds its cells at 4 to 9 bytes each: a form, and a value that is the
// number itself or, for a text, an entry of the dictionary.
type column struct {
	blocks   []block
	shift    uint // a block has 1<<shift rows
	verbatim bool // numbers go to the dictionary too
	texts    dictionary
	plain    infer.Stats             // of the numbers, counted as they are stored
	last     atomic.Pointer[reading] // parsing a dictionary of dates is slow, so it is done once
}

// A block is a run of one column's cells.
type block struct {
	wide   []float64
	narrow []int32         // instead of wide: each value times 10^decimals
	forms  []notation.Form // nil if every cell has the form below
	form   notation.Form
}

// fromText returns the value and form that stand for a cell.
func (c *column) fromText(text []byte) (float64, notation.Form) {
	if !c.verbatim {
		text = bytes.TrimSpace(text)
		if value, f, ok := notation.ScanPlain(text); ok {
			return value, f
		}
	}
	return float64(c.texts.add(text)), notation.Text
}

func (c *column) fromCell(cell Cell) (float64, notation.Form) {
	if cell.Form != notation.Text && !math.IsInf(cell.Value, 0) {
		return cell.Value, cell.Form
	}
	return c.fromText([]byte(cell.String()))
}

// A rowBuffer gathers rows until they make a block for each column. Writing each
// cell straight to its column would miss the cache on a wide table.
type rowBuffer struct {
	values []float64 // row-major
	forms  []notation.Form

	column      []float64 // scratch for one column
	columnForms []notation.Form
	narrow      []int32
}

// blockShift keeps the buffer to about 64 Ki cells, with 128 to 2,048 rows.
func blockShift(width int) uint { return uint(min(11, max(7, 16-bits.Len(uint(width))))) }

// row makes room for one more row.
func (r *rowBuffer) row(width int) ([]float64, []notation.Form) {
	n := len(r.values)
	r.values, r.forms = slices.Grow(r.values, width)[:n+width], slices.Grow(r.forms, width)[:n+width]
	return r.values[n:], r.forms[n:]
}

// flush adds a block to each column, in the least room that loses nothing.
func (r *rowBuffer) flush(columns []column, classifier *infer.Classifier) {
	if len(r.values) == 0 {
		return
	}
	rows := len(r.values) / len(columns)
	if cap(r.column) < rows {
		r.column, r.columnForms, r.narrow = make([]float64, rows), make([]notation.Form, rows), make([]int32, rows)
	}
	values, forms, narrow := r.column[:rows], r.columnForms[:rows], r.narrow[:rows]
	for i := range columns {
		c, b := &columns[i], block{form: r.forms[i]}
		var differ notation.Form
		for row := range values {
			values[row], forms[row] = r.values[row*len(columns)+i], r.forms[row*len(columns)+i]
			differ |= forms[row] ^ b.form
		}
		c.plain.AddPlain(classifier, values, forms, len(c.blocks)<<c.shift)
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
	r.values, r.forms = r.values[:0], r.forms[:0]
}

// narrowed fills narrow and reports whether that gives every value back.
func narrowed(narrow []int32, values []float64, forms []notation.Form) bool {
	for i, value := range values {
		whole := int32(value)
		back := float64(whole)
		if f := forms[i]; f.Decimals() != 0 {
			whole = int32(math.RoundToEven(value * f.Scale()))
			back = float64(whole) / f.Scale()
		}
		if back != value {
			return false
		}
		narrow[i] = whole
	}
	return true
}

// read copies the values of consecutive rows of a view, whatever their forms.
func (c *column) read(dst []float64, from int, view []int) {
	for i := 0; i < len(dst) && view != nil; i++ {
		dst[i], _ = c.at(view[from+i])
	}
	for len(dst) > 0 && view == nil {
		b, i := &c.blocks[from>>c.shift], from&(1<<c.shift-1)
		part := dst[:min(len(dst), 1<<c.shift-i)]
		switch {
		case b.wide != nil:
			copy(part, b.wide[i:])
		case b.forms == nil && b.form.Decimals() == 0:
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

func (c *column) at(row int) (float64, notation.Form) {
	return c.blocks[row>>c.shift].at(row & (1<<c.shift - 1))
}

func (b *block) at(i int) (float64, notation.Form) {
	f := b.form
	if b.forms != nil {
		f = b.forms[i]
	}
	if b.wide != nil {
		return b.wide[i], f
	}
	return float64(b.narrow[i]) / f.Scale(), f
}

// entry returns a text of the dictionary without the spaces round it.
func (c *column) entry(i int) string { return string(bytes.TrimSpace(c.texts.entry(i))) }
