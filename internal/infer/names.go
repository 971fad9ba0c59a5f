package infer

import (
	"strings"
	"unicode"

	"github.com/mlp/mlp/internal/notation"
)

// MatchNames returns the index in have of each name, or -1. Where no name is
// equal, one that differs only in case, spaces, _, . or # will do, if
// it is the only such name and is not itself asked for.
func MatchNames(have, names []string) []int {
	exact := make(map[string]int, len(have))
	for at, name := range have {
		exact[name] = at
	}
	found, taken := make([]int, len(names)), make([]bool, len(have))
	for i, name := range names {
		found[i] = -1
		if at, ok := exact[name]; ok {
			found[i], taken[at] = at, true
		}
	}
	var loose map[string]int
	for i, name := range names {
		if found[i] >= 0 {
			continue
		}
		if loose == nil {
			loose = looseNames(have, taken)
		}
		if at, ok := loose[foldName(name)]; ok && at >= 0 && !taken[at] {
			found[i], taken[at] = at, true
		}
	}
	return found
}

// looseNames maps each folded name to its column, or to -1 if several share it.
func looseNames(names []string, taken []bool) map[string]int {
	loose := make(map[string]int, len(names))
	for at, name := range names {
		if taken[at] {
			continue
		}
		key := foldName(name)
		if _, twice := loose[key]; twice {
			at = -1
		}
		loose[key] = at
	}
	return loose
}

func foldName(name string) string {
	if notation.IsNumber(name) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '.' || r == '#' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
