package datafile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/datafile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// counting writes a file of x = 1, 2, 3, … and a y that follows it.
func counting(t *testing.T, name string, rows int) string {
	text := []byte("x,y\n")
	for x := 1; x <= rows; x++ {
		text = fmt.Appendf(text, "%d,%d.5\n", x, x+x*x%1009)
	}
	if err := os.WriteFile(name, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestALoneCountingInputTrainsFromDiskAsInMemory(t *testing.T) {
	const rows = 400_000
	names := []string{counting(t, filepath.Join(t.TempDir(), "line.csv"), rows)}
	config := mlp.Config{Hidden: []int{2}, Epochs: 1, Batch: 2000, Scale: mlp.ScaleRamps}
	var notices [2][]string
	for i, memory := range []int64{0, 48 << 20} {
		d := must(datafile.Open(t.Context(), names, datafile.Options{Memory: memory}, nil))
		trainer := must(d.NewTrainer(t.Context(), config))
		model := must(trainer.Model())
		trainer.Close()
		if onDisk := d.Set().Rows() < rows; onDisk != (memory > 0) || model.History().TrainRows != rows || model.Columns()[0] != "x" {
			t.Errorf("in %d bytes, %d rows are held, and %d of %q train", memory, d.Set().Rows(), model.History().TrainRows, model.Columns())
		}
		notices[i] = d.Notices()
	}
	if !strings.Contains(notices[1][0], "kept on disk") || fmt.Sprint(notices[1][1:]) != fmt.Sprint(notices[0]) {
		t.Errorf("the notices are %q in memory, and %q from disk", notices[0], notices[1])
	}
}

func TestAPatternIsOneTable(t *testing.T) {
	dir := t.TempDir()
	counting(t, filepath.Join(dir, "a.csv"), 300)
	counting(t, filepath.Join(dir, "b.csv"), 400)
	if d := must(datafile.Open(t.Context(), []string{filepath.Join(dir, "*.csv")}, datafile.Options{}, nil)); d.Set().Rows() != 700 {
		t.Errorf("there are %d rows", d.Set().Rows())
	}
	_, err := datafile.Open(t.Context(), []string{filepath.Join(dir, "a.csv"), "example:iris"}, datafile.Options{}, nil)
	if err == nil || !strings.Contains(err.Error(), "no file that can be read twice") {
		t.Errorf("with an example among the files: %v", err)
	}
}

func TestALimitHoldsForOneCallOnly(t *testing.T) {
	const images = "\x00\x00\x08\x02\x00\x00\x00\x40\x00\x00\x00\x40" // IDX, 64×64
	rows := func(memory int64) (n int, _ error) {
		o := datafile.Options{Memory: memory, Stdin: strings.NewReader(images + strings.Repeat("\x01", 64*64))}
		for chunk, err := range datafile.Chunks("-", o) {
			if err != nil {
				return n, err
			}
			n += chunk.Rows()
		}
		return n, nil
	}
	if _, err := rows(1000); err == nil || !strings.Contains(err.Error(), "raise datafile.Options.Memory") {
		t.Errorf("in 1,000 bytes: %v", err)
	}
	if n, err := rows(0); n != 64 || err != nil {
		t.Errorf("afterwards: %d rows, %v", n, err)
	}
}
