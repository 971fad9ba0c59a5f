package tabular

import (
	"math"
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/notation"
)

// A Profile has the statistics of rows that no one table holds. Profiles merge.
type Profile struct {
	TargetColumns []int
	Targets       infer.Targets
	Columns       []ColumnProfile
	Notes         Notes
}

// A ColumnProfile has those of one column.
type ColumnProfile struct {
	Stats    infer.Stats
	Distinct *infer.Distinct
	Leak     infer.Leak
}

// NewProfile returns the profile of no rows.
func NewProfile(width int, targets []int) *Profile {
	const distinctValues = 1 << 16 // in all columns: some 3 MB
	p := &Profile{TargetColumns: targets, Columns: make([]ColumnProfile, width)}
	for i := range p.Columns {
		p.Columns[i].Distinct = infer.NewDistinct(max(128, distinctValues/width))
	}
	return p
}

// Add takes in a chunk, whose first row has the given number among all.
func (p *Profile) Add(chunk *Table, first int64) (err error) {
	if p.Notes.Merge(chunk.Notes()); chunk.rows != nil || chunk.columns != nil || chunk.array != nil {
		if chunk, err = chunk.Copy(); err != nil {
			return err
		}
	}
	targets, _ := chunk.pick(p.TargetColumns)
	answers := infer.Answers{Classes: targets.countTargets(&p.Targets), Values: targets.readAll()}
	if targets.Width() == 1 {
		targets.passOverMissing(answers.Classes)
	}
	for i := range p.Columns {
		c, stats := &p.Columns[i], chunk.guesses.StatsAsWritten(i)
		if c.Stats.Merge(stats, first); chunk.Dropped(i) && !slices.Contains(p.TargetColumns, i) {
			continue
		}
		if c.Distinct.Needs(stats) {
			chunk.countDistinct(c.Distinct, i)
		}
		if !slices.Contains(p.TargetColumns, i) {
			chunk.addLeak(&c.Leak, i, answers)
		}
	}
	return nil
}

// passOverMissing gives the code -1 to the rows that have no class.
func (t *Table) passOverMissing(classes infer.Coded) {
	format := t.Kind(0).Format
	parser, missing := notation.NewParser(format), make([]bool, len(classes.Cells))
	for code, cell := range classes.Cells {
		isWord := format.Kind == notation.KindCategory && cell.Text != "" && !slices.Contains(format.Missing, cell.Text)
		missing[code] = !isWord && math.IsNaN(parser.Cell(cell))
	}
	for row, code := range classes.Codes {
		if missing[code] {
			classes.Codes[row] = -1
		}
	}
}

// Merge adds the profile of other rows.
func (p *Profile) Merge(other *Profile) {
	p.Targets.Merge(&other.Targets)
	p.Notes.Merge(other.Notes)
	for i := range p.Columns {
		c, its := &p.Columns[i], &other.Columns[i]
		c.Stats.Merge(&its.Stats, 0)
		c.Distinct.Merge(its.Distinct)
		c.Leak.Merge(&its.Leak)
	}
}

// Stats implements infer.Evidence.
func (p *Profile) Stats(column int) *infer.Stats { return &p.Columns[column].Stats }

// Distinct implements infer.Evidence.
func (p *Profile) Distinct(column int) *infer.Distinct { return p.Columns[column].Distinct }

// AsSampleOf returns the table with the guesses, counts and notices of all the profile's rows.
func (t *Table) AsSampleOf(p *Profile) *Table {
	return t.with(func(s *source) {
		if s.notes = p.Notes; s.height < p.Stats(0).Rows() {
			s.profile, s.guesses = p, infer.NewTable(s.outline, p)
		}
	})
}

// ReadLike returns a chunk whose columns are read as those of a sample are.
func (t *Table) ReadLike(sample *Table) *Table {
	if labels := t.Labels(); labels != nil {
		return t.WithLabels((&Table{source: labels.source}).ReadLike(sample))
	}
	if t.array != nil || t.columns != nil {
		return t
	}
	return t.with(func(s *source) { s.guesses = sample.guesses })
}
