package notation

import (
	"regexp"
	"strconv"
	"strings"
)

// This file reads the time of day that follows a date.

var clockPattern = regexp.MustCompile(`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?[ \x{202f}]?([AP]M)? ?` +
	`([A-Z]{1,4})? ?([+-]\d\d:?(?:\d\d)?)?(?: [A-Z]{3,4})?( \d{4})?(?: \([A-Z ]+\)|\[[\w/]+\])?$`)

// The groups of clockPattern.
const (
	hourGroup = 1 + iota
	minuteGroup
	secondGroup
	halfGroup // AM or PM
	zoneGroup
	offsetGroup
	yearGroup // as in Thu Jun 22 17:07:58 2023
)

const hourSeconds = 3600

// zones has the offsets of the names that programs print. Where countries share a name,
// as with CST and IST, the mistake shifts the whole column alike.
var zones = map[string]int{
	"": 0, "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": hourSeconds, "BST": hourSeconds,
	"CET": hourSeconds, "CEST": 2 * hourSeconds, "MEZ": hourSeconds, "MESZ": 2 * hourSeconds,
	"EET": 2 * hourSeconds, "EEST": 3 * hourSeconds, "SAST": 2 * hourSeconds, "MSK": 3 * hourSeconds,
	"IST": 11 * hourSeconds / 2, "HKT": 8 * hourSeconds, "SGT": 8 * hourSeconds, "AWST": 8 * hourSeconds,
	"JST": 9 * hourSeconds, "KST": 9 * hourSeconds, "AEST": 10 * hourSeconds, "AEDT": 11 * hourSeconds,
	"NZST": 12 * hourSeconds, "NZDT": 13 * hourSeconds, "BRT": -3 * hourSeconds,
	"EST": -5 * hourSeconds, "EDT": -4 * hourSeconds, "CST": -6 * hourSeconds, "CDT": -5 * hourSeconds,
	"MST": -7 * hourSeconds, "MDT": -6 * hourSeconds, "PST": -8 * hourSeconds, "PDT": -7 * hourSeconds,
	"AKST": -9 * hourSeconds, "AKDT": -8 * hourSeconds, "HST": -10 * hourSeconds,
}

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
	// SAS and web servers put a colon between the year and the hour.
	if rest := text[colon+1:]; colon >= 7 && (AllDigits(text[colon-4:colon]) || len(rest) == 8 && rest[5] == ':' &&
		!strings.Contains(text, " ") && !strings.ContainsAny(rest, "+-")) {
		return cutClock(text[:colon] + " " + rest)
	}
	match := clockPattern.FindStringSubmatch(text[max(0, colon-4):])
	if match == nil {
		return text, 0, false
	}
	seconds, ok = secondsOfDay(match)
	return text[:len(text)-len(match[0])] + match[yearGroup], seconds, ok
}

func secondsOfDay(match []string) (float64, bool) {
	hour, minute := atoi(match[hourGroup]), atoi(match[minuteGroup])
	second, _ := strconv.ParseFloat("0"+strings.Replace(match[secondGroup], ",", ".", 1), 64)
	if half := strings.ToUpper(match[halfGroup]); half != "" {
		if hour > 12 {
			return 0, false
		}
		if hour %= 12; half == "PM" {
			hour += 12
		}
	}
	if match[offsetGroup] != "" {
		return clockSeconds(hour, minute, second, offsetSeconds(match[offsetGroup]))
	}
	zone, known := zones[strings.ToUpper(match[zoneGroup])]
	seconds, ok := clockSeconds(hour, minute, second, zone)
	return seconds, ok && known
}

// offsetSeconds reads +02, -0730 or +05:30. Z is 0.
func offsetSeconds(text string) int {
	digits := strings.ReplaceAll(text[1:], ":", "") + "0000"
	seconds := atoi(digits[:2])*hourSeconds + atoi(digits[2:4])*60
	if text[0] == '-' {
		return -seconds
	}
	return seconds
}

func clockSeconds(hour, minute int, second float64, zone int) (float64, bool) {
	return float64(hour*hourSeconds+minute*60-zone) + second, hour <= 24 && minute < 60 && second < 61
}
