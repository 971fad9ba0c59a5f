package libsvm

import (
	"iter"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/tabular"
)

// A span is some consecutive features.
type span tabular.FeatureRange

func (r span) end() int { return r.First + r.Count }

func (r span) has(index int32) bool { return int(index) >= r.First && int(index) < r.end() }

// span returns the features from 1, or from 0 if a row has that, up to the highest.
func (s *sparse) span() span {
	if len(s.indices) == 0 {
		return span{First: 1}
	}
	first := int(min(slices.Min(s.indices), 1))
	count := int(slices.Max(s.indices)) + 1 - first
	return span{First: first, Count: count, MostlyZero: tabular.MostlyZero(len(s.rows), count, len(s.values))}
}

// needsCells reports whether an option is about the features' own cells, which only a dense table has.
func needsCells(options data.Options) bool {
	byPosition := slices.ContainsFunc(options.Drop, func(name string) bool {
		_, isFeature := tabular.FeatureNumber(name)
		return !isFeature && name != Label
	})
	_, typesLabel := options.Types[Label]
	return byPosition || len(options.Missing) > 0 || len(options.Types) > 1 || len(options.Types) == 1 && !typesLabel
}

func (s *sparse) staysSparse(options data.Options) bool {
	if options.Expect != nil {
		return options.Expect.Sparse && !needsCells(options)
	}
	return s.span().MostlyZero && !needsCells(options)
}

// sparseTable returns a whole file, with a model's features if it is read for one.
func (s *sparse) sparseTable(name string, options data.Options) (*data.Table, error) {
	features, expect := s.span(), options.Expect
	if expect == nil {
		return s.labelled(name, options, features, nil)
	}
	named := indicesOf(expect.Names)
	if features.Count, features.MostlyZero = expect.Inputs, true; named != nil {
		features.First = int(named[0])
	}
	notices := s.mismatches(features.First == 0, features.has)
	if named == nil && features.First == 1 && len(s.indices) > 0 {
		notices = append(notices, "no row has feature 0, so feature 1 is taken as the model's first column; "+
			"if this file counts from 0, every feature is shifted and the predictions are wrong")
	}
	return s.labelled(name, options, features, notices)
}

// labelled returns the rows as a sparse table with some features.
func (s *sparse) labelled(name string, options data.Options, features span, notices []string) (*data.Table, error) {
	builder := tabular.NewBuilder(name, infer.Options{Expect: options.Expect, Types: options.Types, Decimal: options.Decimal})
	builder.Note(notices...)
	if err := builder.SetNames([]string{Label}); err != nil {
		return nil, err
	}
	for _, row := range s.rows {
		if err := builder.Add(row.line, []tabular.Cell{row.label}); err != nil {
			return nil, err
		}
	}
	labels, err := builder.Table()
	if err != nil {
		return nil, err
	}
	matrix, err := tabular.NewSparse(len(s.rows), s.span().end(), s.entriesLess(indicesOf(options.Drop)))
	if err != nil {
		return nil, err
	}
	return (*data.Table)(matrix.Labelled(labels, tabular.FeatureRange(features))), nil
}

// entriesLess yields all entries but those of some features, which are sorted.
func (s *sparse) entriesLess(dropped []int32) iter.Seq[tabular.Entry] {
	return func(yield func(tabular.Entry) bool) {
		k := 0
		for i, row := range s.rows {
			for ; k < row.end; k++ {
				_, isDropped := slices.BinarySearch(dropped, s.indices[k])
				if !isDropped && !yield(tabular.Entry{Row: i, Column: int(s.indices[k]), Value: s.values[k]}) {
					return
				}
			}
		}
	}
}
