package tabular

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/plaintext"
)

const maxClasses = 65_536

func (s *Set) inferTask() error {
	why, err := s.chooseTask()
	if err != nil {
		return err
	}
	subject := "the target"
	if t := s.targets; t.Width() == 1 && (t.Named() || t.width > 1) {
		subject = t.label(t.sourceColumn(0))
	}
	s.notices = append(s.notices, fmt.Sprintf("the task is %s, as %s %s; --task overrides", s.task, subject, why))
	return nil
}

func (s *Set) chooseTask() (why string, err error) {
	t := s.targets
	if t.Width() > 1 {
		switch hot, err := t.countFlags(); {
		case err != nil:
			s.task = Regress
			return "is several columns that are not all 0 or 1", nil //nolint:nilerr // what is not flags is numbers
		case slices.ContainsFunc(hot, func(n float64) bool { return n != 1 && !math.IsNaN(n) }):
			s.task = Multilabel
			return "is several columns of 0 and 1", nil
		}
		s.task = Classify
		return "is one-hot", nil
	}
	info := t.describe(t.sourceColumn(0))
	switch {
	case info.Err != nil:
		return "", info.Err
	case info.Format.Kind == KindDate:
		return "", t.errorf("the target, %s, holds dates; --target names another column, or --task classify takes them as classes",
			t.label(t.sourceColumn(0)))
	case info.Format.Kind == KindCategory:
		s.task = Classify
		return "holds categories", nil
	}
	values, err := t.ReadColumn(0, info.Format)
	if err != nil {
		return "", err
	}
	s.task, why = taskOfNumbers(slices.DeleteFunc(values, math.IsNaN))
	return why, nil
}

// taskOfNumbers takes as classes two values, a few whole numbers that repeat,
// or many that number evenly filled classes from 0 or 1.
func taskOfNumbers(values []float64) (Task, string) {
	const few = 20
	if len(values) == 0 {
		return Regress, "holds no value"
	}
	slices.Sort(values)
	distinct, whole, smallest, largest := 0, true, len(values), 0
	for start, i := 0, 1; i <= len(values); i++ {
		if i == len(values) || values[i] != values[start] {
			distinct, whole = distinct+1, whole && isWhole(values[start])
			smallest, largest, start = min(smallest, i-start), max(largest, i-start), i
		}
	}
	numbered := (values[0] == 0 || values[0] == 1) && values[len(values)-1]-values[0] == float64(distinct-1)
	switch {
	case distinct <= 2 && (whole || len(values) > 2):
		return Classify, "holds " + plaintext.Counted(distinct, "distinct number")
	case whole && distinct <= few && 2*distinct <= len(values), whole && numbered && smallest >= 5 && 2*smallest >= largest:
		return Classify, "holds " + plaintext.Counted(distinct, "distinct whole number")
	}
	return Regress, "holds " + plaintext.Counted(distinct, "distinct number")
}

// countFlags returns how many of each row's columns say yes; NaN if one is missing.
func (t *Table) countFlags() ([]float64, error) { return t.sumRows(Format{Kind: KindFlag}) }

func (t *Table) sumRows(format Format) ([]float64, error) {
	sums := make([]float64, t.Rows())
	for column := range t.Width() {
		values, err := t.ReadColumn(column, format)
		if err != nil {
			return nil, err
		}
		for row, value := range values {
			sums[row] += value
		}
	}
	return sums, nil
}

// readTargets checks the targets and returns the rows that have them.
func (s *Set) readTargets() (kept []int, err error) {
	var sums []float64
	switch {
	case s.task == Classify && s.targets.Width() == 1:
		err = s.readClasses()
	case s.task == Classify:
		err = s.readOneHot()
	case s.task == Multilabel:
		s.classes = s.columnClasses()
		sums, err = s.targets.countFlags()
		s.notices = append(s.notices, s.targets.blanksForZeros()...)
	case s.task == Regress:
		// Either reading of 1,234 is a value. Which it is, training or the model says.
		sums, err = s.targets.sumRows(Format{Kind: KindNumber, Grouped: true})
	default:
		err = fmt.Errorf("--task is classify, regress or multilabel, not %q", s.task)
	}
	if err != nil {
		return nil, err
	}
	kept = make([]int, 0, s.Rows())
	for row := range s.Rows() {
		if s.task == Classify && s.labels[row] >= 0 || s.task != Classify && !math.IsNaN(sums[row]) {
			kept = append(kept, row)
		}
	}
	return kept, nil
}

