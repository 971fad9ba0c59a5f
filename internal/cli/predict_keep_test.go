package cli

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"
)

// answered runs a command line, and returns what it printed to either stream.
func answered(t *testing.T, status int, line string) string {
	t.Helper()
	var printed bytes.Buffer
	if got := (&app{stdout: &printed, stderr: &printed}).run(t.Context(), strings.Fields(line)); got != status {
		t.Fatalf("%s exits with %d:\n%s", line, got, &printed)
	}
	return printed.String()
}

// inFolderWith moves to a folder that has some files, and a model.mlp that says whether its one input is positive.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	files["sign.json"] = `{"classes": ["minus", "plus"], "W1": [[1]], "b1": 0}`
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	answered(t, exitDone, "import sign.json -o model.mlp")
}

func TestRowNumbersAndVariablesLineUpAcrossChunks(t *testing.T) {
	const rows = 9000
	var x, y, want strings.Builder
	for i := range rows {
		fmt.Fprintf(&x, " %d\n", i%2*2-1)
		fmt.Fprintf(&y, " %d", 7*i)
		fmt.Fprintf(&want, "%d,%d,%s\n", i+1, 7*i, []string{"minus", "plus"}[i%2])
	}
	const matrix = "# name: %s\n# type: matrix\n# rows: %d\n# columns: %d\n%s\n\n"
	inFolderWith(t, map[string]string{"long.mat": fmt.Sprintf("# Created by Octave\n"+matrix+matrix+matrix,
		"X", rows, 1, &x, "y", 1, rows, y.String()+"\n", "short", 1, 2, " 1 2\n")})
	if got := answered(t, exitDone, "predict model.mlp long.mat --row-numbers --keep y,y"); !strings.HasSuffix(got, "row,y,prediction\n"+want.String()) {
		t.Errorf("it prints %.200s", got)
	}
	for name, problem := range map[string]string{"short": "one row for each example", "absent": `"absent"`} {
		if got := answered(t, exitFailed, "predict model.mlp long.mat --keep "+name); !strings.Contains(got, problem) {
			t.Errorf("--keep %s prints %s", name, got)
		}
	}
}

func TestAColumnNamedRowYieldsToTheRowNumbers(t *testing.T) {
	inFolderWith(t, map[string]string{"two.csv": "row\n5\n\n-5\n"})
	if got := answered(t, exitDone, "predict model.mlp two.csv --row-numbers --keep-all"); !strings.Contains(got, "row,input_row,prediction\n1,5,plus\n") {
		t.Errorf("it prints %s", got)
	}
}

func TestAGzippedModelIsNamedForWhatItIs(t *testing.T) {
	inFolderWith(t, map[string]string{})
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(readFile(t, "model.mlp")))
	_ = w.Close()
	if err := os.WriteFile("model.mlp.gz", packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"inspect model.mlp.gz", "predict model.mlp.gz example:not", "export model.mlp.gz -o w.npz"} {
		if got := answered(t, exitFailed, line); !strings.Contains(got, "unpack it with gunzip") {
			t.Errorf("%s prints %s", line, got)
		}
	}
}
