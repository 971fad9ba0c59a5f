package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARowOfTotalsAtTheEndOfChunksIsNoted(t *testing.T) {
	for ending, want := range map[string]bool{"Total,600\n": true, "b,2\n": false} {
		name, notices := filepath.Join(t.TempDir(), "sales.csv"), ""
		if err := os.WriteFile(name, []byte("shop,sold\n"+strings.Repeat("a,2\n", 300)+ending), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, err := range Chunks(name, Options{}, func(all ...string) { notices += strings.Join(all, "\n") }) {
			if err != nil {
				t.Fatal(err)
			}
		}
		if strings.Contains(notices, "sales.csv:302 may be a row of totals") != want {
			t.Errorf("after %q the notices are %q", ending, notices)
		}
	}
}
