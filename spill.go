package mlp

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/shard"
	"github.com/mlp/mlp/internal/tabular"
)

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
func (c *Corpus) chunkOptions() (data.Options, tabular.Format) {
	o, targets := c.files.Options, c.sample.Targets()
	info := tabular.Of(targets).Columns()[0]
	switch task := c.sample.Task(); {
	case task == data.Regress:
		return o, tabular.Format{Kind: data.KindNumber, Grouped: true}
	case task == data.Multilabel || targets.Width() > 1:
		return o, tabular.Format{Kind: tabular.KindFlag}
	case info.Format.Kind != data.KindNumber || info.Err != nil:
		info.Format.Kind = data.KindCategory
	}
	o.Types = map[string]data.Kind{shard.Argument(targets, 0): info.Format.Kind}
	maps.Copy(o.Types, c.files.Options.Types)
	return o, info.Format
}

func (p *problem) spillChunk(chunk shard.Chunk, held map[shard.ID]bool, format tabular.Format) error {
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

func markMissing(missing []bool, t *data.Table, name string, format tabular.Format) error {
	column, err := t.Find(name)
	if err != nil {
		return err
	}
	if format.Kind == data.KindCategory {
		names, codes := tabular.Of(t).Categories(column, format)
		for row, code := range codes {
			missing[row] = missing[row] || names[code] == ""
		}
		return nil
	}
	values, err := tabular.Of(t).ReadColumn(column, format)
	for row, x := range values {
		missing[row] = missing[row] || math.IsNaN(x)
	}
	return err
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
	weights, err := tabular.Of(taken).ReadColumn(0, tabular.Format{Kind: data.KindNumber})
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
