package infer

import (
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Unreadable returns the error for a cell that has no value under a format, with a guess
// at the reason. among counts the good cells, or is "" if the format is a model's.
func (t *Table) Unreadable(column int, cell Example, format notation.Format, among string) error {
	what := ", which is not a " + string(format.ShownKind())
	switch {
	case among != "":
		what = " among " + among
	case format.Kind == notation.KindFlag:
		what = ", which is not 0 or 1"
	case format.Unit != "":
		what += " with the unit " + message.Quote(format.Unit)
	}
	m := message.New("%s holds %s%s", t.Label(column), message.Quote(cell.Text), what).At(cell.Place)
	s, missing := t.Stats(column), message.Missing.To(cell.Text)
	numbers, dates := format.ShownKind() == notation.KindNumber, format.Kind == notation.KindDate
	switch {
	case format.Layout != "":
		return t.Mend(m, "it does not fit the layout "+message.Quote(format.Layout)+"; ", "give another with %v",
			message.DateLayout)
	case format.Clock != "" && notation.IsNumber(cell.Text):
		return t.Mend(m, "a time is written as 01:30:00 or 90s; ", "pass %v", missing)
	case dates && s.count(date, 0) == 0 && s.filled() > 0 && t.Options.Expect == nil:
		return t.adviseLayout(m, column)
	case numbers && notation.IsNumber(cell.Text) && among != "" && s.mixesMarks():
		return m.Advise("its decimal mark is not that of the others; write the whole column with one mark")
	case numbers && notation.IsNumber(cell.Text):
		return t.Mend(m, "its decimal mark is not that of the others; ",
			"pass %v or %v", message.Decimal.To(notation.Point), message.Decimal.To(notation.Comma))
	case dates && notation.IsDate(cell.Text):
		return t.Mend(m, "its day and month are in another order; ", "pass %v, mdy or ymd",
			message.Dates.To(notation.DayFirst))
	case !dates && s.isTicked():
		return m.Advise("if it marks a label, write 1 in the marked cells and 0 in the blank ones")
	case numbers && t.Options.Expect == nil && s.Rows() >= enoughToJudge && s.count(number, 0) == 0:
		return m.Advise("no cell of the column is a number, so write it as numbers, or use it as categories")
	}
	return t.adviseOnStrayCell(m, column, cell, format, among)
}

// adviseOnStrayCell is for a cell whose column shows no general cause.
func (t *Table) adviseOnStrayCell(m *message.Message, column int, cell Example, format notation.Format, among string) error {
	missing := message.Missing.To(cell.Text)
	numbers, dates := format.ShownKind() == notation.KindNumber, format.Kind == notation.KindDate
	switch {
	case among == "" && dates && notation.IsNumber(cell.Text):
		const serial = "if it is a spreadsheet's serial number or a Unix time, write the column as dates, "
		return t.Mend(m, serial+"such as 2024-01-31; otherwise ", "pass %v", missing)
	case among == "" && numbers && (notation.IsDate(cell.Text) || notation.IsFlag(cell.Text)):
		return m.Advise("write the column as numbers, as it was in training")
	case among != "" && cell.Row == 0 && t.Names == nil:
		return t.Mend(m, "", "pass %v%v", missing,
			message.Optional(", or %v if this line is the header", message.Header.To(HeaderYes)))
	case among != "" && numbers && len(t.Stats(column).words()) > fewWords:
		return m.Advise("so do other cells; write a number alone in each%v", t.orCategories(column))
	case among != "" && !notation.IsInfinity(cell.Text):
		return t.Mend(m, "", "pass %v%v", missing, t.orCategories(column))
	}
	return t.Mend(m, "", "pass %v", missing)
}

// Mend advises, after some opening words, to fix a bad cell, or else to give a setting.
// A record is read under no settings, so it gets other advice.
func (o *Outline) Mend(m *message.Message, opening, otherwise string, args ...any) error {
	if o.Records {
		return m.Advise("%sfix the value, or give nil if it is not known", opening)
	}
	return m.Advise("%sfix the cell", opening).Advise(otherwise, args...)
}

// mixesMarks reports whether neither decimal mark reads all of a column's numbers.
func (s *Stats) mixesMarks() bool {
	return s.count(number, asPoint) > 0 && s.count(number, asComma) > 0
}

// isTicked reports whether a column holds ticks, and otherwise only blanks.
func (s *Stats) isTicked() bool {
	isOther := func(e Example) bool { return !slices.Contains([]string{"", "x", "X", "×", "✓", "✔"}, e.Text) }
	cells := s.with(0, 0).examples()
	return len(cells) > 1 && !slices.ContainsFunc(cells, isOther)
}
