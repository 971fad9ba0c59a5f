package report

import (
	"fmt"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/metrics"
	"github.com/mlp/mlp/plot"
)

// A tile is a headline figure.
type tile struct{ Name, Value, Meaning string }

func (w *writer) isRegression() bool { return w.Model.Task() == data.Regress }

// plainScore names an Evaluation's Score, and gives the way to write it. It has no name where
// it would mislead: for rare classes, a quantile, or targets in different units.
func (w *writer) plainScore() (name string, write func(float64) string) {
	switch {
	case w.verdict.Metric == mlp.MetricRMSE && w.Model.Outputs() == 1:
		return "RMSE", amount
	case w.verdict.Metric == mlp.MetricAccuracy && !w.verdict.Imbalanced:
		return "accuracy", percent
	}
	return "", nil
}

func (w *writer) valueTiles() (tiles []tile) {
	const most = 4
	e, v := w.evaluation, w.verdict
	switch targets := describe.Targets(w.Model, e); {
	case len(targets) > 1:
		for _, t := range targets[:min(len(targets), most)] {
			tiles = append(tiles, tile{"RMSE of " + w.column(t.Name), amount(t.RMSE), "against " + amount(t.Baseline) + " for always giving the mean"})
		}
		return tiles
	case v.Metric == mlp.MetricQuantileLoss:
		return []tile{
			{"Quantile loss", amount(v.Score), "lower is better"},
			{"Baseline", amount(v.Baseline), "that of always giving these rows' own quantile"},
			{"At or below", percent(v.Below), "the true values that the prediction covers"},
		}
	}
	return []tile{
		{"RMSE", amount(e.RMSE), "root mean squared error; lower is better"},
		{"Baseline", amount(e.Baseline), "the RMSE of always giving the mean"},
		{"MAE", amount(e.MAE), "the mean size of an error"},
		{"R²", amount(e.R2), "1 is perfect, 0 is the baseline"},
	}
}

func (w *writer) tiles() []tile {
	if w.isRegression() {
		return w.valueTiles()
	}
	e := w.evaluation
	right, how := int(e.Score*float64(e.Rows)+0.5), " right"
	if w.Model.Task() == data.Multilabel {
		how = " right in every label"
	}
	tiles := []tile{
		{"Accuracy", percent(e.Score), plaintext.Thousands(right) + " of " + plaintext.Counted(e.Rows, "row") + how},
		{"Baseline", percent(e.Baseline), "always giving the commonest answer"},
		{"Macro F1", fmt.Sprintf("%.3f", e.Report.Macro.F1), "every class counts the same; 1 is perfect"},
		{"Loss", amount(e.Loss), "the model's " + string(w.Model.Loss()) + " loss; lower is better"},
	}
	if o := w.verdict.Order; w.verdict.Imbalanced {
		return append([]tile{
			{"ROC AUC", fmt.Sprintf("%.3f", o.ROCAUC), "1 is perfect, 0.5 is chance"},
			{"Average precision", plaintext.Decimals(o.AveragePrecision, 3), "1 is perfect, " + plaintext.Decimals(o.Prevalence, 3) + " is chance"},
		}, tiles[:2]...)
	}
	return tiles
}

func (w *writer) scoreSections() []section {
	if w.isRegression() {
		s := section{ID: "residuals", Heading: "Errors", Lead: "A good model leaves an even band round zero. " +
			"A curve means a pattern that it missed; a funnel, errors that grow with the value."}
		if w.Model.Outputs() > 1 {
			s.Table = w.targetTable()
		}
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
	return []section{classes, w.curves()}
}

func (w *writer) targetTable() *table {
	t, targets := &table{Head: []string{"Target", "RMSE", "Baseline", "MAE", "R²"}, Numbers: 4}, describe.Targets(w.Model, w.evaluation)
	for _, s := range targets[:min(len(targets), mostListed)] {
		t.Rows = append(t.Rows, []string{w.column(s.Name), amount(s.RMSE), amount(s.Baseline), amount(s.MAE), amount(s.R2)})
	}
	return t
}

func (w *writer) curves() section {
	s := section{ID: "curves", Heading: "Thresholds and probabilities", Lead: "The first two curves show what each threshold would catch, " +
		"rightly and wrongly. Calibration shows whether a stated 80% comes true 80% of the time."}
	m := w.Model
	if sought, err := m.WithPositive(w.soughtClass()); err == nil { // there are two classes
		if s.Table = w.cutTable(sought); s.Table != nil && sought.Positive() != m.Positive() {
			s.Lead += message.Command.Word(message.New(" To use one of these thresholds, also name %s in %v.",
				w.quotedClass(sought.Positive()), message.Positive))
		}
		m = sought
	}
	s.addNarrow(plot.ROC(m, w.Set, w.Plots...))
	s.addNarrow(plot.PrecisionRecall(m, w.Set, w.Plots...))
	s.addNarrow(plot.Calibration(m, w.Set, w.Plots...))
	return s
}

// cutTable is nil for a model without probabilities, and for rows without its positive class.
func (w *writer) cutTable(m *mlp.Model) *table {
	var cuts metrics.Cuts
	e, err := m.Score(w.Set)
	if err == nil {
		cuts, err = e.Cuts()
	}
	if err != nil || len(cuts.Outline()) == 0 {
		return nil
	}
	t := &table{Head: []string{"Threshold for " + w.quotedClass(m.Positive()), "Found", "Missed", "False alarms", "Precision"}, Numbers: 4}
	for _, c := range cuts.Outline() {
		t.Rows = append(t.Rows, []string{
			fmt.Sprint(c.Threshold), plaintext.Thousands(c.TruePositives), plaintext.Thousands(c.FalseNegatives),
			plaintext.Thousands(c.FalsePositives), fmt.Sprintf("%.3f", c.Precision()),
		})
	}
	return t
}

func (w *writer) classTable(r *metrics.Report) (t *table, gaps []string) {
	row := func(name string, s metrics.Scores) []string {
		return []string{name, fmt.Sprintf("%.3f", s.Precision), fmt.Sprintf("%.3f", s.Recall), fmt.Sprintf("%.3f", s.F1), plaintext.Thousands(s.Support)}
	}
	t = &table{Head: []string{"Class", "Precision", "Recall", "F1", "Rows"}, Numbers: 4}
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
