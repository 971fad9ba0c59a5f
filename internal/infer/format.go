package infer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// Settle completes the format that a column had in training, which may be only a kind,
// with this table's decimal mark or order of day and month. If the cells leave those
// open, the error says so, and the format is the likelier one.
func (t *Table) Settle(column int, trained notation.Format) (format notation.Format, err error) {
	format = trained
	if t.Earlier != nil && t.Earlier[column].ShownKind() == trained.ShownKind() { // the file's own rows outrank training
		format = t.Earlier[column]
		format.Grouped = format.Grouped || trained.Grouped && trained.Decimal == format.Decimal
		format.Unit, format.Layout = trained.Unit, trained.Layout
	}
	if format.Kind == notation.KindDate {
		format.Layout = cmp.Or(t.Given[column].Layout, format.Layout)
	}
	format.Missing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(trained.Missing, t.Options.Missing))))
	switch {
	case format.Layout != "" || format.Clock != "" || format.Kind == notation.KindFlag:
	case format.Kind == notation.KindDate:
		between := t.Stats(column).dateSeparator()
		format.Dates, err = t.dateOrder(column, orderWith(format, between))
		format.Between = cmp.Or(between, format.Between)
	default:
		format.Decimal, format.Grouped, err = t.decimalMark(column, format)
	}
	return format, err
}

// marks counts a column's numbers by the decimal mark that they need.
type marks struct {
	point, comma             int // 1.5 and 1,234.5; 1,5 and 1.234,5
	eitherPoint, eitherComma int // 1.234; 1,234
}

func (s *Stats) marks() marks {
	return marks{
		point: s.count(asPoint, asComma), comma: s.count(asComma, asPoint),
		eitherPoint: s.count(ambiguous, hasComma), eitherComma: s.count(ambiguous|hasComma, 0),
	}
}

func (t *Table) countCommaLead() (lead int) {
	for column := range t.columns {
		if months, _ := t.holdsMonths(column); !months {
			m := t.Stats(column).marks()
			lead += m.comma - m.point
		}
	}
	return lead
}

// decimalMark settles a column's decimal mark: by the option, by cells that
// allow one reading only, by the training file, or by the other columns. A mark
// is never taken to group thousands on the word of other columns alone.
func (t *Table) decimalMark(column int, trained notation.Format) (mark notation.Decimal, grouped bool, err error) {
	const point, comma = notation.Point, notation.Comma
	s := t.Stats(column)
	m := s.marks()
	switch {
	case t.Options.Decimal != "":
		mark = t.Options.Decimal
	case m.comma > m.point:
		mark = comma
	case m.point > 0:
		mark = point
	case m.eitherComma+m.eitherPoint == 0:
		return trained.Decimal, false, nil
	case trained.Decimal == comma && t.commaLead() < 0, trained.Decimal == point && t.commaLead() > 0:
		return point, false, t.eitherMark(column) // the file is not saved as the training file was
	case trained.Grouped:
		mark = cmp.Or(trained.Decimal, point)
	case m.eitherPoint == 0 && (trained.Decimal == comma || t.commaLead() > 0):
		mark = comma
	case m.eitherComma == 0 && (trained.Decimal == point || t.commaLead() < 0):
		mark = point
	case m.eitherComma == 0 && trained.Decimal == "" && t.commaLead() == 0 && !t.mayGroupByPoints(column):
		mark = point
	default:
		return point, false, t.eitherMark(column)
	}
	grouped = s.count(asPoint|hasComma, asComma)+s.count(asComma|hasPoint, asPoint) > 0
	return mark, grouped || mark == point && m.eitherComma > 0 || mark == comma && m.eitherPoint > 0, nil
}

func (t *Table) eitherMark(column int) error {
	first := t.Stats(column).with(ambiguous, 0).examples()[0]
	spell := func(mark notation.Decimal) string {
		parser := notation.NewParser(notation.Format{Decimal: mark, Unit: t.Stats(column).Units.First})
		return notation.FormatNumber(parser.Text(first.Text))
	}
	return message.New("%s holds %s, which could be %s or %s",
		t.Label(column), message.Quote(first.Text), spell(notation.Point), spell(notation.Comma)).At(first.Place).
		Advise("pass %v or %v", message.Decimal.To(notation.Point), message.Decimal.To(notation.Comma))
}

// mayGroupByPoints reports whether a column such as 1.983, 925 or its file shows signs
// of points that group thousands.
func (t *Table) mayGroupByPoints(column int) bool {
	possible, signs := t.signsOfGrouping(column)
	return possible && (signs || t.Semicolons || t.dottedDates())
}

