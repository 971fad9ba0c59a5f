package source

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/format/libsvm"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// A chunk holds about this many cells, and no more rows than this.
const (
	chunkCells = 1 << 18
	chunkRows  = 1 << 13
	firstRows  = 256 // before the width is known
)

func rowsFor(width int) int { return min(max(chunkCells/max(width, 1), 1), chunkRows) }

// A Stream is a file's rows in chunks. Text and Parquet are read a chunk at a time;
// the other formats are read whole, then cut up.
type Stream struct {
	argument string
	options  Options
	whole    *Content // once a format that is read whole has been

	// Scanned has LIBSVM read a chunk at a time too, as sparse tables that differ in their columns.
	Scanned bool
	// Keys are the FolderKeys of the files that this one is read with.
	Keys []string
}

// NewStream returns the rows of a file, which it does not open yet.
func NewStream(argument string, o Options) *Stream { return &Stream{argument: argument, options: o} }

// Chunks yields the rows, and ends with an error if there is one. There is always a
// first chunk, which has no rows if the file has none.
func (s *Stream) Chunks() iter.Seq2[*data.Table, error] {
	return func(yield func(*data.Table, error) bool) {
		if err := s.each(func(chunk *data.Table) bool { return yield(chunk, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (s *Stream) each(yield func(*data.Table) bool) (err error) {
	if strings.HasPrefix(s.argument, examplePrefix) {
		if s.whole, err = readExample(s.argument, s.options); err != nil {
			return err
		}
		return s.cut(yield)
	}
	names, err := Parts(s.argument)
	if err != nil {
		return err
	}
	keys, goesOn := s.Keys, true
	if keys == nil {
		keys = FolderKeys(names, s.options)
	}
	var first *tabular.Headings
	for i := 0; i < len(names) && goesOn && err == nil; i++ {
		part := newFilePart(names[i], keys)
		unread := s.eachInFile(part.path, part.forFile(s.options), func(chunk *data.Table) bool {
			if chunk, err = part.complete(chunk, s.options); err == nil && len(names) > 1 {
				first = cmp.Or(first, new(tabular.Of(chunk).Headings()))
				chunk, err = under(chunk, *first)
			}
			goesOn = err == nil && yield(chunk)
			return goesOn
		})
		err = cmp.Or(err, unread)
	}
	return err
}

func under(chunk *data.Table, h tabular.Headings) (*data.Table, error) {
	ordered, err := tabular.Of(chunk).Under(h)
	return (*data.Table)(ordered), err
}

func (s *Stream) eachInFile(path string, o Options, yield func(*data.Table) bool) error {
	f, err := openFile(path, o)
	if err != nil {
		return err
	}
	defer f.close()
	switch f.format {
	case formatCSV:
		reader, err := csvfile.NewReader(f, f.csvOptions(o)...)
		if err != nil {
			return err
		}
		return drain(reader.Next, yield)
	case formatParquet:
		reader, err := f.parquet(o)
		if err != nil {
			return err
		}
		defer reader.Close()
		return drain(reader.Next, yield)
	case formatJSONL, formatARFF:
		reader, err := f.lineReader(o, func(r io.Reader) io.Reader { return r })
		if err != nil {
			return err
		}
		return drain(reader.Next, yield)
	case formatLIBSVM:
		if s.Scanned {
			return drain(libsvm.NewReader(f.limited(), f.name, o.Data).Next, yield)
		}
	}
	if s.whole, err = f.content(o); err != nil {
		return err
	}
	return s.cut(yield)
}

func drain(next func(rows int) (*data.Table, error), yield func(*data.Table) bool) error {
	chunk, err := next(firstRows)
	for err == nil && yield(chunk) {
		chunk, err = next(rowsFor(tabular.Of(chunk).CellsPerRow()))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *Stream) cut(yield func(*data.Table) bool) error {
	if err := s.whole.chooseInputs(s.options); err != nil {
		return err
	}
	t := tabular.Of(s.whole.Table)
	for from, size := 0, rowsFor(t.CellsPerRow()); from == 0 || from < t.Rows(); from += size {
		if !yield((*data.Table)(t.Slice(from, min(from+size, t.Rows())))) {
			break
		}
	}
	return nil
}

// Beside returns all the rows of an array that lies beside the inputs, such as a MAT-file's
// y or an example's labels. It is nil if there is none of that name, and before the first chunk.
func (s *Stream) Beside(name string) (*data.Table, error) {
	c := s.whole
	switch {
	case c != nil && c.labels != nil && tabular.Of(c.labels).Match([]string{name})[0] >= 0:
		return c.labels, nil
	case c == nil || c.Variables == nil || c.x.Name == "":
		return nil, nil
	}
	v, err := c.variable(name, name, message.Keep)
	if err != nil {
		return nil, err
	}
	kept := asTargets(v, "")
	count, width, lying := orient(kept.Shape, c.Table.Rows(), c.Table.Width())
	if count != c.Table.Rows() {
		return nil, c.errorf("%v, but %v", c.x, kept).Advise("%v needs one row for each example", message.Keep)
	}
	return kept.table(count, width, lying)
}
