package encode

import (
	"hash/crc32"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

// A Digest tells one sequence of values from another. Checkpoints store it, so it
// must never change.
type Digest uint64

// Add appends a number. Each step is one to one, so no single change can hide.
func (d *Digest) Add(x float64) {
	bits := math.Float64bits(x)
	if math.IsNaN(x) {
		bits = math.MaxUint64
	}
	mixed := (uint64(*d) + bits + 1) * 0x9e3779b97f4a7c15
	*d = Digest(mixed ^ mixed>>32)
}

// AddText appends a text.
func (d *Digest) AddText(text string) { d.Add(float64(crc32.ChecksumIEEE([]byte(text)))) }

// AddDigests appends a table's cells to the digest of each column. It takes them as
// they are read, not as they are encoded, which may round otherwise on another processor.
func (in *Inputs) AddDigests(digests []Digest, t *data.Table) error {
	found, err := in.Match(t)
	if err != nil {
		return err
	}
	if tabular.Of(t).IsArray() && !slices.Contains(found, -1) { // stored by rows
		values := make([]float64, t.Width())
		for row := range t.Rows() {
			tabular.Of(t).ReadRow(values, row)
			for i, at := range found {
				digests[i].Add(values[at])
			}
		}
		return nil
	}
	values := make([]float64, t.Rows())
	for i, at := range found {
		if at < 0 {
			continue
		}
		if format := in.Columns[i].Format; format.Kind == data.KindCategory {
			names, codes := tabular.Of(t).Categories(at, format)
			for _, name := range names {
				digests[i].AddText(name)
			}
			for row, code := range codes {
				values[row] = float64(code)
			}
		} else if read, err := tabular.Of(t).Reader(at, format); err == nil {
			read(values, 0)
		} else {
			return err
		}
		for _, x := range values {
			digests[i].Add(x)
		}
	}
	return nil
}
