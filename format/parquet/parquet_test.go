package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/signature"
	"github.com/mlp/mlp/internal/testalloc"
	"github.com/mlp/mlp/internal/testtable"
)

var frames = []string{"frame_snappy", "frame_zstd", "frame_gzip", "frame_brotli", "frame_lz4", "frame_plain"}

func contentOf(tb testing.TB, name string) []byte {
	tb.Helper()
	content, err := os.ReadFile("testdata/" + name + ".parquet")
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

func open(content []byte) (*Reader, error) {
	return NewReader(bytes.NewReader(content), int64(len(content)), "f.parquet", data.Options{})
}

func readAll(content []byte) (*data.Table, error) {
	reader, err := open(content)
	if err != nil {
		return nil, err
	}
	return reader.ReadAll()
}

func TestAFrameEqualsItsCSVHoweverItIsStored(t *testing.T) {
	for _, name := range frames {
		t.Run(name, func(t *testing.T) {
			content := contentOf(t, name)
			table, err := readAll(content)
			if err != nil || !signature.IsParquet(content) {
				t.Fatal(err, signature.IsParquet(content))
			}
			testtable.EqualsCSV(t, table, "testdata/frame.csv")
		})
	}
}

func TestChunksAddUpToTheWhole(t *testing.T) {
	for name, sizes := range map[string][]int{"frame_zstd": {5, 5, 2}, "empty": {0}} {
		whole, err := readAll(contentOf(t, name))
		if err != nil {
			t.Fatal(err)
		}
		reader, _ := open(contentOf(t, name))
		var rows []string
		for _, size := range sizes {
			chunk, err := reader.Next(5)
			if err != nil || chunk.Rows() != size {
				t.Fatalf("%s: want a chunk of %d rows, got %v", name, size, err)
			}
			rows = append(rows, testtable.Lines(chunk)[1:]...)
		}
		if _, err := reader.Next(5); !errors.Is(err, io.EOF) || !slices.Equal(rows, testtable.Lines(whole)[1:]) {
			t.Errorf("%s: got %q, then %v", name, rows, err)
		}
	}
}

func TestRowsThroughTheTemporaryFileEqualThoseReadDirectly(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	for _, name := range append([]string{"odd", "range"}, frames...) {
		want, _ := readAll(contentOf(t, name))
		reader, _ := open(contentOf(t, name))
		reader.maxHeld = 0
		first, err := reader.Next(1)
		if err != nil || reader.spills == nil {
			t.Fatalf("%s: no temporary file, and %v", name, err)
		}
		rest, err := reader.Next(100)
		if err != nil {
			t.Fatal(err)
		}
		if got := append(testtable.Lines(first), testtable.Lines(rest)[1:]...); !slices.Equal(got, testtable.Lines(want)) {
			t.Errorf("%s: got %q, want %q", name, got, testtable.Lines(want))
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAFloat32BecomesItsShortestDecimal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		for _, narrow := range []float32{math.Float32frombits(random.Uint32()), float32(random.IntN(1e6)) / 1e3} {
			want, _ := strconv.ParseFloat(strconv.FormatFloat(float64(narrow), 'e', -1, 32), 64)
			if got := widen(narrow); got != want && !math.IsNaN(want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	}
}

func TestNestedColumnsAreNamedAndRareTypesRead(t *testing.T) {
	reader, err := open(contentOf(t, "odd"))
	if err != nil {
		t.Fatal(err)
	}
	table, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if n := table.Notices(); len(n) != 2 || !strings.Contains(n[0], `"list" is left out`) || !strings.Contains(n[1], `"record" is left out`) {
		t.Errorf("got the notices %q", n)
	}
	want := []string{"id|half|clock|uuid|bytes|nothing", "9223372036854775809|0.5|09:30:00|00000000-0000-0000-0000-0000000000ff|text|", "9007199254740993|-2|||ff|"}
	if got := testtable.Lines(table); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFalseSizesAndBombsAreRefusedBeforeAllocating(t *testing.T) {
	// The footer's second field, the schema, as a list of 2³¹−1 structs.
	footer := "\x15\x02\x19\xfc\xff\xff\xff\xff\x07"
	for want, content := range map[string][]byte{
		"larger than the file": append(binary.LittleEndian.AppendUint32([]byte(magic+footer), uint32(len(footer))), magic...),
		"ends early":           []byte(magic + "\xff\xff\xff\x7f" + magic),
		"compression bomb":     contentOf(t, "bomb"),
	} {
		testalloc.Refuses(t, want, func() error { _, err := readAll(content); return err })
	}
	testalloc.Refuses(t, "more values than declared", func() error {
		return vetValues(binary.AppendUvarint([]byte{8}, 1<<31), format.RLEDictionary, 10)
	})
}

// parquet-go itself would double its buffer without end on a damaged LZ4 page.
func TestEveryDamagedByteOfThePagesIsSurvived(t *testing.T) {
	for _, name := range frames {
		content := contentOf(t, name)
		for at := range 150 {
			content[at] ^= 0xFF
			if table, err := readAll(content); err == nil && table.Rows() != 12 || err != nil && !strings.HasPrefix(err.Error(), "f.parquet") {
				t.Errorf("%s, byte %d: got %v", name, at, err)
			}
			content[at] ^= 0xFF
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	content := contentOf(t, "range")
	for length := range content {
		if _, err := readAll(content[:length]); err == nil || !strings.Contains(err.Error(), "ends early") {
			t.Fatalf("%d of %d bytes: got %v", length, len(content), err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, name := range append([]string{"odd", "range"}, frames...) {
		f.Add(contentOf(f, name))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		reader, err := open(content)
		if err == nil {
			_, err = reader.Next(100)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "f.parquet") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func ExampleReader() {
	content, err := os.ReadFile("testdata/range.parquet") // a frame with an index named "key"
	if err != nil {
		log.Fatal(err)
	}
	reader, err := NewReader(bytes.NewReader(content), int64(len(content)), "range.parquet", data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := reader.ReadAll()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Names(), table.Text(1, 0), table.Text(1, 1))
	// Output: [key a] 12 6
}
