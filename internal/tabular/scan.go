package tabular

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

const (
	exactDigits = 15 // a float64 holds this many decimal digits
	wordDigits  = 19 // and a uint64 this many
)

// scanPlain reads numbers as programs write them: -12, 3.50, 3,50, 1.5e-07.
// It refuses what a value and a form could not spell again, such as 007 or an
// id of twenty digits. Nearly every cell of a large file ends here.
func scanPlain(text []byte) (value float64, f form, ok bool) {
	if len(text) == 0 {
		return 0, 0, false
	}
	start := 0
	if text[0] == '-' {
		start = 1
	}
	i, mantissa := start, uint64(0)
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	whole := i - start
	if whole == 0 || whole > exactDigits || whole > 1 && text[start] == '0' {
		return 0, 0, false
	}
	if i == len(text) {
		value = float64(int64(mantissa))
	} else if value, f, ok = scanFraction(text[start:], whole, mantissa); !ok {
		return 0, 0, false
	}
	return math.Float64frombits(math.Float64bits(value) | uint64(start)<<63), f, true
}

// scanFraction goes on after the whole digits, whose value is mantissa.
func scanFraction(text []byte, whole int, mantissa uint64) (value float64, f form, ok bool) {
	i, digits := whole, whole
	if mark := text[i]; mark == '.' || mark == ',' {
		if i++; mantissa == 0 { // leading zeros cannot overflow
			for i < len(text) && text[i] == '0' {
				i++
			}
			digits = 0
		}
		from := i
		i, mantissa = scanDigits(text, i, mantissa)
		digits += i - from
		if i == whole+1 || i-whole-1 > int(formDecimals) {
			return 0, 0, false
		}
		if f = form(i - whole - 1); mark == ',' {
			f |= formComma
		}
	}
	places := int(f & formDecimals)
	if i < len(text) {
		end, exponent := scanDigits(text, i+2, 0)
		if n := len(text) - i - 2; whole > 1 || n < 1 || n > 3 || end < len(text) || text[i]|0x20 != 'e' {
			return 0, 0, false
		}
		switch f |= formExponent; text[i+1] {
		case '-':
			places += int(exponent)
		case '+':
			places -= int(exponent)
		default:
			return 0, 0, false
		}
	}
	switch {
	case digits > wordDigits || places < 0 || places >= len(powersOfFive):
		value, ok = scanAny(text)
		return value, f, ok
	case digits <= exactDigits && places <= 22: // both are exact, so the quotient is correctly rounded
		return float64(int64(mantissa)) / powersOfTen[places], f, true
	}
	return divideByTen(mantissa, places), f, true
}

// scanDigits appends the digits from text[i] on to mantissa, eight at a time where it can.
func scanDigits(text []byte, i int, mantissa uint64) (int, uint64) {
	const ones = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:]) ^ '0'*ones
		if (word|(word+(0x80-10)*ones))&(0x80*ones) != 0 { // some byte is above 9
			break
		}
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		mantissa = mantissa*1e8 + (word*10000+word>>32)&0xffffffff
	}
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	return i, mantissa
}

// powersOfFive are those that fit a uint64.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// divideByTen returns mantissa/10^places = mantissa/5^places/2^places, correctly
// rounded: the quotient has at least 63 bits, and its last records a remainder.
func divideByTen(mantissa uint64, places int) float64 {
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(powersOfFive[places])
	mantissa <<= up
	quotient, remainder := bits.Div64(mantissa>>1, mantissa<<63, powersOfFive[places]<<down)
	halved := int64(quotient>>1 | quotient&1 | min(remainder, 1))
	return float64(halved) * math.Float64frombits(uint64(1023+down-up-62-places)<<52)
}

func scanAny(text []byte) (float64, bool) {
	if comma := slices.Index(text, ','); comma >= 0 {
		text = append(make([]byte, 0, 64), text...)
		text[comma] = '.'
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil
}
