package matfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/rawarray"
)

// lines reads Octave's text format: "# key: value" lines, and numbers between them.
type lines struct {
	scanner *limit.Lines
	number  int
	text    string // the line looked at and not yet taken
	held    bool
}

func newLines(r io.Reader) *lines {
	scanner := limit.NewLines(r, func(rest []byte, atEOF bool) (int, []byte, error) {
		// Octave ends every line, so a last line without an end may be half a number.
		if atEOF && len(bytes.TrimSpace(rest)) > 0 && !bytes.Contains(rest, []byte("\n")) {
			return 0, nil, rawarray.ErrTruncated
		}
		return bufio.ScanLines(rest, atEOF)
	})
	return &lines{scanner: scanner}
}

func (l *lines) peek() (string, bool) {
	if !l.held && l.scanner.Scan() {
		l.text, l.held = l.scanner.Text(), true
		l.number++
	}
	return l.text, l.held
}

func (l *lines) take() (string, error) {
	text, ok := l.peek()
	if !ok {
		if err := l.err(); err != nil {
			return "", err
		}
		return "", rawarray.ErrTruncated
	}
	l.held = false
	return text, nil
}

func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return errors.New("a line is past the limit of 64 MiB; save the file again with save -v7")
	}
	return rawarray.Explain(l.scanner.Err())
}

// keyword takes the next line if it is "# key: value".
func (l *lines) keyword(key string) (string, bool) {
	text, ok := l.peek()
	if !ok || text == "" || text[0] != '#' && text[0] != '%' {
		return "", false
	}
	value, ok := strings.CutPrefix(strings.TrimSpace(text[1:]), key+":")
	l.held = !ok
	return strings.TrimSpace(value), ok
}

// counts reads one "# key: count" line for each key.
func (l *lines) counts(keys ...string) ([]int, error) {
	counts := make([]int, len(keys))
	for i, key := range keys {
		value, _ := l.keyword(key)
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 {
			return nil, rawarray.Damaged("a count for %q is missing", key)
		}
		counts[i] = n
	}
	return counts, nil
}

// shape reads "rows" and "columns", after which numbers come row by row, or
// "ndims" and a line of lengths, after which they come column by column.
func (l *lines) shape() (shape []int, columnMajor bool, err error) {
	value, ok := l.keyword("ndims")
	if !ok {
		shape, err = l.counts("rows", "columns")
		return shape, false, err
	}
	dimensions, err := strconv.Atoi(value)
	if err != nil || dimensions < 1 || dimensions > rawarray.MaxDimensions {
		return nil, false, rawarray.Damaged("%.40q is not a number of dimensions", value)
	}
	lengths, err := l.numbers(dimensions)
	for _, n := range lengths {
		if !isIndex(n, math.MaxInt32) {
			return nil, false, rawarray.Damaged("%v is not a length", n)
		}
		shape = append(shape, int(n))
	}
	return shape, true, err
}

// numbers reads whole lines that hold count numbers in all.
func (l *lines) numbers(count int) ([]float64, error) {
	var values []float64
	for len(values) < count {
		text, err := l.take()
		if err != nil {
			return nil, err
		}
		for word := range strings.FieldsSeq(text) {
			x, err := strconv.ParseFloat(word, 64)
			if word == "NA" {
				x, err = math.NaN(), nil
			}
			if err != nil {
				return nil, rawarray.Damaged("%.40q stands where number %d of %d should", word, len(values)+1, count)
			}
			values = append(values, x)
		}
	}
	if len(values) > count {
		return nil, rawarray.Damaged("there are more than the %d numbers declared", count)
	}
	return values, nil
}
