package npy

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/limit/ziplimit"
	"github.com/mlp/mlp/internal/rawarray"
)

// ReadArchive returns the arrays of an .npz file of the given size, in the
// order stored. One that cannot be used does not harm the others.
func ReadArchive(r io.ReaderAt, size int64) ([]Variable, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, rawarray.Damaged("this is not a whole .npz file (%v)", err)
	}
	if err := ziplimit.Check(limit.Of(r), archive, size); err != nil {
		return nil, err
	}
	var variables []Variable
	budget := limit.Budget{Limit: limit.Of(r)}
	for _, file := range archive.File {
		name, isArray := strings.CutSuffix(file.Name, ".npy")
		if !isArray || strings.HasPrefix(name, "__MACOSX/") {
			continue
		}
		v, err := readMember(file, &budget)
		if err != nil {
			return nil, fmt.Errorf("variable %q: %w", name, err)
		}
		v.Name = name
		variables = append(variables, v)
	}
	return variables, nil
}

func readMember(file *zip.File, budget *limit.Budget) (Variable, error) {
	r, err := file.Open()
	if err != nil {
		return Variable{}, err
	}
	defer func() { _ = r.Close() }()
	return read(r, budget)
}

// WriteArchive writes each variable's Name and Array as a float64 array of an
// .npz file. Equal variables give equal bytes.
func WriteArchive(w io.Writer, variables []Variable) error {
	archive := zip.NewWriter(w)
	seen := map[string]bool{}
	for _, v := range variables {
		if v.Name == "" || v.Array == nil || seen[v.Name] {
			return fmt.Errorf("variable %q needs a name of its own and an array", v.Name)
		}
		seen[v.Name] = true
		earliestZipDate := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
		member, err := archive.CreateHeader(&zip.FileHeader{Name: v.Name + ".npy", Modified: earliestZipDate})
		if err != nil {
			return err
		}
		if _, err := member.Write(headerFor(v.Array.Shape())); err != nil {
			return err
		}
		if err := binary.Write(member, binary.LittleEndian, v.Array.Float64s()); err != nil {
			return err
		}
	}
	return archive.Close()
}

// headerFor returns a version-1 header, padded so that the values start at a multiple of 64 bytes.
func headerFor(shape []int) []byte {
	var lengths strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&lengths, "%d, ", n)
	}
	text := "{'descr': '<f8', 'fortran_order': False, 'shape': (" + lengths.String() + "), }"
	const before = len(magic) + 4
	text += strings.Repeat(" ", 63-(before+len(text))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}
