package scan

import (
	"context"
	"iter"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
)

// A Source is files that can be read a chunk at a time, more than once.
type Source struct {
	Names []string
	Read  func(name string, options data.Options) iter.Seq2[*data.Table, error]
	Group cluster.Group
}

// An ID tells a row from all others, and sorts rows as the files hold them.
type ID uint64

const rowBits = 40

// File returns the row's file, as an index of Source.Names.
func (id ID) File() int { return int(id >> rowBits) }

// Hash is SplitMix64's finaliser, which is one to one.
func Hash(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A Chunk is some rows of one file.
type Chunk struct {
	*data.Table
	first  ID
	stride int
}

// ID returns that of a row of the chunk.
func (c Chunk) ID(row int) ID { return c.first + ID(row*c.stride) }

// Each visits this process's rows: those of every nth file or, with fewer files than
// processes, every nth row. The next chunk is read meanwhile.
func (s *Source) Each(ctx context.Context, options data.Options, visit func(Chunk) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks, failure := make(chan Chunk), error(nil)
	go func() {
		defer close(chunks)
		failure = s.send(ctx, options, chunks)
	}()
	for chunk := range chunks {
		if err == nil {
			err = visit(chunk)
		}
		if err != nil {
			cancel()
		}
	}
	if err != nil {
		return err
	}
	return failure
}

func (s *Source) send(ctx context.Context, options data.Options, chunks chan<- Chunk) error {
	rank, size := s.Group.Rank(), s.Group.Size()
	wholeFiles, before := len(s.Names) >= size, 0 // rows, in all files
	for file, name := range s.Names {
		if wholeFiles && file%size != rank {
			continue
		}
		first := ID(file) << rowBits
		for table, err := range s.Read(name, options) {
			if err != nil {
				return err
			}
			chunk := Chunk{table, first, 1}
			if skip := (rank + size - before%size) % size; !wholeFiles {
				rows := []int{}
				for row := skip; row < table.Rows(); row += size {
					rows = append(rows, row)
				}
				chunk = Chunk{table.Subset(rows), first + ID(skip), size}
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			chunks <- chunk
			first, before = first+ID(table.Rows()), before+table.Rows()
		}
	}
	return nil
}
