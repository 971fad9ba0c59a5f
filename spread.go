package mlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/shard"
)

// A spread is a problem's training rows when they lie on disk, or with other
// processes. The problem's own train is then a sample.
type spread struct {
	*Corpus
	ctx context.Context // of NewTrainer

	cache  shard.Cache
	shares [2]shard.Shares // of the rows that are never held out; and with the reserve
	totals totals          // over all processes
	windows
}

// totals add up over rows, and over processes.
type totals struct {
	Rows    [2]int    // as spread.shares
	Counts  []int     // by class; one entry for other tasks
	Weights []float64 // likewise
	Digests digests
}

// The memory is divided by these, to give that of encoded rows.
const (
	windowPart  = 8 // for each of two
	holdoutPart = 12
	samplePart  = 32
	piecePart   = 64 // on the way to the cache
)

// trainRows returns the number of rows that are trained on.
func (p *problem) trainRows() int {
	if p.spread != nil {
		return p.spread.totals.Rows[1]
	}
	return p.train.Rows()
}

// qualify adds to an error that it may count rows of the sample.
func (s *spread) qualify(err error) error {
	if s == nil {
		return err
	}
	return fmt.Errorf("%w%s", err, s.caveat())
}

// knownMoments returns those of all the rows, if train is a sample.
func (p *problem) knownMoments() map[int]encode.Moments {
	if p.spread == nil {
		return nil
	}
	return p.spread.summary.Moments
}

// encodedBytes estimates the size of an encoded row.
func (c *Corpus) encodedBytes(config Config) int {
	width := c.sample.Inputs().Width()
	rows := evenRows(c.sample.Rows(), max(64, (1<<18)/max(1, width)))
	if inputs, err := encode.Fit(c.sample.Subset(rows), encode.Options{Scale: string(config.Scale), Poly: config.Poly}); err == nil {
		width = inputs.Width()
	}
	return 4 * (width + c.sample.Targets().Width() + 1)
}

// evenRows returns at most n of so many rows, evenly spaced.
func evenRows(rows, n int) []int {
	chosen := make([]int, min(rows, n))
	for i := range chosen {
		chosen[i] = i * rows / len(chosen)
	}
	return chosen
}

// shareOfSample turns a share of all rows to hold out into one of the sample, within bounds.
func (p *problem) shareOfSample(share float64) float64 {
	s := p.spread
	if s == nil || share == 0 {
		return share
	}
	sample := float64(s.summary.Sample.Rows())
	wanted := share * (float64(s.Rows()) / sample)
	share = min(wanted, float64(rowsIn(s.memory/holdoutPart, s.encodedBytes(p.config)))/sample)
	if !s.whole() {
		share = min(share, 0.5)
	}
	if share < wanted && p.config.Holdout > 0 {
		p.notices = append(p.notices, fmt.Sprintf("about %.0f rows are held out, not %.0f, since they must stay in memory", share*sample, wanted*sample))
	}
	return share
}

// spill encodes this process's rows into the cache, the reserve last, and leaves a
// smaller sample as train.
func (p *problem) spill() error {
	s, c := p.spread, &p.config
	if s == nil {
		return nil
	}
	const needsAll = "which needs all rows in the memory of one process; choose another, or give one file and more --memory"
	if err := cmp.Or(
		refuse(c.Optimizer == LBFGS, "Optimizer", "is L-BFGS, "+needsAll), refuse(c.Loss == PerceptronLoss, "Loss", "is the perceptron's, "+needsAll),
	); err != nil {
		return err
	}
	s.rowBytes = 4 * (p.inputs.Width() + p.train.Targets().Width() + 1)
	classes := 1
	if p.target.Task == data.Classify {
		classes = p.target.Width()
	}
	s.totals.Counts, s.totals.Weights = make([]int, classes), make([]float64, classes)
	held, reserve := map[shard.ID]bool{}, []int{}
	for row := 0; c.Valid == nil && p.valid != nil && row < p.valid.Rows(); row++ {
		held[s.summary.IDs[p.valid.SourceRow(row)]] = true
		if c.Reserve > 0 && row%s.source.Group.Size() == s.source.Group.Rank() {
			reserve = append(reserve, row)
		}
	}
	options, format := s.chunkOptions()
	err := s.source.Each(s.ctx, options, func(chunk shard.Chunk) error { return p.spillChunk(chunk, held, format) })
	if s.totals.Rows[0] = s.cache.Rows; err == nil && len(reserve) > 0 {
		err = p.spillSet(p.valid.Subset(reserve))
	}
	if s.totals.Rows[1] = s.cache.Rows; err != nil {
		return err
	}
	p.train = p.train.Subset(evenRows(p.train.Rows(), rowsIn(s.memory/samplePart, s.rowBytes)))
	return s.addUp()
}

