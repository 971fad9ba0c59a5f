package encode

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/tabular"
)

// A Target is the fitted encoding of what a model predicts.
type Target struct {
	Task    data.Task `json:"task"`
	Columns []string  `json:"columns,omitempty"` // none if the targets were not part of the table
	Classes []string  `json:"classes,omitempty"` // for Multilabel, the labels

	// For Regress, one of each a target: the network predicts (y − Mean)/Scale.
	Mean  []float64 `json:"mean,omitempty"`
	Scale []float64 `json:"scale,omitempty"`
	// NonNegative, if set, says of each target whether a prediction below 0 is raised to it.
	NonNegative []bool `json:"non_negative,omitempty"`
	Log         *Log   `json:"log,omitempty"` // for a single target

	// Optional, one of each a column: how the training file held the targets.
	Positions []int            `json:"positions,omitempty"`
	Formats   []tabular.Format `json:"formats,omitempty"`

	fences []fence // by target, in the run that fitted it
}

// TargetOptions say how the values of a regression are trained on. The zero value takes them as they are.
type TargetOptions struct {
	Standardise bool
	Guard       bool // against wild values, and against negative predictions of a target that never is
	Log         bool // take the logarithm of a skewed target
	// Known has, by position in the file, the moments of all the rows that the set is a sample of.
	Known map[int]Moments
}

// FitTarget learns the encoding of a set's targets.
func FitTarget(set *data.Set, o TargetOptions) (*Target, error) {
	table := set.Targets()
	t := &Target{Task: set.Task(), Classes: set.Classes()}
	_, fileColumns := tabular.Of(table).Position(0)
	if table.Named() || fileColumns > table.Width() {
		t.Columns = table.Names()
	}
	for i := 0; i < table.Width() && fileColumns > table.Width(); i++ {
		position, _ := tabular.Of(table).Position(i)
		t.Positions = append(t.Positions, position)
	}
	if t.Task == data.Classify && len(t.Classes) < 2 {
		return nil, tabular.Of(table).Errorf("there is only one class, %s", message.QuoteList(t.Classes)).
			Advise("training needs rows of another").Advise("another %v", message.Target)
	}
	if t.Task == data.Regress {
		if err := t.fitValues(table, o); err != nil {
			return nil, err
		}
	}
	return t, t.Validate()
}

func (t *Target) fitValues(table *data.Table, o TargetOptions) error {
	for i, info := range tabular.Of(table).Columns() {
		if info.Err != nil {
			return info.Err
		}
		info.Format.Kind = data.KindNumber
		values, err := tabular.Of(table).ReadColumn(i, info.Format)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(values, func(y float64) bool { return math.Abs(y) > largest }) {
			return findTooLarge(table, i, info.Format)
		}
		if o.Guard {
			slices.Sort(values)
			f := fitFence(values)
			for row, y := range values {
				values[row] = f.tame(y)
			}
			position, _ := tabular.Of(table).Position(i)
			t.fences, t.NonNegative = append(t.fences, f), append(t.NonNegative, values[0] >= 0 && o.Known[position].Min >= 0)
			if o.Log && table.Width() == 1 && t.NonNegative[0] {
				t.Log = fitLog(values)
			}
		}
		mean, scale := 0.0, 1.0
		if o.Standardise {
			var s summary
			for _, y := range values {
				s.add(y)
			}
			mean, scale = s.mean(), 1/inverse(s.deviation())
		}
		t.Mean, t.Scale, t.Formats = append(t.Mean, mean), append(t.Scale, scale), append(t.Formats, info.Format)
	}
	return nil
}

// Notices warns of classes that may be one class spelled two ways.
func (t *Target) Notices() []*message.Message {
	const mostGroups = 4
	var groups []string
	for _, group := range nearlyEqual(t.Classes) {
		spellings := message.QuoteList(group[:len(group)-1]) + " and " + message.Quote(group[len(group)-1])
		if len(group) == 2 {
			spellings = "both " + spellings
		}
		groups = append(groups, spellings)
	}
	if groups == nil {
		return nil
	}
	notice := message.New("the target has %s, which are taken as different classes",
		strings.Join(groups[:min(len(groups), mostGroups)], ", and "))
	return []*message.Message{notice.Advise("if they are the same, spell them alike")}
}

