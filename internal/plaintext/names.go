package plaintext

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// No name is shown with more characters than this.
const mostKept = 200

// Shorten cuts out the middle of a text that does not fit: long names tend to differ at one
// end or the other.
func Shorten(text string, fits func(string) bool) string {
	runes := []rune(text)
	if len(runes) <= mostKept && fits(text) {
		return text
	}
	return longestFitting(len(runes), fits, func(keep int) string {
		return string(runes[:keep-keep/3]) + "…" + string(runes[len(runes)-keep/3:])
	})
}

// longestFitting returns the cut that keeps the most of so many characters, and fits.
func longestFitting(length int, fits func(string) bool, cut func(keep int) string) string {
	keep := max(0, min(length-1, mostKept))
	for keep > 0 && !fits(cut(keep)) {
		keep--
	}
	return cut(keep)
}

// ShortenAll is Shorten for names that must still be told apart. Those that would read the same
// keep the place where they differ or, if that is not enough, get a number.
func ShortenAll(names []string, fits func(string) bool) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = Shorten(name, fits)
	}
	for _, alike := range clashes(names, short) {
		sorted := make([]string, len(alike))
		for k, i := range alike {
			sorted[k] = names[i]
		}
		slices.Sort(sorted)
		sorted = slices.Compact(sorted)
		for _, i := range alike {
			short[i] = shortenAround([]rune(names[i]), firstDifference(names[i], sorted), fits)
		}
	}
	for _, alike := range clashes(names, short) {
		for _, i := range alike {
			number := " #" + strconv.Itoa(slices.Index(names, names[i])+1)
			short[i] = Shorten(names[i], func(text string) bool { return fits(text + number) }) + number
		}
	}
	return short
}

// clashes returns each group of places at which different names are shown alike.
func clashes(names, shown []string) (groups [][]int) {
	places := map[string][]int{}
	for i, text := range shown {
		places[text] = append(places[text], i)
	}
	for _, group := range places {
		if slices.ContainsFunc(group, func(i int) bool { return names[i] != names[group[0]] }) {
			groups = append(groups, group)
		}
	}
	return groups
}

// firstDifference returns how many characters a name shares with the likest of some sorted names.
func firstDifference(name string, sorted []string) (shared int) {
	at, _ := slices.BinarySearch(sorted, name)
	for _, neighbour := range sorted[max(0, at-1):min(at+2, len(sorted))] {
		a, b, n := []rune(name), []rune(neighbour), 0
		for n < min(len(a), len(b)) && a[n] == b[n] {
			n++
		}
		if neighbour != name {
			shared = max(shared, n)
		}
	}
	return shared
}

// shortenAround keeps a little of a name's start, and a stretch that has the given place.
func shortenAround(name []rune, place int, fits func(string) bool) string {
	return longestFitting(len(name), fits, func(keep int) string {
		head, stretch := keep/3, keep-keep/3
		from := min(place-stretch/3, len(name)-stretch)
		if from <= head {
			return string(name[:keep]) + "…"
		}
		text := string(name[:head]) + "…" + string(name[from:from+stretch])
		if from+stretch < len(name) {
			text += "…"
		}
		return text
	})
}

// InOrder keeps a name in a right-to-left script from changing places with what stands
// beside it in a left-to-right line, as two would round an arrow or a comma.
func InOrder(name string) string {
	const leftToRightMark = "\u200e"
	rightToLeft := func(r rune) bool {
		return unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
	}
	if strings.ContainsFunc(name, rightToLeft) {
		return leftToRightMark + name + leftToRightMark
	}
	return name
}
