package infer

import (
	"regexp"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

// byLayout reads a column as dates in the layout that the user gave. It tries only the
// first cells; reading the column finds a later one that does not fit.
func (t *Table) byLayout(column int) Column {
	format, err := t.Settle(column, notation.Format{Kind: notation.KindDate})
	c, parser := t.described(column, format, err, nil), notation.NewParser(format)
	cells := t.Stats(column).with(0, noValue|missingAsPoint).examples()
	if at := slices.IndexFunc(cells, func(e Example) bool { return parser.Text(e.Text) == notation.Bad }); at >= 0 {
		c.Err = t.Unreadable(column, cells[at], format, "")
	}
	return c
}

func (t *Table) adviseLayout(m *message.Message, column int) *message.Message {
	return m.Advise("give the layout of its dates with %v, in the notation of strftime, such as %%d.%%m.%%Y %%H:%%M",
		message.DateLayout.To(t.Argument(column), "LAYOUT"))
}

// A year at one end of a short text that has another number, or a time of day after one.
var datelike = regexp.MustCompile(`^(19|20)\d\d\D{1,12}\d\d?(\D|$)|(^|\D)\d{1,3}\D{1,14}(19|20)\d\d(\D|$)|\d.*\D\d\d?:\d\d`)

// unreadDatesNotice is for a column of text in which every cell looks like a date.
func (t *Table) unreadDatesNotice(column int) *message.Message {
	const longest = 48
	cells := t.Stats(column).with(0, noValue).examples()
	isOther := func(e Example) bool { return len(e.Text) > longest || !datelike.MatchString(e.Text) }
	if len(cells) < enoughToJudge || slices.ContainsFunc(cells, isOther) {
		return nil
	}
	return t.adviseLayout(message.New("%s holds %s, which is no spelling of a date that is known", t.Label(column),
		message.Quote(cells[0].Text)), column)
}

func (t *Table) shortMonthsNotice(column int) *message.Message {
	dates := t.Stats(column).with(date, 0).examples()
	if dates == nil || !notation.IsShortMonth(dates[0].Text) || dates[0].Text[3] != '-' {
		return nil
	}
	return message.New("%s is read as a month and a year in cells such as %s", t.Label(column), message.Quote(dates[0].Text)).
		Advise("if it is a month and a day, pass %v", message.DateLayout.To(t.Argument(column), "%b-%d"))
}
