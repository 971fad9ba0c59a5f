package idx

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/mlp/mlp/internal/signature"
	"github.com/mlp/mlp/internal/testalloc"
	"github.com/mlp/mlp/internal/testfiles"
)

func file(code byte, values any, shape ...int32) []byte {
	content, _ := binary.Append([]byte{0, 0, code, byte(len(shape))}, binary.BigEndian, shape)
	content, _ = binary.Append(content, binary.BigEndian, values)
	return content
}

var signed = [][]byte{
	file(0x09, []int8{1, -2}, 1, 2), file(0x0B, []int16{1, -2}, 1, 2), file(0x0C, []int32{1, -2}, 1, 2),
	file(0x0D, []float32{1, -2}, 1, 2), file(0x0E, []float64{1, -2}, 1, 2),
}

func TestEveryTypeIsReadAndEveryTruncationRefused(t *testing.T) {
	for _, content := range signed {
		array, err := Read(bytes.NewReader(content))
		if err != nil || !slices.Equal(array.Float64s(), []float64{1, -2}) {
			t.Errorf("type %#x: got %v, %v", content[2], array, err)
		}
		for length := range content {
			if _, err := Read(bytes.NewReader(content[:length])); err == nil {
				t.Errorf("type %#x: %d of %d bytes were accepted", content[2], length, len(content))
			}
		}
	}
}

func TestMNISTHasItsPublishedClassCounts(t *testing.T) {
	packed, err := os.ReadFile(testfiles.Path(t, "mnist/t10k-labels-idx1-ubyte.gz"))
	if err != nil {
		t.Fatal(err)
	}
	r, _ := gzip.NewReader(bytes.NewReader(packed))
	labels, err := Read(r)
	if err != nil {
		t.Fatal(err)
	}
	var counts [10]int
	for _, label := range labels.Float64s() {
		counts[int(label)]++
	}
	if counts != [10]int{980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009} {
		t.Errorf("got %v", counts)
	}
}

func TestFalseSizesAreRefusedBeforeAllocating(t *testing.T) {
	for want, content := range map[string][]byte{
		"memory limit":   file(0x08, []byte{1}, 1e6, 1e6),
		"ends early":     file(0x08, []byte{1}, 1e4, 1e4),
		"impossible":     file(0x08, []byte{1}, -1),
		"more data than": file(0x08, []byte{1, 2}, 1),
		"not an IDX":     []byte("a,b\n1,2\n"),
	} {
		testalloc.Refuses(t, want, func() error { _, err := Read(bytes.NewReader(content)); return err })
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range signed {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		array, err := Read(bytes.NewReader(content))
		if err == nil && 4+4*len(array.Shape())+len(array.Float64s())*signature.IDXTypes[content[2]].Width != len(content) {
			t.Errorf("%d bytes gave the shape %v", len(content), array.Shape())
		}
	})
}

func ExampleRead() {
	labels, err := Read(bytes.NewReader([]byte{0, 0, 0x08, 1, 0, 0, 0, 3, 7, 2, 1}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(labels.Shape(), labels.Float64s())
	// Output: [3] [7 2 1]
}
