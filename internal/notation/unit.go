package notation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Only a currency may come before its number. Other words there make names: Zone 3, A12.
var currencies = []string{
	"USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "NZD", "CNY", "RMB", "HKD", "SGD", "INR", "KRW", "BRL", "MXN",
	"SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RUB", "TRY", "ZAR", "AED", "Rs", "Rp", "kr", "Fr", "R$", "US$", "A$",
	"C$", "CA$", "HK$", "S$", "NZ$",
}

// CutUnit parts a measure such as 88.7 kg, 20°C or EUR 12 into its number, which it does not
// check, and its unit. Spellings of a unit that differ in case or in a plural give the same unit.
func CutUnit(text string) (number, unit string, ok bool) {
	const longest = 16 // bytes in a unit
	first := strings.IndexAny(text, "0123456789")
	if first < 0 || len(text) > 32+longest {
		return "", "", false
	}
	start := strings.IndexFunc(text, startsUnit)
	if start == 0 {
		unit = strings.TrimRight(text[:first], "+-(. \u00a0")
		number = strings.TrimPrefix(text[len(unit):], ".")
		return strings.TrimSpace(number), foldUnit(unit), slices.Contains(currencies, unit)
	}
	if start < first {
		return "", "", false
	}
	if exponent := strings.TrimLeft(text[start+1:], "+-"); text[start]|0x20 == 'e' && exponent != "" &&
		isDigit(exponent[0]) {
		next := strings.IndexFunc(exponent, startsUnit)
		if next < 0 {
			return "", "", false
		}
		start = len(text) - len(exponent) + next
	}
	unit = text[start:]
	// A digit in a unit is a power, as in m2. More of them make a code or a date.
	digits := 0
	for i := range len(unit) {
		if isDigit(unit[i]) {
			digits++
		}
	}
	ok = len(unit) <= longest && strings.Count(unit, " ") <= 1 && (digits <= 1 || strings.Contains(unit, "/"))
	return strings.TrimSpace(text[:start]), foldUnit(unit), ok
}

func startsUnit(r rune) bool {
	return unicode.IsLetter(r) || r == '°' || r == '‰' || r == '℃' || r == '℉' || r == '"' || r == '㎡'
}

func foldUnit(unit string) string {
	unit = strings.TrimSuffix(unit, ".")
	if unit == "" || unit[0]|0x20 == 'm' && utf8.RuneCountInString(unit) <= 3 { // mW is not MW
		return unit
	}
	if unit = strings.ToLower(unit); len(unit) > 2 && !strings.Contains(unit, "/") {
		return strings.TrimSuffix(unit, "s")
	}
	return unit
}

// IsMultiplier reports whether a unit, as CutUnit gives it, may stand for thousands or millions.
func IsMultiplier(unit string) bool {
	return slices.Contains([]string{"k", "m", "mm", "mn", "mio", "b", "bn", "t", "thousand", "million", "billion",
		"lakh", "cr", "万", "億"}, strings.ToLower(unit))
}
