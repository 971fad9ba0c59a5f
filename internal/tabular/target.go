package tabular

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
)

var (
	numbers = Format{Kind: notation.KindNumber}
	flags   = Format{Kind: notation.KindFlag}
	// Either reading of 1,234 is a value. Which it is, training or the model says.
	anyNumbers = Format{Kind: notation.KindNumber, Grouped: true}
)

// profile returns the statistics of the rows that the set is a sample of, or nil if it is none.
func (s *Set) profile() *Profile {
	if p := s.targets.profile; p != nil && slices.Equal(p.TargetColumns, s.targets.columns) {
		return p
	}
	return nil
}

func (s *Set) targetStats() *infer.Targets {
	if p := s.profile(); p != nil {
		return &p.Targets
	}
	stats := new(infer.Targets)
	for from := 0; from < s.Rows() && !stats.Full; from += infer.MaxClasses {
		s.targets.Slice(from, min(s.Rows(), from+infer.MaxClasses)).countTargets(stats)
	}
	return stats
}

func (s *Set) inferTask() error {
	t, subject, why := s.targets, "the target", "holds categories"
	if t.Width() == 1 && (t.Named() || t.width > 1) {
		subject = t.label(0)
	}
	switch c := t.Column(0); {
	case t.Width() > 1:
		s.task, why = s.targetStats().TaskOfSeveral()
	case c.Err != nil:
		return c.Err
	case c.Format.Kind == notation.KindDate:
		return t.Errorf("the target, %s, holds dates", t.label(0)).
			Advise("%v names another column", message.Target).
			Advise("%v takes them as classes", message.Task.To(infer.Classify))
	case c.Format.Kind == notation.KindCategory:
		s.task = infer.Classify
	default:
		s.task, why = s.targetStats().TaskOfNumbers(c.Format)
	}
	s.notices = append(s.notices, message.New("the task is %s, as %s %s", s.task, subject, why).
		Advise("%v overrides", message.Task))
	return nil
}

// sumRows returns each row's sum, which is NaN if a cell is missing, and the last of
// its columns that is 1, which is then -1.
func (t *Table) sumRows(format Format) (sums []float64, hot []int32, _ error) {
	sums, hot = make([]float64, t.Rows()), make([]int32, t.Rows())
	for column := range t.Width() {
		if format.Kind == notation.KindNumber {
			own := t.Kind(column).Format
			format.Unit, format.Clock = own.Unit, own.Clock
		}
		values, err := t.ReadColumn(column, format)
		if err != nil {
			return nil, nil, err
		}
		for row, value := range values {
			if sums[row] += value; math.IsNaN(sums[row]) {
				hot[row] = -1
			} else if value == 1 {
				hot[row] = int32(column)
			}
		}
	}
	return sums, hot, nil
}

// readTargets checks the targets, and returns the rows that have them.
func (s *Set) readTargets() (kept []int, err error) {
	var codes []int32 // -1 where there is none
	switch {
	case s.task == infer.Classify && s.targets.Width() == 1:
		err = s.readClasses()
		codes = s.labels
	case s.task == infer.Classify:
		err = s.readOneHot()
		codes = s.labels
	case s.task == infer.Multilabel:
		s.classes, s.notices = s.columnClasses(), append(s.notices, s.targets.blanksForZeros()...)
		_, codes, err = s.targets.sumRows(flags)
	case s.task == infer.Regress:
		_, codes, err = s.targets.sumRows(anyNumbers)
	default:
		err = message.New("%v is classify, regress or multilabel, not %q", message.Task, s.task)
	}
	return slices.DeleteFunc(EvenRows(len(codes), len(codes)), func(row int) bool { return codes[row] < 0 }), err
}

// lackingInProfile counts the rows with no target among all that the set is a sample of.
func (s *Set) lackingInProfile(p *Profile) int {
	if s.targets.Width() > 1 {
		return p.Targets.Lacking
	}
	format := s.targets.Column(0).Format
	if s.task != infer.Classify {
		format.Kind = notation.KindNumber
	} else if format.Kind == notation.KindDate {
		format.Kind = notation.KindCategory
	}
	return p.Stats(p.TargetColumns[0]).Missing(format)
}

func (s *Set) readClasses() error {
	t, c := s.targets, s.targets.Column(0)
	names, codes := t.Categories(0, c.Format)
	if c.Format.Kind == notation.KindNumber && c.Err == nil {
		if err := t.nameByValue(names, codes, c.Format); err != nil {
			return err
		}
	}
	s.classes = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	slices.SortFunc(s.classes, compareLabels(s.classes))
	if s.classes = slices.Compact(s.classes); len(s.classes) > infer.MaxClasses {
		return t.Errorf("%s holds more distinct values than the limit of 65,536 classes", t.label(0)).
			Advise("pass %v", message.Task.To(infer.Regress)).Advise("another %v", message.Target)
	}
	index := map[string]int32{"": -1}
	for i, class := range s.classes {
		if index[class] = int32(i); notation.MeansMissing(class) && t.outline.Options.Expect == nil {
			s.notices = append(s.notices,
				message.New("%s is taken as a class", message.Quote(class)).
					Advise("%v skips its rows", message.Missing.To(class)))
		}
	}
	s.labels = codes
	for row, code := range codes {
		s.labels[row] = index[names[code]]
	}
	return nil
}

