package tabular

import (
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// This file makes the tables of several files into parts of one.

// Headings are a table's column names, and what its file says of each column.
type Headings struct {
	Names   []string // nil if it has no header
	Headers []infer.ColumnHeader
}

// Headings returns those of a table that has all its file's columns.
func (t *Table) Headings() (h Headings) {
	if t.outline.Names != nil {
		h.Names = t.Names()
	}
	for _, given := range t.outline.Given {
		h.Headers = append(h.Headers, given.Header)
	}
	return h
}

// Equal reports whether two tables' columns are alike, and in the same order.
func (h Headings) Equal(other Headings) bool {
	return slices.Equal(h.Names, other.Names) && slices.Equal(h.Headers, other.Headers)
}

// Under returns a table with its columns ordered, named and typed as those of another file.
// If it has other columns than those, it is returned as it is.
func (t *Table) Under(h Headings) (*Table, error) {
	if t.array != nil || t.columns != nil || !t.Named() || len(h.Names) != t.width || h.Equal(t.Headings()) {
		return t, nil
	}
	order := t.Match(h.Names)
	if slices.Contains(order, -1) {
		return t, nil
	}
	return t.rearranged(order, h, t.outline.Options, nil)
}

// WithFolders returns a table with a further column for each key=value folder that its file lies
// in, unless it has one of that name. The options replace its own, and may name these columns.
func (t *Table) WithFolders(keys, values []string, options infer.Options) (*Table, error) {
	h, added := t.Headings(), []string(nil)
	for i, at := range t.Match(keys) {
		if at >= 0 {
			continue
		}
		h.Headers, added = append(h.Headers, infer.ColumnHeader{FromPath: true}), append(added, values[i])
		if t.Named() {
			h.Names = append(h.Names, t.normal(keys[i]))
		}
	}
	return t.rearranged(EvenRows(t.width, t.width), h, options, added)
}

// rearranged returns a table of some of t's columns, and then of constant ones. The cells are shared.
func (t *Table) rearranged(order []int, h Headings, options infer.Options, constants []string) (*Table, error) {
	s := *t.source
	s.width = len(order) + len(constants)
	s.stored, s.outline.Given = make([]column, s.width), make([]infer.Given, s.width)
	s.outline.Names, s.outline.Options, s.outline.Earlier = h.Names, options, nil
	for i := range s.stored {
		c := &s.stored[i]
		if s.outline.Given[i].Header = h.Headers[i]; i >= len(order) {
			c.fill(constants[i-len(order)], s.height, s.classifier)
			continue
		}
		from := &t.stored[order[i]]
		c.blocks, c.shift, c.verbatim, c.texts, c.plain = from.blocks, from.shift, from.verbatim, from.texts, from.plain
	}
	if _, err := s.applyOptions(); err != nil {
		return nil, err
	}
	s.guessAnew()
	return &Table{source: &s, rows: t.rows}, nil
}

// fill gives an empty column the same cell on every row.
func (c *column) fill(text string, rows int, classifier *infer.Classifier) {
	c.shift = blockShift(1)
	cell := []byte(text)
	for ; rows > 0; rows -= 1 << c.shift {
		b := block{wide: make([]float64, min(rows, 1<<c.shift))}
		forms := make([]notation.Form, len(b.wide))
		for i := range forms {
			b.wide[i], forms[i] = c.fromText(cell)
		}
		c.plain.AddPlain(classifier, b.wide, forms, len(c.blocks)<<c.shift)
		b.form = forms[0]
		c.blocks = append(c.blocks, b)
	}
}

// SameColumns returns an error unless a file's names, as Under left them, are those of the first file.
func SameColumns(file string, names []string, first string, firstNames []string) error {
	if slices.Equal(names, firstNames) {
		return nil
	}
	m := message.New("there are %d columns, but %s begins with %d", len(names), first, len(firstNames))
	if at := slices.Index(infer.MatchNames(names, firstNames), -1); at >= 0 {
		m = message.New("%s is missing, which %s has", message.Column(firstNames[at]), first)
	}
	return m.In(file).Advise("files that are read together need the same columns")
}

// Join returns the rows of several files' tables as one.
func Join(name string, parts []*Table) (joined *Table, err error) {
	var notices []*message.Message
	first := parts[0]
	for i, part := range parts {
		notices = append(notices, message.Without(part.Notices(), notices)...)
		if parts[i], err = part.Under(first.Headings()); err != nil {
			return nil, err
		}
		if err := SameColumns(part.Name(), parts[i].Names(), first.Name(), first.Names()); err != nil {
			return nil, err
		}
	}
	if joined, err = first.Gather(name, rowsOf(parts...)); err != nil {
		return nil, err
	}
	return joined.WithNotices(notices...), nil
}
