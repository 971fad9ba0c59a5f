package rows

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/scan"
	"github.com/mlp/mlp/internal/tabular"
)

// A corpus's memory is divided by these, to give what its encoded rows may take.
const (
	wholePart   = 2 // if they are all to be in memory
	windowPart  = 8 // for each of two
	holdoutPart = 12
	samplePart  = 32
	piecePart   = 64 // on the way to the cache
)

// FromCorpus prepares the rows of some files. Unless they fit in the memory of one
// process, [Data.Encode] reads the files again, and keeps their encoding on disk.
func FromCorpus(ctx context.Context, c *scan.Corpus, o Options) (*Data, error) {
	estimated := c.Sample.Subset(tabular.EvenRows(c.Sample.Rows(), encode.EstimateRows(c.Sample)))
	rowBytes := encodedBytes(encode.EstimateWidth(estimated, o.Encoding), c.Sample)
	if c.Whole() && c.Group.Size() == 1 && c.Sample.Rows() <= rowsIn(c.Memory/wholePart, rowBytes) {
		return FromSet(c.Sample, o)
	}
	d := &Data{Train: c.Sample, Group: c.Group, options: o}
	d.open = func(w Weighting) (Source, error) { return d.writeToDisk(ctx, c, w) }
	if err := d.split(d.shareOfSample(c, rowsIn(c.Memory/holdoutPart, rowBytes))); err != nil {
		return nil, err
	}
	d.options.Encoding.Known, d.options.Encoding.Magnitudes, d.options.TargetEncoding.Known = c.Moments, c.Magnitudes, c.Moments
	if err := d.fitEncodings(); err != nil {
		return nil, err
	}
	return d, d.learn(func(row int) int64 { return c.ID(d.Train, row) }, func(visit visitor) error {
		return d.eachOwn(ctx, c, rowsIn(c.Memory/piecePart, rowBytes), visit)
	})
}

// eachOwn reads the files, and visits this process's training rows, so many at a time.
// Its share of the reserve comes last, in one piece.
func (d *Data) eachOwn(ctx context.Context, c *scan.Corpus, piece int, visit visitor) error {
	heldOut := d.Valid
	if d.options.Valid != nil {
		heldOut = nil
	}
	err := c.EachSet(ctx, heldOut, piece, func(set *data.Set, weights []float64, ids []int64) error {
		folds := make([]encode.Fold, len(ids))
		for row, id := range ids {
			folds[row] = encode.FoldOf(id)
		}
		return visit(set, weights, folds)
	})
	var reserve []int
	for row := d.Group.Rank(); row < d.Reserved; row += d.Group.Size() {
		reserve = append(reserve, row)
	}
	if err != nil || len(reserve) == 0 {
		return err
	}
	set := d.Valid.Subset(reserve)
	return visit(set, set.Weights(), slices.Repeat([]encode.Fold{encode.Reserved}, len(reserve)))
}

// encodedBytes returns the size of a row with so many inputs, a set's targets and a weight.
func encodedBytes(inputs int, set *data.Set) int { return 4 * (inputs + set.Targets().Width() + 1) }

func rowsIn(bytes, rowBytes int) int { return max(1, bytes/rowBytes) }

// shareOfSample turns the share of all rows to hold out into one of the sample, within bounds.
func (d *Data) shareOfSample(c *scan.Corpus, mostRows int) float64 {
	sample := float64(c.Sampled)
	wanted := cmp.Or(d.options.Holdout, d.options.Reserve) * (float64(c.Rows) / sample)
	share := min(wanted, float64(mostRows)/sample)
	if !c.Whole() {
		share = min(share, 0.5)
	}
	if share < wanted && d.options.Holdout > 0 {
		d.Notices = append(d.Notices,
			message.New("about %.0f rows are held out, not %.0f, since they must stay in memory", share*sample, wanted*sample))
	}
	return share
}

// written is what one process has put in its cache.
type written struct {
	Unreserved, Rows int
	Totals           totals
	Digests          digests
}

// writeToDisk is Data.open for a corpus. It leaves a smaller sample as Train.
func (d *Data) writeToDisk(ctx context.Context, c *scan.Corpus, w Weighting) (_ Source, err error) {
	rowBytes := encodedBytes(d.rowValues(), d.Train)
	source := &disk{
		rank: d.Group.Rank(), room: rowsIn(c.Memory/windowPart, rowBytes), seed: d.options.Seed, inOrder: d.options.InOrder,
		layout: fmt.Sprintf("in windows, with ranks: %d, memory: %d", d.Group.Size(), c.Memory),
	}
	defer func() {
		if err != nil {
			source.Close()
		}
	}()
	mine, err := d.fill(ctx, &source.cache, c, rowsIn(c.Memory/piecePart, rowBytes))
	if err != nil {
		return nil, err
	}
	all, err := d.addUp(source, mine)
	if err != nil {
		return nil, err
	}
	d.weights = w.settle(all)
	if source.factors, err = d.weights.factors(all, c.Sample.Weights() != nil || d.tilts()); err != nil {
		return nil, err
	}
	kept, wild := tabular.EvenRows(d.Train.Rows(), rowsIn(c.Memory/samplePart, rowBytes)), d.wild
	var folds []encode.Fold
	for i := 0; i < len(kept) && d.folds != nil; i++ {
		folds = append(folds, d.folds[kept[i]])
	}
	d.Train, d.folds = d.Train.Subset(kept), folds
	d.TrainRows, _, err = d.encodeWeighted(d.Train, folds)
	d.wild = wild // these rows have been counted
	return source, err
}

// fill encodes this process's rows into a cache, with its share of the reserve last.
func (d *Data) fill(ctx context.Context, into *cache, c *scan.Corpus, piece int) (written, error) {
	mine := written{Totals: totalsOf(nil, nil, 0, d.classes())}
	err := d.eachOwn(ctx, c, piece, func(set *data.Set, weights []float64, folds []encode.Fold) error {
		if folds[0] != encode.Reserved {
			mine.Unreserved += set.Rows()
		}
		if d.learner == nil {
			folds = nil
		}
		rows, _, err := d.encode(set, folds)
		if err != nil {
			return err
		}
		weights = d.tilted(weights, rows.Targets)
		for _, weight := range weights {
			rows.Weights = append(rows.Weights, float32(weight))
		}
		mine.Totals.add(totalsOf(rows.Labels, weights, set.Rows(), d.classes()))
		return cmp.Or(mine.Digests.add(d.Inputs, set), into.add(rows, set.Rows()))
	})
	mine.Rows = into.rows
	return mine, err
}

// addUp tells a source what all the processes have written, and returns their totals.
func (d *Data) addUp(source *disk, mine written) (totals, error) {
	sum := totalsOf(nil, nil, 0, d.classes())
	all, err := cluster.Gather(d.Group, mine)
	if err != nil {
		return sum, err
	}
	for rank, its := range all {
		if len(its.Totals.Counts) != len(sum.Counts) {
			return sum, cluster.Mismatch(rank, "classes")
		}
		sum.add(its.Totals)
		source.unreserved, source.all = append(source.unreserved, its.Unreserved), append(source.all, its.Rows)
		source.digests.chain(its.Digests)
	}
	if source.unreserved.Total() == 0 {
		return sum, ErrNoRows
	}
	return sum, nil
}
