package cli

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
)

// repeated gives a text over and over, without end.
type repeated struct {
	text string
	at   int
}

func (r *repeated) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func endless(start, text string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &repeated{text: strings.Repeat(text, 1<<14)})
}

// The limits on a request, and on nesting in a MAT-file, are tested beside their parsers.
func TestPastALimitTheRefusalNamesItAndIsCheap(t *testing.T) {
	t.Chdir(t.TempDir())
	var classes strings.Builder
	for i := range 65_537 {
		fmt.Fprintf(&classes, "%d.5,c%d\n", i%7, i)
	}
	const octave = "# Created by Octave\n# name: X\n# type: matrix\n# rows: 1\n# columns: 3\n"
	for _, c := range []struct {
		line, want string
		stdin      io.Reader
	}{
		{"example:digits --poly 9", "limit of 1,000,000", nil},
		{"example:iris --hidden 2" + strings.Repeat(",2", 255), "1 to 256 layers", nil},
		{"example:iris --hidden 20000,20000", "limit is 268435456", nil},
		{"- --header no", "limit of 65,536 classes", strings.NewReader(classes.String())},
		{"-", "cell in column 1 is longer than the limit of 16 MiB", strings.NewReader("x,y\n1,a\n" + strings.Repeat("a", 16<<20+1) + ",b\n")},
		{"-", "standard input:3: the line is longer than the limit of 64 MiB", endless("x,y\n1,a\n", "a")},
		{"-", "standard input:2: the line is past the limit of 64 MiB", endless("1 1:2\n0 ", "1:2 ")},
		{"-", "a line is past the limit of 64 MiB", endless(octave, " 1")},
		{"- --missing 0", "limit of 1,000,000 inputs", strings.NewReader("1 1:2\n0 1000001:2\n")}, // which makes the rows dense
		{"-", "past the memory limit", strings.NewReader("\x00\x00\x08\x02\x00\x0f\x42\x40\x00\x0f\x42\x40" + strings.Repeat("\x00", 116))},
	} {
		var stderr strings.Builder
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		exit := (&app{stdin: c.stdin, stdout: io.Discard, stderr: &stderr}).run(t.Context(), strings.Fields("train "+c.line))
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; exit == exitDone || !strings.Contains(stderr.String(), c.want) || spent > 100e6 {
			t.Errorf("wanting %q: exit status %d after allocating %d bytes: %s", c.want, exit, spent, &stderr)
		}
	}
}

func TestARowTooWideIsRefusedBeforeItsColumnsAreMade(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "wide.csv", strings.Repeat("1,", 1_000_001)+"1\n")
	if _, stderr, _ := runMLP(t.Context(), "train", "wide.csv"); !strings.Contains(stderr, "wide.csv:1: the row has more cells than the limit") {
		t.Error(stderr)
	}
}
