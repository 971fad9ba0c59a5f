package data

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// exactDigits is how many decimal digits a float64 always holds.
const exactDigits = 15

// scanPlain reads numbers as programs write them: -12, 3.50, 3,50, 1.5e-07.
// It refuses what a value and a form could not spell again, such as 007 or an
// id of twenty digits.
func scanPlain(text []byte) (value float64, f form, ok bool) {
	i, mantissa := 0, uint64(0)
	if len(text) > 0 && text[0] == '-' {
		i++
	}
	start := i
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	whole := i - start
	if whole == 0 || whole > exactDigits || whole > 1 && text[start] == '0' {
		return 0, 0, false
	}
	value = float64(int64(mantissa))
	if i < len(text) {
		decimals := 0
		if mark := text[i]; mark == '.' || mark == ',' {
			for i++; i < len(text) && text[i]-'0' <= 9; i++ {
				mantissa = mantissa*10 + uint64(text[i]-'0')
				decimals++
			}
			if decimals == 0 || decimals > int(formDecimals) {
				return 0, 0, false
			}
			if f = form(decimals); mark == ',' {
				f |= formComma
			}
		}
		if i < len(text) {
			if whole > 1 || len(text)-i < 3 || text[i]|0x20 != 'e' || text[i+1] != '-' && text[i+1] != '+' {
				return 0, 0, false
			}
			return scanLong(text, f|formExponent)
		}
		if whole+decimals > exactDigits {
			return scanLong(text, f)
		}
		// Both operands are exact, so the quotient is correctly rounded.
		value = float64(int64(mantissa)) / powersOfTen[decimals]
	}
	if start > 0 {
		value = -value
	}
	return value, f, true
}

func scanLong(text []byte, f form) (float64, form, bool) {
	if f&formComma != 0 {
		text = append(make([]byte, 0, 64), text...)
		text[slices.Index(text, ',')] = '.'
	}
	if f&formExponent != 0 && slices.Contains(text, '_') {
		return 0, 0, false
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, f, err == nil
}

// parseNumber reads numbers as people write them: +5, .5, 1,234.50, 1 234,5,
// $12, (12), 12%. It is stricter than strconv.ParseFloat: no hexadecimal,
// underscores, infinity or NaN.
func parseNumber(text string, mark Decimal) (float64, bool) {
	text, factor := stripDecoration(text)
	decimal, group := ".", ","
	if mark == Comma {
		decimal, group = group, decimal
	}
	exponent := ""
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		text, exponent = text[:i], text[i:]
		if !allDigits(strings.TrimLeft(exponent[1:], "+-")) {
			return 0, false
		}
	}
	whole, fraction, _ := strings.Cut(text, decimal)
	if whole != "" && !allDigits(whole) {
		if whole = ungroup(whole, group); whole == "" {
			return 0, false
		}
	}
	if whole == "" && fraction == "" || fraction != "" && !allDigits(fraction) {
		return 0, false
	}
	value, err := strconv.ParseFloat(whole+"."+fraction+exponent, 64)
	return value / factor, err == nil
}

// stripDecoration removes a sign, a currency symbol and a percent sign, and
// returns what they divide the number by.
func stripDecoration(text string) (string, float64) {
	divisor := 1.0
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		text, divisor = text[1:len(text)-1], -1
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
	}
	return strings.TrimLeftFunc(text, isCurrencyOrSpace), divisor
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
			fits := len(group) == 3 || i == 0 && len(group) < 3 || separator == "," && i < len(groups)-1 && len(group) == 2
			if !fits || !allDigits(group) || whole[0] == '0' {
				return ""
			}
		}
		return strings.Join(groups, "")
	}
	return ""
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// looksLikeCode reports whether a text that parses as a number is more likely
// a code: 00501, 12E3.
func looksLikeCode(text string) bool {
	if before, after, ok := strings.Cut(text, "E"); ok {
		return allDigits(before) && allDigits(after)
	}
	return len(text) > 1 && text[0] == '0' && allDigits(text)
}

// isNumber reports whether text is a number under either decimal mark.
func isNumber(text string) bool {
	_, ok := parseNumber(text, Point)
	if !ok {
		_, ok = parseNumber(text, Comma)
	}
	return ok
}

var missingTokens = []string{
	"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none", "nil", `\n`, "?", "-", "--", "–", "—", ".",
	"#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!",
}

// meansMissing reports whether text stands for no value among numbers or dates.
func meansMissing(text string) bool {
	return len(text) < 8 && slices.Contains(missingTokens, strings.ToLower(text))
}

func isInfinity(text string) bool {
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
	value, ok := parseNumber(text, Point)
	return value, ok && (value == 0 || value == 1)
}

func isWhole(value float64) bool { return value == math.Trunc(value) }
