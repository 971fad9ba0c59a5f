package scan

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// EachSet reads the files again, and visits this process's rows that have a target, at
// most so many at a time. It passes over those of except, a subset of the sample or nil.
// The weights are nil if rows count equally; unlike a set's own they may all be 0.
func (c *Corpus) EachSet(ctx context.Context, except *data.Set, mostRows int, visit func(set *data.Set, weights []float64) error) error {
	passed := map[ID]bool{}
	for row := 0; except != nil && row < except.Rows(); row++ {
		passed[c.Summary.IDs[except.SourceRow(row)]] = true
	}
	var targets []string
	for i := range c.Sample.Targets().Width() {
		targets = append(targets, Argument(c.Sample.Targets(), i))
	}
	options, format := c.chunkOptions()
	return c.source.Each(ctx, options, func(chunk Chunk) error {
		lacking := make([]bool, chunk.Rows())
		for _, target := range targets {
			if err := markMissing(lacking, chunk.Table, target, format); err != nil {
				return err
			}
		}
		var rows []int
		for row := range chunk.Rows() {
			if !lacking[row] && !passed[chunk.ID(row)] {
				rows = append(rows, row)
			}
		}
		for piece := range slices.Chunk(rows, mostRows) {
			set, weights, err := c.setOf(chunk.Subset(piece), targets)
			if err == nil {
				err = visit(set, weights)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// chunkOptions makes every chunk read its targets as the sample did, and returns how.
func (c *Corpus) chunkOptions() (data.Options, tabular.Format) {
	o, targets := c.request.Options, c.Sample.Targets()
	info := tabular.Of(targets).Columns()[0]
	switch task := c.Sample.Task(); {
	case task == data.Regress:
		return o, tabular.Format{Kind: data.KindNumber, Grouped: true}
	case task == data.Multilabel || targets.Width() > 1:
		return o, tabular.Format{Kind: tabular.KindFlag}
	case info.Format.Kind != data.KindNumber || info.Err != nil:
		info.Format.Kind = data.KindCategory
	}
	o.Types = map[string]data.Kind{Argument(targets, 0): info.Format.Kind}
	maps.Copy(o.Types, c.request.Options.Types)
	return o, info.Format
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

func (c *Corpus) setOf(t *data.Table, targets []string) (_ *data.Set, weights []float64, _ error) {
	set, err := t.Set(c.Sample.Task(), targets...)
	if err != nil || c.request.Weight == "" {
		return set, nil, err
	}
	set, taken, err := set.Take(c.request.Weight)
	if err != nil {
		return nil, nil, err
	}
	weights, err = tabular.Of(taken).ReadColumn(0, tabular.Format{Kind: data.KindNumber})
	// A whole set may not weigh nothing, but a piece of one may.
	if err == nil && slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
		set, err = set.WithWeights(weights)
	}
	return set, weights, err
}
