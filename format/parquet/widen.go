package parquet

import (
	"math"
	"strconv"
)

// exactPowers are those of ten that a float64 holds exactly.
var exactPowers = func() (powers [23]float64) {
	for i := range powers {
		powers[i] = math.Pow10(i)
	}
	return powers
}()

// widen returns the shortest decimal that narrows to the same float32: 0.1, as
// a CSV file would have it, not 0.10000000149.
func widen(narrow float32) float64 {
	x := float64(narrow)
	if x == math.Trunc(x) && math.Abs(x) < 1<<24 {
		return x
	}
	// Rounding to ever more places is several times faster than text, and as
	// exact while the power of ten is. Six digits are never too many.
	const log10Of2 = 1233 // in 4096ths
	exponent := int(math.Float32bits(narrow)>>23&0xff) - 126
	places := max(5-exponent*log10Of2/4096, 1)
	if exponent <= 23 && places+4 <= len(exactPowers) {
		// Pass over those that are surely too few, with no branch: their number falls at random.
		reach := math.Float64frombits(uint64(1023+exponent-25)<<52) * 1.001 // half a unit in narrow's last place
		scales := (*[4]float64)(exactPowers[places:])
		places += misses(x, scales[0], reach) + misses(x, scales[1], reach) +
			misses(x, scales[2], reach) + misses(x, scales[3], reach)
	}
	for ; exponent <= 23 && places < len(exactPowers); places++ {
		scale := exactPowers[places]
		if short := math.RoundToEven(x*scale) / scale; float32(short) == narrow {
			return short
		}
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', -1, 32), 64)
	return x
}

// misses returns 1 if no multiple of 1/scale is within reach of x, and otherwise 0.
func misses(x, scale, reach float64) int {
	const rounder = 3 << 51 // adding it leaves no fraction
	y := x * scale
	miss, allowed := y+rounder-rounder-y, reach*scale
	return int(math.Float64bits(allowed*allowed-miss*miss) >> 63)
}
