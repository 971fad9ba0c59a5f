package infer

import (
	"regexp"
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
	s := t.Stats(column)
	switch given := t.Given[column].Kind; given {
	case notation.KindCategory:
		return asCategories(message.New("by %v", message.Type))
	case notation.KindNumber, notation.KindDate:
		return t.asValues(column, given, nil)
	}
	months, notice := t.holdsMonths(column)
	if months {
		return t.asValues(column, notation.KindDate, notice)
	}
	for _, kind := range [...]notation.Kind{notation.KindNumber, notation.KindDate} {
		format, _ := t.Settle(column, notation.Format{Kind: kind}) // asValues reports an error
		switch n := s.census(format); {
		case n.good == 0 || n.good < n.bad || kind == notation.KindDate && s.count(0, plain) == 0:
		case kind == notation.KindNumber && !n.fractions && s.count(code, 0) > 0:
			return t.retyped(column, message.New("%s is a code", message.Quote(s.with(code, 0).examples()[0].Text)))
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
	if text, ok := s.firstMeasure(); ok {
		return t.retyped(column, message.New("cells such as %s hold more than a number", message.Quote(text)))
	}
	return asCategories(message.New("text"))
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
	if kind == notation.KindNumber && err == nil && notice == nil {
		notice = t.thousandsNotice(column)
	}
	n := t.Stats(column).census(format)
	values := plaintext.Counted(n.good, string(kind))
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
	const fewWords = 3
	s, c := t.Stats(column), asCategories(why)
	c.notice = message.New("%s is read as categories, as %v", t.Label(column), why)
	words := s.with(0, number|noValue).examples()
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

var measure = regexp.MustCompile(`^(\pL{1,3}\.? )?[-+<>~]?\d[\d.,]* ?[^\d\s.,-][^\s]{0,9}$|^\pL{1,3} [-+]?\d[\d.,]*$`)

// firstMeasure finds a column of numbers with units, such as 3750 g or EUR 12.
func (s *Stats) firstMeasure() (string, bool) {
	const least = 5
	texts := s.with(0, plain).examples()
	measures := slices.DeleteFunc(slices.Clone(texts), func(e Example) bool { return !measure.MatchString(e.Text) })
	if len(measures) < least || 4*len(measures) < 3*len(texts) {
		return "", false
	}
	return measures[0].Text, true
}

func isPaddedPeriod(e Example) bool { return paddedPeriodPattern.MatchString(e.Text) }

// holdsMonths reports whether a column's numbers are all months such as 01.2023.
// Without a leading zero it takes several months and rows to tell them from
// rates such as 1.2023, and there is a notice; so there is for weeks.
func (t *Table) holdsMonths(column int) (months bool, notice *message.Message) {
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
