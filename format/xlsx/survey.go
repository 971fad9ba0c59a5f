package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
)

// A merge is a range of cells that show the value of their first. Rows and columns count from 1.
type merge struct {
	top, left, bottom, right int
	value                    tabular.Cell
}

var mergedRange = regexp.MustCompile(`ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)`)

// survey returns a sheet's merges, which come after its rows, and refuses a sheet that one
// cell far to the right makes huge. It only skims the tags, as parsing them takes ten times as long.
func (w *Workbook) survey(s sheet) (merges []merge, _ error) {
	var rows, width int64
	err := w.withBytes(s.part, func(r io.Reader) error {
		for tags, filled := bufio.NewReader(r), false; ; {
			tag, err := tags.ReadSlice('<')
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return nil // any damage is for the real reading to report
			}
			name, attributes, _ := bytes.Cut(tag, []byte(" "))
			switch string(name[bytes.IndexByte(name, ':')+1:]) {
			case "row":
				filled = false
			case "c":
				if _, place, ok := bytes.Cut(attributes, []byte(`r="`)); ok && !bytes.Contains(attributes, []byte("/>")) {
					if width = max(width, int64(min(maxColumns, columnOf(string(place[:min(4, len(place))]))))); !filled {
						rows, filled = rows+1, true
					}
				}
			case "mergeCell":
				if found := mergedRange.FindStringSubmatch(string(attributes)); found != nil {
					top, _ := strconv.Atoi(found[2])
					bottom, _ := strconv.Atoi(found[4])
					merges = append(merges, merge{top: top, left: columnOf(found[1]), bottom: bottom, right: min(maxColumns, columnOf(found[3]))})
				}
			}
		}
	})
	slices.SortFunc(merges, func(a, b merge) int { return a.top - b.top })
	return merges, cmp.Or(err, w.limit.Expansion(w.size, rows*width*cellBytes))
}

// A merger gives the cells of merged ranges their value, a row at a time.
type merger struct {
	ahead, open []merge
	inData      bool // a row with a number has come
}

// fill spreads values down in any row. It spreads them across only among the data, so that a title or
// a heading over several columns stays one cell.
func (m *merger) fill(line int, cells []tabular.Cell) []tabular.Cell {
	for ; len(m.ahead) > 0 && m.ahead[0].top <= line; m.ahead = m.ahead[1:] {
		if next := m.ahead[0]; next.top == line && next.left <= len(cells) {
			next.value = cells[next.left-1]
			m.open = append(m.open, next)
		}
	}
	m.open = slices.DeleteFunc(m.open, func(r merge) bool { return r.bottom < line })
	values := 0
	for _, cell := range cells {
		if m.inData = m.inData || cell.Form != notation.Text; cell != (tabular.Cell{}) {
			values++
		}
	}
	for _, r := range m.open {
		last := r.left
		if m.inData && (values > 1 || len(m.open) > 1 || r.top < line) {
			last = r.right
		}
		cells = append(cells, make([]tabular.Cell, max(0, last-len(cells)))...)
		for column := r.left; column <= last; column++ {
			cells[column-1] = r.value
		}
	}
	return cells
}
