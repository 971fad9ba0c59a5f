package notation

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The groups are hour, minute, second, AM or PM, and the zone's sign, hours and minutes.
var clockPattern = regexp.MustCompile(
	`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)? ?` +
		`(?:Z|UTC|GMT)? ?(?:([+-])(\d\d):?(\d\d)?)?(?: UTC)?$`)

// ParseDate reads a date, with or without a time of day, as seconds since
// 1970. A time without a zone is taken as UTC, so the machine's zone plays no
// part. With no order it reads only dates that need none.
func ParseDate(text string, order DateOrder) (float64, bool) {
	if len(text) < 6 || len(text) > 64 || !strings.ContainsFunc(text, isDateSeparator) || !hasTwoDigits(text) {
		return 0, false
	}
	text, clock, ok := cutClock(text)
	if !ok {
		return 0, false
	}
	seconds, ok := midnight(calendarFields(text, order))
	if !ok {
		return 0, false
	}
	return seconds + clock, true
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

// cutClock parts a date from its time of day, if it has one.
func cutClock(text string) (date string, seconds float64, ok bool) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, 0, true
	}
	if colon >= 3 && len(text) == colon+6 && text[colon+3] == ':' && (text[colon-3] == ' ' || text[colon-3] == 'T') {
		// The usual 15:04:05 is spared the pattern, which is ten times slower.
		h, m, s := text[colon-2:colon], text[colon+1:colon+3], text[colon+4:]
		if AllDigits(h) && AllDigits(m) && AllDigits(s) {
			seconds, ok = clockSeconds(atoi(h), atoi(m), float64(atoi(s)), 0)
			return strings.TrimRight(text[:colon-3], ", "), seconds, ok
		}
	}
	match := clockPattern.FindStringSubmatch(text[max(0, colon-4):])
	if match == nil {
		return text, 0, false
	}
	seconds, ok = secondsOfDay(match[1:])
	return text[:len(text)-len(match[0])], seconds, ok
}

func isDateSeparator(r rune) bool {
	return r >= ',' && r <= '/' || r == ' ' || r == '年' || r == '月' || r == '日'
}

func secondsOfDay(groups []string) (float64, bool) {
	hour, minute := atoi(groups[0]), atoi(groups[1])
	second, _ := strconv.ParseFloat("0"+strings.Replace(groups[2], ",", ".", 1), 64)
	if half := strings.ToUpper(groups[3]); half != "" {
		if hour > 12 {
			return 0, false
		}
		if hour %= 12; half == "PM" {
			hour += 12
		}
	}
	zone := atoi(groups[5])*3600 + atoi(groups[6])*60
	if groups[4] == "-" {
		zone = -zone
	}
	return clockSeconds(hour, minute, second, zone)
}

func clockSeconds(hour, minute int, second float64, zone int) (float64, bool) {
	return float64(hour*3600+minute*60-zone) + second, hour <= 24 && minute < 60 && second < 61
}

// calendarFields returns zeros for what is not a date.
func calendarFields(text string, order DateOrder) (year, month, day int) {
	if len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' && AllDigits(text[5:7]) {
		return atoi(text[:4]), atoi(text[5:7]), atoi(text[8:]) // the usual 2024-01-31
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
