// Package signature tells a data file's format by its head: its first 4096 bytes,
// or all of a shorter file.
package signature

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/mlp/mlp/internal/rawarray"
)

// The magic strings that files start with.
const (
	NPYMagic     = "\x93NUMPY"
	ParquetMagic = "PAR1"
)

// IsNPY reports whether head starts an .npy file.
func IsNPY(head []byte) bool { return bytes.HasPrefix(head, []byte(NPYMagic)) }

// IsParquet reports whether head starts a Parquet file. After the magic string
// comes Thrift, which tells it from a column named PAR1.
func IsParquet(head []byte) bool {
	return bytes.HasPrefix(head, []byte(ParquetMagic+"\x15")) || bytes.HasPrefix(head, []byte(ParquetMagic+"\x26")) ||
		bytes.HasPrefix(head, []byte("PARE")) && bytes.IndexByte(head, 0) >= 0
}

// IDXTypes is indexed by an IDX file's third byte.
var IDXTypes = map[byte]rawarray.Type{
	0x08: rawarray.Uint8, 0x09: rawarray.Int8, 0x0B: rawarray.Int16,
	0x0C: rawarray.Int32, 0x0D: rawarray.Float32, 0x0E: rawarray.Float64,
}

// IsIDX reports whether head starts an IDX file.
func IsIDX(head []byte) bool {
	if len(head) < 4 {
		return false
	}
	_, known := IDXTypes[head[2]]
	return head[0] == 0 && head[1] == 0 && known && head[3] > 0 && head[3] <= rawarray.MaxDimensions
}

const (
	numeral = `[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`
	pair    = `(?:\d+|qid):` + numeral
)

// LIBSVMNumber matches a label or a value.
var LIBSVMNumber = regexp.MustCompile(`\A` + numeral + `\z`)

// 12:30 alone may be a time of day, so a row needs a label or a second pair.
var libsvmRow = regexp.MustCompile(`\A(?:` + numeral + `(?:,\d+)*|` + pair + `)(?: ` + pair + `)+\z`)

// IsLIBSVM reports whether head starts a LIBSVM file.
func IsLIBSVM(head []byte) bool {
	for line := range strings.Lines(string(head)) {
		words := LIBSVMWords(line)
		if len(words) > 2 && !strings.HasSuffix(line, "\n") {
			words = words[:len(words)-1] // head may end in the middle of it
		}
		if len(words) > 1 || len(words) == 1 && !LIBSVMNumber.MatchString(words[0]) {
			return libsvmRow.MatchString(strings.Join(words, " "))
		}
	}
	return false
}

// LIBSVMWords returns the words of a line, up to its comment.
func LIBSVMWords(line string) []string {
	text, _, _ := strings.Cut(strings.TrimPrefix(line, "\uFEFF"), "#")
	return strings.Fields(text)
}
