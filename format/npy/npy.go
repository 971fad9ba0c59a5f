// Package npy reads NumPy's .npy and .npz files, and writes .npz.
//
// Arrays of any integer, floating-point, boolean or string type are read, in
// either byte order and either memory order. Pickled objects are never loaded.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/signature"
)

// A Variable is one array. Exactly one of Array, Text and Unusable is set.
type Variable struct {
	Name     string // its key in an .npz file
	Kind     string // NumPy's name for the element type, such as "float32" or "str"
	Shape    []int
	Array    *data.Array // numbers in row-major order; booleans are 0 and 1
	Text     []string    // strings in row-major order
	Unusable string      // why the values were not read, and the way out
}

const (
	magic     = signature.NPYMagic
	maxHeader = 1 << 20
)

// Read returns the array of an .npy file.
func Read(r io.Reader) (Variable, error) { return read(r, &limit.Budget{Limit: limit.Of(r)}) }

func read(r io.Reader, budget *limit.Budget) (Variable, error) {
	header, err := readHeader(r)
	if err != nil {
		return Variable{}, err
	}
	descr, layout, err := parseHeader(header)
	if err != nil {
		return Variable{}, err
	}
	v := Variable{Shape: layout.Shape}
	err = v.readValues(r, descr, layout, budget)
	if err == nil && v.Unusable == "" {
		err = rawarray.End(r)
	}
	if err != nil {
		return Variable{}, fmt.Errorf("array of shape %s: %w", rawarray.ShapeText(v.Shape), err)
	}
	return v, nil
}

// readHeader returns the Python dictionary that follows the magic string, the
// version and a length: two bytes in version 1, four in versions 2 and 3.
func readHeader(r io.Reader) (string, error) {
	start := make([]byte, 12)
	if err := rawarray.Fill(r, start[:10]); err != nil {
		return "", err
	}
	if !signature.IsNPY(start) {
		return "", errors.New("this is not an .npy file; write one with numpy.save")
	}
	switch version := start[6]; version {
	case 1:
	case 2, 3:
		if err := rawarray.Fill(r, start[10:]); err != nil {
			return "", err
		}
	default:
		return "", fmt.Errorf("version %d of the .npy format is unknown; save with numpy.lib.format.write_array(file, array, version=(2, 0))", version)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return "", rawarray.Damaged("the header claims %d bytes", length)
	}
	header := make([]byte, length)
	err := rawarray.Fill(r, header)
	return string(header), err
}

var (
	descrEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"][<>|=]?(\w[^'"]*)['"]|(\[))`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

// parseHeader returns the type without its byte order ("f8"; "[" for a record) and the layout.
func parseHeader(header string) (string, rawarray.Layout, error) {
	descr, order, shape := descrEntry.FindStringSubmatch(header), orderEntry.FindStringSubmatch(header), shapeEntry.FindStringSubmatch(header)
	layout := rawarray.Layout{Order: binary.LittleEndian}
	if descr == nil || order == nil || shape == nil {
		return "", layout, rawarray.Damaged("the header lacks descr, fortran_order or shape")
	}
	if strings.Contains(descr[0], ">") {
		layout.Order = binary.BigEndian
	}
	layout.ColumnMajor = order[1] == "True"
	for _, word := range strings.Fields(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // Python 2 wrote 3L.
		if err != nil || n < 0 || len(layout.Shape) == rawarray.MaxDimensions {
			return "", layout, rawarray.Damaged("the shape %.80q is impossible", shape[1])
		}
		layout.Shape = append(layout.Shape, n)
	}
	return descr[1] + descr[2], layout, nil
}
