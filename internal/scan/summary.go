package scan

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// A summary sums up some rows. Summaries merge.
type summary struct {
	File    string // the first, whose columns all must have
	Names   []string
	Rows    int
	Profile *tabular.Profile
	Sample  sample
	Sparse  *sparseSummary // nil unless the rows are sparse; all else is then about their labels

	first *tabular.Table
}

// Notices pass between processes with these among their arguments.
func init() {
	gob.Register(message.Setting{})
	gob.Register(message.Phrase{})
	gob.Register(infer.HeaderYes)
}

// Findings are what may make a first summary wrong.
type findings struct {
	Narrowest, Widest int              // of the chunks, less the empty columns at their ends
	Captions          bool             // there may be rows of totals
	Heights           map[int]int      // by file
	Headings          tabular.Headings // of the process's first file; once gathered, of the first of all
	Disordered        bool             // processes began with different ones
}

// summarise merges what all processes find in their rows. It starts again if the files turn
// out to have totals, a last column with no name that is not empty throughout, or columns in another order.
func summarise(ctx context.Context, s *Source, r Request) (*summary, error) {
	for proved, ordered := false, false; ; {
		mine, found := new(summary), findings{Heights: map[int]int{}}
		err := s.each(ctx, func(c chunk) error { return mine.add(c, r, &found) })
		if err == nil && mine.first == nil {
			err = fmt.Errorf("%q gave no table, not even an empty one", s.Names)
		}
		if err == nil {
			found.Headings = *s.headings
			err = found.gather(s.Group)
		}
		if err != nil {
			return nil, err
		}
		if found.Disordered && !ordered {
			s.headings, ordered = &found.Headings, true
			continue
		}
		tried := s.width > 0
		if s.width = found.Widest; found.Narrowest < found.Widest && !tried {
			continue
		}
		if found.Captions && !proved {
			if err := s.findTotals(ctx, found.Heights); err != nil {
				return nil, err
			}
			if proved = true; s.totals.Proven != nil {
				continue
			}
		}
		return mine.gather(s.Group)
	}
}

func (f *findings) gather(g cluster.Group) error {
	all, err := cluster.Gather(g, *f)
	for _, its := range all {
		f.Narrowest, f.Widest = min(f.Narrowest, its.Narrowest), max(f.Widest, its.Widest)
		f.Captions = f.Captions || its.Captions
		f.Headings, f.Disordered = all[0].Headings, f.Disordered || !its.Headings.Equal(all[0].Headings)
		maps.Copy(f.Heights, its.Heights)
	}
	return err
}

func (p *summary) add(c chunk, r Request, found *findings) error {
	c, err := p.takeFeatures(c, r)
	if err != nil {
		return err
	}
	if p.first == nil {
		targets, err := c.all.FindTargets(r.Targets)
		if err != nil {
			return err
		}
		p.File, p.Names, p.first, found.Narrowest = c.all.Name(), c.all.Names(), c.all, c.all.Width()
		p.Profile, p.Sample = tabular.NewProfile(len(p.Names), targets), newSample(len(p.Names), targets, r)
		if p.Sparse != nil {
			p.Sample.room = sampleRoom(sparseRowCells, r)
		}
	}
	c.all, c.own = c.all.Widen(len(p.Names)), c.own.Widen(len(p.Names))
	found.Widest, found.Captions = max(found.Widest, c.all.Width()), found.Captions || infer.MayHoldTotals(c.all)
	found.Heights[int(c.first>>rowBits)] += c.all.Rows()
	if width := c.all.Width(); width > len(p.Names) && p.first.Widen(width).Width() == width {
		return nil // the scan will start again
	}
	if err := tabular.SameColumns(c.all.Name(), c.all.Names(), p.File, p.Names); err != nil {
		return err
	}
	p.Rows += c.own.Rows()
	if p.Sample.add(c, p.Profile.TargetColumns); !c.leads {
		return nil
	}
	return p.Profile.Add(c.all, c.first)
}

// gather returns the summary of all processes' rows.
func (p *summary) gather(g cluster.Group) (*summary, error) {
	if err := p.Sample.agree(g); err != nil {
		return nil, err
	}
	all, err := cluster.Gather(g, p)
	if err != nil {
		return nil, err
	}
	whole := all[0]
	for _, other := range all[1:] {
		if err := tabular.SameColumns(other.File, other.Names, whole.File, whole.Names); err != nil {
			return nil, err
		}
		whole.Rows += other.Rows
		whole.Sparse.merge(other.Sparse)
		whole.Profile.Merge(other.Profile)
		whole.Sample.merge(&other.Sample)
	}
	whole.first = p.first
	return whole, nil
}

// set returns the sample as a set that is read as all the rows would be.
func (p *summary) set(s *Source, r Request) (*data.Set, error) {
	name := p.File
	if len(s.Names) > 1 {
		name = fmt.Sprintf("%s and %d more", name, len(s.Names)-1)
	}
	const copies = 3 // the table's, twice while it grows, and the texts that are read from it
	if short := limit.Room("a sample of these rows", copies*p.Sample.bytes()); short != nil {
		return nil, short.In(name).Advise("remove the columns of long text from the file")
	}
	table, err := p.first.Gather(name, p.Sample.rows(s.Names))
	if err != nil {
		return nil, err
	}
	// A file of one chunk has lost its own totals already.
	totals := &p.Profile.Notes.Totals
	proven := slices.Concat(totals.Proven, s.totals.Proven)
	slices.SortFunc(proven, func(a, b infer.Example) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), a.Place.Line-b.Place.Line)
	})
	*totals = infer.Totals{Proven: proven, Doubtful: s.totals.Doubtful, Doubts: s.totals.Doubts}
	if table = table.AsSampleOf(p.Profile); p.Sparse != nil {
		if table, err = p.withFeatures(table); err != nil {
			return nil, err
		}
	}
	set, err := (*data.Table)(table).Set(r.Task, r.Targets...)
	if err != nil || r.Weight == "" {
		return set, err
	}
	return set.WithWeightColumn(r.Weight)
}
