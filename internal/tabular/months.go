package tabular

import (
	"fmt"
	"math"
	"regexp"
	"time"
)

// periodAndYear parts a number such as 10.2023. Programs drop the last zero of 10.2020.
func periodAndYear(value float64, f form) (period, year int, ok bool) {
	digits := math.Round(value * 1e4)
	if value < 1 || value >= 54 || digits/1e4 != value || f&formComma != 0 {
		return 0, 0, false
	}
	period, year = int(digits)/1e4, int(digits)%1e4
	return period, year, isRecent(year) && (year%100 != 0 || f&formDecimals == 4)
}

func isRecent(year int) bool { return year >= 1900 && year < 2100 }

// dottedMonth reads 10.2023 in a column that is known to hold dates.
func dottedMonth(value float64, f form) float64 {
	month, year, ok := periodAndYear(value, f)
	if !ok || month > 12 {
		return bad
	}
	return float64(time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC).Unix())
}

var paddedPeriod = regexp.MustCompile(`^0[1-9]\.(19|20)\d\d$`)

// holdsMonths reports whether a column's numbers are all months such as 01.2023.
// Without a leading zero it takes several months and rows to tell them from
// rates such as 1.2023, and there is a notice; so there is for weeks.
func (s *source) holdsMonths(at int) (months bool, notice string) {
	c := &s.stored[at]
	padded, least, most, found := false, math.MaxInt, 0, 0
	for row := range s.height {
		value, f := c.at(row)
		if f == formText {
			continue
		}
		period, _, ok := periodAndYear(value, f)
		if !ok && !s.isMissing(c.text(row)) {
			return false, ""
		} else if ok {
			least, most, found = min(least, period), max(most, period), found+1
		}
	}
	for i, count := range c.texts.counts {
		switch entry := c.texts.entry(i); {
		case count == 0:
		case paddedPeriod.Match(entry):
			padded = true
		case found == 0 && !padded && i >= enoughToJudge, isNumber(c.entry(i)) && !s.isMissing(c.entry(i)):
			return false, ""
		}
	}
	switch {
	case padded && most > 12:
		return false, fmt.Sprintf("%s is read as numbers, which puts 01.2024 before 52.2023; if it holds weeks, write them as dates", s.label(at))
	case padded:
		return true, ""
	case most <= 12 && least < most && found >= enoughToJudge:
		return true, fmt.Sprintf("%s is read as months, such as 10.2023; --type %s=number overrides", s.label(at), s.argument(at))
	}
	return false, ""
}
