package scan

import (
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// A sparseSummary sums up the features of LIBSVM files, whose chunks differ in their columns.
type sparseSummary struct {
	First, End int // of the features' numbers
	Entries    int
	Magnitudes encode.Magnitudes
}

// The sample's room must not depend on which rows a process reads, so a sparse row counts as so many cells.
const sparseRowCells = 128

func (s *sparseSummary) merge(other *sparseSummary) {
	if s == nil || other == nil {
		return
	}
	s.First, s.End, s.Entries = min(s.First, other.First), max(s.End, other.End), s.Entries+other.Entries
	if s.Magnitudes == nil { // an empty map does not pass between processes
		s.Magnitudes = encode.Magnitudes{}
	}
	s.Magnitudes.Merge(other.Magnitudes)
}

// takeFeatures sums up the features of a sparse chunk, and returns the chunk of its labels.
func (p *summary) takeFeatures(c chunk, r Request) (chunk, error) {
	labels := c.all.Labels()
	switch {
	case p.first != nil && (labels != nil) != (p.Sparse != nil):
		return c, c.all.Errorf("only one of this and %s has sparse rows; files that are read together need the same columns", p.File)
	case labels == nil:
		return c, nil
	case r.Weight != "" || slices.Contains(labels.Match(r.Targets), -1):
		return c, c.all.Errorf("of sparse rows that are read from disk, only the label can be the target, and no column the weight").
			Advise("leave out %v and %v", message.Target, message.Weight)
	}
	features, _ := c.all.Features()
	if p.Sparse == nil {
		p.Sparse = &sparseSummary{First: features.First}
	}
	p.Sparse.merge(&sparseSummary{First: features.First, End: features.First + features.Count, Entries: c.own.EntryCount()})
	p.Sparse.Magnitudes.Add((*data.Table)(c.own))
	c.features, c.all, c.own = c.own, labels, c.own.Labels()
	return c, nil
}

// entries returns those of one of the process's own rows, if it is sparse.
func (c chunk) entries(row int) (entries []tabular.Entry) {
	features, numbered := c.features.Features()
	if !numbered {
		return nil
	}
	for position, x := range c.features.Entries(row) {
		entries = append(entries, tabular.Entry{Column: features.First + position, Value: x})
	}
	return entries
}

// withFeatures returns the table of the sample's rows, given that of their labels.
func (p *summary) withFeatures(labels *tabular.Table) (*tabular.Table, error) {
	s := p.Sparse
	matrix, err := tabular.NewSparse(labels.Rows(), s.End, func(yield func(tabular.Entry) bool) {
		for row, kept := range p.Sample.Kept {
			for _, entry := range kept.Entries {
				if entry.Row = row; !yield(entry) {
					return
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	count := s.End - s.First
	if count == 0 {
		return nil, labels.Errorf("no row has a feature; a row is a label, then index:value pairs")
	}
	features := tabular.FeatureRange{First: s.First, Count: count, MostlyZero: tabular.MostlyZero(p.Rows, count, s.Entries)}
	return matrix.Labelled(labels, features), nil
}
