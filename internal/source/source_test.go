package source

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/testalloc"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/internal/testtable"
)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(content string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return packed.String()
}

func zipped(member string) string {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	_, _ = w.Create(member)
	_ = w.Close()
	return packed.String()
}

func samples(tb testing.TB) map[string]string {
	tb.Helper()
	contents := map[string]string{
		formatCSV:    "a,b\n1,2\n3,4\n",
		formatLIBSVM: "1 1:2\n0 2:3\n",
		formatIDX:    "\x00\x00\x08\x02\x00\x00\x00\x01\x00\x00\x00\x02\x07\x09",
	}
	for format, path := range map[string]string{
		formatMAT: "testdata/shapes.mat", formatNPZ: "testdata/shapes.npz", formatNPY: "testdata/joined.npy",
		formatXLSX: "../../format/xlsx/testdata/frame.xlsx", formatParquet: "../../format/parquet/testdata/frame_snappy.parquet",
	} {
		content, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		contents[format] = string(content)
	}
	return contents
}

func chunksOf(t *testing.T, argument string, o Options) (chunks []*data.Table) {
	t.Helper()
	for chunk, err := range NewStream(argument, o).Chunks() {
		if err != nil {
			t.Fatal(err)
		}
		chunks = append(chunks, chunk)
	}
	return chunks
}

func TestEveryFormatIsToldByContentThroughGzipAndAPipe(t *testing.T) {
	for format, content := range samples(t) {
		var want []string
		for _, stored := range []string{content, gzipped(content)} {
			for _, argument := range []string{write(t, "data", stored), write(t, "misnamed.npz", stored), "-"} {
				d, err := Describe(argument, Options{Stdin: strings.NewReader(stored)})
				if err != nil || d.Format != format || d.Gzipped != (stored != content) {
					t.Fatalf("%s as %s: got %+v, %v", format, filepath.Base(argument), d, err)
				}
				if want == nil {
					want = testtable.Lines(d.Table)
				}
				streamed := chunksOf(t, argument, Options{Stdin: strings.NewReader(stored)})[0]
				if !slices.Equal(testtable.Lines(d.Table), want) || !slices.Equal(testtable.Lines(streamed), want) {
					t.Errorf("%s as %s gives another table", format, filepath.Base(argument))
				}
			}
		}
	}
}

func TestWhatIsNotDataIsNamedWithTheWayOut(t *testing.T) {
	for content, want := range map[string][]string{
		"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n": {"Git LFS pointer", "git lfs pull"},
		"\n\n<!DOCTYPE html>\n<html>":                                        {"saved web page", "Raw"},
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1":                                   {".xls", "save it as .xlsx"},
		"Octave-1-L\x00":                                                     {"Octave's own binary", "save -v7"},
		strings.Repeat(" ", 124) + "\x00\x02IM":                              {"version 7.3", "save -v7"},
		"\x89HDF\r\n\x1a\n":                                                  {"HDF5", "save -v7"},
		"\x02\x00\x00\x00\x00\x00\x00\x00{}":                                 {"a model, not data"},
		"\x80\x04\x95":                                                       {"pickle", "CSV"},
		`[{"a": 1}]`:                                                         {"JSON", "CSV"},
		"\x01\x02\x03 junk":                                                  {"not a MAT-file"},
		"":                                                                   {"empty"},
		archive("a.csv", "", "b.csv", ""):                                    {"zip archive", "unpack"},
		zipped("model/data.pkl"):                                             {"PyTorch", "safetensors"},
		gzipped(gzipped("a,b\n")):                                            {"gzipped twice"},
	} {
		expectError(t, write(t, "data.mat", content), Options{}, append(want, "data.mat: ")...)
	}
	expectError(t, t.TempDir(), Options{}, "folder")
	expectError(t, "absent\x1b.csv", Options{}, `absent\x1b.csv: file does not exist`)
	expectError(t, write(t, "a.csv", "a,b\n1,2\n"), Options{Y: "a"}, "--target")
	if _, err := Describe(write(t, "net.onnx", "\x08\x07\x12\x03"), Options{}); !errors.Is(err, ErrModel) {
		t.Errorf("an ONNX file: got %v", err)
	}
}

