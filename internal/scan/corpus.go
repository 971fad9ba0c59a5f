// Package scan is for tables that no one process holds. It reads a process's share of
// some files and sums them up, so that all processes read them alike and fit one encoding.
package scan

import (
	"context"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/tabular"
)

// A Request says what the rows are for.
type Request struct {
	Targets []string
	Task    data.Task
	Weight  string
	Memory  int64 // bytes that this process may use; 0 for all it is allowed
}

// A Corpus is the rows of some files, of which a sample is in memory. It is the same in every process.
type Corpus struct {
	Group   cluster.Group
	Rows    int                    // with a target or without
	Sample  *data.Set              // its guesses and notices are those of all the rows
	Sampled int                    // rows drawn for it, with a target or without
	Moments map[int]encode.Moments // of all rows, by column; none where chunks were read differently
	// Magnitudes are those of all rows, if they are sparse.
	Magnitudes encode.Magnitudes
	Memory     int // what the sample, and whatever else is held, is sized by

	source *Source
	weight string
	ids    []int64 // of the rows drawn
}

// More memory than this would gain nothing. Above it, the model is the same on any machine.
const mostMemory = 1 << 30

// Scan reads through this process's share of the files. Every process calls it alike.
func Scan(ctx context.Context, s *Source, r Request) (_ *Corpus, err error) {
	if r.Memory, err = agreeOnFiles(s, r.Memory); err != nil {
		return nil, err
	}
	c := &Corpus{Group: s.Group, Memory: int(r.Memory), source: s, weight: r.Weight}
	p, err := c.draw(ctx, r, r.Task)
	// If very many numbers have turned out to be classes, the sample may lack some.
	if err == nil && r.Task == "" && c.Sample.Task() == data.Classify &&
		len(p.Profile.Targets.Classes) > max(mostUnknownClasses, len(c.Sample.Classes())) {
		p, err = c.draw(ctx, r, data.Classify)
	}
	if err != nil {
		return nil, err
	}
	c.Rows, c.Sampled = p.Rows, len(p.Sample.Kept)
	for _, kept := range p.Sample.Kept {
		c.ids = append(c.ids, kept.ID)
	}
	if p.Sparse != nil {
		c.Magnitudes = p.Sparse.Magnitudes
	}
	c.Moments = make(map[int]encode.Moments)
	inputs := tabular.Of(c.Sample.Inputs())
	for i, targets := 0, tabular.Of(c.Sample.Targets()); i < targets.Width() && c.Sample.Task() == data.Regress && !inputs.IsSparse(); i++ {
		if column, _ := targets.Position(i); !p.Sample.Tallies[column].Mixed {
			c.Moments[column] = p.Sample.Tallies[column].Moments
		}
	}
	for i := 0; i < inputs.Width() && !c.Whole() && !inputs.IsSparse(); i++ {
		column, _ := inputs.Position(i)
		if t := &p.Sample.Tallies[column]; !t.Mixed && t.Moments.Count > 0 && agree(t.Format, inputs.Column(i).Format) {
			c.Moments[column] = t.Moments
		}
	}
	return c, nil
}

// draw sets c.Sample, with rows chosen for a task that may be more than the request knows.
func (c *Corpus) draw(ctx context.Context, r Request, task data.Task) (*summary, error) {
	p, err := summarise(ctx, c.source, Request{r.Targets, task, r.Weight, r.Memory})
	if err == nil {
		c.Sample, err = p.set(c.source, r)
	}
	return p, err
}

// agreeOnFiles returns the least memory that any process has.
func agreeOnFiles(s *Source, memory int64) (least int64, _ error) {
	type view struct {
		Names  []string
		Memory int64
	}
	views, err := cluster.Gather(s.Group, view{s.Names, limit.Limit(memory).Bytes()})
	if err != nil {
		return 0, err
	}
	least = mostMemory
	for rank, v := range views {
		if !slices.Equal(v.Names, views[0].Names) {
			return 0, fmt.Errorf("rank %d has the files %.200q, but rank 0 has %.200q; every process must be given the same list",
				rank, fmt.Sprint(v.Names), fmt.Sprint(views[0].Names))
		}
		least = min(least, v.Memory)
	}
	return least, nil
}

// Whole reports whether the sample is all the rows.
func (c *Corpus) Whole() bool { return c.Sampled == c.Rows }

// ID tells a row of a subset of the sample from all other rows of the files.
func (c *Corpus) ID(subset *data.Set, row int) int64 { return c.ids[subset.SourceRow(row)] }

// EachSet reads the files again, and visits this process's rows that have a target, at
// most so many at a time. It passes over those of except, a subset of the sample or nil.
// Each row has an ID, as by [Corpus.ID]. The weights are nil if rows count equally; unlike a set's own they may all be 0.
func (c *Corpus) EachSet(ctx context.Context, except *data.Set, mostRows int,
	visit func(set *data.Set, weights []float64, ids []int64) error) error {
	passed := map[int64]bool{}
	for row := 0; except != nil && row < except.Rows(); row++ {
		passed[c.ID(except, row)] = true
	}
	sample := tabular.Of(c.Sample.Targets())
	targets := make([]string, sample.Width())
	for i := range targets {
		targets[i] = sample.Argument(i)
	}
	return c.source.each(ctx, func(chunk chunk) error {
		t := chunk.own.ReadLike(sample)
		if features, numbered := tabular.Of(c.Sample.Inputs()).Features(); numbered {
			t = t.WithFeatures(features)
		}
		rows, err := t.RowsWithTarget(c.Sample.Task(), targets)
		rows = slices.DeleteFunc(rows, func(row int) bool { return passed[chunk.id(row)] })
		for piece := range slices.Chunk(rows, mostRows) {
			set, weights, err := c.setOf((*data.Table)(t.Subset(piece)), targets)
			ids := make([]int64, len(piece))
			for i, row := range piece {
				ids[i] = chunk.id(row)
			}
			if err == nil {
				err = visit(set, weights, ids)
			}
			if err != nil {
				return err
			}
		}
		return err
	})
}

func (c *Corpus) setOf(t *data.Table, targets []string) (_ *data.Set, weights []float64, _ error) {
	set, err := t.Set(c.Sample.Task(), targets...)
	if err != nil || c.weight == "" {
		return set, nil, err
	}
	set, taken, err := set.Take(c.weight)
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
