package notation

import (
	"regexp"
	"strconv"
	"strings"
)

// A Clock says that a column holds times of day or durations, and how it means 12:30.
type Clock string

// The clocks.
const (
	Hours   Clock = "h:mm"
	Minutes Clock = "m:ss"
)

const secondsInDay = 24 * 60 * 60

// The groups are days, up to three fields, the last one's fraction, and AM or PM.
var timePattern = regexp.MustCompile(
	`(?i)^(?:(-?\d+) days?,? \+?|(\d+)\.)??(\d{1,4})(?:[:h](\d\d)(?::(\d\d))?([.,]\d+)?)?` +
		`[ \x{202f}]?(?:([ap])\.?m\.?|Z|UTC|Uhr)?$`)

// ParseTime reads a time of day or a duration as a number of days, which is how
// spreadsheets store both: 19:03, 7:03 PM, 1:19.7, 2 days 01:30:00, 1h 30m, PT1H30M.
func ParseTime(text string, clock Clock) (days float64, ok bool) {
	if len(text) < 2 || len(text) > 48 {
		return 0, false
	}
	sign := 1.0
	if text[0] == '-' && !strings.Contains(text, " day") { // in -1 days +23:00:00 only the days are negative
		text, sign = text[1:], -1
	}
	if !isDigit(text[0]) && text[0] != 'P' && text[0] != '-' {
		return 0, false
	}
	seconds, ok := addUnits(text)
	if !ok {
		seconds, ok = readClock(text, clock)
	}
	return sign * seconds / secondsInDay, ok
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func readClock(text string, clock Clock) (seconds float64, ok bool) {
	// Dates and most codes are spared the pattern.
	if !strings.ContainsAny(text, ":hmM") || strings.ContainsAny(text[1:], "-/") {
		return 0, false
	}
	match := timePattern.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	hour, minute, second, half := atoi(match[3]), atoi(match[4]), atoi(match[5]), strings.ToLower(match[7])
	days, _ := strconv.ParseFloat(match[1]+match[2], 64)
	fraction, _ := strconv.ParseFloat("0"+strings.Replace(match[6], ",", ".", 1), 64)
	switch {
	case minute > 59 || second > 59 || match[4] == "" && half == "" || match[2] != "" && match[5] == "":
		return 0, false
	case half != "" && (hour > 12 || match[5] == "" && match[6] != ""):
		return 0, false
	case half == "a":
		hour %= 12
	case half == "p":
		hour = hour%12 + 12
	case match[5] == "" && (match[6] != "" || clock == Minutes && IsShortTime(text)):
		hour, minute, second = 0, hour, minute
	}
	return days*secondsInDay + float64(hour*3600+minute*60+second) + fraction, true
}

// IsShortTime reports whether text is just two fields, such as 12:30, whose meaning the Clock gives.
func IsShortTime(text string) bool {
	first, second, _ := strings.Cut(strings.TrimPrefix(text, "-"), ":")
	return AllDigits(first) && AllDigits(second)
}

// unitSeconds returns 0 for what is no unit of time.
func unitSeconds(unit string) float64 {
	switch unit {
	case "w", "wk", "week", "weeks":
		return 7 * secondsInDay
	case "d", "day", "days":
		return secondsInDay
	case "h", "hr", "hrs", "hour", "hours":
		return 3600
	case "m", "min", "mins", "minute", "minutes":
		return 60
	case "s", "sec", "secs", "second", "seconds":
		return 1
	case "ms":
		return 1e-3
	case "us", "µs":
		return 1e-6
	case "ns":
		return 1e-9
	}
	return 0
}

// addUnits reads 1h30m, 2 hr 5 min, and ISO 8601's P1DT2H. The units must get smaller.
func addUnits(text string) (seconds float64, ok bool) {
	if iso, found := strings.CutPrefix(text, "P"); found {
		date, clock, _ := strings.Cut(iso, "T")
		if strings.Contains(date, "M") { // months differ in length
			return 0, false
		}
		text = strings.ToLower(date + clock)
	}
	inNumber := func(r rune) bool { return r >= '0' && r <= '9' || r == '.' }
	previous := 0.0
	for text != "" {
		rest := strings.TrimLeftFunc(text, inNumber)
		end := strings.IndexFunc(rest+"0", inNumber)
		unit := unitSeconds(strings.Trim(rest[:end], " ,"))
		if unit == 0 || previous > 0 && unit >= previous {
			return 0, false
		}
		count, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		if err != nil {
			return 0, false
		}
		seconds, previous, text = seconds+count*unit, unit, rest[end:]
	}
	return seconds, previous > 0
}
