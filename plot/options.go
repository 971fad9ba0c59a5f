package plot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// An Option changes a picture. Pictures ignore the options that do not concern them.
type Option func(*settings)

type settings struct {
	title         string
	height, width int
	columnMajor   *bool
	classNames    map[string]string
	modelNames    []string
	seed          uint64
}

func configure(title string, options []Option) *settings {
	s := &settings{title: title}
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	return s
}

// Title replaces a picture's own title, unless text is empty.
func Title(text string) Option {
	return func(s *settings) { s.title = cmp.Or(text, s.title) }
}

// ImageSize says that each row is an image of that many pixels. Without it the
// size is the one that the data or the model records; failing that, 64 or more
// numbers that make a square are taken as one.
func ImageSize(height, width int) Option {
	return func(s *settings) { s.height, s.width = height, width }
}

// ColumnMajor says whether images are stored column by column, as MATLAB does,
// or row by row. Use it if they come out mirrored and on their side.
func ColumnMajor(byColumn bool) Option {
	return func(s *settings) { s.columnMajor = &byColumn }
}

// ClassNames shows classes under other names, such as "10" as "0". Their order
// and their colours stay the same. A key that is not a class is an error.
func ClassNames(shown map[string]string) Option {
	return func(s *settings) { s.classNames = shown }
}

// ModelNames names the models of a [Curve], in order.
func ModelNames(names ...string) Option {
	return func(s *settings) { s.modelNames = names }
}

// Seed chooses the rows where there are more than a picture can show.
func Seed(seed uint64) Option {
	return func(s *settings) { s.seed = seed }
}

// shown returns the names under which classes are shown.
func (s *settings) shown(classes []string) ([]string, error) {
	names := slices.Clone(classes)
	for _, class := range slices.Sorted(maps.Keys(s.classNames)) {
		i := slices.Index(classes, class)
		if i < 0 {
			return nil, fmt.Errorf("there is no class %q to show as %q; the classes begin %q", class, s.classNames[class], classes[:min(len(classes), 12)])
		}
		names[i] = s.classNames[class]
	}
	return names, nil
}
