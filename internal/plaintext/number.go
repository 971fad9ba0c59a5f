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
