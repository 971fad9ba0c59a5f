package plaintext

import (
	"math"
	"strconv"
)

// AppendNumber writes a prediction with the digits that a float32 network can tell,
// and all of a large whole part.
func AppendNumber(text []byte, x float64) []byte {
	if size := math.Abs(x); size >= 1e6 && size < 1e18 {
		return strconv.AppendFloat(text, x, 'f', 2, 64)
	}
	return strconv.AppendFloat(text, x, 'g', 8, 64)
}

// Decimals gives a score with so many digits after the point, or in as many
// significant ones where that would show only zeros.
func Decimals(x float64, digits int) string {
	switch {
	case math.IsNaN(x):
		return "undefined"
	case x != 0 && math.Abs(x) < math.Pow10(-digits+1) && digits > 1, math.Abs(x) >= 1e15:
		return strconv.FormatFloat(x, 'g', max(digits, 1), 64)
	}
	return strconv.FormatFloat(x, 'f', digits, 64)
}
