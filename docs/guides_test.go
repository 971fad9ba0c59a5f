package docs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/testfiles"
)

func TestEveryPagePrintsWhatIsShownOnTheRealTables(t *testing.T) {
	tables, parts := testfiles.Path(t, "tables"), t.TempDir()
	lines := strings.SplitAfter(string(must(os.ReadFile(filepath.Join(tables, "bank-additional.csv")))), "\n")
	texts := map[string]string{"past.csv": lines[0], "test.csv": lines[0], "students.csv": lines[0]}
	for i, line := range lines[1:] {
		if number := i + 2; number%5 == 0 {
			texts["test.csv"] += line
		} else {
			texts["past.csv"] += line
		}
		if strings.Contains(line, `"student"`) {
			texts["students.csv"] += line
		}
	}
	for name, text := range texts {
		must(0, os.WriteFile(filepath.Join(parts, name), []byte(text), 0o600))
	}
	locate := func(argument string) string {
		if _, isPart := texts[argument]; isPart {
			return filepath.Join(parts, argument)
		} else if filepath.Ext(argument) == ".csv" {
			return filepath.Join(tables, argument)
		}
		return argument
	}
	for _, page := range pages() {
		if page != "tutorial.md" && blocks(page, "console") != nil { // the tutorial has its own tests
			follow(t, read(page), locate)
		}
	}
}
