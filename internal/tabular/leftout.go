package tabular

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

const (
	enoughToJudge  = 10 // in fewer rows, distinct values are no sign of an id or of free text
	manyCategories = 64
	commonRows     = 5
)

var (
	idName    = regexp.MustCompile(`(?i:(^|[^\pL])(id|uuid|guid|key|index|idx|rowid|rownames?)$|^id[^\pL]|^(row|no|nr|#)\.?$)|\p{Ll}(Id|ID)$`)
	indexName = regexp.MustCompile(`^(Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1)$`)
)

// whyLeftOut returns "" for a column that is worth training on.
func (s *source) whyLeftOut(at int, info ColumnInfo) string {
	c := &s.stored[at]
	switch {
	case c.drop:
		return "by --drop"
	case c.use || s.height < 2:
		return ""
	case info.Missing == s.height:
		return "empty"
	case c.unnamed && at == 0 || indexName.MatchString(info.Name):
		return "an unnamed index"
	case info.Err != nil:
		return ""
	case info.Format.Kind == KindCategory:
		return s.whyNotCategories(at, info)
	}
	r, _ := s.newReading(at, info.Format) // an error would be info.Err
	switch {
	case info.Missing > 0 || c.kind != "":
		return ""
	case s.every(func(row int) bool { return r.value(row) == r.value(0) }):
		return "constant"
	case info.Format.Kind == KindDate:
		return ""
	case s.height >= enoughToJudge && !s.hasNoRoomForAnID() && (r.value(0) == 0 || r.value(0) == 1) &&
		s.every(func(row int) bool { return r.value(row) == r.value(0)+float64(row) }):
		return "an id: it counts the rows"
	case idName.MatchString(info.Name) && s.height > 2 && s.distinctWholes(r):
		return "an id: named like one, and different on every row"
	}
	return ""
}

// hasNoRoomForAnID spares the x = 1, 2, 3, … of a table with one input, or of a
// short one with two, as people type by hand.
func (s *source) hasNoRoomForAnID() bool {
	const typedRows = 30
	return s.width == 2 || s.width == 3 && s.height < typedRows
}

func (s *source) every(holds func(row int) bool) bool {
	for row := range s.height {
		if !holds(row) {
			return false
		}
	}
	return true
}

func (s *source) distinctWholes(r *reading) bool {
	values := make([]float64, s.height)
	for row := range values {
		if values[row] = r.value(row); !isWhole(values[row]) {
			return false
		}
		if entry, f := r.cells.at(row); f == formText && math.Abs(values[row]) >= 1<<53 {
			values[row] = -entry - 0.5 // neighbours this large share a float64
		}
	}
	slices.Sort(values)
	return len(slices.Compact(values)) == s.height
}

func (s *source) whyNotCategories(at int, info ColumnInfo) string {
	c := &s.stored[at]
	distinct, words, inline := 0, 0, s.height-c.texts.cells()
	for i, count := range c.texts.counts {
		if count > 0 {
			distinct++
			words += 1 + strings.Count(c.entry(i), " ")
		}
	}
	if inline > 0 || distinct <= manyCategories { // spellings may merge; large dictionaries are spared the work
		values, _ := (&Table{source: s}).Categories(at, info.Format)
		distinct = len(values)
	}
	switch filled := s.height - info.Missing; {
	case distinct == 1:
		return "constant"
	case c.kind != "":
		return ""
	case filled >= enoughToJudge && 2*distinct > filled && words >= 4*distinct:
		return "free text"
	case distinct == s.height && (s.height >= enoughToJudge || s.height > 2 && idName.MatchString(info.Name)):
		return "an id: different on every row"
	case distinct > manyCategories && inline == 0 && !c.hasCommonText():
		return "many categories, none of them common"
	}
	return ""
}

func (c *cells) hasCommonText() bool {
	for i, count := range c.texts.counts {
		if count >= commonRows && c.entry(i) != "" {
			return true
		}
	}
	return false
}

// columnNotices says which columns are left out or unexpectedly typed.
func (t *Table) columnNotices() (notices []string) {
	if t.array != nil {
		return nil
	}
	var reasons []string
	columns := make(map[string][]int)
	for i, info := range t.Columns() {
		if info.notice != "" && (info.Used || !t.Dropped(i) && !idName.MatchString(info.Name)) {
			notices = append(notices, info.notice)
		}
		if info.Used || t.Dropped(i) {
			continue
		}
		if columns[info.Why] == nil {
			reasons = append(reasons, info.Why)
		}
		columns[info.Why] = append(columns[info.Why], t.sourceColumn(i))
	}
	for _, why := range reasons {
		at := columns[why]
		if len(at) == 1 {
			notices = append(notices, fmt.Sprintf("left out %s (%s); --use %s keeps it", t.label(at[0]), why, t.argument(at[0])))
			continue
		}
		names := make([]string, len(at))
		for i := range at {
			names[i] = t.columnName(at[i])
		}
		notices = append(notices, fmt.Sprintf("left out %s (%s): %s; --use COL keeps one", plaintext.Counted(len(at), "column"), why, quoteAll(names)))
	}
	return notices
}
