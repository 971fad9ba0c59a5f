package datafile

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

// A Dataset is rows to train on, in memory or on disk.
type Dataset struct {
	notices
	names   []string
	options Options
	set     *data.Set
	corpus  *mlp.Corpus // nil while the rows are in memory
}

type notices = message.Notices

// Open reads files, folders, or patterns such as part-*.parquet, as one table. One file or folder
// is held in memory if it fits there; otherwise they are scanned as by [mlp.Scan], which takes any
// format but those of arrays. The cluster is nil for a process that trains alone.
func Open(ctx context.Context, names []string, o Options, cluster mlp.Cluster) (_ *Dataset, err error) {
	d := &Dataset{options: o}
	if d.names, err = source.Expand(names); err != nil {
		return nil, err
	}
	if len(d.names) != 1 || cluster != nil {
		err = d.scan(ctx, cluster)
	} else if err = d.read(); errors.Is(err, limit.ErrOutgrown) && d.canScan() {
		err = d.moveToDisk(ctx)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Dataset) canScan() bool {
	return d.options.Labels == "" && source.CheckChunks(d.names[0], source.Options(d.options)) == nil
}

func (d *Dataset) read() error {
	info, err := os.Stat(d.names[0])
	if err == nil && info.Size() > limit.Limit(d.options.Memory).Bytes()/3 && d.canScan() {
		return limit.ErrOutgrown
	}
	if d.set, err = ReadSet(d.names[0], d.options); err == nil {
		d.notices = message.Hold(tabular.OfSet(d.set).Notices()...)
	}
	return err
}

func (d *Dataset) moveToDisk(ctx context.Context) error {
	d.set = nil // the scan needs its memory
	moved := message.New("the data is too large to hold, so it is read twice and its encoding is kept on disk")
	return d.scan(ctx, nil, moved.Advise("%v raises the limit", message.FileMemory))
}

func (d *Dataset) scan(ctx context.Context, cluster mlp.Cluster, told ...*message.Message) (err error) {
	o := d.options
	if cmp.Or(o.Labels, o.X, o.Y) != "" {
		return source.ErrArraysAlone
	}
	var files []string
	for _, name := range d.names {
		parts, err := source.Parts(name)
		if files = append(files, parts...); err != nil {
			return err
		}
	}
	keys := source.FolderKeys(files, source.Options(o))
	read := func(name string, options data.Options) iter.Seq2[*data.Table, error] {
		o := o
		if o.Data = options; len(files) > 1 || cluster != nil {
			if err := source.CheckChunks(name, source.Options(o)); err != nil {
				return func(yield func(*data.Table, error) bool) { yield(nil, err) }
			}
		}
		stream := source.NewStream(name, source.Options(o))
		stream.Scanned, stream.Keys = true, keys
		return stream.Chunks()
	}
	d.corpus, err = mlp.Scan(ctx, mlp.Files{
		Names: files, Read: read, Options: o.Data, Targets: o.Targets, Task: o.Task, Weight: o.Weight,
		Memory: limit.Limit(o.Memory).Working(), Cluster: cluster,
	})
	if err == nil {
		d.set = d.corpus.Sample()
		d.notices = message.Hold(append(told, tabular.OfSet(d.set).Notices()...)...)
	}
	return err
}

// Set returns the rows or, if they are on disk, a sample of them that has every class.
func (d *Dataset) Set() *data.Set { return d.set }

// Notices returns what was decided on the way from the files to the rows.
func (d *Dataset) Notices() []string { return message.Library.Lines(message.Of(d)) }

// Preset is [mlp.Preset] for all the rows. With little memory it has one
// network, and a notice says so.
func (d *Dataset) Preset(name string) (c mlp.Config, err error) {
	if d.corpus != nil {
		c, err = d.corpus.Preset(name)
	} else {
		c, err = mlp.Preset(name, d.set)
	}
	if (c.Ensemble > 1 || c.Ensemble == 0 && c.Effort > 0) && !d.hasRoomForEnsemble(c) {
		fewer := message.New("the memory has room for only one of the preset's networks").
			Advise("%v raises the limit", message.FileMemory)
		d.notices = message.Hold(append(message.Without(message.Of(d), []*message.Message{fewer}), fewer)...)
		return c.Override(mlp.Config{Ensemble: 1})
	}
	return c, err
}

// MakeRoom moves the rows to disk if they would not fit in memory once encoded as the
// config says, and reports whether it did. NewTrainer calls it. After an error the Dataset is useless.
func (d *Dataset) MakeRoom(ctx context.Context, config mlp.Config) (moved bool, err error) {
	if d.corpus != nil || d.fits(config) || !d.canScan() {
		return false, nil
	}
	return true, d.moveToDisk(ctx)
}

// fits estimates what training takes: the table, its encoding, and a few numbers a row.
func (d *Dataset) fits(config mlp.Config) bool {
	const cellBytes, rowBytes = 9, 64
	columns, room := max(1, tabular.Of(d.set.Inputs()).CellsPerRow()), float64(limit.Limit(d.options.Memory).Working())*2/3
	fits := func(inputs int) bool {
		return float64(d.set.Rows())*float64(cellBytes*columns+4*inputs+rowBytes) <= room
	}
	if config.Poly <= 1 && !tabular.Of(d.set.Inputs()).IsSparse() && fits(2048+256*columns) { // the most ramps, and the most categories
		return true
	}
	return fits(encode.EstimateWidth(d.set, encoding(config)))
}

// NewTrainer is [mlp.NewTrainer] for all the rows, or [mlp.Corpus.NewTrainer] if they are on disk.
func (d *Dataset) NewTrainer(ctx context.Context, config mlp.Config) (*mlp.Trainer, error) {
	if _, err := d.MakeRoom(ctx, config); err != nil {
		return nil, err
	}
	if d.corpus != nil {
		return d.corpus.NewTrainer(ctx, config)
	}
	return mlp.NewTrainer(d.set, config)
}
