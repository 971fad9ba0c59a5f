// Package testapi holds what exists against the lists of promises in the folder api.
package testapi

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const record = "go test ./api ./internal/cli ./serve -run Promise -update"

// Check fails if a line of the file is not among those present, or the other way
// round. With update it records additions; it never forgets a promise.
func Check(t testing.TB, file string, present []string, update bool) {
	t.Helper()
	promised := Read(t, file)
	if broken := Without(promised, present); broken != "" {
		t.Errorf("these promises of %s are removed or changed; restore them, or delete the lines of any "+
			"that were never released:\n%s", file, broken)
	}
	switch added := Without(present, promised); {
	case added == "":
	case update:
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, present))))
		if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("these are not in %s; to promise them, run: %s\n%s", file, record, added)
	}
}

// Read returns the lines of a list.
func Read(t testing.TB, file string) []string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}

// Without returns, as one text, the lines that are not among the others.
func Without(lines, others []string) string {
	isOther := func(line string) bool { return slices.Contains(others, line) }
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), isOther), "\n")
}
