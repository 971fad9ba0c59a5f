package matfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/mlp/mlp/internal/rawarray"
)

var validName = regexp.MustCompile(`^[A-Za-z]\w*$`)

// Write saves each variable's Name and Array as a double matrix of an
// uncompressed level-5 file. A vector becomes a row. Equal variables give equal bytes.
func Write(w io.Writer, variables []Variable) error {
	seen := map[string]bool{}
	for _, v := range variables {
		if !validName.MatchString(v.Name) || len(v.Name) > 63 || seen[v.Name] || v.Array == nil {
			return fmt.Errorf("variable %q needs an array and a name of its own: a letter, then up to 62 letters, digits or underscores", v.Name)
		}
		seen[v.Name] = true
	}
	header := fmt.Appendf(nil, "%-116s", "MATLAB 5.0 MAT-file, written by mlp")
	header = append(header, "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01IM"...)
	if _, err := w.Write(header); err != nil {
		return err
	}
	for _, v := range variables {
		if err := writeMatrix(w, v); err != nil {
			return err
		}
	}
	return nil
}

func writeMatrix(w io.Writer, v Variable) error {
	order := binary.LittleEndian
	shape := v.Array.Shape()
	for len(shape) < 2 {
		shape = slices.Insert(shape, 0, 1)
	}
	var lengths []byte
	for _, n := range shape {
		lengths = order.AppendUint32(lengths, uint32(n))
	}
	head := appendElement(nil, miUINT32, order.AppendUint64(nil, classDouble))
	head = appendElement(head, miINT32, lengths)
	head = appendElement(head, miINT8, []byte(v.Name))

	// Row-major order for a shape is column-major order for its reverse.
	slices.Reverse(shape)
	values := rawarray.RowMajor(v.Array.Float64s(), shape)
	size := int64(len(head)) + 8 + 8*int64(len(values))
	if size > math.MaxInt32 {
		return fmt.Errorf("variable %q is past a MAT-file's limit of 2 GiB; write an .npz file", v.Name)
	}
	head = append(appendTag(nil, miMATRIX, int(size)), appendTag(head, miDOUBLE, 8*len(values))...)
	if _, err := w.Write(head); err != nil {
		return err
	}
	return binary.Write(w, order, values)
}

func appendTag(out []byte, code uint32, size int) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out, code), uint32(size))
}

func appendElement(out []byte, code uint32, content []byte) []byte {
	out = append(appendTag(out, code, len(content)), content...)
	return append(out, make([]byte, -len(content)&7)...)
}
