// Package csvfile reads delimited text as a table: commas, semicolons, tabs,
// pipes or aligned spaces, with or without a header.
package csvfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/text/unicode/norm"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/textfile"
)

// An Option overrides something that is otherwise detected. An empty string
// leaves it to be detected.
type Option func(*settings)

type settings struct {
	name, separator, encoding string
	table                     data.Options
	columns                   int
}

// Name sets what messages call the file.
func Name(name string) Option { return func(s *settings) { s.name = name } }

// Separator sets what lies between cells: one character, or comma, semicolon,
// tab, pipe or space. Any run of spaces and tabs counts as one space.
func Separator(separator string) Option { return func(s *settings) { s.separator = separator } }

// Encoding names the text encoding as a web page would: windows-1252,
// shift_jis, utf-16. The default is UTF-8, and a byte-order mark overrides both.
func Encoding(name string) Option { return func(s *settings) { s.encoding = name } }

// MaxColumns refuses a row of more cells than n, before room is made for its columns.
// It is for text from strangers; 0 leaves the limit at a million.
func MaxColumns(n int) Option { return func(s *settings) { s.columns = n } }

// With sets whether there is a header, and how cells and columns are understood.
func With(options data.Options) Option { return func(s *settings) { s.table = options } }

// Read reads all of r.
func Read(r io.Reader, options ...Option) (*data.Table, error) {
	reader, err := NewReader(r, options...)
	if err != nil {
		return nil, err
	}
	return reader.read(math.MaxInt, math.MaxInt64)
}

// A Reader reads a file in chunks, in memory that does not grow with the file.
type Reader struct {
	records *scanner
	builder *tabular.Builder
	columns int // the most, or 0
	started bool
	err     error
}

// NewReader reads the start of r to find its separator.
func NewReader(r io.Reader, options ...Option) (*Reader, error) {
	var s settings
	for _, option := range options {
		option(&s)
	}
	decoded, err := textfile.Decode(r, s.encoding)
	if err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(decoded, sampleBytes)
	if err := skipLines(text, s.table.Skip); err != nil {
		return nil, fmt.Errorf("reading %s: %w", cmp.Or(s.name, "the table"), err)
	}
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("reading %s: %w", cmp.Or(s.name, "the table"), err)
	}
	d, err := chooseDialect(sample, err == nil, s)
	if err != nil {
		return nil, err
	}
	reader := &Reader{records: newScanner(text, d), builder: tabular.NewBuilder(s.name, infer.Options(s.table)), columns: s.columns}
	reader.records.name, reader.records.encoding = s.name, s.encoding
	reader.records.skipped(s.table.Skip, s.table.SkipLast)
	reader.builder.BareCommas = d.separator == ',' && !d.quotesFirst
	reader.builder.Normalize, reader.builder.Semicolons = norm.NFC.String, d.separator == ';'
	return reader, nil
}

// Next returns the next chunk, or io.EOF after the last. A chunk has the given
// number of rows, except that it is shorter at the end and where rows are long,
// and that the first holds the hundred rows in which the header is sought. A
// file with only a header gives one chunk of no rows, and the last may hold only a notice.
func (r *Reader) Next(rows int) (*data.Table, error) {
	const chunkBytes = 4 << 20
	return r.read(max(1, rows), chunkBytes)
}

func (r *Reader) read(rows int, bytes int64) (*data.Table, error) {
	start := r.records.consumed
	for r.err == nil && (r.builder.Rows() == 0 || r.builder.Rows() < rows && r.records.consumed-start < bytes) {
		var cells [][]byte
		if cells, r.err = r.records.next(); r.err == nil && r.columns > 0 && len(cells) > r.columns {
			r.err = r.records.errorf(r.records.start, "the row has %d cells, more than the limit of %d; leave out the columns that are not needed", len(cells), r.columns)
		} else if r.err == nil {
			r.err = r.builder.AddBytes(r.records.start, cells)
		}
	}
	if r.err != nil && (!errors.Is(r.err, io.EOF) || r.started && !r.builder.Pending()) {
		return nil, r.err
	}
	r.started, r.builder.More = true, r.err == nil
	table, err := r.builder.Table()
	if err != nil {
		r.err = err
		return nil, err
	}
	return (*data.Table)(table), nil
}