func (s *Set) readClasses() error {
	t, at := s.targets, s.targets.sourceColumn(0)
	info := t.describe(at)
	names, codes := t.Categories(0, info.Format)
	if info.Format.Kind == KindNumber && info.Err == nil {
		if err := t.nameByValue(names, codes, info.Format); err != nil {
			return err
		}
	}
	s.classes = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	slices.SortFunc(s.classes, compareLabels(s.classes))
	if s.classes = slices.Compact(s.classes); len(s.classes) > maxClasses {
		return t.errorf("%s holds %s, more than the limit of 65,536 classes; pass --task regress, or another --target",
			t.label(at), plaintext.Counted(len(s.classes), "distinct value"))
	}
	index := map[string]int32{"": -1}
	for i, class := range s.classes {
		if index[class] = int32(i); meansMissing(class) && t.options.Expect == nil {
			s.notices = append(s.notices, fmt.Sprintf("%s is taken as a class; --missing %s skips its rows", quote(class), argument(class)))
		}
	}
	s.labels = codes
	for row, code := range codes {
		s.labels[row] = index[names[code]]
	}
	return nil
}

// nameByValue respells numeric labels, so that 1, 1.0 and +1 are one class.
func (t *Table) nameByValue(names []string, codes []int32, format Format) error {
	values, err := t.ReadColumn(0, format)
	if err != nil {
		return err
	}
	done := make([]bool, len(names))
	for row, code := range codes {
		switch value := values[row]; {
		case done[code]:
		case math.IsNaN(value):
			names[code] = ""
		case t.array == nil && math.Abs(value) < 1<<53 && strings.Trim(names[code], "+-.,0123456789eE") == "":
			names[code] = formatNumber(value)
		}
		done[code] = true
	}
	return nil
}

func (s *Set) readOneHot() error {
	hot, err := s.targets.countFlags()
	if err != nil {
		return fmt.Errorf("%w (classes are one column, or one-hot; --task regress takes several columns of numbers)", err)
	}
	s.classes, s.labels = s.columnClasses(), make([]int32, s.Rows())
	for column := range s.classes {
		values, _ := s.targets.ReadColumn(column, Format{Kind: KindFlag}) // countFlags read it
		for row, value := range values {
			if value == 1 {
				s.labels[row] = int32(column)
			}
		}
	}
	for row, n := range hot {
		if math.IsNaN(n) {
			s.labels[row] = -1
		} else if n != 1 {
			return fmt.Errorf("%s: %v of the target columns are 1, but a row has one class; pass --task multilabel", s.targets.Place(row), n)
		}
	}
	return nil
}

func (s *Set) classSizes() []int {
	sizes := make([]int, len(s.classes))
	for _, label := range s.labels {
		sizes[label]++
	}
	return sizes
}

// loneClasses names the classes of one row, unless the table is so small that this is no surprise.
func (s *Set) loneClasses() []string {
	if s.task != Classify || s.Rows() < 2*enoughToJudge {
		return nil
	}
	var lone []string
	for label, size := range s.classSizes() {
		if size == 1 {
			lone = append(lone, s.classes[label])
		}
	}
	const wayOut = "too few to both learn and test; check the spelling, or add rows"
	switch len(lone) {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("the class %s has 1 row, %s", quote(lone[0]), wayOut)}
	}
	return []string{fmt.Sprintf("the classes %s have 1 row each, %s", quoteAll(lone), wayOut)}
}

// blanksForZeros names the first column of labels that has blanks but no 0.
func (t *Table) blanksForZeros() []string {
	for column := range t.Width() {
		values, _ := t.ReadColumn(column, Format{Kind: KindFlag}) // countFlags reports an error
		if slices.Contains(values, 1) && !slices.Contains(values, 0) && slices.ContainsFunc(values, math.IsNaN) {
			return []string{t.label(t.sourceColumn(column)) + " has blanks but no 0, and rows with a blank target are skipped; if a blank means no, write 0"}
		}
	}
	return nil
}
