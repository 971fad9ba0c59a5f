package metrics

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mlp/mlp/internal/plaintext"
)

// Scores are one line of a [Report]. A ratio with nothing to divide by is 0.
type Scores struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	Support   int     `json:"support"` // true occurrences
}

// ClassScores are the scores of one class.
type ClassScores struct {
	Name string `json:"name"`
	Scores
	Predicted int `json:"predicted"` // rows given this class, rightly or not
}

// A Report gives precision, recall and F1 for each class, and their averages.
type Report struct {
	Classes  []ClassScores `json:"classes"`
	Accuracy float64       `json:"accuracy"` // with several labels a row, all must be right
	Micro    Scores        `json:"micro_avg"`
	Macro    Scores        `json:"macro_avg"`
	Weighted Scores        `json:"weighted_avg"`
	Samples  *Scores       `json:"samples_avg,omitempty"` // the mean over rows; multi-label only
}

// NewReport scores predicted classes, which are indices into names. It lists
// only the classes that occur in truth or in predicted, in the order of names.
func NewReport(truth, predicted []int, names []string) (*Report, error) {
	if err := checkLabels(truth, predicted, len(names)); err != nil {
		return nil, err
	}
	tallies := make([]tally, len(names))
	for i, class := range truth {
		tallies[class].actual++
		tallies[predicted[i]].predicted++
		if predicted[i] == class {
			tallies[class].right++
		}
	}
	r := new(Report)
	var total tally
	for class, t := range tallies {
		if t != (tally{}) {
			r.Classes = append(r.Classes, ClassScores{names[class], t.scores(), t.predicted})
			total.add(t)
		}
	}
	r.average(total)
	r.Accuracy = r.Micro.Recall
	return r, nil
}

// NewMultiLabelReport scores rows that can each have any number of labels.
// truth and predicted are rows×len(names). Every label is listed.
func NewMultiLabelReport(truth, predicted []bool, names []string) (*Report, error) {
	if err := checkShape(len(truth), len(predicted), len(names)); err != nil {
		return nil, err
	}
	labels := make([]tally, len(names))
	rows := make([]Scores, len(truth)/len(names))
	exact := 0
	for i := range rows {
		var row tally
		for j := range labels {
			t, p := truth[i*len(names)+j], predicted[i*len(names)+j]
			cell := tally{actual: count(t), predicted: count(p), right: count(t && p)}
			labels[j].add(cell)
			row.add(cell)
		}
		rows[i] = row.scores()
		exact += count(row.right == max(row.actual, row.predicted))
	}
	r := &Report{Accuracy: ratio(exact, len(rows)), Samples: new(meanScores(rows, false))}
	var total tally
	for j, t := range labels {
		r.Classes = append(r.Classes, ClassScores{names[j], t.scores(), t.predicted})
		total.add(t)
	}
	r.average(total)
	return r, nil
}

// NeverPredicted returns the classes that occur in the truth but were never
// predicted. Their precision is undefined and is given as 0.
func (r *Report) NeverPredicted() []string {
	var names []string
	for _, c := range r.Classes {
		if c.Support > 0 && c.Predicted == 0 {
			names = append(names, c.Name)
		}
	}
	return names
}

// String is [Report.Text] with three digits.
func (r *Report) String() string { return r.Text(3) }

// Text returns what scikit-learn's classification_report prints with that many
// digits after the point, except that control codes in names are escaped.
func (r *Report) Text(digits int) string {
	digits = max(digits, 0)
	width := max(len("weighted avg"), digits)
	for _, c := range r.Classes {
		width = max(width, utf8.RuneCountInString(plaintext.Terminal(c.Name)))
	}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', digits, 64) }
	support := strconv.Itoa
	if r.Samples == nil && r.Accuracy == 0 {
		// scikit-learn's counts turn into floats when no row is right.
		support = func(n int) string { return strconv.Itoa(n) + ".0" }
	}
	var out strings.Builder
	cells := func(name, precision, recall, f1, support string) {
		fmt.Fprintf(&out, "%*s  %9s %9s %9s %9s\n", width, name, precision, recall, f1, support)
	}
	line := func(name string, s Scores) {
		cells(name, number(s.Precision), number(s.Recall), number(s.F1), support(s.Support))
	}
	cells("", "precision", "recall", "f1-score", "support")
	out.WriteByte('\n')
	for _, c := range r.Classes {
		line(plaintext.Terminal(c.Name), c.Scores)
	}
	out.WriteByte('\n')
	if r.Samples == nil {
		cells("accuracy", "", "", number(r.Accuracy), support(r.Micro.Support))
	} else {
		line("micro avg", r.Micro)
	}
	line("macro avg", r.Macro)
	line("weighted avg", r.Weighted)
	if r.Samples != nil {
		line("samples avg", *r.Samples)
	}
	return out.String()
}

// average fills in the averages over r.Classes, whose tallies add up to total.
func (r *Report) average(total tally) {
	classes := make([]Scores, len(r.Classes))
	for i, c := range r.Classes {
		classes[i] = c.Scores
	}
	r.Micro = total.scores()
	r.Macro = meanScores(classes, false)
	r.Weighted = meanScores(classes, total.actual > 0)
}

// meanScores averages lines, equally or by their support.
func meanScores(lines []Scores, bySupport bool) Scores {
	var precision, recall, f1, weights []float64
	support := 0
	for _, s := range lines {
		w := 1.0
		if bySupport {
			w = float64(s.Support)
		}
		precision, recall, f1 = append(precision, w*s.Precision), append(recall, w*s.Recall), append(f1, w*s.F1)
		weights = append(weights, w)
		support += s.Support
	}
	total := sum(weights)
	return Scores{sum(precision) / total, sum(recall) / total, sum(f1) / total, support}
}

// A tally counts how often a label is true, predicted, and both.
type tally struct{ actual, predicted, right int }

func (t *tally) add(u tally) {
	t.actual += u.actual
	t.predicted += u.predicted
	t.right += u.right
}

func (t *tally) scores() Scores {
	return Scores{
		Precision: ratio(t.right, t.predicted),
		Recall:    ratio(t.right, t.actual),
		F1:        ratio(2*t.right, t.actual+t.predicted),
		Support:   t.actual,
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
