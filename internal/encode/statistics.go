package encode

import (
	"math"
	"slices"

	"github.com/mlp/mlp/data"
)

// statistics turn a column's Tally into inputs. A level's effect on a signal is
//
//	Σ weight·(signal − base) / (Σ weight + the weight of priorRows)
//
// where base is the signal's mean over all levels. For a quantity it is the mean over a bin
// of neighbouring values, as the ramps already show the smooth part.
type statistics struct {
	*Tally
	order []int     // of the levels, sorted
	keys  []float64 // in that order
	bins  Sums
	binOf []int

	prior         float32
	factor        float64 // gives the effects of training rows a variance of 1
	rarest, usual float64 // of ln(1 + other rows), over the training rows: the least and the mean
	learningShare float64 // of the rows, that are not reserved

	cell, base []float32 // scratch
}

const (
	priorRows   = 5
	valueBins   = 32
	effectScale = 0.5 // beside the other inputs
	countScale  = 0.3
)

func newStatistics(c *Column, t *Tally) *statistics {
	s := &statistics{Tally: t, bins: Sums{Cell: t.Sums.Cell}, binOf: make([]int, len(t.Names))}
	s.cell, s.base = make([]float32, t.Sums.Cell), make([]float32, t.Sums.Cell)
	s.order, s.keys = t.sorted(c)
	var rows, weight, allRows float64
	for level := range t.Names {
		t.Sums.without(s.cell, level, Reserved)
		rows, weight, allRows = rows+float64(s.cell[rowsAt]), weight+float64(s.cell[weightAt]), allRows+s.rows(level, noFold)
	}
	s.prior, s.learningShare = float32(priorRows*weight*inverse(rows)), rows*inverse(allRows)
	if !c.IsQuantity() {
		s.fillBins(math.Inf(1))
	} else {
		s.fillBins(rows / valueBins)
	}
	s.measure(rows)
	return s
}

// rows returns how many rows of a level a fold may learn from.
func (s *statistics) rows(level int, left Fold) float64 {
	s.Sums.without(s.cell, level, left)
	return float64(s.cell[rowsAt])
}

// fillBins groups neighbouring levels, about so many rows at a time.
func (s *statistics) fillBins(rowsEach float64) {
	bin, rows := -1, math.Inf(1)
	for _, level := range s.order {
		if rows >= rowsEach {
			s.bins.addGroup()
			bin, rows = bin+1, 0
		}
		addTo(s.bins.group(bin), s.Sums.group(level))
		s.binOf[level], rows = bin, rows+s.rows(level, Reserved)
	}
}

// measure finds the scale of the inputs over so many training rows.
func (s *statistics) measure(rows float64) {
	squares := 0.0
	s.rarest = math.Inf(1)
	for level := range s.Names {
		if n := s.rows(level, Reserved); n > 0 {
			s.rarest, s.usual = min(s.rarest, math.Log(n)), s.usual+math.Log(n)*n/rows
		}
		for f := range Fold(folds) {
			n := float64(s.Sums.group(level)[int(f)*s.Sums.Cell+rowsAt])
			if n == 0 {
				continue
			}
			for _, effect := range s.effects(level, f) {
				squares += n * float64(effect) * float64(effect)
			}
		}
	}
	s.rarest = min(s.rarest, s.usual) // there may be no rows
	s.factor = inverse(math.Sqrt(squares * inverse(rows*float64(s.Sums.Cell-signalsAt))))
}

// effects returns those that a fold may learn of a level, until the next call.
func (s *statistics) effects(level int, left Fold) []float32 {
	s.Sums.without(s.cell, level, left)
	s.bins.without(s.base, s.binOf[level], left)
	effects, weight := s.cell[signalsAt:], s.cell[weightAt]
	for j := 0; j < len(effects) && weight > 0; j++ {
		effects[j] = (effects[j] - weight*s.base[signalsAt+j]/s.base[weightAt]) / (weight + s.prior)
	}
	return effects
}

// write gives the inputs of a row in a fold. The level is −1 if it is unseen.
func (s *statistics) write(dst []float32, level int, f Fold) {
	others := 0.0
	if clear(dst); level >= 0 {
		for j, effect := range s.effects(level, f) {
			dst[j] = float32(effectScale * softClip(float64(effect)*s.factor, 3))
		}
		if others = s.rows(level, Reserved) - float64(count(f < folds)); f == noFold {
			others = s.rows(level, noFold) * s.learningShare
		}
	}
	dst[len(dst)-1] = float32(countScale * (max(math.Log1p(max(0, others)), s.rarest) - s.usual))
}

// embed gives a column its levels, and their inputs for the rows of a fold.
func (s *statistics) embed(c *Column, oneHot bool, f Fold) {
	rows := make([]float64, len(s.order))
	c.Categories = nil
	for i, level := range s.order {
		if rows[i] = s.rows(level, noFold); c.Format.Kind == data.KindCategory {
			c.Categories = append(c.Categories, s.Names[level])
		}
	}
	e := newEmbedding(rows, oneHot, s.Sums.Cell-signalsAt+1)
	s.write(e.row(-1)[e.OneHot:], -1, f)
	for i, level := range s.order {
		s.write(e.row(i)[e.OneHot:], level, f)
	}
	e.Keys, c.Embedding = slices.Clone(s.keys), e
}

// surprise returns, in standard deviations, by how much the levels of a bin differ more
// than chance would make them: the F of a one-way analysis of variance, standardised.
// The rows must count equally, and squares is Σ signal² over those that are not reserved.
func (s *statistics) surprise(squares float64) float64 {
	explained := func(sums *Sums) (total, groups, rows float64) {
		for g := range len(sums.Values) / (folds + 1) / sums.Cell {
			sums.without(s.cell, g, Reserved)
			if n := float64(s.cell[rowsAt]); n > 0 {
				groups, rows = groups+1, rows+n
				for _, sum := range s.cell[signalsAt:] {
					total += float64(sum) * float64(sum) / n
				}
			}
		}
		return total, groups, rows
	}
	byLevel, levels, rows := explained(&s.Sums)
	byBin, bins, _ := explained(&s.bins)
	if levels-bins < 2 || rows-levels < 2 {
		return 0
	}
	f := (byLevel - byBin) / (levels - bins) / max(1e-9, (squares-byLevel)/(rows-levels))
	return (f - 1) / math.Sqrt(2/(levels-bins)+2/(rows-levels))
}
