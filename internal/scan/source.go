package scan

import (
	"cmp"
	"context"
	"iter"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/tabular"
)

// A Source is files that can be read a chunk at a time, more than once.
type Source struct {
	Names   []string
	Read    func(name string, options data.Options) iter.Seq2[*data.Table, error]
	Options data.Options
	Group   cluster.Group

	// What only a reading of all the rows shows, and later ones follow.
	width  int // a chunk alone may take an empty last column for a stray separator
	totals infer.Totals

	headings *tabular.Headings // of the first file, whose order of columns the others are given
}

// A row's ID tells it from all others, and sorts rows as the files hold them:
// its file's index, then rowBits for its index in the file.
const rowBits = 40

// A chunk is some rows of one file.
type chunk struct {
	all    *tabular.Table
	first  int64          // the ID of its first row
	leads  bool           // of the processes that read it, this one sums it up
	own    *tabular.Table // this process's rows:
	skip   int            // from this one,
	stride int            // in these steps

	features *tabular.Table // of the own rows, once a summary has taken them from their labels
}

// id returns that of one of the process's own rows.
func (c chunk) id(row int) int64 { return c.first + int64(c.skip+row*c.stride) }

// each visits this process's rows: those of every nth file or, with fewer files than
// processes, every nth row. The next chunk is read meanwhile.
func (s *Source) each(ctx context.Context, visit func(chunk) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks, failure := make(chan chunk), error(nil)
	go func() {
		defer close(chunks)
		failure = s.send(ctx, chunks)
	}()
	for c := range chunks {
		if err == nil {
			err = visit(c)
		}
		if err != nil {
			cancel()
		}
	}
	return cmp.Or(err, failure)
}

func (s *Source) send(ctx context.Context, chunks chan<- chunk) (err error) {
	rank, size := s.Group.Rank(), s.Group.Size()
	wholeFiles, rows, sent := len(s.Names) >= size, 0, 0
	for file := 0; file < len(s.Names) && err == nil; file++ {
		if wholeFiles && file%size != rank {
			continue
		}
		next := int64(file) << rowBits // unlike first below, it passes over totals
		err = s.eachInFile(ctx, file, func(t *tabular.Table, first int64) error {
			t, err := t.WithoutTotals(s.totals, first)
			if err != nil {
				return err
			}
			c := chunk{all: t, first: next, leads: true, own: t, stride: 1}
			if !wholeFiles {
				c.leads, c.skip, c.stride = sent%size == rank, (rank+size-rows%size)%size, size
				c.own = t.Without(func(row int) bool { return row%size != c.skip })
			}
			chunks <- c
			next, rows, sent = next+int64(t.Rows()), rows+t.Rows(), sent+1
			return nil
		})
	}
	return err
}

// eachInFile visits a file's chunks as they are written, each with the ID of its first row.
func (s *Source) eachInFile(ctx context.Context, file int, visit func(t *tabular.Table, first int64) error) error {
	first := int64(file) << rowBits
	for t, err := range s.Read(s.Names[file], s.Options) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		part := tabular.Of(t).Widen(s.width)
		if s.headings == nil {
			s.headings = new(part.Headings())
		}
		if part, err = part.Under(*s.headings); err != nil {
			return err
		}
		if err := visit(part, first); err != nil {
			return err
		}
		first += int64(t.Rows())
	}
	return nil
}

// findTotals reads all the files, which have so many rows each.
func (s *Source) findTotals(ctx context.Context, heights map[int]int) (err error) {
	var prover infer.Prover
	for file := 0; file < len(s.Names) && err == nil; file++ {
		above := 0
		err = s.eachInFile(ctx, file, func(t *tabular.Table, first int64) error {
			if t.Rows() > 0 {
				prover.Add(t, first, above, heights[file]-above-t.Rows())
			}
			above += t.Rows()
			return nil
		})
	}
	s.totals = prover.Totals()
	return err
}
