// Package idx reads the IDX files in which MNIST and its relatives are published.
package idx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/rawarray"
	"github.com/mlp/mlp/internal/signature"
)

// Read returns the one array of an IDX file: images × rows × columns for
// pictures, a vector for labels. Wrap a .gz file in gzip.NewReader first.
func Read(r io.Reader) (*data.Array, error) {
	magic := make([]byte, 4)
	if err := rawarray.Fill(r, magic); err != nil {
		return nil, err
	}
	if !signature.IsIDX(magic) {
		return nil, errors.New("this is not an IDX file; if it is gzipped, decompress it first")
	}
	lengths := make([]int32, magic[3])
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, rawarray.Explain(err)
	}
	shape := make([]int, len(lengths))
	for i, n := range lengths {
		shape[i] = int(n)
	}
	layout := rawarray.Layout{Order: binary.BigEndian, Shape: shape}
	array, err := signature.IDXTypes[magic[2]].Read(r, layout, &limit.Budget{Limit: limit.Of(r)})
	if err == nil {
		err = rawarray.End(r)
	}
	if err != nil {
		return nil, fmt.Errorf("array of shape %s: %w", rawarray.ShapeText(shape), err)
	}
	return array, nil
}