func TestACutOrDamagedGzipStreamIsNeverAShorterFile(t *testing.T) {
	contents := samples(t)
	contents["long CSV"] = strings.Repeat("1,2\n3,4\n", 100_000)
	contents["long LIBSVM"] = strings.Repeat("1 1:2\n", 2000)
	contents["long text"] = strings.Repeat("# name: X\n# type: scalar\n1\n", 1000)
	for format, content := range contents {
		packed := gzipped(content)
		for _, damaged := range []string{packed[:len(packed)/2], packed[:len(packed)-1], packed[:len(packed)-8] + "checksum"} {
			if _, err := Describe("-", Options{Stdin: strings.NewReader(damaged)}); err == nil || !strings.Contains(testtable.Told(err), "damaged") || !strings.Contains(testtable.Told(err), standardInput) {
				t.Errorf("%s, %d of %d bytes: got %v", format, len(damaged), len(packed), err)
			}
		}
	}
}

func TestAGzipBombIsRefusedBeforeItIsParsed(t *testing.T) {
	bomb := strings.Repeat(gzipped(strings.Repeat("0,0\n", 1<<20)), 1000)
	path, pipe := write(t, "bomb.csv.gz", bomb), strings.NewReader(bomb)
	testalloc.Refuses(t, "compression bomb", func() error { _, err := Set("-", Options{Stdin: pipe}); return err })
	testalloc.Refuses(t, "compression bomb", func() error { _, err := Set(path, Options{}); return err })
}

func TestChunksKeepEveryRowInOrder(t *testing.T) {
	const argument = "example:moons:20000"
	whole, err := Describe(argument, Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := testtable.Lines(whole.Table)
	for _, argument := range []string{argument, write(t, "moons.csv", strings.Join(want, "\n"))} {
		chunks, got := chunksOf(t, argument, Options{}), want[:1:1]
		for _, chunk := range chunks {
			got = append(got, testtable.Lines(chunk)[1:]...)
		}
		if len(chunks) < 3 || !slices.Equal(got, want) {
			t.Errorf("%s: %d chunks hold %d lines, want the %d of the whole", argument, len(chunks), len(got), len(want))
		}
	}
	if chunks := chunksOf(t, write(t, "header.csv", "a,b\n"), Options{}); len(chunks) != 1 || chunks[0].Rows() != 0 {
		t.Errorf("a header alone gave %d chunks", len(chunks))
	}
}

func TestOptionsApplyToExamplesAsToFiles(t *testing.T) {
	set, err := Set("example:five:50", Options{Targets: []string{"x1"}, Weight: "label"})
	if err != nil || set.Task() != data.Regress || len(set.Weights()) != 50 || !slices.Equal(set.Inputs().Names(), []string{"x2"}) {
		t.Errorf("got %+v, %v", set, err)
	}
	expectError(t, "example:five:many", Options{}, "not a number of rows")
	expectError(t, "example:six", Options{}, "no example")
}

func TestTheChoiceOfSheetIsNoted(t *testing.T) {
	d, err := Describe("../../format/xlsx/testdata/sheets.xlsx", Options{})
	if err != nil || d.Sheet != "Report" || len(d.Sheets) != 4 || !strings.Contains(testtable.Told(d.Table), "--sheet") {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestLIBSVMsOwnExampleNeedsNoOption(t *testing.T) {
	set, err := Set(testfiles.Path(t, "tables/heart_scale"), Options{})
	if err != nil || set.Rows() != 270 || set.Inputs().Width() != 13 || !slices.Equal(set.Classes(), []string{"-1", "1"}) {
		t.Errorf("got %+v, %v", set, err)
	}
}

// endless repeats a row, and collects garbage so that the live heap is known.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	runtime.GC()
	return copy(p, bytes.Repeat([]byte("1,2\n"), len(p)/4)), nil
}

func TestATableStopsAtTheMemoryLimit(t *testing.T) {
	expectError(t, "-", Options{Memory: 2 << 20, Stdin: io.LimitReader(endless{}, 32<<20)}, standardInput, "memory limit of 2 MiB", "--memory")
}

func FuzzDescribe(f *testing.F) {
	for _, content := range samples(f) {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		d, err := Describe("-", Options{Memory: 16 << 20, Stdin: bytes.NewReader(content)})
		if err == nil {
			err = d.Problem
		}
		if err != nil && !strings.Contains(testtable.Told(err), standardInput) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
