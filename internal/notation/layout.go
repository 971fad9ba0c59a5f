package notation

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// directives are the patterns of the fields that a layout may have. The letters are strftime's.
var directives = map[byte]string{
	'Y': `\d{4}`, 'y': `\d\d`, 'm': `1[0-2]|0?[1-9]`, 'd': `3[01]|[12]\d|0?[1-9]`, 'j': `\d{1,3}`,
	'b': `\pL{3,9}`, 'B': `\pL{3,9}`, 'a': `\pL+`, 'A': `\pL+`,
	'H': `2[0-4]|[01]?\d`, 'I': `1[0-2]|0?[1-9]`, 'M': `[0-5]?\d`, 'S': `60|[0-5]?\d`, 'f': `\d+`, 'p': `[ap]m`,
	'z': `Z|[+-]\d\d(?::?\d\d)?`, 'Z': `[\w/]+`, 's': `-?\d+(?:\.\d+)?`,
}

var withLeadingZero = strings.NewReplacer("0?", "0", "]?", "]")

// A Layout reads dates that are spelled in one stated way, such as %d.%m.%Y %Hh%M.
type Layout struct {
	pattern *regexp.Regexp
	fields  []byte // the directive of each group
}

// NewLayout compiles a layout in strftime's notation.
func NewLayout(layout string) (*Layout, error) {
	l, pattern := new(Layout), ""
	for rest := strings.Join(strings.Fields(layout), " "); rest != ""; {
		literal, after, found := strings.Cut(rest, "%")
		pattern += strings.ReplaceAll(regexp.QuoteMeta(literal), " ", `\s+`)
		switch {
		case !found:
		case strings.HasPrefix(after, "%"):
			pattern += "%"
		case after == "" || directives[after[0]] == "":
			return nil, fmt.Errorf("%%%.1s is not one of %%Y %%y %%m %%b %%B %%d %%j %%a %%A %%H %%I %%p %%M %%S %%f %%z %%Z %%s", after)
		default:
			field := directives[after[0]]
			if literal == "" && l.fields != nil { // it follows another, so only its width tells where it starts
				field = withLeadingZero.Replace(field)
			}
			pattern += "(" + field + ")"
			l.fields = append(l.fields, after[0])
		}
		rest = after[min(1, len(after)):]
	}
	if !bytes.ContainsAny(l.fields, "YymbBjs") {
		return nil, errors.New("it has neither a year nor a month; write it as in %d.%m.%Y")
	}
	var err error
	l.pattern, err = regexp.Compile("(?i)^" + pattern + "$")
	return l, err
}

// Parse returns a date as seconds since 1970. Without a year it is in 2000, which has a 29 February.
func (l *Layout) Parse(text string) (float64, bool) {
	match := l.pattern.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	year, month, day, dayOfYear := 2000, 1, 1, 1
	hour, seconds, zone := 0, 0.0, 0
	for i, field := range l.fields {
		switch part := match[i+1]; field {
		case 'Y', 'y':
			year = fullYear(part)
		case 'm':
			month = atoi(part)
		case 'b', 'B':
			month = monthNumber(part)
		case 'd':
			day = atoi(part)
		case 'j':
			dayOfYear = atoi(part)
		case 'H':
			hour += atoi(part)
		case 'I':
			hour += atoi(part) % 12
		case 'p':
			if strings.EqualFold(part, "pm") {
				hour += 12
			}
		case 'M':
			seconds += float64(60 * atoi(part))
		case 'S':
			seconds += float64(atoi(part))
		case 'f':
			fraction, _ := strconv.ParseFloat("0."+part, 64)
			seconds += fraction
		case 'z':
			zone = offsetSeconds(part)
		case 'Z':
			zone = zones[strings.ToUpper(part)]
		case 's':
			unix, _ := strconv.ParseFloat(part, 64)
			return unix, math.Abs(unix) < 1e11 // more is a count of milliseconds
		}
	}
	start, ok := midnight(year, month, day)
	start += float64((dayOfYear - 1) * secondsInDay)
	ok = ok && hour <= 24 && time.Unix(int64(start), 0).UTC().Year() == year
	return start + float64(hour*3600-zone) + seconds, ok
}
