package testfiles

import (
	"path/filepath"
	"testing"
)

func TestTheCheckoutIsFoundAfterATestLeavesItsFolder(t *testing.T) {
	want, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if got := checkout(t); got != want {
		t.Errorf("the checkout is %s, want %s", got, want)
	}
}
