package infer

import (
	"cmp"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/plaintext"
)

// Kind guesses how a column is read. It leaves open whether the column is used.
func (t *Table) Kind(column int) Column {
	c := t.guessKind(column)
	c.Name, c.Format.Missing = t.ColumnName(column), t.Options.Missing
	c.Missing = t.Stats(column).Missing(c.Format)
	return c
}

func (t *Table) guessKind(column int) Column {
	switch given := t.Given[column]; {
	case given.Layout != "":
		return t.byLayout(column)
	case given.Kind == notation.KindCategory || given.Kind == notation.KindText:
		return asCategories(message.New("by %v", message.Type))
	case given.Kind == notation.KindTime || given.Kind == "" && given.Header.Stored == notation.KindTime:
		return t.asTimes(column)
	case given.Kind == notation.KindNumber || given.Kind == notation.KindDate:
		return t.asValues(column, given.Kind, nil)
	case given.Header.Stored == notation.KindCategory:
		return t.asStoredCategories(column)
	}
	return t.kindOfCells(column)
}

// asStoredCategories keeps the type that a file gives a column, whatever its cells look like.
func (t *Table) asStoredCategories(column int) Column {
	c, looks := asCategories(message.New("text")), t.kindOfCells(column)
	if kind := looks.Format.ShownKind(); kind != notation.KindCategory && looks.Err == nil {
		c.Why = message.New("by its type in the file")
		if t.evidence.Distinct(column).Numbers > fewLevels || kind != notation.KindNumber || looks.Format.Unit != "" {
			c.notice = message.New("%s is not stored as %ss, so it is not read as %[2]ss", t.Label(column), kind).
				Advise("%v overrides", message.Type.To(t.Argument(column), kind))
		}
	}
	return c
}

func (t *Table) kindOfCells(column int) Column {
	s := t.Stats(column)
	months, notice := t.holdsMonths(column)
	if months {
		return t.asValues(column, notation.KindDate, notice)
	}
	if s.holdsTimes() {
		return t.asTimes(column)
	}
	for _, kind := range [...]notation.Kind{notation.KindNumber, notation.KindDate} {
		format, _ := t.Settle(column, notation.Format{Kind: kind}) // asValues reports an error
		switch n := s.census(format); {
		case n.good == 0 || n.good < n.bad || kind == notation.KindDate && s.count(0, plain) == 0:
		case kind == notation.KindNumber && !n.fractions && s.count(code, 0) > 0:
			return t.retyped(column, message.New("%s is a code", message.Quote(s.with(code, 0).examples()[0].Text)))
		case kind == notation.KindNumber && !n.fractions && t.holdsLongIDs(column):
			return asCategories(message.New("named like an id, and too long for a number"))
		case kind == notation.KindNumber && n.bad > 0 && !t.areStrays(column, format):
			first := s.firstBad(format)
			return t.retyped(column, message.New("%s, such as %s on %v, are not numbers",
				plaintext.Counted(n.bad, "cell"), message.Quote(first.Text), lineOf(t.Name, first.Place)))
		default:
			return t.asValues(column, kind, notice)
		}
	}
	if numbers := s.count(plain, 0); numbers >= enoughToJudge && 10*numbers >= s.Rows() {
		return t.retyped(column, message.New("its %s are outnumbered by words", plaintext.Counted(numbers, "number")))
	}
	if measures := s.with(measure, 0).examples(); len(measures) >= commonRows && 4*s.count(measure, 0) >= 3*s.filled() {
		return t.retyped(column, message.New("cells such as %s differ in their units", message.Quote(measures[0].Text)))
	}
	c := asCategories(message.New("text"))
	c.notice = t.unreadDatesNotice(column)
	return c
}

// lineOf leaves out a place's file if that is the whole table.
func lineOf(table string, place message.Place) message.Place {
	if place.File == table {
		return message.Place{Line: max(place.Line, place.Row)}
	}
	return place
}

// asValues reads a column as numbers or dates.
func (t *Table) asValues(column int, kind notation.Kind, notice *message.Message) Column {
	format, err := t.Settle(column, notation.Format{Kind: kind})
	switch {
	case kind == notation.KindNumber:
		if format.Unit = t.Stats(column).soleUnit(); err == nil {
			notice = cmp.Or(notice, t.thousandsNotice(column), t.unitNotice(column))
		}
	case notice == nil:
		notice = t.shortMonthsNotice(column)
	}
	return t.described(column, format, err, notice)
}

