package encode

import (
	"errors"
	"math"
	"slices"
)

// An Embedding gives each level of a column a fixed row of inputs. The levels are the
// column's Categories or, for numbers and dates, the Keys.
type Embedding struct {
	// OneHot is the number of levels if a row starts with an input for each: 1 at its own
	// place and 0 elsewhere, less that level's share of the training rows. Otherwise it is 0.
	OneHot int `json:"one_hot,omitempty"`
	// Statistics counts the inputs that follow: the level's effect on each target, then
	// how common it is. A [Learner] fills them in.
	Statistics int       `json:"statistics,omitempty"`
	Keys       []float64 `json:"keys,omitempty"` // rising

	// Table is (1 + levels)×Width. Its first row is for a level that training never saw.
	Table []float32 `json:"-"`
}

// Width returns the length of a row, or 0 if there is no embedding.
func (e *Embedding) Width() int {
	if e == nil {
		return 0
	}
	return e.OneHot + e.Statistics
}

// row returns the inputs of a level, which is −1 if it is unseen.
func (e *Embedding) row(level int) []float32 { return e.Table[(level+1)*e.Width():][:e.Width()] }

// newEmbedding makes the table for levels that have so many rows each.
func newEmbedding(rows []float64, oneHot bool, statistics int) *Embedding {
	e := &Embedding{OneHot: len(rows) * count(oneHot), Statistics: statistics}
	e.Table = make([]float32, (1+len(rows))*e.Width())
	total := 0.0
	for _, n := range rows {
		total += n
	}
	for level := range e.OneHot {
		for other, n := range rows {
			e.row(level)[other] = float32(float64(count(other == level)) - n/total)
		}
	}
	return e
}

// Levels returns how many the column's embedding has.
func (c *Column) Levels() int { return len(c.Categories) + len(c.Embedding.Keys) }

// key returns a number as the column's Keys hold it. A quantity is rounded, so that it is
// the same level when it comes as a float32.
func (c *Column) key(x float64) float64 {
	if c.Nominal {
		return x
	}
	return float64(float32(x))
}

// levelOf returns a number's place among the Keys, or −1.
func (c *Column) levelOf(x float64) int {
	if at, found := slices.BinarySearch(c.Embedding.Keys, c.key(x)); found {
		return at
	}
	return -1
}

func (c *Column) validateEmbedding() error {
	e := c.Embedding
	switch {
	case e == nil && c.Nominal:
		return errors.New("it is nominal, but has no levels")
	case e == nil:
	case e.OneHot != 0 && e.OneHot != c.Levels() || e.Statistics < 0 || e.Statistics > MaxWidth || c.Pooled:
		return errors.New("its embedding does not fit its levels")
	case len(e.Table) != (1+c.Levels())*e.Width() || !allFinite32(e.Table):
		return errors.New("its embedding's table is impossible")
	case !slices.IsSorted(e.Keys) || !allFinite(e.Keys...):
		return errors.New("its keys do not rise")
	}
	return nil
}

func allFinite32(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return x-x != 0 })
}

// softClip is z/√(1+(z/limit)²): nearly z for small z, and never beyond ±limit.
func softClip(z, limit float64) float64 { return z / math.Sqrt(1+z*z/(limit*limit)) }
