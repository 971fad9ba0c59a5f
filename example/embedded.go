package example

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
)

var (
	//go:embed digits.csv.gz
	digitsFile []byte // 64 pixels and the digit on each line
	//go:embed iris.csv
	irisFile string
)

// An embedded set has one size.
type embedded func(name string) (*data.Set, error)

func (read embedded) load(name string, rows int, _ uint64) (*data.Set, error) {
	set, err := read(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if rows != 0 && rows != set.Rows() {
		return nil, fmt.Errorf("%s is real data and always has %d rows; leave out the number of rows", name, set.Rows())
	}
	return set, nil
}

func digits(name string) (*data.Set, error) {
	const side = 8
	text, err := gzip.NewReader(bytes.NewReader(digitsFile))
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(text).ReadAll()
	if err != nil {
		return nil, err
	}
	var pixels []uint8
	var labels []string
	for _, record := range records {
		for _, cell := range record[:side*side] {
			pixel, err := strconv.ParseUint(cell, 10, 8)
			if err != nil {
				return nil, err
			}
			pixels = append(pixels, uint8(pixel))
		}
		labels = append(labels, record[side*side])
	}
	images, err := data.NewArray(pixels, len(records), side, side)
	if err != nil {
		return nil, err
	}
	targets, err := data.NewTable(data.Texts("digit", labels))
	if err != nil {
		return nil, err
	}
	return data.NewSet(data.FromArray(images).WithName(name), targets.WithName(name), data.Classify)
}

func iris(name string) (*data.Set, error) {
	records, err := csv.NewReader(strings.NewReader(irisFile)).ReadAll()
	if err != nil {
		return nil, err
	}
	var columns []data.Column
	for j, heading := range records[0] {
		var cells []string
		for _, record := range records[1:] {
			cells = append(cells, record[j])
		}
		columns = append(columns, data.Texts(heading, cells))
	}
	return classSet(name, columns...)
}
