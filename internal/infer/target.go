package infer

import (
	"maps"
	"math"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/plaintext"
)

// A Task is what a model predicts.
type Task string

// The tasks.
const (
	Classify   Task = "classify"   // one class a row
	Regress    Task = "regress"    // one number a target column
	Multilabel Task = "multilabel" // yes or no for each target column
)

// MaxClasses is the limit on classes, and on target columns.
const MaxClasses = 65_536

// Targets sum up the target columns, row by row.
type Targets struct {
	// Classes counts the rows by the cell of one target, or by the place of the 1 among
	// several.
	Classes map[notation.Cell]int
	Full    bool // they are too many to be classes, and no longer kept

	// Of several targets.
	Lacking   int  // rows in which one is missing
	NotFlags  bool // some cell says neither yes nor no
	NotOneHot bool // some row has no 1, or several
}

// Count adds rows of a class.
func (s *Targets) Count(class notation.Cell, rows int) {
	if s.Full {
		return
	}
	if s.Classes == nil {
		s.Classes = make(map[notation.Cell]int)
	}
	if s.Classes[class] += rows; len(s.Classes) > MaxClasses {
		s.Classes, s.Full = nil, true
	}
}

// Merge adds the statistics of other rows.
func (s *Targets) Merge(other *Targets) {
	s.Lacking += other.Lacking
	s.Full, s.NotFlags, s.NotOneHot = s.Full || other.Full, s.NotFlags || other.NotFlags, s.NotOneHot || other.NotOneHot
	for class, rows := range other.Classes {
		s.Count(class, rows)
	}
}

// TaskOfSeveral guesses the task of several target columns, and says why.
func (s *Targets) TaskOfSeveral() (Task, string) {
	switch {
	case s.NotFlags:
		return Regress, "is several columns that are not all 0 or 1"
	case s.NotOneHot:
		return Multilabel, "is several columns of 0 and 1"
	}
	return Classify, "is one-hot"
}

// TaskOfNumbers takes as classes two values, a few whole numbers that repeat, or many
// that number evenly filled classes from 0 or 1. It also says why.
func (s *Targets) TaskOfNumbers(format notation.Format) (Task, string) {
	const few = 20
	parser, sizes, rows, whole := notation.NewParser(format), make(map[float64]int), 0, true
	for cell, n := range s.Classes {
		if value := parser.Cell(cell); !math.IsNaN(value) {
			sizes[value] += n
			rows, whole = rows+n, whole && notation.IsWhole(value)
		}
	}
	switch {
	case s.Full:
		return Regress, "holds more than 65,536 distinct numbers"
	case rows == 0:
		return Regress, "holds no value"
	}
	values, counts, distinct := slices.Sorted(maps.Keys(sizes)), slices.Sorted(maps.Values(sizes)), len(sizes)
	numbered := (values[0] == 0 || values[0] == 1) && values[distinct-1]-values[0] == float64(distinct-1)
	even := counts[0] >= commonRows && 2*counts[0] >= counts[distinct-1]
	switch {
	case distinct <= 2 && (whole || rows > 2):
		return Classify, "holds " + plaintext.Counted(distinct, "distinct number")
	case (format.Clock != "" || format.Unit != "") && distinct <= few && 2*distinct <= rows:
		return Classify, "holds " + plaintext.Counted(distinct, "distinct value")
	case whole && (distinct <= few && 2*distinct <= rows || numbered && even):
		return Classify, "holds " + plaintext.Counted(distinct, "distinct whole number")
	}
	return Regress, "holds " + plaintext.Counted(distinct, "distinct number")
}

// MostClassesAreLone counts the classes of one row, and reports whether they are so many
// that the column is more likely a name or an id than a target.
func MostClassesAreLone(sizes []int) (lone int, most bool) {
	for _, size := range sizes {
		if size == 1 {
			lone++
		}
	}
	return lone, lone > enoughToJudge && 2*lone > len(sizes)
}

// LoneClasses names the classes of one row, unless the table is so small that this is no surprise.
func LoneClasses(classes []string, sizes []int) []*message.Message {
	var lone []string
	rows := 0
	for class, size := range sizes {
		if rows += size; size == 1 {
			lone = append(lone, classes[class])
		}
	}
	if lone == nil || rows < 2*enoughToJudge {
		return nil
	}
	cause := "the class %s has 1 row"
	if len(lone) > 1 {
		cause = "the classes %s have 1 row each"
	}
	notice := message.New(cause+", too few to both learn and test", message.QuoteList(lone))
	return []*message.Message{notice.Advise("check the spelling, or add rows")}
}
