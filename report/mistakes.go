package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/plot"
	"github.com/mlp/mlp/study"
)

// A mistake is a row, how bad its answer is, and the cells that say so.
type mistake struct {
	row     int
	badness float64
	cells   func() []string
}

func (w *writer) rowsAreImages() bool {
	_, known := w.Model.Image()
	return known || w.Images || encode.LooksLikePixels(w.Set.Inputs())
}

func (w *writer) mistakes(ctx context.Context) section {
	const mostRows, mostColumns = 15, 8
	s := section{ID: "mistakes", Heading: "Worst mistakes"}
	head, wrong := w.findMistakes()
	if len(wrong) == 0 {
		s.Lead = "There are none on these rows."
		return s
	}
	s.Lead = "The wrong answers given with the most confidence. Check them: some may be faults in the data."
	if w.isRegression() {
		s.Lead = "The largest errors. Check them: some may be faults in the data."
	} else if w.Model.Task() == data.Classify && w.rowsAreImages() {
		s.add(plot.Mistakes(w.Model, w.Set, w.Plots...))
		return s
	}
	slices.SortStableFunc(wrong, func(a, b mistake) int { return cmp.Compare(b.badness, a.badness) })
	wrong = wrong[:min(len(wrong), mostRows)]
	inputs, shown, reasons := w.Set.Inputs(), w.leadingColumns(mostColumns), w.reasons(ctx, wrong)
	if reasons != nil {
		head = append(head, "Swayed most by")
	}
	for _, column := range shown {
		head = append(head, w.column(inputs.Names()[column]))
	}
	s.Table = &table{Head: append([]string{"Line"}, head...)}
	for i, m := range wrong {
		cells := append([]string{strconv.Itoa(inputs.Line(m.row))}, m.cells()...)
		if reasons != nil {
			cells = append(cells, reasons[i])
		}
		for _, column := range shown {
			cells = append(cells, shortened(inputs.Text(m.row, column)))
		}
		s.Table.Rows = append(s.Table.Rows, cells)
	}
	s.Table.Broad = s.Table.overflowsPage()
	if all := len(w.Model.Columns()); len(shown) < all {
		s.Gaps = []string{fmt.Sprintf("Of the model's %s, %d are shown. The line number finds the whole row in the data.", plaintext.Counted(all, "column"), len(shown))}
	}
	return s
}

// reasons names the column that contributes most to each mistaken answer. It is nil where
// the model cannot be explained, or has no one answer to explain.
func (w *writer) reasons(ctx context.Context, wrong []mistake) (columns []string) {
	severalAnswers := w.Model.Task() != data.Classify && w.Model.Outputs() > 1
	if !w.Model.HasSummary() || severalAnswers || len(w.importances) < 2 {
		return nil
	}
	explainer, err := study.NewExplainer(w.Model, study.ExplainOptions{})
	if err != nil {
		return nil
	}
	rows := make([]int, len(wrong))
	for i, m := range wrong {
		rows[i] = m.row
	}
	explanations, _, err := explainer.Explain(ctx, w.Set.Inputs().Subset(rows))
	if err != nil {
		return nil
	}
	for _, e := range explanations {
		columns = append(columns, w.column(w.Model.Columns()[e.Largest()[0]]))
	}
	return columns
}

// leadingColumns returns, in the file's order, the most important columns of the data.
func (w *writer) leadingColumns(most int) (columns []int) {
	leading := w.importances[:min(len(w.importances), most)]
	for column, c := range w.readColumns() {
		if c == nil || len(columns) == most {
			continue
		}
		if leading == nil || slices.ContainsFunc(leading, func(i study.ColumnImportance) bool { return i.Column == c.Name }) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (w *writer) findMistakes() (head []string, wrong []mistake) {
	head, judge := []string{"True class", "Prediction", "Confidence"}, w.classMistake
	switch w.Model.Task() {
	case data.Regress:
		head, judge = []string{"True value", "Prediction", "True − predicted"}, w.valueMistake
	case data.Multilabel:
		head, judge = []string{"True labels", "Prediction"}, w.labelMistake
	}
	for row, p := range w.evaluation.All() {
		if m, is := judge(row, p); is {
			wrong = append(wrong, m)
		}
	}
	return head, wrong
}

func (w *writer) classMistake(row int, p mlp.Prediction) (mistake, bool) {
	e, class := w.evaluation, p.Class                  // the rest of p is too large to keep
	confidence, write := math.Abs(p.Values[0]), amount // two classes may share a unit
	if p.Probabilities != nil {
		confidence, write = p.Probabilities[p.Index], percent
	} else if len(p.Values) > 1 {
		confidence = p.Values[p.Index]
	}
	return mistake{row, confidence, func() []string {
		return []string{w.shown(e.Classes[e.Truth[row]]), w.shown(class), write(confidence)}
	}}, p.Index != e.Truth[row]
}

// valueMistake adds up the targets' errors, each on the scale that it was trained on.
func (w *writer) valueMistake(row int, p mlp.Prediction) (mistake, bool) {
	predicted := p.Values
	truth, badness := w.evaluation.Targets[row*len(predicted):], 0.0
	for j, p := range predicted {
		badness += math.Abs((truth[j] - p) / w.parts.Target.Scale[j])
	}
	return mistake{row, badness, func() []string {
		var truths, predictions, residuals []string
		for j, p := range predicted {
			truths, predictions, residuals = append(truths, amount(truth[j])), append(predictions, amount(p)), append(residuals, amount(truth[j]-p))
		}
		return []string{shortened(strings.Join(truths, "; ")), shortened(strings.Join(predictions, "; ")), shortened(strings.Join(residuals, "; "))}
	}}, badness != 0
}

func (w *writer) labelMistake(row int, p mlp.Prediction) (mistake, bool) {
	labels := w.parts.Target.Classes
	var truth []string
	badness := 0.0
	for j, target := range w.evaluation.Targets[row*len(labels):][:len(labels)] {
		if badness = max(badness, math.Abs(target-p.Values[j])); target == 1 {
			truth = append(truth, labels[j])
		}
	}
	return mistake{row, badness, func() []string {
		return []string{cmp.Or(w.shownList(truth), "none"), cmp.Or(w.shownList(p.Labels), "none")}
	}}, !slices.Equal(truth, p.Labels)
}
