// Package libsvm reads the sparse text format of LIBSVM and SVMlight:
//
//	+1 1:0.7 3:-1  # a label, then index:value; what is absent is 0
//
// Feature 3 becomes the column "x3", whether the file counts from 0 or from 1,
// and the last column is "label".
package libsvm

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/signature"
	"github.com/mlp/mlp/internal/tabular"
)

// Label is the name of the column of labels.
const Label = "label"

const (
	maxFeatures = 1_000_000
	cellBytes   = 4   // the least that a table spends on a cell,
	columnBytes = 512 // and on a column
)

// A row is a line's label and the end of its entries in sparse.
type row struct {
	line, end int
	label     tabular.Cell
}

type sparse struct {
	rows    []row
	indices []int32
	values  []float64
}

// Read returns a file as a table. Messages call it name.
//
// With a model's ReadOptions, the table has the features that the model was trained
// on: one that the file never mentions is 0, and a notice names any others.
func Read(r io.Reader, name string, options data.Options) (*data.Table, error) {
	var s sparse
	if err := s.parse(r, name); err != nil {
		return nil, err
	}
	features, notices := s.features(options.Expect)
	if len(features) == 0 {
		return nil, fmt.Errorf("%s: no row has a feature; a row is a label, then index:value pairs", name)
	}
	budget := limit.Budget{Limit: limit.Of(r)}
	if _, err := budget.Take(cellBytes*len(s.rows)+columnBytes, len(features)); err != nil {
		return nil, fmt.Errorf("%s: the table is held dense, as %d×%d: %w", name, len(s.rows), len(features), err)
	}
	if options.Expect != nil && options.Expect.Names == nil {
		options.Drop = append(slices.Clone(options.Drop), Label) // Matched by position, it could pass for a feature.
	}
	builder := tabular.NewBuilder(name, infer.Options(options))
	builder.Note(notices...)
	return s.table(features, builder)
}

func (s *sparse) parse(r io.Reader, name string) error {
	lines := limit.NewLines(r, bufio.ScanLines)
	checkMemory := limit.Of(r).Watch()
	line := 1
	for ; lines.Scan(); line++ {
		err := s.addRow(line, signature.LIBSVMWords(lines.Text()))
		if err == nil && line%1024 == 0 {
			err = checkMemory()
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, line, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is past the limit of 64 MiB", name, line)
	}
	if lines.Err() != nil {
		return fmt.Errorf("%s:%d: %w", name, line, lines.Err())
	}
	return nil
}

func (s *sparse) addRow(line int, words []string) error {
	if len(words) == 0 {
		return nil
	}
	var label tabular.Cell
	if !strings.Contains(words[0], ":") {
		if strings.Contains(words[0], ",") {
			return fmt.Errorf("the row has several labels, %.40q; save a multi-label set as .npz, with y a matrix of 0 and 1", words[0])
		}
		label, words = tabular.TextCell(strings.Clone(words[0])), words[1:]
		if signature.LIBSVMNumber.MatchString(label.String()) {
			value, _ := strconv.ParseFloat(label.String(), 64)
			label = tabular.NumberCell(value)
		}
	}
	start := len(s.indices)
	for _, word := range words {
		if !strings.HasPrefix(word, "qid:") {
			if err := s.addEntry(word); err != nil {
				return err
			}
		}
	}
	if index, twice := repeated(s.indices[start:]); twice {
		return fmt.Errorf("feature %d is given twice; keep one", index)
	}
	s.rows = append(s.rows, row{line, len(s.indices), label})
	return nil
}

func (s *sparse) addEntry(word string) error {
	left, right, _ := strings.Cut(word, ":")
	index, badIndex := strconv.ParseUint(left, 10, 64)
	value, badValue := strconv.ParseFloat(right, 64)
	if badIndex != nil || badValue != nil || strings.ContainsAny(right, "xX_") {
		return fmt.Errorf("%.40q is not index:value; mend it, or remove the row", word)
	}
	if index > maxFeatures {
		return fmt.Errorf("feature %d is past the limit of 1,000,000 inputs; number the features in use from 1", index)
	}
	s.indices, s.values = append(s.indices, int32(index)), append(s.values, value)
	return nil
}

func repeated(indices []int32) (int32, bool) {
	if !slices.IsSorted(indices) {
		indices = slices.Sorted(slices.Values(indices))
	}
	for i := 1; i < len(indices); i++ {
		if indices[i] == indices[i-1] {
			return indices[i], true
		}
	}
	return 0, false
}

// features returns the indices that become columns: those a model expects, or else all up to the highest.
func (s *sparse) features(expect *data.Layout) (features []int32, notices []string) {
	first, last := int32(1), int32(0)
	if len(s.indices) > 0 {
		first, last = min(slices.Min(s.indices), 1), slices.Max(s.indices)
	}
	if expect != nil && expect.Names == nil {
		last = max(last, first+int32(min(expect.Columns, maxFeatures))-1)
	}
	if expect != nil {
		features = indicesOf(expect.Names)
	}
	if features == nil {
		features = make([]int32, 0, last-first+1)
		for index := first; index <= last; index++ {
			features = append(features, index)
		}
		return features, nil
	}
	others := slices.DeleteFunc(slices.Clone(s.indices), func(index int32) bool {
		_, known := slices.BinarySearch(features, index)
		return known
	})
	slices.Sort(others)
	if others = slices.Compact(others); len(others) > 0 {
		notice := fmt.Sprintf("features that the model does not use are ignored: %d in all, starting with %d", len(others), others[0])
		if others[0] == 0 {
			notice += "; if this file counts from 0 and the training file from 1, every feature is shifted and the predictions are wrong"
		}
		notices = []string{notice}
	}
	if features[0] == 0 && first == 1 && len(s.indices) > 0 {
		notices = append(notices, "no row has feature 0, which the model uses; "+
			"if this file counts from 1 and the training file from 0, every feature is shifted and the predictions are wrong")
	}
	return features, notices
}

// indicesOf returns 1 and 3 for the names x3 and x1.
func indicesOf(names []string) (indices []int32) {
	for _, name := range names {
		digits, isFeature := strings.CutPrefix(name, "x")
		if index, err := strconv.ParseUint(digits, 10, 31); isFeature && err == nil {
			indices = append(indices, int32(index))
		}
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

func (s *sparse) table(features []int32, builder *tabular.Builder) (*data.Table, error) {
	names := make([]string, len(features), len(features)+1)
	columns := make(map[int32]int, len(features))
	for column, index := range features {
		names[column], columns[index] = "x"+strconv.Itoa(int(index)), column
	}
	if err := builder.SetNames(append(names, Label)); err != nil {
		return nil, err
	}
	cells, entry := make([]tabular.Cell, len(features)+1), 0
	for _, row := range s.rows {
		for column := range features {
			cells[column] = tabular.NumberCell(0)
		}
		for ; entry < row.end; entry++ {
			if column, used := columns[s.indices[entry]]; used {
				cells[column] = tabular.NumberCell(s.values[entry])
			}
		}
		cells[len(features)] = row.label
		if err := builder.Add(row.line, cells); err != nil {
			return nil, err
		}
	}
	built, err := builder.Table()
	return (*data.Table)(built), err
}
