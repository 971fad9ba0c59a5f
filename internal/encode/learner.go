package encode

import (
	"math"
	"slices"

	"github.com/mlp/mlp/data"
)

// A Learner completes an encoding with the parts that depend on the targets: the statistics
// of levels, the scores of texts, and the trend. Give it a sample, then all rows if it
// [Learner.Counts], and then [Learner.Finish].
type Learner struct {
	// Tallies are by column, for those that get statistics.
	Tallies map[int]*Tally

	in         *Inputs
	target     *Target
	again      bool // the encoding was learned before, and must keep its width
	texts      map[int][textModels]*Text
	statistics map[int]*statistics
}

// Learns reports whether the encoding has parts that a Learner makes from the targets.
func (in *Inputs) Learns() bool {
	return slices.ContainsFunc(in.Columns, func(c Column) bool { return c.Text != nil || c.hasStatistics() })
}

func (c *Column) hasStatistics() bool { return c.Embedding != nil && c.Embedding.Statistics > 0 }

// NewLearner learns from a sample what needs no more. The encoding is from [Fit], or is
// that of an earlier model. trend says whether a regression's output may be added to.
func NewLearner(in *Inputs, target *Target, sample Examples, trend bool) (*Learner, error) {
	found, err := in.Match(sample.Inputs)
	if err != nil {
		return nil, err
	}
	l := &Learner{Tallies: map[int]*Tally{}, in: in.Clone(), target: target, again: in.LearnedRows > 0, texts: map[int][textModels]*Text{}}
	l.in.LearnedRows = len(sample.Folds)
	s, explores := target.signals(sample), in.Auto && !l.again
	for i, at := range found {
		c := &l.in.Columns[i]
		if at < 0 {
			continue
		}
		if c.Text != nil {
			if l.texts[i], err = learnText(c, at, sample, s); err != nil {
				return nil, err
			}
		}
		if c.hasStatistics() || explores && len(found) <= mostExplored && c.mattersByValue(at, sample, s) {
			l.Tallies[i] = l.newTally(c)
		}
	}
	if explores && target.Task != data.Regress {
		err = l.in.fitLater(sample.Inputs)
	} else if explores && trend && target.Width() == 1 {
		err = l.in.fitTrend(sample, target.Log)
	}
	return l, err
}

// In a table of more columns, the exact values of numbers are not looked into, nor is the trend.
const mostExplored = 256

// mattersByValue reports whether a quantity's values repeat, and differ in their targets by
// more than their order explains: a price that identifies a product, say.
func (c *Column) mattersByValue(at int, x Examples, s signals) bool {
	const leastValues, mostValues, leastRowsEach, leastSurprise = 33, 1 << 16, 4, 4
	const leastRows = 2000 // on fewer, the network trains long enough to tell the values apart by itself
	if c.Format.Kind == data.KindCategory || len(x.Folds) < leastRows {
		return false
	}
	names, codes, _ := c.levelsIn(x.Inputs, at, min(mostValues, len(x.Folds)/leastRowsEach)) // Fit has read the column
	if len(names) < leastValues {
		return false
	}
	t, squares := newTally(s.width), 0.0
	x.Weights = nil
	t.add(names, codes, x, s)
	for _, row := range x.learning() {
		for j := 0; j < s.width && codes[row] >= 0; j++ {
			squares += float64(s.row(row)[j]) * float64(s.row(row)[j])
		}
	}
	return newStatistics(c, t).surprise(squares) >= leastSurprise
}

// newTally is closed to further levels where each has an input that a network already knows.
func (l *Learner) newTally(c *Column) *Tally {
	t := newTally(l.target.signalWidth())
	if l.again && c.Embedding.OneHot > 0 {
		for _, name := range c.Categories {
			t.level(name)
		}
		for _, key := range c.Embedding.Keys {
			t.level(spellKey(key))
		}
		t.closed = true
	}
	return t
}

// Counts reports whether the learner needs to see all rows.
func (l *Learner) Counts() bool { return len(l.Tallies) > 0 }

// Count adds rows to the tallies.
func (l *Learner) Count(x Examples) error {
	s := l.target.signals(x)
	return l.eachTallied(x.Inputs, func(column int, names []string, codes []int32) { l.Tallies[column].add(names, codes, x, s) })
}

func (l *Learner) eachTallied(t *data.Table, visit func(column int, names []string, codes []int32)) error {
	found, err := l.in.Match(t)
	for i := 0; i < len(found) && err == nil; i++ {
		if l.Tallies[i] != nil {
			var names []string
			var codes []int32
			if names, codes, err = l.in.Columns[i].levelsIn(t, found[i], math.MaxInt); err == nil {
				visit(i, names, codes)
			}
		}
	}
	return err
}

// Merge replaces the tallies with the sum of those of all processes.
func (l *Learner) Merge(all []map[int]*Tally) {
	for i := range l.Tallies {
		l.Tallies[i] = l.newTally(&l.in.Columns[i])
		for _, tallies := range all {
			l.Tallies[i].merge(tallies[i])
		}
	}
}

// Finish returns the encoding for the reserved rows, which has not learned from them, and
// the one for the finished model, which has. They are alike in all else.
func (l *Learner) Finish() (validating, final *Inputs, _ error) {
	l.statistics = map[int]*statistics{}
	for i, t := range l.Tallies {
		l.statistics[i] = newStatistics(&l.in.Columns[i], t)
	}
	validating, final = l.encodingFor(Reserved), l.encodingFor(noFold)
	l.in = validating
	return validating, final, final.Validate()
}

func (l *Learner) encodingFor(f Fold) *Inputs {
	in := l.in.Clone()
	for i, models := range l.texts {
		in.Columns[i].Text = models[textModel(f)]
	}
	for i, s := range l.statistics {
		c := &in.Columns[i]
		oneHot := len(s.Names) <= fewCategories && !c.IsQuantity()
		if l.again {
			oneHot = c.Embedding.OneHot > 0
		}
		s.embed(c, oneHot, f)
	}
	return in
}

// Encode is [Inputs.Encode] for rows that were learned from, after Finish. No row's inputs
// depend on the targets of its own fold, or of the reserve.
func (l *Learner) Encode(t *data.Table, rowFolds []Fold) ([]float32, error) {
	out, _, err := l.in.encode(t, func(column, row int) *Text { return l.texts[column][textModel(rowFolds[row])] })
	if err != nil {
		return nil, err
	}
	return out, l.eachTallied(t, func(column int, names []string, codes []int32) {
		c, s := &l.in.Columns[column], l.statistics[column]
		_, end := l.in.Span(column)
		end -= c.Text.Width()
		levels := make([]int, len(names))
		for code, name := range names {
			level, known := s.index[name]
			if levels[code] = int(level); !known {
				levels[code] = -1
			}
		}
		for row, code := range codes {
			if code >= 0 {
				s.write(out[row*l.in.Width():][end-c.Embedding.Statistics:end], levels[code], rowFolds[row])
			}
		}
	})
}
