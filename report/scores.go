package report

import (
	"fmt"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/metrics"
	"github.com/mlp/mlp/plot"
)

// A tile is a headline figure.
type tile struct{ Name, Value, Meaning string }

func (w *writer) isRegression() bool { return w.Model.Task() == data.Regress }

func (w *writer) scoreName() string {
	if w.isRegression() {
		return "RMSE"
	}
	return "accuracy"
}

func (w *writer) score(x float64) string {
	if w.isRegression() {
		return amount(x)
	}
	return percent(x)
}

func (w *writer) tiles() []tile {
	e := w.evaluation
	if w.isRegression() {
		what := "root mean squared error"
		if w.Model.Outputs() > 1 {
			what += ", averaged over the targets like the others here"
		}
		return []tile{
			{"RMSE", amount(e.RMSE), what + "; lower is better"},
			{"Baseline", amount(e.Baseline), "the RMSE of always giving the mean"},
			{"MAE", amount(e.MAE), "the mean size of an error"},
			{"R²", amount(e.R2), "1 is perfect, 0 is the baseline"},
		}
	}
	right, how := int(e.Score*float64(e.Rows)+0.5), " right"
	if w.Model.Task() == data.Multilabel {
		how = " right in every label"
	}
	return []tile{
		{"Accuracy", percent(e.Score), plaintext.Thousands(right) + " of " + plaintext.Counted(e.Rows, "row") + how},
		{"Baseline", percent(e.Baseline), "always giving the commonest answer"},
		{"Macro F1", fmt.Sprintf("%.3f", e.Report.Macro.F1), "every class counts the same; 1 is perfect"},
		{"Loss", amount(e.Loss), "the model's " + string(w.Model.Loss()) + " loss; lower is better"},
	}
}

// warnings are what a reader should know before trusting the score.
func (w *writer) warnings() (warnings []string) {
	e, h := w.evaluation, w.Model.History()
	if e.Rows == h.TrainRows || e.Rows == h.TrainRows+h.ValidRows {
		warnings = append(warnings, "The model was trained on a file of just as many rows. If these are those rows, every score here flatters it.")
	}
	if w.isRegression() && e.Score >= e.Baseline && e.Baseline > 0 || !w.isRegression() && e.Score <= e.Baseline && e.Baseline < 1 {
		warnings = append(warnings, "The model does no better than the baseline on these rows.")
	}
	return warnings
}

func (w *writer) scoreSections() []section {
	if w.isRegression() {
		s := section{ID: "residuals", Heading: "Errors", Lead: "A good model leaves an even band round zero. " +
			"A curve means a pattern that it missed; a funnel, errors that grow with the value."}
		s.add(plot.Residuals(w.Model, w.Set, w.Plots...))
		return []section{s}
	}
	classes := section{ID: "classes", Heading: "Scores by class", Lead: "Precision is how often the model is right when it names a class. " +
		"Recall is how many of a class's rows it finds. F1 balances the two."}
	classes.Table, classes.Gaps = w.classTable(w.evaluation.Report)
	if w.Model.Task() == data.Classify {
		classes.add(plot.Confusion(w.Model, w.Set, w.Plots...))
		if in := w.parts.Inputs; len(in.Columns) == 2 && in.IsNumeric() {
			classes.add(plot.Boundary(w.Model, w.Set, w.Plots...))
		}
	}
	curves := section{ID: "curves", Heading: "Thresholds and probabilities", Lead: "The first two show what each threshold would catch, " +
		"rightly and wrongly. Calibration shows whether a stated 80% comes true 80% of the time."}
	curves.add(plot.ROC(w.Model, w.Set, w.Plots...))
	curves.add(plot.PrecisionRecall(w.Model, w.Set, w.Plots...))
	curves.add(plot.Calibration(w.Model, w.Set, w.Plots...))
	return []section{classes, curves}
}

func (w *writer) classTable(r *metrics.Report) (t *table, gaps []string) {
	row := func(name string, s metrics.Scores) []string {
		return []string{name, fmt.Sprintf("%.3f", s.Precision), fmt.Sprintf("%.3f", s.Recall), fmt.Sprintf("%.3f", s.F1), plaintext.Thousands(s.Support)}
	}
	t = &table{Head: []string{"Class", "Precision", "Recall", "F1", "Rows"}, Numbers: true}
	for _, class := range r.Classes[:min(len(r.Classes), mostListed)] {
		t.Rows = append(t.Rows, row(w.shown(class.Name), class.Scores))
	}
	if more := len(r.Classes) - mostListed; more > 0 {
		gaps = append(gaps, fmt.Sprintf("The averages include %d more; mlp eval lists them all.", more))
	}
	t.Foot = [][]string{row("Macro average", r.Macro), row("Weighted average", r.Weighted)}
	if r.Samples != nil {
		t.Head[0], t.Head[4] = "Label", "Times true" // which add up to more than the rows
		t.Foot = append(t.Foot, row("Micro average", r.Micro), row("Average over rows", *r.Samples))
	}
	return t, gaps
}
