package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/source"
)

func TestSubtotalsInChunksAreNotedAndKept(t *testing.T) {
	name := filepath.Join(t.TempDir(), "sales.csv")
	if err := os.WriteFile(name, []byte("shop,n\n"+strings.Repeat("a,1\na,2\na Total,3\n", 200)), 0o600); err != nil {
		t.Fatal(err)
	}
	rows, notices := 0, ""
	for table, err := range source.Chunks(name, source.Options{}, func(n ...string) { notices += strings.Join(n, "\n") }) {
		if err != nil {
			t.Fatal(err)
		}
		rows += table.Rows()
	}
	if rows != 600 || !strings.Contains(notices, `sales.csv:4 holds "a Total"`) {
		t.Errorf("%d rows, with the notices %q", rows, notices)
	}
}

func TestADescriptionNamesClassesThatDifferInCase(t *testing.T) {
	d, err := source.Describe("-", source.Options{Stdin: strings.NewReader("x,y\n1,yes\n5,Yes\n3,no\n")})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.Join(d.Notices, "\n"), `both "Yes" and "yes"`) {
		t.Errorf("the notices are %q", d.Notices)
	}
}
