package source

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/format/parquet"
	"github.com/mlp/mlp/internal/tabular"
)

// A chunk holds about this many cells, and no more rows than this.
const (
	chunkCells = 1 << 18
	chunkRows  = 1 << 13
	firstRows  = 256 // before the width is known
)

// A Stream is rows to predict from, which need no targets. CSV and Parquet are
// read a chunk at a time; the other formats are read whole, then cut up.
type Stream struct {
	next    func(rows int) (*data.Table, error)
	rows    int
	notices []string
	file    *file
	parquet *parquet.Reader
	whole   *content // of a format that is read whole
}

// Open starts a stream, which must be closed.
func Open(argument string, o Options) (_ *Stream, err error) {
	s := &Stream{rows: firstRows}
	if strings.HasPrefix(argument, examplePrefix) {
		c, err := readExample(argument, o)
		if err == nil {
			err = s.cut(c, o)
		}
		return s, err
	}
	if s.file, err = openFile(argument, o.Stdin); err != nil {
		return nil, err
	}
	if err := s.start(o); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stream) start(o Options) error {
	switch s.file.format {
	case formatCSV:
		reader, err := csvfile.NewReader(s.file, s.file.csvOptions(o)...)
		if err == nil {
			s.next = reader.Next
		}
		return err
	case formatParquet:
		reader, err := s.file.parquet(o)
		if err == nil {
			s.next, s.parquet = reader.Next, reader
		}
		return err
	}
	c, err := s.file.content(o)
	if err != nil {
		return err
	}
	return s.cut(c, o)
}

func (s *Stream) cut(c *content, o Options) error {
	if err := c.chooseInputs(o); err != nil {
		return err
	}
	done, started := 0, false
	s.notices, s.whole = c.notices, c
	s.next = func(most int) (*data.Table, error) {
		if started && done == c.table.Rows() {
			return nil, io.EOF
		}
		rows := make([]int, min(most, c.table.Rows()-done))
		for i := range rows {
			rows[i] = done + i
		}
		done, started = done+len(rows), true
		return c.table.Subset(rows), nil
	}
	s.rows = rowsFor(c.table.Width())
	return nil
}

func rowsFor(width int) int { return min(max(chunkCells/max(width, 1), 1), chunkRows) }

// Next returns the next rows, or io.EOF after the last. There is always a first
// chunk, which has no rows if the file has none.
func (s *Stream) Next() (*data.Table, error) {
	table, err := s.next(s.rows)
	if err != nil {
		return nil, err
	}
	s.rows = rowsFor(table.Width())
	const mostNotices = 100
	for _, notice := range table.Notices() {
		if !slices.Contains(s.notices, notice) && len(s.notices) < mostNotices {
			s.notices = append(s.notices, notice)
		}
	}
	return table, nil
}

// Beside returns all the rows of an array that lies beside the inputs, such as a
// MAT-file's y or an example's labels. It is nil if there is none of that name.
func (s *Stream) Beside(name string) (*data.Table, error) {
	c := s.whole
	switch {
	case c != nil && c.labels != nil && tabular.Of(c.labels).Match([]string{name})[0] >= 0:
		return c.labels, nil
	case c == nil || c.variables == nil || c.x.Name == "":
		return nil, nil
	}
	v, err := c.variable(name, name, "--keep")
	if err != nil {
		return nil, err
	}
	if v.Text != nil && v.Kind == "char" {
		v.Shape = []int{len(v.Text)}
	}
	kept := part{Variable: v}
	count, width, lying := orient(v.Shape, c.table.Rows(), c.table.Width())
	if count != c.table.Rows() {
		return nil, fmt.Errorf("%s: %s, but %s; --keep needs one row for each example", c.name, part{Variable: c.x}.describe(), kept.describe())
	}
	return kept.table(count, width, lying)
}

// Notices returns what has been decided so far, the chunks' own notices included.
func (s *Stream) Notices() []string { return slices.Clone(s.notices) }

// Close releases the file.
func (s *Stream) Close() {
	if s.parquet != nil {
		s.parquet.Close()
	}
	if s.file != nil {
		s.file.close()
	}
}
