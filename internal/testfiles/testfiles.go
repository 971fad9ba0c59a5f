// Package testfiles finds the real data files that some tests read. They lie
// beside the checkout, in ../shared/data, and are not distributed with it.
package testfiles

import (
	"os"
	"path/filepath"
	"testing"
)

// A test starts in its package's folder, and may leave it. The paths of source
// files are no guide: -trimpath removes them.
var packageFolder, errPackageFolder = os.Getwd()

// Path returns the place of a file or folder under ../shared/data. It skips
// the test under -short, or if that whole folder is absent; a single missing file
// is left to fail the test.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("-short leaves out the real data")
	}
	root := filepath.Join(checkout(tb), "..", "shared", "data")
	if _, err := os.Stat(root); err != nil {
		tb.Skip("no real data files in ../shared/data") // .ci/report.jq knows these words
	}
	return filepath.Join(root, filepath.FromSlash(name))
}

// checkout returns the nearest folder above the package that has a go.mod.
func checkout(tb testing.TB) string {
	tb.Helper()
	if errPackageFolder != nil {
		tb.Fatal(errPackageFolder)
	}
	for folder := packageFolder; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	tb.Skipf("there is no checkout above %s, and so no ../shared/data", packageFolder)
	return ""
}
