package tabular

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Find returns the column with the given name, or the given number from 1.
// Names are matched as by Match.
func (t *Table) Find(column string) (int, error) {
	if at := t.Match([]string{column})[0]; at >= 0 {
		return at, nil
	}
	number, err := strconv.Atoi(column)
	if err != nil && !t.Named() {
		return 0, t.errorf("there is no column %s, as there is no header; give its number, from 1 to %d, or pass --header=yes",
			quote(column), t.width)
	}
	if err != nil {
		return 0, t.errorf("there is no column %s; the columns are %s", quote(column), quoteAll(t.Names()))
	}
	for at := range t.Width() {
		if t.sourceColumn(at) == number-1 {
			return at, nil
		}
	}
	return 0, t.errorf("there is no column %d; they count from 1 to %d", number, t.width)
}

// Match returns the column that has each name, or -1, as MatchNames does.
func (t *Table) Match(names []string) []int {
	normal := make([]string, len(names))
	for i, name := range names {
		normal[i] = t.normal(name)
	}
	return MatchNames(t.Names(), normal)
}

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
	if isNumber(name) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '.' || r == '#' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func (s *source) normal(text string) string {
	if s.normalize == nil {
		return text
	}
	return s.normalize(text)
}

// findAll finds distinct columns.
func (t *Table) findAll(columns []string) ([]int, error) {
	found := make([]int, len(columns))
	seen := make(map[int]bool)
	for i, column := range columns {
		at, err := t.Find(column)
		if err != nil {
			return nil, err
		}
		if seen[at] {
			return nil, fmt.Errorf("%s is given twice", t.label(t.sourceColumn(at)))
		}
		found[i], seen[at] = at, true
	}
	return found, nil
}
