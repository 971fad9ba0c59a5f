package infer

import (
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Symbols sum up the units, or the currencies, that stand beside a column's numbers.
type Symbols struct {
	First string
	Mixed bool // some cell has another
}

func (s *Symbols) add(symbol string) {
	s.Mixed = s.Mixed || symbol != "" && s.First != "" && symbol != s.First
	if s.First == "" {
		s.First = strings.Clone(symbol)
	}
}

func (s *Symbols) merge(other Symbols) {
	s.Mixed = s.Mixed || other.Mixed
	s.add(other.First)
}

// soleUnit returns the unit that most of a column's numbers have and none contradicts, or "".
// Beside a bare 950, the k of 1.2k is no unit.
func (s *Stats) soleUnit() string {
	measures, bare := s.count(measure, 0), s.with(number, measure|missingAsPoint)
	low, high := bare.span(notation.Point)
	if s.Units.Mixed || measures <= s.count(number, measure) || notation.IsMultiplier(s.Units.First) && (low < 0 || high > 0) {
		return ""
	}
	return s.Units.First
}

// withoutUnit gives the measures the traits of their numbers, if they have a soleUnit.
func (s *Stats) withoutUnit() *Stats {
	if s.soleUnit() == "" {
		return s
	}
	bare := *s
	bare.Groups = make([]Group, len(s.Groups))
	for i, g := range s.Groups {
		g.Traits |= g.Traits >> bareShift
		bare.Groups[i] = g
	}
	return &bare
}

func (t *Table) unitNotice(column int) *message.Message {
	s := t.Stats(column)
	if s.Currencies.Mixed {
		return message.New("%s holds amounts in %s and in another currency, which are read as if they were in one", t.Label(column), s.Currencies.First).
			Advise("convert them to one currency")
	}
	if s.soleUnit() == "" || t.Given[column].Kind != "" {
		return nil
	}
	example := s.with(measure, 0).examples()[0].Text
	number, _, _ := notation.CutUnit(example)
	return message.New("%s is read as numbers: %s is %s", t.Label(column), message.Quote(example), number).
		Advise("%v overrides", message.Type.To(t.Argument(column), notation.KindCategory))
}

// filled counts the cells that are not missing among values.
func (s *Stats) filled() int { return s.count(0, noValue|missingAsPoint) }

// holdsTimes reports whether all but a few of a column's cells are times of day or durations.
// 45 min, with no other unit in its column, is the number 45.
func (s *Stats) holdsTimes() bool {
	const rare = 20
	times, others := s.count(clock, plain|number), s.count(0, clock|noValue|missingAsPoint)
	if others > 0 && s.count(clock, plain|measure) == 0 { // 5 m and 2 km
		return false
	}
	return times > s.count(clock|plain, 0) && rare*others <= times
}

// asTimes reads 12:30 as hours and minutes, unless the other cells are shorter times that it
// would not fit among: 59:30 beside 1:02:03, or 1:20 beside 1:19.7.
func (t *Table) asTimes(column int) Column {
	const hour = 1.0 / 24
	s, format := t.Stats(column), notation.Format{Kind: notation.KindNumber, Clock: notation.Hours}
	short, long := s.with(shortClock, 0), s.with(clock, shortClock|plain|measure)
	_, mostShort := short.span(notation.Point)
	_, mostLong := long.span(notation.Point)
	var notice *message.Message
	if short != nil && long != nil {
		meaning := "hours and minutes"
		if mostShort > mostLong+hour/2 && mostLong < 6*hour {
			format.Clock, meaning = notation.Minutes, "minutes and seconds"
		}
		notice = message.New("%s holds times of two lengths, and %s is read as %s", t.Label(column),
			message.Quote(short.examples()[0].Text), meaning).Advise("if it is not, write every time as 01:30:00")
	}
	format, err := t.Settle(column, format)
	return t.described(column, format, err, notice)
}
