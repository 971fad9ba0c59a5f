package npy

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/testalloc"
)

func contentOf(tb testing.TB, name string) []byte {
	tb.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

func readArchive(content []byte) ([]Variable, error) {
	return ReadArchive(bytes.NewReader(content), int64(len(content)))
}

func summary(v Variable) string {
	switch {
	case v.Array != nil:
		return fmt.Sprint(v.Kind, v.Array.Shape(), v.Array.Float64s())
	case v.Text != nil:
		return fmt.Sprintf("%s%v %q", v.Kind, v.Shape, v.Text)
	}
	return fmt.Sprint(v.Kind, v.Shape, v.Unusable != "")
}

func TestEveryTypeAndLayoutEqualsWhatNumPySaved(t *testing.T) {
	want := map[string]string{
		"halves": "float16[5] [-1.5 65504 5.960464477539063e-08 +Inf NaN]", "negative": "int8[2] [-128 -1]",
		"flags": "bool[2] [1 0]", "scalar": "float32[] [2.5]", "empty": "float64[0 3] []",
		"labels": `str[2 2] ["cat" "" "Żubr" "🐧"]`, "big_labels": `str[2] ["a" "bc"]`, "bytes": `bytes[2] ["a" "bc"]`,
		"objects": "object[2] true", "record": "record[2] true", "complex": "complex[1] true", "dates": "datetime64[1] true",
	}
	variables, err := readArchive(contentOf(t, "arrays.npz"))
	if cubes := 11 * 2 * 2; err != nil || len(variables) != cubes+len(want) {
		t.Fatalf("got %d variables and %v", len(variables), err)
	}
	for _, v := range variables {
		if strings.HasPrefix(v.Name, "cube") {
			want[v.Name] = v.Kind + "[2 3 2] [0 1 2 3 4 5 6 7 8 9 10 11]"
		}
		if got := summary(v); got != want[v.Name] {
			t.Errorf("%s is %s, want %s", v.Name, got, want[v.Name])
		}
	}
}

func TestAWholeFileIsReadAndEveryTruncationRefused(t *testing.T) {
	for name, read := range map[string]func([]byte) error{
		"version3.npy": func(b []byte) error { _, err := Read(bytes.NewReader(b)); return err },
		"arrays.npz":   func(b []byte) error { _, err := readArchive(b); return err },
	} {
		content := contentOf(t, name)
		for length := range len(content) + 1 {
			if err := read(content[:length]); (err == nil) != (length == len(content)) {
				t.Fatalf("%d of %s's %d bytes: %v", length, name, len(content), err)
			}
		}
	}
}

func TestFalseSizesAndBombsAreRefusedBeforeAllocating(t *testing.T) {
	for want, content := range map[string][]byte{
		"memory limit":   headerFor([]int{1e6, 1e6}),
		"ends early":     headerFor([]int{1e4, 1e4}),
		"impossible":     headerFor([]int{-1}),
		"header claims":  []byte(magic + "\x02\x00\xff\xff\xff\xff"),
		"more data than": append(headerFor([]int{0}), 1),
	} {
		testalloc.Refuses(t, want, func() error { _, err := Read(bytes.NewReader(content)); return err })
	}
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "X.npy", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	_ = archive.Close()
	testalloc.Refuses(t, "compression bomb", func() error { _, err := readArchive(bomb.Bytes()); return err })
}

func TestWriteArchiveRefusesARepeatedName(t *testing.T) {
	one, _ := data.NewArray([]int{1})
	if WriteArchive(io.Discard, []Variable{{Name: "a", Array: one}, {Name: "a", Array: one}}) == nil {
		t.Error("two variables named a were accepted")
	}
}

func FuzzRead(f *testing.F) {
	content := contentOf(f, "arrays.npz")
	archive, _ := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	for _, file := range archive.File {
		r, _ := file.Open()
		member, _ := io.ReadAll(r)
		f.Add(member)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		v, err := Read(bytes.NewReader(content))
		if usable := v.Array != nil || v.Text != nil; err == nil && usable == (v.Unusable != "") || v.Array != nil && !slices.Equal(v.Array.Shape(), v.Shape) {
			t.Errorf("inconsistent variable %+v", v)
		}
	})
}

func ExampleWriteArchive() {
	weights, _ := data.NewArray([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	var file bytes.Buffer
	if err := WriteArchive(&file, []Variable{{Name: "W1", Array: weights}}); err != nil {
		log.Fatal(err)
	}
	variables, err := ReadArchive(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range variables {
		fmt.Println(v.Name, v.Kind, v.Shape, v.Array.Float64s())
	}
	// Output: W1 float64 [2 3] [1 2 3 4 5 6]
}
