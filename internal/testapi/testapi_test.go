package testapi

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type witness struct {
	testing.TB
	failed bool
}

func (w *witness) Errorf(string, ...any) { w.failed = true }

func TestUpdatingRecordsAnAdditionButNeverForgivesARemoval(t *testing.T) {
	for _, c := range []struct {
		present       string
		update, fails bool
		after         string
	}{
		{"c a", false, false, "a\nc\n"},
		{"a b c", false, true, "a\nc\n"},
		{"a b c", true, false, "a\nb\nc\n"},
		{"a", false, true, "a\nc\n"},
		{"a b", true, true, "a\nb\nc\n"},
	} {
		file, w := filepath.Join(t.TempDir(), "list.txt"), &witness{TB: t}
		if err := os.WriteFile(file, []byte("a\nc\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		Check(w, file, strings.Fields(c.present), c.update)
		if after, _ := os.ReadFile(file); w.failed != c.fails || string(after) != c.after {
			t.Errorf("%+v: failed is %v, and the list is %q", c, w.failed, after)
		}
	}
}
