package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/tabular"
)

const (
	maxColumns = 16384 // Excel's own limit: column XFD
	cellBytes  = 8
)

// richText is a string, whole or in runs of one font each.
type richText struct {
	Whole string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return unescape(t.Whole + strings.Join(t.Runs, "")) }

var escape = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

// unescape restores the characters that Excel writes as _x000D_. Each is a unit of UTF-16.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(codes string) string {
		var units []uint16
		for ; codes != ""; codes = codes[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(codes[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// readStrings reads the texts that cells refer to by number.
func (w *Workbook) readStrings(part string) error {
	if part == "" {
		return nil
	}
	var table struct {
		Items []richText `xml:"si"`
	}
	err := w.decode(part, &table)
	w.strings = make([]string, len(table.Items))
	for i, item := range table.Items {
		w.strings[i] = item.String()
	}
	return err
}

// A storedCell is a <c> element.
type storedCell struct {
	Place   string    `xml:"r,attr"` // "B7"; if absent, after the cell before
	Type    string    `xml:"t,attr"`
	Style   int       `xml:"s,attr"`
	Value   string    `xml:"v"`
	Formula *struct{} `xml:"f"`
	Inline  richText  `xml:"is"`
}

// A rowReader gathers a sheet's cells into rows.
type rowReader struct {
	*Workbook
	line   int
	column int // of the last cell, from 1
	cells  []tabular.Cell

	// By column, the first row with a formula, or 0 once one has a value other than XlsxWriter's stand-in.
	zeroFormulas map[int]int
}

// eachRow hands add every row that has a value, with its number in the sheet.
func (w *Workbook) eachRow(s sheet, add func(line int, cells []tabular.Cell) error) error {
	var refusal error // add's errors name their own place
	var rows, width int64
	reader, checkMemory := rowReader{Workbook: w, zeroFormulas: map[int]int{}}, w.limit.Watch()
	err := w.withPart(s.part, func(d *xml.Decoder) error {
		for {
			ended, err := reader.step(d)
			if errors.Is(err, io.EOF) {
				return reader.checkFormulas()
			}
			if err == nil && ended && len(reader.cells) > 0 {
				// One cell far to the right makes every row that wide.
				rows, width = rows+1, max(width, int64(len(reader.cells)))
				refusal = add(reader.line, reader.cells)
				err = cmp.Or(refusal, checkMemory(), w.limit.Expansion(w.size, rows*width*cellBytes))
			}
			if err != nil {
				return err
			}
		}
	})
	if err != nil && refusal == nil {
		return fmt.Errorf("%s: sheet %q: %w", w.name, s.name, err)
	}
	return refusal
}

// step reads one tag, or a whole cell, and reports whether a row has ended.
func (r *rowReader) step(d *xml.Decoder) (ended bool, err error) {
	token, err := d.Token()
	switch tag := token.(type) {
	case xml.EndElement:
		return tag.Name.Local == "row", nil
	case xml.StartElement:
		if tag.Name.Local == "row" {
			r.startRow(tag)
		}
		if tag.Name.Local == "c" {
			var stored storedCell
			if err = d.DecodeElement(&stored, &tag); err == nil {
				return false, r.addCell(stored)
			}
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = rawarray.Damaged("it cannot be read after row %d (%v)", r.line, err)
	}
	return false, err
}

func (r *rowReader) startRow(tag xml.StartElement) {
	r.line, r.column, r.cells = r.line+1, 0, r.cells[:0]
	for _, attribute := range tag.Attr {
		if number, err := strconv.Atoi(attribute.Value); attribute.Name.Local == "r" && err == nil {
			r.line = number
		}
	}
}

func (r *rowReader) addCell(stored storedCell) error {
	r.column++
	if stored.Place != "" {
		r.column = columnOf(stored.Place)
	}
	if r.column <= len(r.cells) || r.column > maxColumns {
		return rawarray.Damaged("the cell %.20q of row %d is out of place", stored.Place, r.line)
	}
	cell, err := r.value(stored)
	if err != nil {
		return fmt.Errorf("row %d, column %d: %w", r.line, r.column, err)
	}
	if _, seen := r.zeroFormulas[r.column]; stored.Formula != nil && r.uncomputed {
		if stored.Value != "0" {
			r.zeroFormulas[r.column] = 0
		} else if !seen {
			r.zeroFormulas[r.column] = r.line
		}
	}
	if cell != (tabular.Cell{}) {
		r.cells = append(append(r.cells, make([]tabular.Cell, r.column-1-len(r.cells))...), cell)
	}
	return nil
}

var errUncomputed = errors.New("a formula has never been computed; open the workbook in Excel, or in LibreOffice and press Ctrl+Shift+F9, and save it again")

// checkFormulas refuses a column whose formulas all have the value 0, if the writer may not have computed them.
func (r *rowReader) checkFormulas() error {
	for _, column := range slices.Sorted(maps.Keys(r.zeroFormulas)) {
		if line := r.zeroFormulas[column]; line > 0 {
			return fmt.Errorf("row %d, column %d: %w", line, column, errUncomputed)
		}
	}
	return nil
}

// columnOf returns 28 for "AB7".
func columnOf(place string) (column int) {
	for _, letter := range place {
		if letter < 'A' || letter > 'Z' || column > maxColumns {
			break
		}
		column = 26*column + int(letter-'A') + 1
	}
	return column
}

func (w *Workbook) value(stored storedCell) (tabular.Cell, error) {
	switch {
	case stored.Type == "inlineStr":
		return tabular.TextCell(stored.Inline.String()), nil
	case stored.Type == "str" || stored.Type == "e" || stored.Type == "d": // a formula's text, an error such as #N/A, an ISO date
		return tabular.TextCell(unescape(stored.Value)), nil
	case stored.Formula != nil && stored.Value == "":
		return tabular.Cell{}, errUncomputed
	case stored.Value == "":
		return tabular.Cell{}, nil
	case stored.Type == "b" && (stored.Value == "1" || stored.Value == "true"):
		return tabular.TextCell("True"), nil
	case stored.Type == "b":
		return tabular.TextCell("False"), nil
	case stored.Type == "s":
		index, err := strconv.Atoi(strings.TrimSpace(stored.Value))
		if err != nil || index < 0 || index >= len(w.strings) {
			return tabular.Cell{}, rawarray.Damaged("there is no shared text %.20q", stored.Value)
		}
		return tabular.TextCell(w.strings[index]), nil
	}
	return w.number(strings.TrimSpace(stored.Value), stored.Style)
}