// chunkOptions makes every chunk read its targets as the sample did, and returns how.
func (c *Corpus) chunkOptions() (data.Options, data.Format) {
	o, targets := c.files.Options, c.sample.Targets()
	info := targets.Columns()[0]
	switch task := c.sample.Task(); {
	case task == data.Regress:
		return o, data.Format{Kind: data.KindNumber, Grouped: true}
	case task == data.Multilabel || targets.Width() > 1:
		return o, data.Format{Kind: data.KindFlag}
	case info.Format.Kind != data.KindNumber || info.Err != nil:
		info.Format.Kind = data.KindCategory
	}
	o.Types = map[string]data.Kind{shard.Argument(targets, 0): info.Format.Kind}
	maps.Copy(o.Types, c.files.Options.Types)
	return o, info.Format
}

func (p *problem) spillChunk(chunk shard.Chunk, held map[shard.ID]bool, format data.Format) error {
	s, lacking := p.spread, make([]bool, chunk.Rows())
	var targets []string
	for i := range s.sample.Targets().Width() {
		targets = append(targets, shard.Argument(s.sample.Targets(), i))
		if err := markMissing(lacking, chunk.Table, targets[i], format); err != nil {
			return err
		}
	}
	var rows []int
	for row := range chunk.Rows() {
		if !lacking[row] && !held[chunk.ID(row)] {
			rows = append(rows, row)
		}
	}
	for piece := range slices.Chunk(rows, rowsIn(s.memory/piecePart, s.rowBytes)) {
		set, err := chunk.Subset(piece).Set(s.sample.Task(), targets...)
		if err == nil {
			err = p.spillWeighted(set)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func markMissing(missing []bool, t *data.Table, name string, format data.Format) error {
	column, err := t.Find(name)
	if err != nil {
		return err
	}
	if format.Kind == data.KindCategory {
		names, codes := t.Categories(column, format)
		for row, code := range codes {
			missing[row] = missing[row] || names[code] == ""
		}
		return nil
	}
	values, err := readNumbers(t, column, format)
	for row, x := range values {
		missing[row] = missing[row] || math.IsNaN(x)
	}
	return err
}

func readNumbers(t *data.Table, column int, format data.Format) ([]float64, error) {
	read, err := t.Reader(column, format)
	if err != nil {
		return nil, err
	}
	values := make([]float64, t.Rows())
	read(values, 0)
	return values, nil
}

// spillWeighted is spillSet for rows whose weights are still a column.
func (p *problem) spillWeighted(set *data.Set) error {
	column := p.spread.files.Weight
	if column == "" {
		return p.spillSet(set)
	}
	set, taken, err := set.Take(column)
	if err != nil {
		return err
	}
	weights, err := readNumbers(taken, 0, data.Format{Kind: data.KindNumber})
	// A whole set may not weigh nothing, but a piece of one may.
	if err == nil && slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
		set, err = set.WithWeights(weights)
	}
	if err != nil {
		return err
	}
	return p.spillRows(set, weights)
}

func (p *problem) spillSet(set *data.Set) error { return p.spillRows(set, set.Weights()) }

func (p *problem) spillRows(set *data.Set, weights []float64) error {
	t := &p.spread.totals
	rows, err := p.rows(set)
	if err != nil {
		return err
	}
	for row := range set.Rows() {
		weight := 1.0
		if weights != nil {
			weight = weights[row]
			rows.Weights = append(rows.Weights, float32(weight))
		}
		t.Counts[classOf(rows, row)]++
		t.Weights[classOf(rows, row)] += weight
	}
	return cmp.Or(t.Digests.add(p.inputs, set), p.spread.cache.Append(rows, set.Rows()))
}

// classOf returns 0 unless the rows have classes.
func classOf(rows engine.Rows, row int) int32 {
	if rows.Labels == nil {
		return 0
	}
	return rows.Labels[row]
}

// addUp replaces this process's totals with those of all.
func (s *spread) addUp() error {
	all, err := shard.Gather(s.source.Group, s.totals)
	if err != nil {
		return err
	}
	sum := totals{Counts: make([]int, len(s.totals.Counts)), Weights: make([]float64, len(s.totals.Counts))}
	for rank, t := range all {
		if len(t.Counts) != len(sum.Counts) {
			return differentRuns(rank, "classes")
		}
		for i, rows := range t.Rows {
			sum.Rows[i], s.shares[i] = sum.Rows[i]+rows, append(s.shares[i], rows)
		}
		for class := range t.Counts {
			sum.Counts[class], sum.Weights[class] = sum.Counts[class]+t.Counts[class], sum.Weights[class]+t.Weights[class]
		}
		sum.Digests.chain(t.Digests)
	}
	if s.totals = sum; sum.Rows[0] == 0 {
		return errors.New("there are no rows to train on")
	}
	return nil
}

// chain appends the digests of other rows.
func (d *digests) chain(other digests) {
	add := func(to *encode.Digest, from encode.Digest) {
		to.Add(float64(from >> 32))
		to.Add(float64(uint32(from)))
	}
	add(&d.Targets, other.Targets)
	add(&d.Weights, other.Weights)
	for i, digest := range other.Columns {
		if i == len(d.Columns) {
			d.Columns = append(d.Columns, 0)
		}
		add(&d.Columns[i], digest)
	}
}