// described counts a column's values, and names the first cell that is none.
func (t *Table) described(column int, format notation.Format, err error, notice *message.Message) Column {
	n := t.Stats(column).census(format)
	values := plaintext.Counted(n.good, string(format.ShownKind()))
	if n.bad > 0 {
		err = t.Unreadable(column, t.Stats(column).firstBad(format), format, values)
	}
	return Column{Format: format, Why: message.New("%s", values), Err: err, notice: notice}
}

func asCategories(why *message.Message) Column {
	return Column{Format: notation.Format{Kind: notation.KindCategory}, Why: why}
}

// retyped is asCategories for a column that the user may think numeric. Its notice
// offers the type only with what else it takes to read every cell.
func (t *Table) retyped(column int, why *message.Message) Column {
	s, c := t.Stats(column), asCategories(why)
	c.notice = message.New("%s is read as categories, as %v", t.Label(column), why)
	words := s.words()
	if len(words) > fewWords || s.count(0, number|noValue) == s.Rows() {
		c.notice.Advise("to use it as numbers, write a number alone in each cell")
		return c
	}
	settings := []message.Setting{message.Type.To(t.Argument(column), notation.KindNumber)}
	for _, word := range words {
		settings = append(settings, message.Missing.To(word.Text))
	}
	c.notice.Advise("%v overrides", settings)
	return c
}

// words returns examples of the cells that are neither numbers nor missing.
func (s *Stats) words() []Example { return s.with(0, number|noValue).examples() }

// Up to this many words among numbers can each be named as missing.
const fewWords = 3

// A column of up to this many numbers may be categories.
const fewLevels = 11

// areStrays tells slips in a column of numbers, which the user must settle,
// from a column of categories that are partly numbers: 0, 1, 2, 3+.
func (t *Table) areStrays(column int, format notation.Format) bool {
	const rare, repeated = 20, 5
	s := t.Stats(column)
	n, first := s.census(format), s.firstBad(format).Text
	if n.fractions || notation.IsNumber(first) || notation.IsInfinity(first) {
		return true
	}
	levels := t.evidence.Distinct(column).Numbers
	if s.count(missingAsPoint, 0) > 0 {
		levels--
	}
	if levels <= fewLevels && n.bad >= repeated {
		return false
	}
	return n.bad*rare <= n.good || n.bad <= 2 && n.good >= 3*n.bad
}

func isPaddedPeriod(e Example) bool { return paddedPeriodPattern.MatchString(e.Text) }

// holdsMonths reports whether a column's numbers are all months such as 01.2023.
// Without a leading zero it takes several months and rows to tell them from
// rates such as 1.2023, and there is a notice; so there is for weeks.
func (t *Table) holdsMonths(column int) (months bool, notice *message.Message) {
	if t.Given[column].Header.Stored == notation.KindNumber {
		return false, nil
	}
	s := t.Stats(column)
	padded, unpadded, weeks := s.count(paddedPeriod, 0), s.count(period, 0), s.count(period, date)
	if s.count(number, period|paddedPeriod|blank|missingAsPoint) > 0 || padded+unpadded == 0 {
		return false, nil
	}
	texts := s.with(0, plain).examples()
	if unpadded == 0 && !slices.ContainsFunc(texts[:min(len(texts), enoughToJudge+1)], isPaddedPeriod) {
		return false, nil // it is one among many words
	}
	first, last := s.with(period, 0).span(notation.Point)
	switch {
	case padded > 0 && weeks > 0:
		return false, message.New("%s is read as numbers, which puts 01.2024 before 52.2023", t.Label(column)).
			Advise("if it holds weeks, write them as dates")
	case padded > 0:
		return true, nil
	case weeks == 0 && unpadded >= enoughToJudge && int(first) < int(last):
		return true, message.New("%s is read as months, such as 10.2023", t.Label(column)).
			Advise("%v overrides", message.Type.To(t.Argument(column), notation.KindNumber))
	}
	return false, nil
}
