package cli

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"runtime/debug"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/source"
)

// A job is rows to train on, with the settings.
type job struct {
	set    *data.Set // all the rows, or the corpus's sample
	corpus *mlp.Corpus
	config mlp.Config
}

func (j *job) newTrainer(ctx context.Context, config mlp.Config) (*mlp.Trainer, error) {
	if j.corpus != nil {
		return j.corpus.NewTrainer(ctx, config)
	}
	return mlp.NewTrainer(j.set, config)
}

// loadJob reads one file into memory if it fits there once encoded, and otherwise scans the files.
func (t *trainFlags) loadJob(ctx context.Context, names []string) (*job, error) {
	canScan := func() bool { return t.read.Labels == "" && source.CheckChunks(names[0]) == nil }
	if t.given("memory") && canScan() {
		const least = 16 << 20 // below which the collector would never rest
		debug.SetMemoryLimit(max(least, workingMemory()/8*7))
	}
	if len(names) > 1 || t.app.world != nil {
		return t.scan(ctx, names, nil)
	}
	var told []string
	if info, err := os.Stat(names[0]); err != nil || info.Size() <= limit.Memory()/3 || !canScan() {
		set, config, err := t.load(names[0])
		outgrown := errors.Is(err, limit.ErrOutgrown) || err == nil && !fitsInMemory(set, config)
		if !outgrown || !canScan() {
			return &job{set: set, config: config}, err
		}
		if set != nil {
			told = set.Notices()
		}
	}
	t.app.notice("the data is too large to hold, so it is read twice and its encoding is kept on disk; --memory raises the limit")
	return t.scan(ctx, names, told)
}

// workingMemory is the limit, less what the program's own code takes.
func workingMemory() int64 { return max(limit.Memory()-32<<20, limit.Memory()/4) }

// fitsInMemory estimates what training takes: the table, its encoding, and a few numbers a row.
func fitsInMemory(set *data.Set, c mlp.Config) bool {
	const cellBytes, rowBytes, sampleCells = 9, 64, 1 << 18
	columns := max(1, set.Inputs().Width())
	fits := func(inputs int) bool {
		return float64(set.Rows())*float64(cellBytes*columns+4*inputs+rowBytes) <= float64(workingMemory())*2/3
	}
	if c.Poly <= 1 && fits(2048+256*columns) { // the most ramps, and the most categories
		return true
	}
	rows := make([]int, min(set.Rows(), max(64, sampleCells/columns)))
	for i := range rows {
		rows[i] = i * (set.Rows() / len(rows))
	}
	inputs, err := encode.Fit(set.Subset(rows), encode.Options{Scale: string(c.Scale), Poly: c.Poly})
	return err != nil || fits(inputs.Width()) // training will say what is wrong
}

// scan sums up files. It does not repeat the notices that have been told.
func (t *trainFlags) scan(ctx context.Context, names, told []string) (j *job, err error) {
	if err := t.checkValidation(); err != nil {
		return nil, err
	}
	o := t.options()
	if cmp.Or(o.Labels, o.X, o.Y) != "" {
		return nil, usagef("--labels, --x and --y are for one file of arrays, in one process; with several files or --distributed, keep the target in a column")
	}
	tell := func(notices ...string) {
		notices = without(notices, told)
		t.app.notice(notices...)
		told = slices.Concat(told, notices)
	}
	files := mlp.Files{
		Names: names, Options: o.Data, Targets: o.Targets, Task: o.Task, Weight: o.Weight,
		Memory: workingMemory(), Cluster: t.app.world,
		Read: func(name string, options data.Options) iter.Seq2[*data.Table, error] {
			o.Data = options
			return source.Chunks(name, o, tell)
		},
	}
	j = &job{}
	if j.corpus, err = mlp.Scan(ctx, files); err != nil {
		return nil, err
	}
	tell(j.corpus.Notices()...)
	j.set = j.corpus.Sample()
	if j.config, err = j.corpus.Preset(t.preset); err != nil {
		return nil, err
	}
	if j.config, err = t.adjust(j.config, j.set); err == nil && t.valid != "" {
		j.config.Valid, err = t.validSet(j.set)
	}
	return j, err
}
