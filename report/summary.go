package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/plaintext"
)

// A point is one line of the summary, for a reader who stops at the top of the page.
type point struct{ Topic, Text string }

func (w *writer) summary() []point {
	points := []point{
		{"What it predicts", w.whatItPredicts()}, {"How well", w.howWell()}, {"How sure", w.howSure()},
		{"The threshold", w.threshold()}, {"What it relies on", w.reliance()},
	}
	return slices.DeleteFunc(points, func(p point) bool { return p.Text == "" })
}

func (w *writer) whatItPredicts() string {
	targets, from := "", ", from "+plaintext.Counted(w.parts.ColumnCount(), "column")+"."
	if w.parts.Inputs.Named {
		targets = w.quoted(w.Model.Targets()...)
	}
	classes := w.Model.Classes()
	switch {
	case w.Model.Task() == data.Multilabel:
		return "Which of " + plaintext.Counted(len(classes), "label") + " a row has (" + w.shownList(classes) + ")" + from
	case w.isRegression() && targets == "":
		targets = plaintext.Counted(w.Model.Outputs(), "number")
	case !w.isRegression() && targets == "":
		targets = "the class"
	}
	switch {
	case w.Model.Loss() == mlp.QuantileLoss:
		return fmt.Sprintf("The %v quantile of %s%s", describe.Quantile(w.Model), targets, from)
	case w.isRegression():
		return "The value of " + targets + from
	case len(classes) == 2:
		return "Whether " + targets + " is " + w.quotedClass(classes[0]) + " or " + w.quotedClass(classes[1]) + from
	}
	return "Which of " + plaintext.Counted(len(classes), "class") + " " + targets + " is (" + w.shownList(classes) + ")" + from
}

func (w *writer) howWell() string {
	e, v := w.evaluation, w.verdict
	switch {
	case v.Metric == mlp.MetricQuantileLoss:
		return fmt.Sprintf("%s of the true values are at or below the prediction, where %s should be.", percent(v.Below), percent(describe.Quantile(w.Model)))
	case w.isRegression():
		return w.typicalErrors()
	case v.Imbalanced && v.Order.Class != "":
		return fmt.Sprintf("%s is rare, at %s of the rows, so accuracy says little. Given one such row and one other, the model "+
			"ranks them rightly %s of the time; a coin would 50%%.", w.quotedClass(v.Order.Class), percent(v.Order.Prevalence), percent(v.Order.ROCAUC))
	case v.Imbalanced:
		return fmt.Sprintf("One answer fits %s of the rows, so accuracy says little. Given a row of a class and one without it, the model "+
			"ranks them rightly %s of the time; a coin would 50%%.", percent(e.Baseline), percent(v.Order.ROCAUC))
	}
	return fmt.Sprintf("It is right on %s of these rows. Always giving the commonest answer would be right on %s.", percent(e.Score), percent(e.Baseline))
}

func (w *writer) typicalErrors() string {
	const most = 4
	targets := describe.Targets(w.Model, w.evaluation)
	if t := targets[0]; len(targets) == 1 && t.RMSE < t.Baseline {
		return fmt.Sprintf("It is off by %s on average, and accounts for %s of the variance in these rows.", amount(t.MAE), percent(t.R2))
	} else if len(targets) == 1 {
		return fmt.Sprintf("It is off by %s on average. Always giving the mean would do as well.", amount(t.MAE))
	}
	var errors []string
	for _, t := range targets[:min(len(targets), most)] {
		errors = append(errors, amount(t.MAE)+" for "+w.quoted(t.Name))
	}
	text := "On average it is off by " + strings.Join(errors, ", and by ")
	if len(targets) > most {
		text += "; the others are under Errors"
	}
	return text + "."
}

// howSure checks the first target's 90% intervals against these rows.
func (w *writer) howSure() string {
	const level = 0.9
	intervals, _, err := w.Model.PredictIntervals(w.Set.Inputs(), level)
	if err != nil { // it has none, or too few rows calibrated them for this level
		return ""
	}
	held, widths := 0.0, make([]float64, len(intervals))
	for row, interval := range intervals {
		if truth := w.evaluation.Targets[row*len(interval.Values)]; interval.Lower[0] <= truth && truth <= interval.Upper[0] {
			held++
		}
		widths[row] = interval.Upper[0] - interval.Lower[0]
	}
	slices.Sort(widths)
	of := ""
	if w.Model.Outputs() > 1 {
		of = " for " + w.quoted(w.parts.TargetName(0))
	}
	return fmt.Sprintf("Its 90%% intervals%s hold the true value in %s of these rows. The typical one is %s wide.",
		of, percent(held/float64(len(intervals))), amount(widths[len(widths)/2]))
}

func (w *writer) threshold() string {
	if w.Model.Threshold() == 0 {
		return ""
	}
	if w.Model.Task() == data.Multilabel {
		return fmt.Sprintf("It gives a label where its probability is above %v.", w.Model.Threshold())
	}
	class, threshold := w.soughtClass(), w.Model.Threshold()
	if class != w.Model.Positive() {
		threshold = 1 - threshold
	}
	var rows, found, alarms int
	for row, p := range w.evaluation.Predictions {
		switch is := w.evaluation.Classes[w.evaluation.Truth[row]] == class; {
		case is && p.Class == class:
			rows, found = rows+1, found+1
		case is:
			rows++
		case p.Class == class:
			alarms++
		}
	}
	text := fmt.Sprintf("It says %s where the probability of that is above %.6g. Here that finds %s of the %s such rows, with %s.",
		w.quotedClass(class), threshold, plaintext.Thousands(found), plaintext.Thousands(rows), plaintext.Counted(alarms, "false alarm"))
	if 2*found < rows {
		text += " A lower threshold would find more."
	}
	return text
}

// soughtClass returns the one of two classes that the page is about: the rare one, or else the positive.
func (w *writer) soughtClass() string {
	if w.verdict.Imbalanced && w.parts.Threshold == 0 {
		return w.verdict.Order.Class
	}
	return w.Model.Positive()
}

// reliance names the columns whose shuffling clearly does harm, and at least a tenth as much as the worst.
func (w *writer) reliance() string {
	const most = 3
	if len(w.importances) == 0 || w.rowsAreImages() {
		return ""
	}
	var names []string
	for _, c := range w.importances {
		if c.Loss.Mean > 2*c.Loss.Deviation && c.Loss.Mean >= w.importances[0].Loss.Mean/10 {
			names = append(names, c.Column)
		}
	}
	switch {
	case len(names) == 0:
		return "No one column clearly matters on these rows."
	case len(names) == 1:
		return "Mostly " + w.quoted(names[0]) + "."
	}
	return "Most on " + w.quoted(names[0]) + ", then on " + w.quoted(names[1:min(len(names), most)]...) + "."
}