// compareLabels orders texts as numbers if they all are, and otherwise by their bytes.
func compareLabels(labels []string) func(a, b string) int {
	values := make(map[string]float64, len(labels))
	for _, label := range labels {
		value, ok := notation.ParseNumber(label, notation.Point)
		if !ok {
			return strings.Compare
		}
		values[label] = value
	}
	return func(a, b string) int { return cmp.Or(cmp.Compare(values[a], values[b]), strings.Compare(a, b)) }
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
			names[code] = notation.FormatNumber(value)
		}
		done[code] = true
	}
	return nil
}

func (s *Set) readOneHot() error {
	sums, hot, err := s.targets.sumRows(flags)
	if err != nil {
		return message.New("%v (classes are one column, or one-hot%v)",
			err, message.Optional("; %v takes several columns of numbers", message.Task.To(infer.Regress)))
	}
	for row, sum := range sums {
		if sum != 1 && hot[row] >= 0 {
			return message.New("%v of the target columns are 1, but a row has one class", sum).At(s.targets.Place(row)).
				Advise("pass %v", message.Task.To(infer.Multilabel))
		}
	}
	s.classes, s.labels = s.columnClasses(), hot
	return nil
}

// columnClasses names a class or a label after each target column.
func (s *Set) columnClasses() []string {
	names := s.targets.Names()
	for i := 0; i < len(names) && !s.targets.Named(); i++ {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// blanksForZeros names the first column of labels that has blanks but no 0.
func (t *Table) blanksForZeros() []*message.Message {
	for column := range t.Width() {
		values, _ := t.ReadColumn(column, flags) // readTargets reports an error
		if slices.Contains(values, 1) && !slices.Contains(values, 0) && slices.ContainsFunc(values, math.IsNaN) {
			notice := message.New("%s has blanks but no 0, and rows with a blank target are skipped", t.label(column))
			return []*message.Message{notice.Advise("if a blank means no, write 0")}
		}
	}
	return nil
}

// Notices returns what was decided on the way from the file to this set. Those
// about training are omitted for a file that was read for a model.
func (s *Set) Notices() []*message.Message {
	notices := slices.Clone(s.notices)
	if s.inputs.outline.Options.Expect != nil {
		return notices
	}
	if s.task == infer.Classify {
		notices = append(notices, infer.LoneClasses(s.classes, s.classSizes())...)
	}
	if s.inputs.array != nil {
		return notices
	}
	columns := make([]int, s.inputs.Width())
	for i := range columns {
		columns[i] = s.inputs.sourceColumn(i)
	}
	return slices.Concat(notices, s.inputs.guesses.Notices(columns), s.targetNotices(), s.sentinels(), s.leaks())
}

// targetNotices says in what unit predictions will be.
func (s *Set) targetNotices() (notices []*message.Message) {
	for column := 0; column < s.targets.Width() && s.task == infer.Regress; column++ {
		if s.targets.Kind(column).Format.Clock != "" {
			notices = append(notices, message.New("%s holds times, which are predicted in days: 0.25 is six hours",
				s.targets.label(column)))
		}
	}
	return notices
}

// classSizes counts, for a sample, the rows of all that it stands for.
func (s *Set) classSizes() []int {
	sizes := make([]int, len(s.classes))
	for _, label := range s.labels {
		sizes[label]++
	}
	if p := s.profile(); p != nil && !p.Targets.Full {
		classes := s.targets.countTargets(new(infer.Targets))
		for row, label := range s.labels {
			sizes[label] = max(sizes[label], p.Targets.Classes[classes.Cells[classes.Codes[row]]])
		}
	}
	return sizes
}

// leaks warns of the inputs that give the target away.
func (s *Set) leaks() (notices []*message.Message) {
	const tried = 2000 // rows that refute nearly every leak cheaply
	trial, rows, p := s.Subset(EvenRows(s.Rows(), tried)), s.Rows(), s.profile()
	if p != nil {
		rows = p.Stats(0).Rows() - s.lackingInProfile(p)
	}
	trialAnswers, answers := trial.answers(), sync.OnceValue(s.answers)
	for column, c := range s.inputs.Columns() {
		at, leak := s.inputs.sourceColumn(column), new(infer.Leak)
		if !c.Used || c.Err != nil {
			continue
		}
		if p != nil {
			leak = &p.Columns[at].Leak
		} else if trial.inputs.addLeak(leak, column, trialAnswers); trial.Rows() < rows {
			leak.Forget()
			s.inputs.addLeak(leak, column, answers())
		}
		if notice := s.inputs.guesses.LeakNotice(at, leak, s.task, rows); notice != nil {
			notices = append(notices, notice)
		}
	}
	return notices
}

func (s *Set) answers() (a infer.Answers) {
	if s.task != infer.Classify {
		return infer.Answers{Values: s.targets.readAll()}
	}
	for label := range s.classes {
		a.Classes.Cells = append(a.Classes.Cells, NumberCell(float64(label)))
	}
	a.Classes.Codes = s.labels
	return a
}