// Width returns the number of classes, labels or values.
func (t *Target) Width() int {
	if t.Task == data.Regress {
		return len(t.Mean)
	}
	return len(t.Classes)
}

// Set returns a table's set for this target: from the given columns, or else
// from those it was trained on, or else from the last.
func (t *Target) Set(table *data.Table, columns ...string) (*data.Set, error) {
	if len(columns) > 0 {
		return table.Set(t.Task, columns...)
	}
	columns = t.Columns
	positional := len(columns) > 0 && message.Column(columns[0]) == columns[0]
	if len(t.Positions) > 0 && (!table.Named() || positional) {
		columns = make([]string, len(t.Positions))
		for i, position := range t.Positions {
			columns[i] = strconv.Itoa(position + 1)
		}
	}
	set, err := table.Set(t.Task, columns...)
	if err != nil && slices.ContainsFunc(columns, func(column string) bool { _, err := table.Find(column); return err != nil }) {
		return nil, message.New("%v", err).Advise("%v names the column with the right answers", message.Target)
	}
	return set, err
}

// Labels returns each row's index in Classes. It is -1 for the labels that
// training never saw, which are listed. A label that is not spelled as a class
// is, matches the one class that is the same number, or the same but for case or width;
// 1, true and yes match one another. It is an error if no label matches.
func (t *Target) Labels(set *data.Set) (labels []int32, unseen []string, err error) {
	if t.Task != data.Classify || set.Task() != data.Classify {
		return nil, nil, t.wrongTask(set)
	}
	classes := set.Classes()
	index := t.classIndex(classes)
	if targets := set.Targets(); targets.Width() == len(t.Classes) && !targets.Named() {
		for i := range index { // one-hot columns are in the order of the classes
			index[i] = int32(i)
		}
	}
	labels = set.Labels()
	listed := make([]bool, len(classes))
	for row, label := range labels {
		labels[row], listed[label] = index[label], index[label] < 0
	}
	for i, class := range classes {
		if listed[i] {
			unseen = append(unseen, class)
		}
	}
	if len(unseen) == len(classes) {
		err = tabular.Of(set.Targets()).Errorf("none of the labels (%s) is one of the model's classes (%s)",
			message.QuoteList(unseen), message.QuoteList(t.Classes)).
			Advise("spell them as in training").Advise("name another %v", message.Target)
	}
	return labels, unseen, err
}

var noWords, yesWords = []string{"0", "false", "no"}, []string{"1", "true", "yes"}

func (t *Target) classIndex(classes []string) []int32 {
	exact, loose := make(map[string]int32), make(map[string]int32)
	for i, class := range t.Classes {
		exact[class] = int32(i)
		if _, twice := loose[looseLabel(class)]; twice {
			i = -1
		}
		loose[looseLabel(class)] = int32(i)
	}
	for _, pair := range [...][2]int32{{0, 1}, {1, 0}} {
		if len(t.Classes) == 2 && slices.Contains(noWords, looseLabel(t.Classes[pair[0]])) && slices.Contains(yesWords, looseLabel(t.Classes[pair[1]])) {
			for i := range noWords {
				loose[noWords[i]], loose[yesWords[i]] = pair[0], pair[1]
			}
		}
	}
	index := make([]int32, len(classes))
	for i, class := range classes {
		var ok bool
		if index[i], ok = exact[class]; ok {
			continue
		}
		if index[i], ok = loose[looseLabel(class)]; !ok {
			index[i] = -1
		}
	}
	return index
}

