package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// A File is text that has a row on each line.
type File struct {
	Name, Encoding string
	Options        data.Options
}

// A Reader reads a File's rows in chunks.
type Reader struct {
	lines   *lines
	builder *tabular.Builder
	parse   func(line string) ([]tabular.Cell, error) // nil cells for a line that is no row
	started bool
}

func (f File) newReader(l *lines, names []string, parse func(string) ([]tabular.Cell, error)) (*Reader, error) {
	r := &Reader{lines: l, builder: tabular.NewBuilder(f.Name, infer.Options(f.Options)), parse: parse}
	r.builder.Normalize = norm.NFC.String
	return r, r.builder.SetNames(names)
}

// Next returns up to so many rows, and io.EOF after the last. A file with no rows gives one empty table.
func (r *Reader) Next(rows int) (*data.Table, error) {
	for r.builder.Rows() < rows {
		line, err := r.lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		cells, err := r.parse(line)
		if err != nil {
			return nil, r.lines.errorf("%v", err)
		}
		if cells == nil {
			continue
		}
		if err := r.builder.Add(r.lines.number, cells); err != nil {
			return nil, err
		}
	}
	if r.started && r.builder.Rows() == 0 {
		return nil, io.EOF
	}
	r.started = true
	table, err := r.builder.Table()
	return (*data.Table)(table), err
}

type lines struct {
	*limit.Lines
	name   string
	number int
}

func (f File) lines(r io.Reader) (*lines, error) {
	text, err := Decode(r, f.Encoding)
	return &lines{Lines: limit.NewLines(text, bufio.ScanLines), name: f.Name}, err
}

// next returns io.EOF after the last line.
func (l *lines) next() (string, error) {
	l.number++
	switch scanned := l.Scan(); {
	case errors.Is(l.Err(), bufio.ErrTooLong):
		return "", l.errorf("the line is longer than 64 MiB").Advise("save one row on each line")
	case l.Err() != nil:
		return "", fmt.Errorf("%s: %w", l.name, l.Err())
	case !scanned:
		return "", io.EOF
	case !utf8.Valid(l.Bytes()):
		return "", l.errorf("the bytes are not UTF-8 text").Advise("pass the file's %v, such as windows-1252", message.Encoding)
	}
	return l.Text(), nil
}

func (l *lines) errorf(format string, args ...any) *message.Message {
	return message.New(format, args...).At(message.Place{File: l.name, Line: l.number})
}
