package tabular

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
)

// countMarks adds the dictionary's numbers to those counted while reading.
func (c *cells) countMarks() (m marks, grouped bool) {
	m = c.marks
	for i, count := range c.texts.counts {
		entry := c.texts.entry(i)
		if count == 0 || !bytes.ContainsAny(entry, ".,") {
			continue
		}
		text := c.entry(i)
		asPoint, point := parseNumber(text, Point)
		asComma, comma := parseNumber(text, Comma)
		switch {
		case point && comma && asPoint != asComma:
			m.count(strings.Contains(text, ","), true, int(count))
		case point != comma:
			m.count(comma, false, int(count))
			grouped = grouped || comma && strings.Contains(text, ".") || point && strings.Contains(text, ",")
		}
	}
	return m, grouped
}

func (s *source) countCommaLead() (lead int) {
	for i := range s.stored {
		if months, _ := s.holdsMonths(i); months {
			continue
		}
		m, _ := s.stored[i].countMarks()
		lead += m.comma - m.point
	}
	return lead
}

// decimalMark settles a column's decimal mark: by the option, by cells that
// allow one reading only, by the training file, or by the other columns. A mark
// is never taken to group thousands on the word of other columns alone.
func (s *source) decimalMark(column int, trained Format) (mark Decimal, grouped bool, err error) {
	m, grouped := s.stored[column].countMarks()
	switch {
	case s.options.Decimal != "":
		mark = s.options.Decimal
	case m.comma > m.point:
		mark = Comma
	case m.point > 0:
		mark = Point
	case m.eitherComma+m.eitherPoint == 0:
		return trained.Decimal, false, nil
	case trained.Decimal == Comma && s.commaLead() < 0, trained.Decimal == Point && s.commaLead() > 0:
		return Point, false, s.eitherMark(column) // the file is not saved as the training file was
	case trained.Grouped:
		mark = cmp.Or(trained.Decimal, Point)
	case m.eitherPoint == 0 && (trained.Decimal == Comma || s.commaLead() > 0):
		mark = Comma
	case m.eitherComma == 0 && trained.Decimal == "" && s.mayGroupByPoints(column):
		return Point, false, s.eitherMark(column)
	case m.eitherComma == 0 && (trained.Decimal == Point || s.commaLead() < 0 || trained.Decimal == "" && s.commaLead() == 0):
		mark = Point
	default:
		return Point, false, s.eitherMark(column)
	}
	return mark, grouped || mark == Point && m.eitherComma > 0 || mark == Comma && m.eitherPoint > 0, nil
}

func (s *source) eitherMark(column int) error {
	for row := range s.height {
		text := strings.TrimSpace(s.stored[column].text(row))
		asPoint, point := parseNumber(text, Point)
		if asComma, comma := parseNumber(text, Comma); point && comma && asPoint != asComma {
			return fmt.Errorf("%s: %s holds %s, which could be %s or %s; pass --decimal point or --decimal comma",
				s.place(row), s.label(column), quote(text), formatNumber(asPoint), formatNumber(asComma))
		}
	}
	return nil
}

// notePercentages names the model's columns that hold 12%, which the training
// file may have written as 12 as well as 0.12.
func (s *source) notePercentages() {
	names := s.options.Expect.Names
	for i := range s.width {
		c := &s.stored[i]
		for j := range c.texts.size() {
			if !bytes.HasSuffix(c.texts.entry(j), []byte("%")) || !isNumber(c.entry(j)) {
				continue
			}
			if names == nil || s.names == nil || MatchNames(names, s.names[i:i+1])[0] >= 0 {
				s.notices = append(s.notices, s.label(i)+" holds percentages: as a number, 12% is 0.12; if training had 12 for it, remove the signs")
			}
			break
		}
	}
}

// formatsSoFar returns how each column was last read, in this chunk or an earlier one.
func (s *source) formatsSoFar() []Format {
	if s == nil {
		return nil
	}
	formats := make([]Format, len(s.stored))
	copy(formats, s.earlier)
	for i := range formats {
		if r := s.stored[i].last.Load(); r != nil {
			formats[i] = r.format
		}
	}
	return formats
}

// asEarlier puts what the file's earlier chunks settled in place of what training did.
func (s *source) asEarlier(column int, trained Format) Format {
	if s.earlier == nil || s.earlier[column].Kind != trained.Kind {
		return trained
	}
	format := s.earlier[column]
	format.Missing = trained.Missing
	format.Grouped = format.Grouped || trained.Grouped && trained.Decimal == format.Decimal
	return format
}

// dateSeparator returns what follows the first field in dates that need an order, or "".
func (c *cells) dateSeparator() string {
	for i := range c.texts.size() {
		text := c.entry(i)
		if at := strings.IndexAny(text, "/.-"); at == 1 || at == 2 {
			if _, ok := parseDate(text, ""); !ok && isDate(text) {
				return text[at : at+1]
			}
		}
	}
	return ""
}

// orderWith returns the order for dates with that separator. Dates that are
// spelled another way come from elsewhere, so they must settle their own order,
// except that points go with the day first everywhere.
func (f Format) orderWith(between string) DateOrder {
	if between == "" || f.Between == "" || between == f.Between || between == "." && f.Dates == DayFirst {
		return f.Dates
	}
	return ""
}

// dateOrder settles a column's order of day and month: by the option, by the
// training file, or as the one order that fits the most days. It is "" if no
// cell needs one.
func (s *source) dateOrder(column int, trained DateOrder) (DateOrder, error) {
	if order := cmp.Or(s.options.Dates, trained); order != "" {
		return order, nil
	}
	c := &s.stored[column].cells
	var dayFirst, monthFirst, yearFirst int
	ambiguous := -1
	seen := make(map[string]bool) // a million times fall on few days
	for i := range c.texts.size() {
		text, _, _ := cutClock(c.entry(i))
		if seen[text] {
			continue
		}
		seen[text] = true
		if _, ok := parseDate(text, ""); ok {
			continue
		}
		asDay, day := parseDate(text, DayFirst)
		asMonth, month := parseDate(text, MonthFirst)
		if day {
			dayFirst++
		}
		if month {
			monthFirst++
		}
		if _, ok := parseDate(text, YearFirst); ok {
			yearFirst++
		}
		if day && month && (ambiguous < 0 || asDay != asMonth && !differsByOrder(c.entry(ambiguous))) {
			ambiguous = i
		}
	}
	switch {
	case yearFirst > max(dayFirst, monthFirst):
		return YearFirst, nil
	case monthFirst > dayFirst:
		return MonthFirst, nil
	case dayFirst == 0:
		return "", nil
	case dayFirst > monthFirst || ambiguous < 0:
		return DayFirst, nil
	}
	row := 0
	for row < s.height-1 && c.text(row) != string(c.texts.entry(ambiguous)) {
		row++
	}
	return DayFirst, fmt.Errorf("%s: %s holds %s, and no row tells its day from its month; pass --dates dmy, --dates mdy or --type %s=category",
		s.place(row), s.label(column), quote(c.entry(ambiguous)), s.argument(column))
}

func differsByOrder(text string) bool {
	asDay, _ := parseDate(text, DayFirst)
	asMonth, _ := parseDate(text, MonthFirst)
	return asDay != asMonth
}
