package matfile

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/rawarray"
)

// stringBytes is what a string costs apart from its text.
const stringBytes = 16

// readChars returns a char matrix's rows without their padding, or nil if it is not plain text.
func (f *file) readChars(e *element, shape []int) ([]string, error) {
	if hasSize(shape, 0) {
		return []string{}, nil
	}
	stored, err := e.next()
	if err != nil {
		return nil, err
	}
	codes, err := stored.numbers(&f.budget)
	if err != nil || len(shape) != 2 {
		return nil, err
	}
	if stored.size <= 4 && e.N == 4 && e.padding == 0 {
		e.N = 0 // Octave counts text that fits in its tag twice.
	}
	decode := fromUTF16
	if stored.code == miUTF8 {
		// MATLAB and SciPy count a row's length in characters, Octave in bytes.
		if decode = fromUTF8; !hasSize(shape, len(codes)) {
			codes, decode = characters(fromUTF8(codes)), fromUTF16
		}
	}
	if shape[0] == 1 {
		shape = []int{1, len(codes)}
	}
	if !hasSize(shape, len(codes)) {
		return nil, nil
	}
	codes = rawarray.RowMajor(codes, shape)
	rows := make([]string, shape[0])
	for i := range rows {
		rows[i] = strings.TrimRight(decode(codes[i*shape[1]:][:shape[1]]), " ")
	}
	return validText(rows), nil
}

func validText(rows []string) []string {
	for _, row := range rows {
		if !utf8.ValidString(row) {
			return nil
		}
	}
	return rows
}

func characters(text string) []float64 {
	var codes []float64
	for _, r := range text {
		codes = append(codes, float64(r))
	}
	return codes
}

func fromUTF8(codes []float64) string {
	text := make([]byte, len(codes))
	for i, code := range codes {
		text[i] = byte(code)
	}
	return string(text)
}

// fromUTF16 also accepts whole code points.
func fromUTF16(codes []float64) string {
	var units []uint16
	for _, code := range codes {
		if utf16.IsSurrogate(rune(code)) {
			units = append(units, uint16(code))
		} else {
			units = utf16.AppendRune(units, rune(code))
		}
	}
	return string(utf16.Decode(units))
}

// readStringCells returns a cell array's strings, or nil if it holds anything else.
func (f *file) readStringCells(e *element, shape []int) ([]string, error) {
	var text []string
	for !hasSize(shape, len(text)) {
		cell, err := e.next()
		if err != nil {
			return nil, err
		}
		v, flags, err := readMatrixHeader(cell)
		if err != nil || flags&0xFF != classChar {
			return nil, err
		}
		rows, err := f.readChars(cell, v.Shape)
		if err != nil || rows == nil || len(rows) > 1 {
			return nil, err
		}
		if _, err := f.budget.Take(stringBytes); err != nil {
			return nil, err
		}
		text = append(text, strings.Join(rows, ""))
	}
	return rawarray.RowMajor(text, shape), nil
}
