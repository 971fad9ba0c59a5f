package infer

import (
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Sentinels returns the numbers of a column that may stand for a missing value, as -999 does.
// Only its least and its greatest can. sample gives some of its values, and is called if need be.
func (t *Table) Sentinels(column int, sample func() []float64) (found []float64) {
	c := t.Column(column)
	if c.Format.ShownKind() != notation.KindNumber || c.Err != nil {
		return nil
	}
	value, _, missing := under(c.Format)
	low, high := t.Stats(column).with(value, missing).span(c.Format.Decimal)
	mayBeCode := func(x float64) bool { return isNines(x) || x != 0 && notation.IsWhole(x) }
	if !(low < high) || !mayBeCode(low) && !mayBeCode(high) {
		return nil
	}
	values := sample()
	for _, end := range [...]float64{low, high} {
		if mayBeCode(end) && standsApart(end, values) {
			found = append(found, end)
		}
	}
	return found
}

// isNines recognises -9, 99.9, -9999 and the like.
func isNines(x float64) bool {
	return math.Abs(x) >= 9 && strings.Trim(notation.FormatNumber(x), "-.9") == ""
}

// standsApart reports whether the end of a column's range is unlike its other values. A number of
// nines must be further from them than they spread, or be the only negative one. Any other must
// also repeat, and be three times as far.
func standsApart(end float64, values []float64) bool {
	const repeated = 3
	low, high, repeats := math.Inf(1), math.Inf(-1), 0
	var levels []float64 // the first few distinct others
	for _, x := range values {
		switch {
		case x == end:
			repeats++
		case !math.IsNaN(x) && !(isFar(x, end) && isNines(x)): // -999 does not hide 999
			low, high = min(low, x), max(high, x)
			if len(levels) < enoughToJudge && !slices.Contains(levels, x) {
				levels = append(levels, x)
			}
		}
	}
	gap, spread, loneNegative := max(low-end, end-high), high-low, end < 0 && low >= 0
	if isNines(end) {
		return len(levels) > 1 && math.Abs(end) > 9 && gap > spread || len(levels) > 1 && loneNegative
	}
	return len(levels) == enoughToJudge && repeats >= repeated && (gap > 3*spread || loneNegative && gap > spread/10)
}

// isFar cheaply picks the values that are on the other side of 0 from an end, and as large.
func isFar(x, end float64) bool { return x*end < 0 && math.Abs(x) >= 99 }

// SentinelNotice names the columns that hold a sentinel.
func (t *Table) SentinelNotice(sentinel float64, columns []int) *message.Message {
	subject := t.Label(columns[0]) + " holds"
	if len(columns) > 1 {
		names := make([]string, len(columns))
		for i, column := range columns {
			names[i] = t.ColumnName(column)
		}
		subject = "the columns " + message.QuoteList(names) + " hold"
	}
	text := notation.FormatNumber(sentinel)
	if t.Column(columns[0]).Format.Decimal == notation.Comma {
		text = strings.Replace(text, ".", ",", 1)
	}
	return message.New("%s %s, far from the other values", subject, text).
		Advise("if it stands for a missing value, pass %v", message.Missing.To(text))
}