func looseLabel(label string) string {
	label = strings.Map(narrow, label)
	if x, err := strconv.ParseFloat(label, 64); err == nil && math.Abs(x) < 1<<53 && strings.Trim(label, "+-.0123456789") == "" {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strings.ToLower(label)
}

// Raw returns the values to regress in their own units, or the labels of
// Multilabel as 0 and 1; row-major, Width to a row.
func (t *Target) Raw(set *data.Set) ([]float64, error) {
	table, width := set.Targets(), t.Width()
	if t.Task == data.Classify || set.Task() != t.Task {
		return nil, t.wrongTask(set)
	}
	if table.Width() != width {
		return nil, tabular.Of(table).Errorf("there are %d target columns, but the model predicts %d", table.Width(), width)
	}
	found := tabular.Of(table).Match(t.Columns)
	byName := table.Named() && len(found) == width && !slices.Contains(found, -1)
	out := make([]float64, table.Rows()*width)
	for i := range width {
		at, format := i, tabular.Format{Kind: data.KindNumber}
		if byName {
			at = found[i]
		}
		if t.Task == data.Multilabel {
			format.Kind = notation.KindFlag
		} else if i < len(t.Formats) {
			format = t.Formats[i]
		}
		values, err := tabular.Of(table).ReadColumn(at, format)
		if err != nil {
			return nil, err
		}
		for row, y := range values {
			if math.IsNaN(y) {
				return nil, message.New("the target is one that training took as missing").At(tabular.Of(table).Place(row)).
					Advise("pass the same %v", message.Missing)
			}
			out[row*width+i] = y
		}
	}
	return out, nil
}

// Values returns what the network is to predict for Regress or Multilabel;
// row-major, Width to a row.
func (t *Target) Values(set *data.Set) ([]float32, error) {
	raw, err := t.Raw(set)
	return t.encode(raw), err
}

// TameValues is Values for training rows: a wild value is moved in among the others. It
// also returns the rows that hold one.
func (t *Target) TameValues(set *data.Set) (values []float32, wild []int, _ error) {
	raw, err := t.Raw(set)
	for i := 0; i < len(raw) && t.fences != nil; i++ {
		if tame := t.fences[i%len(t.fences)].tame(raw[i]); tame != raw[i] {
			raw[i], wild = tame, append(wild, i/len(t.fences))
		}
	}
	return t.encode(raw), slices.Compact(wild), err
}

// Stored returns the target as a file holds it.
func (t *Target) Stored() *Target {
	stored := *t
	stored.fences = nil
	return &stored
}

func (t *Target) encode(raw []float64) []float32 {
	out := make([]float32, len(raw))
	for i, y := range raw {
		if t.Log != nil {
			y = t.Log.encode(y)
		} else if t.Task == data.Regress {
			y = (y - t.Mean[i%len(t.Mean)]) / t.Scale[i%len(t.Mean)]
		}
		out[i] = float32(y)
	}
	return out
}

// Inverse returns one of the network's outputs in the units of its target.
func (t *Target) Inverse(target int, output float64) float64 {
	if t.Task != data.Regress {
		return output
	}
	y := t.Mean[target] + t.Scale[target]*output
	if t.Log != nil {
		y = t.Log.decode(output)
	}
	if t.NonNegative != nil && t.NonNegative[target] {
		return max(0, y)
	}
	return y
}

func (t *Target) wrongTask(set *data.Set) error {
	return tabular.Of(set.Targets()).Errorf("the model's task is %s, but these targets are for %s", t.Task, set.Task()).
		Advise("pass %v", message.Task.To(t.Task))
}

// Validate reports whether a target that was loaded is safe to use.
func (t *Target) Validate() error {
	switch {
	case t == nil:
		return errors.New("the model has no target")
	case t.Task != data.Classify && t.Task != data.Regress && t.Task != data.Multilabel:
		return fmt.Errorf("%q is not a task", t.Task)
	case t.Width() < 1+count(t.Task == data.Classify) || t.Width() > infer.MaxClasses:
		return fmt.Errorf("a model cannot %s with %d classes or targets; the limit is 65,536", t.Task, t.Width())
	case len(t.Scale) != len(t.Mean) || !allFinite(t.Mean...) || !allFinite(t.Scale...) || slices.Contains(t.Scale, 0):
		return errors.New("the targets' scaling is impossible")
	case t.NonNegative != nil && len(t.NonNegative) != len(t.Mean), t.Log != nil && (len(t.Mean) != 1 || t.Log.Scale <= 0):
		return errors.New("the targets' floor or logarithm is impossible")
	case t.Task != data.Classify && len(t.Columns) > 0 && len(t.Columns) != t.Width():
		return fmt.Errorf("%d columns cannot hold %d targets", len(t.Columns), t.Width())
	case len(slices.Compact(slices.Sorted(slices.Values(t.Classes)))) < len(t.Classes):
		return errors.New("two classes have the same name")
	}
	for _, format := range t.Formats {
		if format.Kind != data.KindNumber || format.Validate() != nil {
			return errors.New("the targets' format is impossible")
		}
	}
	return nil
}
