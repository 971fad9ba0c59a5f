package tabular

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

// ColumnInfo says how a column would be used in training, and why. It is
// inferred from all the rows of the file, even for a view of some.
type ColumnInfo struct {
	Name    string
	Format  Format
	Used    bool   // false if it is left out
	Why     string // "3 distinct texts", "an id"
	Missing int    // cells with no value; not counted in arrays
	Err     error  // why it cannot be read without a further option

	notice string
}

// Columns describes every column.
func (t *Table) Columns() []ColumnInfo {
	infos := make([]ColumnInfo, t.Width())
	for i := range infos {
		infos[i] = t.describe(t.sourceColumn(i))
	}
	return infos
}

// Dropped reports whether Options.Drop names a column.
func (t *Table) Dropped(column int) bool {
	return t.array == nil && t.stored[t.sourceColumn(column)].drop
}

func (s *source) describe(at int) ColumnInfo {
	if s.array != nil {
		return ColumnInfo{Name: positionalName(at), Format: Format{Kind: KindNumber}, Used: true, Why: "part of an array"}
	}
	c := &s.stored[at]
	c.once.Do(func() {
		c.inferred = s.infer(at)
		c.inferred.Name, c.inferred.Format.Missing = s.columnName(at), s.options.Missing
		c.inferred.Used = true
		if why := s.whyLeftOut(at, c.inferred); why != "" {
			c.inferred.Used, c.inferred.Why = false, why
		}
	})
	return c.inferred
}

// A census counts a column's cells under one reading.
type census struct {
	good, bad, missing int
	firstBad           int
	fractions          bool // not looked for in a plain column
}

func (s *source) census(r *reading) (n census) {
	if r.plain {
		return census{good: s.height}
	}
	for row := range s.height {
		switch value := r.value(row); {
		case math.IsNaN(value):
			n.missing++
		case value != bad:
			n.good++
			n.fractions = n.fractions || !isWhole(value)
		case n.bad == 0:
			n.firstBad = row
			fallthrough
		default:
			n.bad++
		}
	}
	return n
}

func (s *source) infer(at int) ColumnInfo {
	c := &s.stored[at]
	if c.kind == KindCategory {
		return s.asCategory(at, "by --type")
	}
	given, notice := c.kind, ""
	if given == "" {
		var months bool
		if months, notice = s.holdsMonths(at); months {
			given = KindDate
		}
	}
	for _, kind := range [...]Kind{KindNumber, KindDate} {
		if given != "" && given != kind || given == "" && !s.mayHold(at, kind) {
			continue
		}
		r, unsettled := s.newReading(at, Format{Kind: kind})
		n := s.census(r)
		info := ColumnInfo{Format: r.format, Missing: n.missing, Why: plaintext.Counted(n.good, string(kind)), Err: unsettled, notice: notice}
		if kind == KindNumber && unsettled == nil && notice == "" {
			info.notice = s.thousandsNotice(at)
		}
		if given == "" {
			if n.good == 0 || n.good < n.bad {
				continue
			}
			if text, ok := c.firstCode(n); ok && kind == KindNumber {
				return s.asRetyped(at, fmt.Sprintf("%s is a code", quote(text)))
			}
			if n.bad > 0 && !s.areStrays(r, n) {
				return s.asRetyped(at, fmt.Sprintf("%s, such as %s on line %d, are not %ss",
					plaintext.Counted(n.bad, "cell"), quote(c.text(n.firstBad)), s.line(n.firstBad), kind))
			}
		}
		if n.bad > 0 {
			info.Err = s.unreadable(n.firstBad, at, r.format, plaintext.Counted(n.good, string(kind)))
		}
		return info
	}
	if numbers := s.height - c.texts.cells(); numbers >= enoughToJudge && 10*numbers >= s.height {
		return s.asRetyped(at, "its "+plaintext.Counted(numbers, "number")+" are outnumbered by words")
	}
	if text, ok := c.firstMeasure(); ok {
		return s.asRetyped(at, fmt.Sprintf("cells such as %s hold more than a number", quote(text)))
	}
	return s.asCategory(at, "text")
}

