package mlp

import (
	"context"
	"errors"
	"iter"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/rows"
	"github.com/mlp/mlp/internal/scan"
)

// A Cluster is processes that train one model together. Package mpi has one. Every
// process makes the same calls in the same order, so one that gets an error must end
// the others, which would wait for it.
type Cluster interface {
	Rank() int // of this process, from 0
	Size() int
	// Sum replaces values with their sums over all processes: the same bits in each.
	Sum(values []float32) error
	// Gather returns what each process gave, by rank.
	Gather(mine []byte) ([][]byte, error)
}

// Files are tables with the same columns, which need not fit in memory.
type Files struct {
	Names []string
	// Read yields a file's rows in chunks of some thousands, and one chunk even if
	// it has none. It is called to scan a file, again if there may be rows of totals,
	// and once for each trainer.
	Read    func(name string, options data.Options) iter.Seq2[*data.Table, error]
	Options data.Options

	Targets []string  // as for data.Table.Set
	Task    data.Task // likewise
	Weight  string    // a column of row weights

	Memory  int64   // bytes that this process may use; 75% of all it is allowed
	Cluster Cluster // nil for this process alone
}

// A Corpus stands in for a [data.Set] of all the rows of some [Files]; see docs/scaling.md.
type Corpus struct{ scanned *scan.Corpus }

// Scan reads through the files, or this process's share of them, to find the kinds of
// their columns, the classes and a sample of the rows. In a cluster, every process
// calls it with the same Files.
func Scan(ctx context.Context, f Files) (*Corpus, error) {
	if len(f.Names) == 0 || f.Read == nil {
		return nil, errors.New("there are no files to read; give Files.Names and Files.Read")
	}
	source := &scan.Source{Names: f.Names, Read: f.Read, Options: f.Options, Group: cluster.Alone{}}
	if f.Cluster != nil {
		source.Group = f.Cluster
	}
	request := scan.Request{Targets: f.Targets, Task: f.Task, Weight: f.Weight, Memory: f.Memory}
	scanned, err := scan.Scan(ctx, source, request)
	if err != nil {
		return nil, err
	}
	return &Corpus{scanned}, nil
}

// Rows returns the number of rows in all the files, with a target or without.
func (c *Corpus) Rows() int { return c.scanned.Rows }

// Sample returns a bounded sample of the rows, which has every class. If the files
// are small it has every row.
func (c *Corpus) Sample() *data.Set { return c.scanned.Sample }

// Notices returns what was decided on the way from the files to the rows.
func (c *Corpus) Notices() []string { return c.Sample().Notices() }

// Preset is [Preset] for all the rows.
func (c *Corpus) Preset(name string) (Config, error) {
	if name == "auto" {
		return auto(c.population()), nil
	}
	return Preset(name, c.Sample())
}

func (c *Corpus) population() population {
	if c.scanned.Whole() {
		return whole(c.Sample())
	}
	return population{c.Sample(), c.Rows()}
}

// NewTrainer is [NewTrainer] for all the rows. It reads the files again, and keeps
// their encoding in temporary files until the trainer is closed. [Trainer.Sets] gives
// a sample, on which History.Objective is measured too.
//
// In a cluster, every process makes a trainer with the same Config and runs the same
// epochs. Each then holds the same weights. When ctx ends in one, Epochs ends in all.
func (c *Corpus) NewTrainer(ctx context.Context, config Config) (*Trainer, error) {
	return newTrainer(c.population(), config, func(o rows.Options) (*rows.Data, error) { return rows.FromCorpus(ctx, c.scanned, o) })
}
