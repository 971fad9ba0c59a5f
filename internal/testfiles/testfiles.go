// Package testfiles finds the real data files that some tests read. They lie
// beside the checkout, in ../shared/data, and are not distributed with it.
package testfiles

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the place of a file or folder under ../shared/data. It skips
// the test if that whole folder is absent; a single missing file is left to
// fail the test.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	_, source, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(source), "..", "..", "..", "shared", "data")
	if _, err := os.Stat(root); err != nil {
		tb.Skip("no real data files in ../shared/data")
	}
	return filepath.Join(root, filepath.FromSlash(name))
}
