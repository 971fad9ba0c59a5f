package tabular

import (
	"iter"
	"slices"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
)

// Gather returns a table of rows from any number of files that have t's columns. It is
// read by t's options, and its messages give each row's own place. The cells are not kept.
func (t *Table) Gather(name string, rows iter.Seq2[message.Place, []Cell]) (*Table, error) {
	b := NewBuilder(name, t.outline.Options)
	b.Normalize, b.Semicolons, b.namesGiven = t.normalize, t.outline.Semicolons, true
	var header []string
	if t.Named() {
		header = t.Names()
	}
	for i := range header {
		if t.outline.Given[t.sourceColumn(i)].Header.Unnamed {
			header[i] = ""
		}
	}
	if err := b.begin(0, header, t.Width()); err != nil {
		return nil, err
	}
	for i := range t.Width() {
		if t.array == nil {
			b.next.outline.Given[i].Header = t.outline.Given[t.sourceColumn(i)].Header
		}
	}
	for place, cells := range rows {
		if b.file = place.File; b.file == name {
			b.file = ""
		}
		if err := b.Add(max(place.Line, place.Row), cells); err != nil {
			return nil, err
		}
	}
	return b.Table()
}

// Copy returns a view's rows as a table of their own, which has no notices.
func (t *Table) Copy() (*Table, error) { return t.Gather(t.Name(), rowsOf(t)) }

// rowsOf yields the rows of tables that are equally wide. It reuses the cells.
func rowsOf(tables ...*Table) iter.Seq2[message.Place, []Cell] {
	return func(yield func(message.Place, []Cell) bool) {
		cells := make([]Cell, tables[0].Width())
		for _, t := range tables {
			for row := range t.Rows() {
				for column := range cells {
					cells[column] = t.Cell(row, column)
				}
				if !yield(t.Place(row), cells) {
					return
				}
			}
		}
	}
}

// Without returns a view of the rows that are not unwanted.
func (t *Table) Without(unwanted func(row int) bool) *Table {
	return t.Subset(slices.DeleteFunc(EvenRows(t.Rows(), t.Rows()), unwanted))
}

// WithoutTotals returns the table stored anew without its rows of totals, so that they sway
// no guess, or else the table itself. first is the number of its first row among those of totals.
func (t *Table) WithoutTotals(totals infer.Totals, first int64) (*Table, error) {
	if !totals.HasAny(first, first+int64(t.Rows())) {
		return t, nil
	}
	rest, err := t.Without(func(row int) bool { return totals.Has(first + int64(row)) }).Copy()
	if err == nil {
		rest.notes, rest.fromText = t.Notes(), t.fromText
	}
	return rest, err
}

// passOverTotals returns a view without the totals that a whole file for a model has kept.
func (t *Table) passOverTotals() *Table {
	if t.zero() || t.rows != nil || t.totals.Proven == nil {
		return t
	}
	view := t.Without(func(row int) bool { return t.totals.Has(int64(row)) })
	return view.with(func(s *source) { s.notes.Totals.Proven = s.totals.Proven })
}
