package notation

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// ParseDate reads a date, with or without a time of day, as seconds since
// 1970. A time without a zone is taken as UTC, so the machine's zone plays no
// part. With no order it reads only dates that need none.
func ParseDate(text string, order DateOrder) (float64, bool) {
	if len(text) < 6 || len(text) > 80 || !hasTwoDigits(text) {
		return 0, false
	}
	text, clock, ok := cutClock(expandCompact(text))
	if !ok {
		return 0, false
	}
	seconds, ok := midnight(calendarFields(separate(text), order))
	if !ok {
		return 0, false
	}
	return seconds + clock, true
}

var compactPattern = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)[T _-](\d\d):?(\d\d):?(\d\d)?`)

// expandCompact writes ISO 8601's 20240131T093000 with separators.
func expandCompact(text string) string {
	if len(text) < 13 || !AllDigits(text[:8]) || isDigit(text[8]) {
		return text
	}
	m := compactPattern.FindStringSubmatch(text)
	if m == nil || !isRecent(atoi(m[1])) || m[6] == "" && text[8] != 'T' && text[11] != ':' { // 20240131-0042 is a code
		return text
	}
	return m[1] + "-" + m[2] + "-" + m[3] + " " + m[4] + ":" + m[5] + ":" + cmp.Or(m[6], "00") + text[len(m[0]):]
}

// separate respells the dates whose fields run together: 22Jun2023, 2023M06, 2023Q2 and Q2 2023.
func separate(text string) string {
	if len(text) > 9 || len(text) < 6 {
		return text
	}
	start := strings.IndexFunc(text, unicode.IsLetter)
	if start < 0 {
		return text
	}
	after := strings.TrimLeftFunc(text[start:], unicode.IsLetter)
	before, word := strings.TrimRight(text[:start], " -"), text[start:len(text)-len(after)]
	if word == "Q" && before == "" && len(after) == 6 && !isDigit(after[1]) {
		before, after = after[2:], after[:1]
	}
	switch n := atoi(after); {
	case len(before) == 4 && isRecent(atoi(before)) && word == "Q" && len(after) == 1 && n >= 1 && n <= 4:
		return fmt.Sprintf("%s-%02d", before, 3*n-2)
	case len(before) == 4 && isRecent(atoi(before)) && strings.EqualFold(word, "M") && n >= 1 && n <= 12:
		return fmt.Sprintf("%s-%02d", before, n)
	case len(word) == 3 && AllDigits(after) && len(before) == start:
		return before + " " + word + " " + after
	}
	return text
}

// hasTwoDigits reports whether text could hold a year.
func hasTwoDigits(text string) bool {
	for i := 1; i < len(text); i++ {
		if AllDigits(text[i-1 : i+1]) {
			return true
		}
	}
	return false
}

// midnight returns the start of a day, if there is such a day.
func midnight(year, month, day int) (seconds float64, ok bool) {
	if year < 1000 || month < 1 || month > 12 {
		return 0, false
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return float64(date.Unix()), date.Day() == day
}

// MayBeDate cheaply rules out most of the numbers that NumberAsDate and PeriodAndYear refuse.
func MayBeDate(value float64) bool {
	year := int64(value*1e4+0.5) % 1e4
	return uint64(year-1900) < 200 || value >= 1e7
}

// NumberAsDate reads 20240131, or the month 10.2023.
func NumberAsDate(value float64, f Form) (float64, bool) {
	if month, year, ok := PeriodAndYear(value, f); ok {
		return midnight(year, month, 1)
	}
	if value < 1e7 || value >= 1e8 || !IsWhole(value) {
		return 0, false
	}
	digits := int(value)
	return midnight(digits/1e4, digits/100%100, digits%100)
}

// PeriodAndYear parts a month or a week such as 10.2023. Programs drop the last zero of 10.2020.
func PeriodAndYear(value float64, f Form) (period, year int, ok bool) {
	digits := math.Round(value * 1e4)
	if value < 1 || value >= 54 || digits/1e4 != value || f.HasComma() {
		return 0, 0, false
	}
	period, year = int(digits)/1e4, int(digits)%1e4
	return period, year, isRecent(year) && (year%100 != 0 || f.Decimals() == 4)
}

func isRecent(year int) bool { return year >= 1900 && year < 2100 }

func isDateSeparator(r rune) bool {
	return r >= ',' && r <= '/' || r == ' ' || r == '年' || r == '月' || r == '日'
}

// calendarFields returns zeros for what is not a date.
func calendarFields(text string, order DateOrder) (year, month, day int) {
	if len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' && AllDigits(text[5:7]) {
		return atoi(text[:4]), atoi(text[5:7]), atoi(text[8:]) // the usual 2024-01-31
	}
	if IsShortMonth(text) {
		return fullYear(text[len(text)-2:]), monthNumber(text[:3]), 1
	}
	parts := make([]string, 0, 4)
	for part := range strings.FieldsFuncSeq(text, isDateSeparator) {
		if len(parts) == cap(parts) {
			return 0, 0, 0
		}
		parts = append(parts, part)
	}
	if len(parts) == 4 && isWeekday(parts[0]) {
		parts = parts[1:]
	}
	if at := slices.IndexFunc(parts, func(part string) bool { return monthNumber(part) > 0 }); at >= 0 {
		month := monthNumber(parts[at])
		return namedMonthFields(month, slices.Delete(parts, at, at+1))
	}
	switch {
	case len(parts) == 2:
		return monthFields(text, parts[0], parts[1])
	case len(parts) != 3 || len(parts[1]) > 2 || !strings.ContainsAny(text, "-/.年") || strings.Contains(text, ","):
		return 0, 0, 0
	case len(parts[0]) == 4:
		return fullYear(parts[0]), atoi(parts[1]), dayNumber(parts[2])
	case len(parts[2]) == 2 && strings.Contains(text, ".") && len(text) < 8: // a version: 1.2.10
		return 0, 0, 0
	case order == YearFirst:
		return fullYear(parts[0]), atoi(parts[1]), dayNumber(parts[2])
	case order == DayFirst:
		return fullYear(parts[2]), atoi(parts[1]), dayNumber(parts[0])
	case order == MonthFirst:
		return fullYear(parts[2]), atoi(parts[0]), dayNumber(parts[1])
	}
	return 0, 0, 0
}

// IsShortMonth recognises a spreadsheet's Jun-23, which is June 2023.
func IsShortMonth(text string) bool {
	if len(text) < 6 || len(text) > 7 {
		return false
	}
	between, year := text[3:len(text)-2], text[len(text)-2:]
	return (between == "-" || between == " '") && AllDigits(year) && monthNumber(text[:3]) > 0
}

// namedMonthFields reads Jan 2024, 2024 Jan 31 and 31 Jan 2024, given the fields beside the month.
func namedMonthFields(named int, parts []string) (year, month, day int) {
	switch {
	case len(parts) == 1 && len(parts[0]) == 4:
		return fullYear(parts[0]), named, 1
	case len(parts) != 2:
		return 0, 0, 0
	case len(parts[0]) == 4 && AllDigits(parts[0]):
		return fullYear(parts[0]), named, dayNumber(parts[1])
	}
	return fullYear(parts[1]), named, dayNumber(parts[0])
}

// monthFields reads 2023-01, 01.2023, 01-2023, 01/2023 and 1/2023, given their two fields.
func monthFields(text, first, second string) (year, month, day int) {
	switch {
	case len(text) == 7 && text[4] == '-':
		return fullYear(first), atoi(second), 1
	case len(text) != len(first)+5 || !isRecent(atoi(second)):
	case len(first) == 2 && strings.ContainsAny(text[2:3], "./-"), len(first) == 1 && text[1] == '/':
		return atoi(second), atoi(first), 1
	}
	return 0, 0, 0
}

// fullYear takes two digits as 1969 to 2068, as POSIX does.
func fullYear(text string) int {
	switch year := atoi(text); {
	case !AllDigits(text):
		return 0
	case len(text) == 4:
		return year
	case len(text) != 2:
		return 0
	case year < 69:
		return 2000 + year
	default:
		return 1900 + year
	}
}

func dayNumber(text string) int {
	for _, suffix := range [...]string{"st", "nd", "rd", "th"} {
		text = strings.TrimSuffix(text, suffix)
	}
	if len(text) > 2 {
		return 0
	}
	return atoi(text)
}

func monthNumber(text string) int {
	for month := time.January; month <= time.December && text[0] > '9'; month++ {
		if abbreviates(text, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isWeekday(text string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(text, day.String()) {
			return true
		}
	}
	return false
}

func abbreviates(text, name string) bool {
	return len(text) >= 3 && len(text) <= len(name) && strings.EqualFold(text, name[:len(text)])
}

// atoi returns 0 for anything but a few digits.
func atoi(text string) (n int) {
	for i := range len(text) {
		if text[i]-'0' > 9 || n > 1e6 {
			return 0
		}
		n = 10*n + int(text[i]-'0')
	}
	return n
}

// IsDate reports whether text is a date in any order.
func IsDate(text string) bool {
	for _, order := range [...]DateOrder{DayFirst, MonthFirst, YearFirst} {
		if _, ok := ParseDate(text, order); ok {
			return true
		}
	}
	return false
}
