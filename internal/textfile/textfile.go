// Package textfile decodes text files, and reads the formats that have a row on each line and
// say what their columns are: JSON lines and ARFF.
package textfile

import (
	"bufio"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mlp/mlp/internal/message"
)

// Decode returns r as UTF-8. It takes an encoding's name as a web page gives it.
// "" leaves the bytes as they are, and a byte-order mark overrides both.
func Decode(r io.Reader, name string) (io.Reader, error) {
	var decoder transform.Transformer = transform.Nop
	if name != "" {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, message.New("%v %q is not known", message.Encoding, name).
				Advise("examples are utf-8, utf-16, windows-1252 and shift_jis")
		}
		decoder = encoding.NewDecoder()
	}
	return transform.NewReader(bufio.NewReaderSize(r, 1<<16), unicode.BOMOverride(decoder)), nil
}
