package mlp

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/shard"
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
	// it has none. It is called once to scan a file, and once for each trainer.
	Read    func(name string, options data.Options) iter.Seq2[*data.Table, error]
	Options data.Options

	Targets []string  // as for data.Table.Set
	Task    data.Task // likewise
	Weight  string    // a column of row weights

	Memory  int64   // bytes that this process may use; 75% of all it is allowed
	Cluster Cluster // nil for this process alone
}

// A Corpus stands in for a [data.Set] of all the rows of some [Files]; see docs/scaling.md.
type Corpus struct {
	files   Files
	source  *shard.Source
	summary *shard.Summary
	sample  *data.Set
	memory  int // what the sample and the windows are sized by
}

// More memory than this would gain nothing. Above it, the model is the same on any machine.
const mostCorpusMemory = 1 << 30

// Scan reads through the files, or this process's share of them, to find the kinds of
// their columns, the classes and a sample of the rows. In a cluster, every process
// calls it with the same Files.
func Scan(ctx context.Context, f Files) (*Corpus, error) {
	if len(f.Names) == 0 || f.Read == nil {
		return nil, errors.New("there are no files to read; give Files.Names and Files.Read")
	}
	c := &Corpus{files: f, source: &shard.Source{Names: f.Names, Read: f.Read, Group: shard.Alone{}}}
	if f.Cluster != nil {
		c.source.Group = f.Cluster
	}
	err := c.agreeOnFiles()
	if err != nil {
		return nil, err
	}
	const bytesPerCell = 192 // as text, in a table and encoded, with much to spare
	request := shard.Request{Options: f.Options, Targets: f.Targets, Task: f.Task, Weight: f.Weight, Cells: c.memory / bytesPerCell}
	if c.summary, err = shard.Summarise(ctx, c.source, request); err != nil {
		return nil, err
	}
	if c.sample, err = c.summary.Sample.Set(f.Task, f.Targets...); err == nil && f.Weight != "" {
		c.sample, err = c.sample.WithWeightColumn(f.Weight)
	}
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, c.caveat())
	}
	return c, nil
}

// caveat ends a message that may count rows of the sample.
func (c *Corpus) caveat() string {
	if c.whole() {
		return ""
	}
	return fmt.Sprintf(" (any count is of a sample: %d of %d rows)", c.summary.Sample.Rows(), c.Rows())
}

func (c *Corpus) agreeOnFiles() error {
	type view struct {
		Names  []string
		Memory int64
	}
	mine := view{c.files.Names, c.files.Memory}
	if mine.Memory <= 0 {
		mine.Memory = limit.Memory()
	}
	views, err := shard.Gather(c.source.Group, mine)
	c.memory = mostCorpusMemory
	for rank, v := range views {
		if c.memory = int(min(int64(c.memory), v.Memory)); err == nil && !slices.Equal(v.Names, views[0].Names) {
			return fmt.Errorf("rank %d has the files %.200q, but rank 0 has %.200q; every process must be given the same list", rank, fmt.Sprint(v.Names), fmt.Sprint(views[0].Names))
		}
	}
	return err
}

// whole reports whether the sample is all the rows.
func (c *Corpus) whole() bool { return c.summary.Sample.Rows() == c.summary.Rows }

// Rows returns the number of rows in all the files, with a target or without.
func (c *Corpus) Rows() int { return c.summary.Rows }

// Sample returns a bounded sample of the rows, which has every class. If the files
// are small it has every row.
func (c *Corpus) Sample() *data.Set { return c.sample }

// Notices returns what was decided on the way from the files to the sample.
func (c *Corpus) Notices() []string {
	notices := slices.Concat(c.summary.Notices, c.sample.Notices())
	if !c.whole() && strings.ContainsAny(strings.Join(c.sample.Notices(), ""), "123456789") {
		notices = append(notices, fmt.Sprintf("any count in these notes is of a sample: %d of %d rows", c.summary.Sample.Rows(), c.Rows()))
	}
	return notices
}

// Preset is [Preset] for all the rows.
func (c *Corpus) Preset(name string) (Config, error) {
	if name == "auto" && !c.whole() {
		return auto(sized{c.sample, c.Rows()}), nil
	}
	return Preset(name, c.sample)
}

// NewTrainer is [NewTrainer] for all the rows. It reads the files again, and keeps
// their encoding in temporary files until the trainer is closed. [Trainer.Sets] gives
// a sample, on which History.Objective is measured too.
//
// In a cluster, every process makes a trainer with the same Config and runs the same
// epochs. Each then holds the same weights. When ctx ends in one, Epochs ends in all.
func (c *Corpus) NewTrainer(ctx context.Context, config Config) (*Trainer, error) {
	if c.whole() && c.source.Group.Size() == 1 && c.sample.Rows() <= rowsIn(c.memory/2, c.encodedBytes(config.withDefaults(c.sample))) {
		return NewTrainer(c.sample, config)
	}
	s := &spread{Corpus: c, ctx: ctx}
	t, err := newTrainer(c.sample, config, s)
	if err == nil {
		if err = t.agreeOnRun(); err != nil {
			t.Close()
		}
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return t, nil
}

func rowsIn(bytes, rowBytes int) int { return max(1, bytes/rowBytes) }
