package infer

import (
	"regexp"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/plaintext"
)

const (
	enoughToJudge  = 10 // in fewer rows, distinct values are no sign of an id or of free text
	manyCategories = 64
	commonRows     = 5
	freeTextWords  = 4 // in a cell, on average
)

var (
	idName = regexp.MustCompile(`(?i:(^|[^\pL])(id|uuid|guid|key|index|idx|rowid|rownames?)$|` +
		`^id[^\pL]|^(row|no|nr|#)\.?$)|\p{Ll}(Id|ID)$`)
	// Unlike an id, an index or a key that repeats may well be a quantity: an air quality index.
	namesThings = regexp.MustCompile(`(?i:(^|[^\pL])id$|^id[^\pL]|^(zip|post(al)?)[^\pL]?code$|^zip$)|\p{Ll}(Id|ID)$`)
	indexName   = regexp.MustCompile(`^(Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1)$`)
)

// whyLeftOut returns nil for a column that is worth training on.
func (t *Table) whyLeftOut(column int, c Column) *message.Message {
	if t.Given[column].Drop {
		return message.New("by %v", message.Drop)
	}
	if t.Given[column].Use {
		return nil
	}
	return t.whyUseless(column, c)
}

// NeedsUse reports whether a column is used only because the options say so.
func (t *Table) NeedsUse(column int) bool {
	return t.Given[column].Use && t.whyUseless(column, t.Kind(column)) != nil
}

func (t *Table) whyUseless(column int, c Column) *message.Message {
	given, rows, why := t.Given[column], t.Stats(column).Rows(), ""
	switch {
	case rows < 2:
	case c.Missing == rows:
		why = "empty"
	case t.isIndex(column, c):
		why = "an unnamed index"
	case c.Format.Kind == notation.KindCategory:
		why = t.whyNotCategories(column, c)
	case c.Err == nil && c.Missing == 0 && given.Kind == "":
		why = t.whyNotValues(column, c)
	}
	if why == "" {
		return nil
	}
	return message.New("%s", why)
}

func (t *Table) isIndex(column int, c Column) bool {
	return t.Given[column].Header.Unnamed && column == 0 || indexName.MatchString(c.Name)
}

func (t *Table) whyNotValues(column int, c Column) string {
	// The x = 1, 2, 3, … of a table with one input is no id, nor that of a short one
	// with two, as people type by hand.
	const typedRows = 30
	s := t.Stats(column)
	rows, width := s.Rows(), len(t.columns)
	roomForAnID := rows >= enoughToJudge && width != 2 && (width != 3 || rows >= typedRows)
	switch low, high := s.with(0, 0).span(c.Format.Decimal); {
	case low == high:
		return "constant"
	case c.Format.Kind == notation.KindDate || c.Format.Clock != "" || s.census(c.Format).fractions:
	case roomForAnID && !s.Skips && (low == 0 || low == 1) && high-low+1 == float64(rows):
		return "an id: it counts the rows"
	case idName.MatchString(c.Name) && rows > 2 && !t.evidence.Distinct(column).Repeats:
		return "an id: named like one, and different on every row"
	}
	return ""
}

func (t *Table) whyNotCategories(column int, c Column) string {
	s, d := t.Stats(column), t.evidence.Distinct(column)
	distinct, words := d.estimate()
	switch filled := s.Rows() - c.Missing; {
	case distinct == 1:
		return "constant"
	case t.Given[column].Kind != "":
	case filled >= enoughToJudge && 2*distinct > filled && words >= freeTextWords*distinct:
		return "free text"
	case !d.Repeats && (s.Rows() >= enoughToJudge || s.Rows() > 2 && idName.MatchString(c.Name)):
		return "an id: different on every row"
	case distinct > manyCategories && s.count(plain, 0) == 0 && !d.Common:
		return "many categories, none of them common"
	}
	return ""
}

// Notices says which of some columns are left out or unexpectedly typed.
func (t *Table) Notices(columns []int) (notices []*message.Message) {
	var reasons []string
	leftOut := make(map[string][]int)
	for _, column := range columns {
		if t.Given[column].Drop {
			continue
		}
		c := t.Column(column)
		if c.notice != nil && (c.Used || !idName.MatchString(c.Name)) {
			notices = append(notices, c.notice)
		}
		if c.Used || c.Optional {
			continue
		}
		why := c.Why.Error()
		if leftOut[why] == nil {
			reasons = append(reasons, why)
		}
		leftOut[why] = append(leftOut[why], column)
	}
	for _, why := range reasons {
		notices = append(notices, t.leftOutNotice(leftOut[why], why))
	}
	return notices
}

func (t *Table) leftOutNotice(columns []int, why string) *message.Message {
	if only := columns[0]; len(columns) == 1 {
		return message.New("left out %s (%s)", t.Label(only), why).
			Advise("%v keeps it", message.Use.To(t.Argument(only)))
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = t.ColumnName(column)
	}
	return message.New("left out %s (%s): %s", plaintext.Counted(len(names), "column"), why, message.QuoteList(names)).
		Advise("%v keeps one", message.Use.To(message.AnyColumn))
}
