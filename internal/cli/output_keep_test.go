package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A folder in the file's place makes the rename fail on any system, as an open file does on Windows.
func TestAFinishedFileOutlivesAFailedRename(t *testing.T) {
	t.Chdir(t.TempDir())
	out, err := (&app{}).newOutput("model.mlp")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir("model.mlp", 0o777); err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{"first", "second"} {
		err := out.write(func(w io.Writer) error {
			_, err := io.WriteString(w, content)
			return err
		})
		out.app.removeUnfinished()
		out.removeLeftovers()
		kept, _ := filepath.Glob("model-*.mlp")
		if err == nil || len(kept) != 1 || !strings.Contains(err.Error(), "kept as "+kept[0]) || readFile(t, kept[0]) != content {
			t.Fatalf("%q are kept, and the error is %v", kept, err)
		}
	}
}
