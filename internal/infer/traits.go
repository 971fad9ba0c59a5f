package infer

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mlp/mlp/internal/notation"
)

// Traits are all that the guesses know of a cell: under which formats it has a value,
// and what else its spelling shows. A new way of writing cells is a new trait.
type Traits uint64

const (
	plain       Traits = 1 << iota // a number as programs write it; the others are texts
	blank                          // empty, or a text of Options.Missing
	missingWord                    // NA, ?: missing among numbers and dates

	number          // under either decimal mark
	ambiguous       // under both, with different values: 1,234
	asPoint         // a number if the mark is a point,
	fractionAsPoint // which is not whole,
	missingAsPoint  // or is one of Options.Missing
	asComma         // likewise for a comma
	fractionAsComma
	missingAsComma
	hasPoint
	hasComma
	code         // 00501, 12E3
	percent      // 12%
	euroLike     // with a currency that goes with points between thousands
	period       // a month or a week: 10.2023, 52.2023
	paddedPeriod // 01.2023

	date         // in some order
	needsNoOrder // 2024-01-31, 31 Jan 2024
	dayFirst
	monthFirst
	yearFirst
	orderMatters // 01/02/2024, but not 01/01/2024

	clock      // a time of day or a duration
	shortClock // 12:30
	measure    // a number with a unit; the number's own traits are shifted up by bareShift

	noValue   = blank | missingWord
	anyOrder  = date | needsNoOrder | dayFirst | monthFirst | yearFirst
	anyNumber = number | asPoint | asComma
)

const bareShift = 32

// under returns the trait of cells that have a value under a format, that of values
// that are not whole, and those of missing cells.
func under(format notation.Format) (value, fraction, missing Traits) {
	switch {
	case format.Kind == notation.KindCategory:
		return 0, 0, blank | missingAsPoint
	case format.Kind == notation.KindDate:
		byOrder := map[notation.DateOrder]Traits{
			"": needsNoOrder, notation.DayFirst: dayFirst, notation.MonthFirst: monthFirst,
			notation.YearFirst: yearFirst,
		}
		return byOrder[format.Dates], fractionAsPoint, noValue | missingAsPoint
	case format.Clock != "":
		return clock, fractionAsPoint, noValue | missingAsPoint
	case format.Decimal == notation.Comma:
		return asComma, fractionAsComma, noValue | missingAsComma
	}
	return asPoint, fractionAsPoint, noValue | missingAsPoint
}

func (t Traits) when(holds bool) Traits {
	if holds {
		return t
	}
	return 0
}

// A Classifier gives cells their traits. One serves all the columns of a file.
type Classifier struct {
	point, comma notation.Parser
}

// NewClassifier returns the Classifier for a file with the given Options.Missing.
func NewClassifier(missing []string) *Classifier {
	format := notation.Format{Kind: notation.KindNumber, Decimal: notation.Point, Missing: missing}
	point := notation.NewParser(format)
	format.Decimal = notation.Comma
	return &Classifier{point, notation.NewParser(format)}
}

func (c *Classifier) ofPlain(value float64, f notation.Form) Traits {
	t := plain | anyNumber | (fractionAsPoint | fractionAsComma).when(!notation.IsWhole(value))
	if f.Decimals() > 0 {
		mark, asOther, fractionAsOther := hasPoint, asComma, fractionAsComma
		if f.HasComma() {
			mark, asOther, fractionAsOther = hasComma, asPoint, fractionAsPoint
		}
		t = t&^(asOther|fractionAsOther) | mark | (ambiguous | asOther).when(f.MayGroup(value))
	}
	t |= clock.when(f == notation.Typed)
	if len(c.point.Missing) > 0 {
		t |= missingAsPoint.when(math.IsNaN(c.point.Plain(value, f)))
		t |= missingAsComma.when(math.IsNaN(c.comma.Plain(value, f)))
	}
	if notation.MayBeDate(value) {
		_, _, isPeriod := notation.PeriodAndYear(value, f)
		_, isDate := notation.NumberAsDate(value, f)
		t |= period.when(isPeriod) | anyOrder.when(isDate)
	}
	return t
}

var paddedPeriodPattern = regexp.MustCompile(`^0[1-9]\.(19|20)\d\d$`)

// ofText also returns the cell's unit, and its value: as a number, taking an ambiguous mark as a
// decimal one; as a date, in the first order that fits; or as a time.
func (c *Classifier) ofText(text string) (t Traits, value float64, unit string) {
	t = blank.when(text == "" || slices.Contains(c.point.Missing, text)) |
		missingWord.when(notation.MeansMissing(text))
	dateTraits, seconds := ofTextDate(text)
	t |= dateTraits | code.when(notation.LooksLikeCode(text))
	if numberTraits, value := c.ofTextNumber(text); numberTraits != 0 {
		return t | numberTraits | paddedPeriod.when(t&date != 0 && paddedPeriodPattern.MatchString(text)), value, ""
	}
	if t&(date|noValue) != 0 {
		return t, seconds, ""
	}
	days, isTime := notation.ParseTime(text, notation.Hours)
	t |= clock.when(isTime) | shortClock.when(isTime && notation.IsShortTime(text))
	if bare, unit, ok := notation.CutUnit(text); ok {
		if bareTraits, value := c.ofTextNumber(bare); bareTraits != 0 {
			return t | measure | (bareTraits|code.when(notation.LooksLikeCode(bare)))<<bareShift, value, unit
		}
	}
	return t, days, ""
}

// ofTextNumber returns no trait for what is not a number.
func (c *Classifier) ofTextNumber(text string) (Traits, float64) {
	byPoint, isPoint := notation.ParseNumber(text, notation.Point)
	byComma, isComma := notation.ParseNumber(text, notation.Comma)
	if !isPoint && !isComma {
		return 0, 0
	}
	t := number | asPoint.when(isPoint) | asComma.when(isComma) |
		ambiguous.when(isPoint && isComma && byPoint != byComma)
	t |= fractionAsPoint.when(!notation.IsWhole(byPoint)) | fractionAsComma.when(!notation.IsWhole(byComma))
	t |= missingAsPoint.when(c.point.IsMissing(byPoint) && isPoint) |
		missingAsComma.when(c.comma.IsMissing(byComma) && isComma)
	t |= hasPoint.when(strings.Contains(text, ".")) | hasComma.when(strings.Contains(text, ","))
	t |= percent.when(strings.HasSuffix(text, "%")) | euroLike.when(strings.ContainsFunc(text, isEuroLike))
	if isComma && (!isPoint || t&hasComma != 0) {
		return t, byComma
	}
	return t, byPoint
}

func isEuroLike(r rune) bool { return r > '£' && unicode.Is(unicode.Sc, r) }

func ofTextDate(text string) (Traits, float64) {
	if seconds, ok := notation.ParseDate(text, ""); ok {
		return anyOrder, seconds
	}
	if !strings.ContainsAny(text, "/.-") { // as in every date that needs an order
		return 0, 0
	}
	byDay, isDay := notation.ParseDate(text, notation.DayFirst)
	byMonth, isMonth := notation.ParseDate(text, notation.MonthFirst)
	byYear, isYear := notation.ParseDate(text, notation.YearFirst)
	t := (date | dayFirst).when(isDay) | (date | monthFirst).when(isMonth) | (date | yearFirst).when(isYear)
	return t | orderMatters.when(isDay && isMonth && byDay != byMonth), cmp.Or(byDay, byMonth, byYear)
}