// signsOfGrouping looks at a column alone. A bare 1983 rules grouping out. A
// bare 925 beside 1.983 is a sign of it, as is a currency that goes with it.
func (t *Table) signsOfGrouping(column int) (possible, signs bool) {
	s := t.Stats(column)
	leastPointed, mostBare := math.Inf(1), 0.0
	for _, g := range s.with(asPoint|hasPoint, 0) {
		leastPointed = min(leastPointed, math.Sqrt(g.Least))
	}
	for _, g := range s.with(asPoint, hasPoint|missingAsPoint) {
		mostBare = max(mostBare, -g.Min, g.Max)
	}
	signs = strings.Contains(t.ColumnName(column), "€") || s.count(euroLike, 0) > 0
	return mostBare < 1000, signs || mostBare >= 100 && mostBare > leastPointed
}

// hasDottedDates reports whether a column starts with dates such as 31.01.2024.
func (t *Table) hasDottedDates() bool {
	const looked = 5
	isDotted := func(e Example) bool { return strings.Count(e.Text, ".") >= 2 && notation.IsDate(e.Text) }
	for column := range t.columns {
		texts := t.Stats(column).with(0, plain).examples()
		if slices.ContainsFunc(texts[:min(len(texts), looked)], isDotted) {
			return true
		}
	}
	return false
}

// thousandsNotice is for a column whose signs of grouping were outweighed.
func (t *Table) thousandsNotice(column int) *message.Message {
	if m := t.Stats(column).marks(); t.Options.Decimal != "" || m.eitherPoint == 0 || m.point+m.comma > 0 {
		return nil
	}
	if possible, signs := t.signsOfGrouping(column); !possible || !signs {
		return nil
	}
	return message.New("the points in %s are read as decimal points, like those of other columns", t.Label(column)).
		Advise("if they mark thousands, remove them").Advise("pass %v to confirm", message.Decimal.To(notation.Point))
}

// Percentages names the model's columns that hold 12%, which the training
// file may have written as 12 as well as 0.12.
func (t *Table) Percentages() (notices []*message.Message) {
	var expected []int
	if names := t.Options.Expect.Names; names != nil && t.Names != nil {
		expected = MatchNames(names, t.Names)
	}
	for column := range t.columns {
		if (expected == nil || expected[column] >= 0) && t.Stats(column).count(percent, 0) > 0 {
			notices = append(notices, message.New("%s holds percentages: as a number, 12%% is 0.12", t.Label(column)).
				Advise("if training had 12 for it, remove the signs"))
		}
	}
	return notices
}

// dateSeparator returns what follows the first field in dates that need an order, or "".
func (s *Stats) dateSeparator() string {
	for _, e := range s.with(date, needsNoOrder).examples() {
		if at := strings.IndexAny(e.Text, "/.-"); at == 1 || at == 2 {
			return e.Text[at : at+1]
		}
	}
	return ""
}

// orderWith returns a format's order for dates with that separator. Dates that are
// spelled another way come from elsewhere, so they must settle their own order,
// except that points go with the day first everywhere.
func orderWith(f notation.Format, between string) notation.DateOrder {
	if between == "" || f.Between == "" || between == f.Between || between == "." && f.Dates == notation.DayFirst {
		return f.Dates
	}
	return ""
}

// dateOrder settles a column's order of day and month: by the option, by the training
// file, or as the one order that fits the most cells. It is "" if no cell needs one.
func (t *Table) dateOrder(column int, trained notation.DateOrder) (notation.DateOrder, error) {
	if order := cmp.Or(t.Options.Dates, trained); order != "" {
		return order, nil
	}
	s := t.Stats(column)
	days, months := s.count(dayFirst, needsNoOrder), s.count(monthFirst, needsNoOrder)
	open := slices.Concat(s.with(orderMatters, 0).examples(), s.with(dayFirst|monthFirst, needsNoOrder).examples())
	switch {
	case s.count(yearFirst, needsNoOrder) > max(days, months):
		return notation.YearFirst, nil
	case months > days:
		return notation.MonthFirst, nil
	case days == 0:
		return "", nil
	case days > months || len(open) == 0:
		return notation.DayFirst, nil
	}
	return notation.DayFirst, message.New("%s holds %s, and no row tells its day from its month",
		t.Label(column), message.Quote(open[0].Text)).At(open[0].Place).
		Advise("pass %v, %v%v", message.Dates.To(notation.DayFirst), message.Dates.To(notation.MonthFirst),
			t.orCategories(column))
}

func (o *Outline) orCategories(column int) message.Phrase {
	return message.Optional(" or %v", message.Type.To(o.Argument(column), notation.KindCategory))
}
