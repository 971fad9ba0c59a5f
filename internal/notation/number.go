package notation

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ParseNumber reads numbers as people write them: +5, .5, 1,234.50, 1 234,5,
// $12, $ (12), 12-, 12%, １２. It is stricter than strconv.ParseFloat: no hexadecimal,
// underscores, infinity or NaN.
func ParseNumber(text string, mark Decimal) (float64, bool) {
	if strings.ContainsFunc(text, inNoNumber) { // most words and dates end here
		return 0, false
	}
	if isAccountingZero(text) {
		return 0, true
	}
	text, divisor := stripDecoration(strings.Map(narrowDigit, text))
	decimal, group := ".", ","
	if mark == Comma {
		decimal, group = group, decimal
	}
	exponent := ""
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		text, exponent = text[:i], text[i:]
		if !AllDigits(strings.TrimLeft(exponent[1:], "+-")) {
			return 0, false
		}
	}
	whole, fraction, _ := strings.Cut(text, decimal)
	if whole != "" && !AllDigits(whole) {
		if whole = ungroup(whole, group); whole == "" {
			return 0, false
		}
	}
	if whole == "" && fraction == "" || fraction != "" && !AllDigits(fraction) {
		return 0, false
	}
	value, err := strconv.ParseFloat(whole+"."+fraction+exponent, 64)
	return value / divisor, err == nil
}

func inNoNumber(r rune) bool {
	lower := r | 0x20
	return lower >= 'a' && lower <= 'z' && lower != 'e' || r == ':' || r == '/'
}

// isAccountingZero recognises a dash beside a currency symbol. A dash alone is missing.
func isAccountingZero(text string) bool {
	dash := strings.TrimFunc(text, isCurrencyOrSpace)
	return (dash == "-" || dash == "–" || dash == "—") && dash != strings.TrimSpace(text)
}

// stripDecoration removes a sign, a currency symbol and a percent sign, and
// returns what they divide the number by.
func stripDecoration(text string) (string, float64) {
	divisor := 1.0
	if open, end := strings.IndexByte(text, '('), strings.IndexByte(text, ')'); open >= 0 && end > open {
		if round := strings.TrimFunc(text[:open]+text[end+1:], isCurrencyOrSpace); round == "" || round == "%" {
			text, divisor = strings.TrimSpace(text[open+1:end])+round, -1
		}
	}
	if rest, ok := strings.CutSuffix(text, "%"); ok {
		text, divisor = rest, divisor*100
	}
	text = strings.TrimFunc(text, isCurrencyOrSpace)
	if rest, ok := strings.CutPrefix(text, "+"); ok {
		text = rest
	} else if rest, ok := strings.CutPrefix(text, "-"); ok {
		text, divisor = rest, -divisor
	} else if rest, ok := strings.CutPrefix(text, "−"); ok {
		text, divisor = rest, -divisor
	} else if rest, ok := strings.CutSuffix(text, "-"); ok {
		text, divisor = rest, -divisor
	}
	return strings.TrimLeftFunc(text, isCurrencyOrSpace), divisor
}

// narrowDigit turns the full-width digits and signs of East Asian keyboards into ASCII.
func narrowDigit(r rune) rune {
	if r >= '＋' && r <= '９' {
		return r - '０' + '0'
	}
	return r
}

// Currency returns the currency symbol in a text, or "".
func Currency(text string) string {
	for at, r := range text {
		if unicode.Is(unicode.Sc, r) {
			return text[at : at+utf8.RuneLen(r)]
		}
	}
	return ""
}

func isCurrencyOrSpace(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) }

// ungroup returns the digits of 1,234,567, 12,34,567 or 1 234, or else "".
func ungroup(whole, mark string) string {
	for _, separator := range [...]string{mark, " ", "\u00a0", "\u202f", "'", "’"} {
		if !strings.Contains(whole, separator) {
			continue
		}
		groups := strings.Split(whole, separator)
		for i, group := range groups {
			indian := separator == "," && i < len(groups)-1 && len(group) == 2
			fits := len(group) == 3 || i == 0 && len(group) < 3 || indian
			if !fits || !AllDigits(group) || whole[0] == '0' {
				return ""
			}
		}
		return strings.Join(groups, "")
	}
	return ""
}

// AllDigits reports whether text is one or more digits.
func AllDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// LooksLikeCode reports whether a text that parses as a number is more likely
// a code: 00501, 12E3.
func LooksLikeCode(text string) bool {
	if before, after, ok := strings.Cut(text, "E"); ok {
		return AllDigits(before) && AllDigits(after)
	}
	return len(text) > 1 && text[0] == '0' && AllDigits(text)
}

// IsNumber reports whether text is a number under either decimal mark.
func IsNumber(text string) bool {
	_, ok := ParseNumber(text, Point)
	if !ok {
		_, ok = ParseNumber(text, Comma)
	}
	return ok
}

var missingTokens = []string{
	"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none", "nil", `\n`, "?", "-", "--", "–", "—", ".",
}

// The values of formulas that failed, in Excel of any language and in LibreOffice.
var spreadsheetError = regexp.MustCompile(`(?i)^(#¡?[\pL/]{3,12}0?[!?]|#N/?[ADV]|#GETTING_DATA|#{3,}|Err:5\d\d)$`)

// MeansMissing reports whether text stands for no value among numbers or dates.
func MeansMissing(text string) bool {
	if len(text) > 2 && (text[0] == '#' || text[:3] == "Err") {
		return spreadsheetError.MatchString(text)
	}
	return len(text) < 8 && slices.Contains(missingTokens, strings.ToLower(text))
}

// IsInfinity recognises inf, -Infinity and ∞.
func IsInfinity(text string) bool {
	text = strings.TrimLeft(text, "+-")
	return strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity") || text == "∞"
}

func parseFlag(text string) (float64, bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "t", "y":
		return 1, true
	case "false", "no", "f", "n":
		return 0, true
	}
	value, ok := ParseNumber(text, Point)
	return value, ok && (value == 0 || value == 1)
}

// IsFlag reports whether text says yes or no: 1, false, Y.
func IsFlag(text string) bool {
	_, ok := parseFlag(text)
	return ok
}

// IsWhole reports whether a number has no fraction.
func IsWhole(value float64) bool { return value == math.Trunc(value) }
