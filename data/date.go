package data

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The groups are hour, minute, second, AM or PM, and the zone's sign, hours and minutes.
var clockPattern = regexp.MustCompile(
	`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)? ?(?:Z|UTC|GMT)? ?(?:([+-])(\d\d):?(\d\d)?)?(?: UTC)?$`)

// parseDate reads a date, with or without a time of day, as seconds since
// 1970. A time without a zone is taken as UTC, so the machine's zone plays no
// part. With no order it reads only dates that need none.
func parseDate(text string, order DateOrder) (float64, bool) {
	if len(text) < 6 || len(text) > 64 || !strings.ContainsAny(text, "-/. 年") {
		return 0, false
	}
	clock := 0.0
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		from := max(0, colon-4)
		match := clockPattern.FindStringSubmatch(text[from:])
		if match == nil {
			return 0, false
		}
		var ok bool
		if clock, ok = secondsOfDay(match[1:]); !ok {
			return 0, false
		}
		text = text[:len(text)-len(match[0])]
	}
	year, month, day := calendarFields(text, order)
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if year < 1000 || month < 1 || month > 12 || date.Day() != day {
		return 0, false
	}
	return float64(date.Unix()) + clock, true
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
	return float64(hour*3600+minute*60-zone) + second, hour <= 24 && minute < 60 && second < 61
}

// calendarFields returns zeros for what is not a date.
func calendarFields(text string, order DateOrder) (year, month, day int) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/., 年月日", r) })
	if len(parts) == 4 && isWeekday(parts[0]) {
		parts = parts[1:]
	}
	if at := slices.IndexFunc(parts, func(part string) bool { return monthNumber(part) > 0 }); at >= 0 {
		month = monthNumber(parts[at])
		switch parts = slices.Delete(parts, at, at+1); {
		case len(parts) == 1 && len(parts[0]) == 4:
			return fullYear(parts[0]), month, 1
		case len(parts) != 2:
			return 0, 0, 0
		case len(parts[0]) == 4 && allDigits(parts[0]):
			return fullYear(parts[0]), month, dayNumber(parts[1])
		}
		return fullYear(parts[1]), month, dayNumber(parts[0])
	}
	switch {
	case len(parts) == 2 && len(text) == 7 && text[4] == '-':
		return fullYear(parts[0]), atoi(parts[1]), 1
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

// fullYear takes two digits as 1969 to 2068, as POSIX does.
func fullYear(text string) int {
	switch year := atoi(text); {
	case !allDigits(text):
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
	for month := time.January; month <= time.December; month++ {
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
	return len(text) >= 3 && len(text) <= len(name) && text[0] > '9' && strings.EqualFold(text, name[:len(text)])
}

// atoi returns 0 for anything but digits.
func atoi(text string) int {
	if !allDigits(text) {
		return 0
	}
	n, _ := strconv.Atoi(text)
	return n
}

// isDate reports whether text is a date in any order.
func isDate(text string) bool {
	for _, order := range [...]DateOrder{DayFirst, MonthFirst, YearFirst} {
		if _, ok := parseDate(text, order); ok {
			return true
		}
	}
	return false
}
