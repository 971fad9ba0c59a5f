package plaintext

import (
	"strconv"
	"strings"
)

// Counted writes "1 row", "4,999 rows" or "3 classes".
func Counted(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// Thousands writes 4999 as "4,999".
func Thousands(n int) string { return Grouped(strconv.Itoa(n)) }

// Grouped puts commas between the thousands of a whole number.
func Grouped(whole string) string {
	for at := len(whole) - 3; at > 0 && whole[at-1] != '-'; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return whole
}
