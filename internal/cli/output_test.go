package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp"
)

func TestAFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "out", "old")
	out, err := (&app{}).newOutput("out")
	if err != nil {
		t.Fatal(err)
	}
	full := errors.New("full")
	err = out.write(func(w io.Writer) error {
		if _, err := w.Write(make([]byte, 1<<20)); err != nil || readFile(t, "out") != "old" {
			t.Errorf("part way, as a kill would leave it, the old file is gone (%v)", err)
		}
		return full
	})
	if files, _ := os.ReadDir("."); !errors.Is(err, full) || readFile(t, "out") != "old" || len(files) != 1 {
		t.Errorf("the error is %v, and the directory holds %v", err, files)
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestNoCommandSucceedsIfStandardOutputFails(t *testing.T) {
	t.Chdir(t.TempDir())
	mlpOK(t, "train", "example:xor", "--preset", "plain", "--epochs", "1")
	for _, line := range []string{
		"version", "--help", "inspect model.mlp", "eval model.mlp example:xor", "eval model.mlp example:xor --json", "predict model.mlp example:xor",
		"train example:xor --epochs 1", "train example:xor --epochs 1 -o -", "plot network model.mlp -o - --format svg",
	} {
		var stderr bytes.Buffer
		exit := (&app{stdout: brokenWriter{}, stderr: &stderr}).run(t.Context(), strings.Fields(line))
		if exit != exitFailed || !strings.Contains(stderr.String(), "standard output: no space left") {
			t.Errorf("mlp %s: exit status %d: %s", line, exit, &stderr)
		}
	}
}

// A watchedInput notes how much had been written when it was last read from.
type watchedInput struct {
	io.Reader
	output  *bytes.Buffer
	written int
}

func (w *watchedInput) Read(p []byte) (int, error) {
	w.written = w.output.Len()
	return w.Reader.Read(p)
}

func TestPredictWritesAsItReadsAndKeepsTheOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "and.json", `{"Theta1": [[-30, 20, 20]]}`)
	mlpOK(t, "import", "and.json")
	var rows, want, got bytes.Buffer
	rows.WriteString("id,a,b\n")
	want.WriteString("id,prediction\n")
	for i := range 50_000 {
		fmt.Fprintf(&rows, "%d,%d,%d\n", i, i%2, i/2%2)
		fmt.Fprintf(&want, "%d,%d\n", i, i%2*(i/2%2))
	}
	in := &watchedInput{Reader: &rows, output: &got}
	exit := (&app{stdin: in, stdout: &got, stderr: io.Discard}).run(t.Context(), strings.Fields("predict model.mlp - --keep id --drop id"))
	if exit != exitDone || got.String() != want.String() {
		t.Errorf("exit status %d, with %d bytes for the %d wanted", exit, got.Len(), want.Len())
	}
	if in.written < want.Len()/2 {
		t.Errorf("only %d of %d bytes had been written when the input ended", in.written, want.Len())
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Chdir(t.TempDir())
	const escape, override = "\x1b[31m", "\u202e"
	writeFile(t, "d.csv", "x"+escape+",kind"+override+",y\n"+strings.Repeat("1,a"+escape+",=1+1\n2,b\u009b,"+escape+"red\n3,c,-1\n4,d,<script>\n", 3))
	for _, line := range []string{
		"train d.csv --hidden 8 --epochs 300 --header yes", "inspect d.csv", "inspect model.mlp", "eval model.mlp d.csv --confusion",
		"predict model.mlp d.csv --proba --keep-all", "importance model.mlp d.csv", "cv d.csv --folds 2 --epochs 1", "eval model.mlp d.csv --target 2",
		"eval model.mlp d.csv --positive " + escape, "train " + escape + ".csv", "train d.csv --" + escape,
	} {
		for _, form := range []string{"", " --json"} {
			stdout, stderr, _ := runMLP(t.Context(), strings.Fields(line+form)...)
			if all := stdout + stderr; all == "" || strings.ContainsAny(all, "\x1b\u009b"+override) {
				t.Errorf("mlp %q printed %q", line+form, all)
			}
		}
	}
	if got := mlpOK(t, "predict", "model.mlp", "d.csv"); !strings.HasPrefix(got, "prediction\n'=1+1\n\\x1b[31mred\n-1\n<script>\n") {
		t.Errorf("the CSV is %q", got)
	}
	if got := mlpOK(t, "predict", "model.mlp", "d.csv", "--raw"); !strings.HasPrefix(got, "prediction\n=1+1\n"+escape+"red\n-1\n") {
		t.Errorf("the raw CSV is %q", got)
	}
	if svg := mlpOK(t, "plot", "confusion", "model.mlp", "d.csv", "-o", "-", "--format", "svg"); strings.Contains(svg, "<script") || !strings.Contains(svg, "&lt;script") {
		t.Error("the SVG does not hold <script> as text")
	}
}

func TestCellsKeepTheirLineBreaks(t *testing.T) {
	for text, want := range map[string]string{"a\nb": "a\nb", "a\r\nb\tc": "a\r\nb\tc", "a\rb": `a\rb`, "\x1b\n\x07": "\\x1b\n\\a", "": ""} {
		if got := inertCell(text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}

func TestADamagedModelIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	mlpOK(t, "train", "example:xor", "--hidden", "2", "--epochs", "1")
	whole := readFile(t, "model.mlp")
	flipped := []byte(whole)
	flipped[len(flipped)-3] ^= 1
	for _, c := range [][2]string{
		{string(flipped), "damaged"}, {whole[:len(whole)/2], "cut short"},
		{strings.Replace(whole, `"version":"2"`, `"version":"9"`, 1), "upgrade"},
	} {
		writeFile(t, "bad.mlp", c[0])
		for _, line := range []string{"predict bad.mlp example:xor", "inspect bad.mlp"} {
			if _, stderr, exit := runMLP(t.Context(), strings.Fields(line)...); exit != exitFailed || !strings.Contains(stderr, "bad.mlp: ") || !strings.Contains(stderr, c[1]) {
				t.Errorf("mlp %s, wanting %q: exit status %d: %s", line, c[1], exit, stderr)
			}
		}
	}
}

func TestTheProgressLineShowsLossSpeedAndTimeLeft(t *testing.T) {
	line := trainingLine(mlp.Progress{}, mlp.Progress{Epoch: 3, Epochs: 10, Done: 0.25, Rows: 150_000, Loss: 0.31412}, 10*time.Second)
	if want := "[====            ] epoch 3/10  loss 0.3141  15,000 rows/s  30s left"; line != want {
		t.Errorf("the line is %q", line)
	}
	var terminal bytes.Buffer
	b := &progressBar{out: &terminal, width: 6}
	b.draw("too long")
	if b.clear(); terminal.String() != "\rtoo l\r\r     \r" {
		t.Errorf("the terminal got %q", &terminal)
	}
}
