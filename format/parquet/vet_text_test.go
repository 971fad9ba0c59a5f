package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mlp/mlp/internal/testalloc"
)

// fileOfTexts has one column, in which "" is null.
func fileOfTexts(t *testing.T, texts []string, how encoding.Encoding, version int) []byte {
	t.Helper()
	var file bytes.Buffer
	w := pq.NewWriter(&file, pq.NewSchema("", pq.Group{"text": pq.Optional(pq.Encoded(pq.String(), how))}), pq.DataPageVersion(version))
	for _, text := range texts {
		value := pq.ValueOf(text).Level(0, 1, 0)
		if text == "" {
			value = pq.NullValue()
		}
		if _, err := w.WriteRows([]pq.Row{{value}}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestTextsOfAnyNumberComeBackFromEveryEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 33, 34, 129, 130, 1000} {
		texts := make([]string, count)
		for i := range texts {
			if i%7 != 5 {
				texts[i] = fmt.Sprint(strings.Repeat("a", 1+random.IntN(40)), random.IntN(100))
			}
		}
		for _, how := range []encoding.Encoding{&pq.Plain, &pq.DeltaLengthByteArray, &pq.DeltaByteArray} {
			for version := 1; version <= 2; version++ {
				table, err := readAll(fileOfTexts(t, texts, how, version))
				if err != nil {
					t.Fatalf("%d texts in %v, version %d: %v", count, how, version, err)
				}
				if got := table.Text(table.Rows()-1, 0); got != texts[count-1] {
					t.Errorf("%d texts in %v, version %d, end with %q", count, how, version, got)
				}
			}
		}
	}
}

func TestFalseLengthsOfTextAreRefusedBeforeAllocating(t *testing.T) {
	deltas := func(values ...int32) []byte {
		packed, _ := pq.DeltaBinaryPacked.EncodeInt32(nil, values)
		return packed
	}
	for encoding, pages := range map[format.Encoding][][]byte{
		format.Plain:                {[]byte("\x01\x00\x00\x00a"), []byte("\x00\x00\x00\x00\x09\x00\x00\x00a"), bytes.Repeat([]byte("\x01\x00\x00\x00a"), 3)},
		format.DeltaLengthByteArray: {deltas(1<<30, 1<<30-1), deltas(0), deltas(0, 0, 0), deltas(-5, 5)},
		format.DeltaByteArray:       {slices.Concat(deltas(0, 1<<30), deltas(0, 0)), slices.Concat(deltas(0, 0), []byte("\x80\x01\x04\xff\xff\xff\xff\x07\x00"))},
	} {
		for _, page := range pages {
			testalloc.Refuses(t, "its texts", func() error { _, err := vetTexts(page, encoding, 2); return err })
		}
	}
	// Through the reader: the first length, 5, becomes 63.
	file := fileOfTexts(t, []string{"first", "again"}, &pq.DeltaLengthByteArray, 2)
	file = bytes.Replace(file, []byte("\x80\x01\x04\x02\x0a"), []byte("\x80\x01\x04\x02\x7e"), 1)
	testalloc.Refuses(t, "its texts", func() error { _, err := readAll(file); return err })
}

func TestTextsThatRepeatEachOtherLikeABombAreRefused(t *testing.T) {
	const texts, length = 1000, 1 << 19
	prefixes, lengths := slices.Repeat([]int32{length}, texts), make([]int32, texts)
	prefixes[0], lengths[0] = 0, length
	first, _ := pq.DeltaBinaryPacked.EncodeInt32(nil, prefixes)
	second, _ := pq.DeltaBinaryPacked.EncodeInt32(nil, lengths)
	vetter := pageVetter{packed: slices.Concat(first, second, make([]byte, length))}
	header := format.PageHeader{Type: format.DataPageV2, UncompressedPageSize: int32(len(vetter.packed))}
	header.DataPageHeaderV2.V = format.DataPageHeaderV2{NumValues: texts, Encoding: format.DeltaByteArray}
	testalloc.Refuses(t, "compression bomb", func() error {
		_, _, err := vetter.vetPage(&header, pq.Leaf(pq.ByteArrayType), format.Uncompressed)
		return err
	})
}