var measure = regexp.MustCompile(`^(\pL{1,3}\.? )?[-+<>~]?\d[\d.,]* ?[^\d\s.,-][^\s]{0,9}$|^\pL{1,3} [-+]?\d[\d.,]*$`)

// firstMeasure finds a column of numbers with units, such as 3750 g or EUR 12.
func (c *cells) firstMeasure() (string, bool) {
	const least, most = 5, 100
	n, measures, first := min(most, c.texts.size()), 0, ""
	for i := range n {
		if text := c.entry(i); measure.MatchString(text) {
			measures, first = measures+1, cmp.Or(first, text)
		}
	}
	return first, measures >= least && 4*measures >= 3*n
}

// mayHold spares a column of many distinct words the attempt to parse them all.
func (s *source) mayHold(at int, kind Kind) bool {
	c, is := &s.stored[at], isNumber
	if kind == KindDate {
		is = isDate
	}
	const convincing = 1000
	fitting, others := 0, 0
	for i := 0; i < c.texts.size() && fitting < convincing+others; i++ {
		switch text := c.entry(i); {
		case meansMissing(text) || s.isMissing(text):
		case is(text):
			fitting++
		default:
			others += int(c.texts.counts[i])
		}
		if 2*others > s.height {
			return false
		}
	}
	return kind == KindNumber || c.texts.size() > 0
}

// firstCode finds a cell such as 00501 among whole numbers.
func (c *cells) firstCode(n census) (string, bool) {
	for i := 0; i < c.texts.size() && !n.fractions; i++ {
		if text := c.entry(i); looksLikeCode(text) {
			return text, true
		}
	}
	return "", false
}

// areStrays tells slips in a column of numbers, which the user must settle,
// from a column of categories that are partly numbers: 0, 1, 2, 3+.
func (s *source) areStrays(r *reading, n census) bool {
	const rare, repeated, fewLevels = 20, 5, 12
	first := strings.TrimSpace(r.cells.text(n.firstBad))
	if r.format.Kind == KindDate || n.fractions || isNumber(first) || isInfinity(first) {
		return true
	}
	levels := make(map[float64]bool)
	for row := 0; row < s.height && len(levels) <= fewLevels; row++ {
		if value := r.value(row); !math.IsNaN(value) {
			levels[value] = true
		}
	}
	if len(levels) <= fewLevels && n.bad >= repeated {
		return false
	}
	return n.bad*rare <= n.good || n.bad <= 2 && n.good >= 3*n.bad
}

func (s *source) asCategory(at int, why string) ColumnInfo {
	info := ColumnInfo{Format: Format{Kind: KindCategory}, Why: why}
	c := &s.stored[at]
	for i, count := range c.texts.counts {
		if text := c.entry(i); text == "" || s.isMissing(text) {
			info.Missing += int(count)
		}
	}
	return info
}

// asRetyped is asCategory for a column that the user may think numeric.
func (s *source) asRetyped(at int, why string) ColumnInfo {
	info := s.asCategory(at, why)
	info.notice = fmt.Sprintf("%s is read as categories, as %s; %s", s.label(at), why, s.wayToNumbers(at))
	return info
}

// wayToNumbers offers --type only with what else it takes to read every cell.
func (s *source) wayToNumbers(at int) string {
	const fewWords = 3
	c := &s.stored[at]
	flags, words, wordCells := "--type "+s.argument(at)+"=number", 0, 0
	for i, count := range c.texts.counts {
		text := c.entry(i)
		if count == 0 || isNumber(text) || meansMissing(text) || s.isMissing(text) {
			continue
		}
		if words, wordCells = words+1, wordCells+int(count); words > fewWords || wordCells == s.height {
			return "to use it as numbers, write a number alone in each cell"
		}
		flags += " --missing " + argument(text)
	}
	return flags + " overrides"
}
