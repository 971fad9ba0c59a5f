package matfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/signature"
	"github.com/mlp/mlp/internal/testalloc"
)

var fixtures = []string{"testdata/octave4.mat", "testdata/octave6.mat", "testdata/octave7.mat", "testdata/text.mat"}

func words(values ...int32) []byte {
	content, _ := binary.Append(nil, binary.LittleEndian, values)
	return content
}

func matrix(class int32, name string, shape []int32, parts ...[]byte) []byte {
	head := appendElement(appendElement(appendElement(nil, miUINT32, words(class, 0)), miINT32, words(shape...)), miINT8, []byte(name))
	return appendElement(nil, miMATRIX, append(head, slices.Concat(parts...)...))
}

func compressed(content []byte) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(content)
	_ = w.Close()
	return append(appendTag(nil, miCOMPRESSED, packed.Len()), packed.Bytes()...)
}

func level5(elements ...[]byte) []byte {
	var header bytes.Buffer
	_ = Write(&header, nil)
	return append(header.Bytes(), slices.Concat(elements...)...)
}

var seven = matrix(classDouble, "X", []int32{1, 1}, appendElement(nil, miUINT8, []byte{7}))

func nested(depth int) []byte {
	e := seven
	for range depth {
		e = matrix(classStruct, "s", []int32{1, 1}, appendElement(nil, miINT32, words(2)), appendElement(nil, miINT8, []byte("s\x00")), e)
	}
	return level5(e)
}

func TestFalseSizesAndBombsAreRefusedBeforeAllocating(t *testing.T) {
	huge := matrix(classDouble, "X", []int32{1e4, 1e4}, appendTag(nil, miDOUBLE, 8e8))
	binary.LittleEndian.PutUint32(huge[4:], 8e8+56)
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"10¹² values":          {level5(matrix(classDouble, "X", []int32{1e6, 1e6}, appendElement(nil, miUINT8, []byte{7}))), `"X": it claims the shape 1000000×1000000 but holds 1`},
		"10¹² in version 4":    {append(words(0, 1e6, 1e6, 0, 2), "X\x00"...), "memory limit"},
		"10¹² in text":         {[]byte("# name: X\n# type: matrix\n# rows: 1000000\n# columns: 1000000\n1\n"), "memory limit"},
		"10⁸ values, all gone": {level5(huge), "ends early"},
		"declared bomb":        {level5(compressed(huge)), "compression bomb"},
		"hidden bomb":          {level5(compressed(append(slices.Clone(seven), make([]byte, 32<<20)...))), "more data than"},
		"deep structs":         {nested(maxNesting + 1), "limit of 64"},
		"deep cells in text":   {[]byte(strings.Repeat("# name: c\n# type: cell\n# rows: 1\n# columns: 1\n", 1000)), "limit of 64"},
		"entry outside":        {[]byte("# name: S\n# type: sparse matrix\n# nnz: 1\n# rows: 2\n# columns: 2\n3 1 5\n"), `line 6: variable "S": the entry (3, 1)`},
		"too many numbers":     {[]byte("# name: X\n# type: matrix\n# rows: 1\n# columns: 1\n1\n2\n"), "follows the values"},
	} {
		t.Run(name, func(t *testing.T) {
			testalloc.Refuses(t, c.want, func() error { _, err := Read(bytes.NewReader(c.content)); return err })
		})
	}
	if _, err := Read(bytes.NewReader(nested(maxNesting))); err != nil {
		t.Errorf("nesting at the limit: %v", err)
	}
}

func TestAVastSparseMatrixIsListedBesideTheOthers(t *testing.T) {
	variables, err := Read(strings.NewReader("# name: S\n# type: sparse matrix\n# nnz: 0\n# rows: 1000000\n# columns: 1000000000\n# name: y\n# type: scalar\n1\n"))
	if err != nil || !strings.Contains(variables[0].Unusable, "too large") || variables[1].Array == nil {
		t.Errorf("got %v, %v", variables, err)
	}
}

// A cut between two variables leaves a sound file; any other must be noticed.
func TestTruncationNeverChangesAValue(t *testing.T) {
	for _, path := range fixtures {
		content := contentOf(t, path)
		for length := range content {
			variables, _ := Read(bytes.NewReader(content[:length]))
			for _, v := range variables {
				if got := summary(v); got != saved[v.Name] {
					t.Errorf("%s cut at %d: %s is %s, want %s", path, length, v.Name, got, saved[v.Name])
				}
			}
		}
	}
	for _, content := range [][]byte{level5(seven), level5(compressed(seven))} {
		for length := signature.MAT5HeaderBytes + 1; length < len(content); length++ {
			if _, err := Read(bytes.NewReader(content[:length])); err == nil {
				t.Errorf("%d of %d bytes were accepted", length, len(content))
			}
		}
	}
}

func TestAWrongChecksumIsRefused(t *testing.T) {
	content := level5(compressed(seven))
	content[len(content)-1] ^= 1
	if _, err := Read(bytes.NewReader(content)); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range fixtures {
		f.Add(contentOf(f, path))
	}
	f.Add(nested(3))
	f.Fuzz(func(t *testing.T, content []byte) {
		variables, _ := Read(limit.File{Reader: bytes.NewReader(content), Limit: 1 << 20})
		for _, v := range variables {
			if usable := v.Array != nil || v.Text != nil; usable == (v.Unusable != "") || v.Array != nil && !slices.Equal(v.Array.Shape(), v.Shape) {
				t.Errorf("inconsistent variable %+v", v)
			}
		}
	})
}
