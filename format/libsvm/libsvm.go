// Package libsvm reads the sparse text format of LIBSVM and SVMlight:
//
//	+1 1:0.7 3:-1  # a label, then index:value; what is absent is 0
//
// Feature 3 becomes the column "x3", whether the file counts from 0 or from 1,
// and the last column is "label". A wide file that is mostly zeros stays sparse.
package libsvm

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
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
	maxFeatures = 1_000_000 // of a dense table
	cellBytes   = 4         // the least that a table spends on a cell,
	columnBytes = 512       // and on a column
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
	s, err := NewReader(r, name, options).parse(math.MaxInt)
	if err != nil {
		return nil, err
	}
	if s.staysSparse(options) {
		return s.sparseTable(name, options)
	}
	if last := s.span().end() - 1; last > maxFeatures && (options.Expect == nil || options.Expect.Names == nil) {
		return nil, fmt.Errorf("%s: the table is held dense, and feature %d is past the limit of 1,000,000 inputs; "+
			"number the features in use from 1", name, last)
	}
	features, notices := s.features(options.Expect)
	if len(features) == 0 {
		return nil, noFeatures(name)
	}
	if options.Expect == nil && s.span().MostlyZero {
		notices = append(notices, "the rows are mostly zero, but are held dense, which is slow, "+
			"since a feature is given a type or missing values, or is dropped by its position")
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

func noFeatures(name string) error {
	return fmt.Errorf("%s: no row has a feature; a row is a label, then index:value pairs", name)
}

// A Reader reads a file a chunk at a time, for mlp.Scan.
type Reader struct {
	name        string
	options     data.Options
	lines       *limit.Lines
	line        int // the last that was read
	begun       bool
	checkMemory func() error
}

// NewReader returns a Reader of a file. Messages call it name.
func NewReader(r io.Reader, name string, options data.Options) *Reader {
	return &Reader{name: name, options: options, lines: limit.NewLines(r, bufio.ScanLines), checkMemory: limit.Of(r).Watch()}
}

// Next returns up to so many rows as a sparse table, which has the features up to its own
// highest. There is always a first chunk, and after the last the error is io.EOF.
func (r *Reader) Next(rows int) (*data.Table, error) {
	s, err := r.parse(max(1, rows))
	switch {
	case err != nil:
		return nil, err
	case needsCells(r.options):
		return nil, fmt.Errorf("%s: rows that are read in chunks stay sparse, so no feature can be given a type or "+
			"missing values, and one is dropped by its name, such as x3", r.name)
	case r.begun && len(s.rows) == 0:
		return nil, io.EOF
	}
	r.begun = true
	return s.labelled(r.name, r.options, s.span(), nil)
}

// parse reads up to so many rows.
func (r *Reader) parse(rows int) (*sparse, error) {
	s := new(sparse)
	for len(s.rows) < rows && r.lines.Scan() {
		r.line++
		err := s.addRow(r.line, signature.LIBSVMWords(r.lines.Text()))
		if err == nil && len(s.rows)%1024 == 1023 && rows == math.MaxInt {
			err = r.checkMemory()
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", r.name, r.line, err)
		}
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s:%d: the line is past the limit of 64 MiB", r.name, r.line+1)
	}
	if r.lines.Err() != nil {
		return nil, fmt.Errorf("%s:%d: %w", r.name, r.line+1, r.lines.Err())
	}
	return s, nil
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
	if index > tabular.MaxSparseWidth {
		return fmt.Errorf("feature %d is past the limit of 100,000,000; number the features in use from 1", index)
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
	first, last := int32(s.span().First), int32(s.span().end()-1)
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
	return features, s.mismatches(features[0] == 0, func(index int32) bool {
		_, known := slices.BinarySearch(features, index)
		return known
	})
}

// mismatches returns the notices on a file whose features are not those that a model knows.
func (s *sparse) mismatches(modelUsesZero bool, known func(index int32) bool) (notices []string) {
	var others []int32
	for _, index := range s.indices {
		if !known(index) {
			others = append(others, index)
		}
	}
	slices.Sort(others)
	if others = slices.Compact(others); len(others) > 0 {
		notice := fmt.Sprintf("features that the model does not use are ignored: %d in all, starting with %d", len(others), others[0])
		if others[0] == 0 {
			notice += "; if this file counts from 0 and the training file from 1, every feature is shifted and the predictions are wrong"
		}
		notices = []string{notice}
	}
	if modelUsesZero && s.span().First == 1 && len(s.indices) > 0 {
		notices = append(notices, "no row has feature 0, which the model uses; "+
			"if this file counts from 1 and the training file from 0, every feature is shifted and the predictions are wrong")
	}
	return notices
}

// indicesOf returns 1 and 3 for the names x3 and x1.
func indicesOf(names []string) (indices []int32) {
	for _, name := range names {
		if index, ok := tabular.FeatureNumber(name); ok {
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
		names[column], columns[index] = tabular.FeatureName(int(index)), column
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
