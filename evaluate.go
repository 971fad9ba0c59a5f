package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/ref"
	"github.com/mlp/mlp/metrics"
)

// An Evaluation says how well a model answers a set. Row weights play no part.
type Evaluation struct {
	Rows int
	// Loss is the model's own, averaged or summed as in training, without smoothing
	// or L2, and over standardised targets if it was trained on those. Rows whose
	// label the model does not know are left out of it.
	Loss        float64
	Predictions []Prediction
	Notices     []string

	// Score is the accuracy, or the RMSE of a regression. Baseline is that of the
	// best constant answer for these rows: the commonest class or set of labels, or the mean.
	Score, Baseline float64

	// For classes: the model's, then any that only the set has; and each row's true one.
	Classes []string
	Truth   []int
	Report  *metrics.Report // for labels too

	// For values and labels: the true ones, rows×outputs.
	Targets       []float64
	RMSE, MAE, R2 float64 // for values: each is the mean over the outputs

	penalty float64 // the L2 term for λ = 1
}

// Cost returns Loss plus the term that Config.L2 adds for λ over these rows. For
// the course preset it is the cost J of Andrew Ng's exercise.
func (e *Evaluation) Cost(lambda float64) float64 { return e.Loss + lambda*e.penalty }

// Evaluate measures the model on a set; [Model.Set] makes one from a table. A label
// that training never saw counts as wrong, but it is an error if all are such.
func (m *Model) Evaluate(set *data.Set) (*Evaluation, error) {
	if set == nil || set.Rows() == 0 {
		return nil, errors.New("there are no rows to evaluate on")
	}
	sums, surprises, err := m.sums(set.Inputs())
	if err != nil {
		return nil, err
	}
	e := &Evaluation{Rows: set.Rows(), Notices: surprises.Notices(), Predictions: m.interpretAll(sums)}
	if set.Weights() != nil {
		e.Notices = append(e.Notices, "the scores count every row once, whatever its weight")
	}
	var wanted func(row int) []float64
	if m.Task() == data.Classify {
		wanted, err = m.scoreClasses(e, set)
	} else {
		wanted, err = m.scoreValues(e, set)
	}
	if err != nil {
		return nil, err
	}

	objective := m.parts.Objective()
	counted, outputs := 0, m.Outputs()
	for row := range e.Rows {
		if targets := wanted(row); targets != nil {
			loss := ref.RowLoss(objective, ref.Widen(sums[row*outputs:][:outputs]), targets)
			e.Loss, counted = e.Loss+loss, counted+1
		}
	}
	e.Loss *= objective.RowFactor(max(1, counted))
	for _, params := range m.parts.Members {
		e.penalty += ref.Penalty(m.parts.Network(), params, objective.RowFactor(e.Rows)) / float64(len(m.parts.Members))
	}
	return e, nil
}

// scoreClasses fills in e, and returns each row's targets as the loss takes them.
func (m *Model) scoreClasses(e *Evaluation, set *data.Set) (func(row int) []float64, error) {
	labels, unseen, err := m.parts.Target.Labels(set)
	if err != nil {
		return nil, err
	}
	known := len(m.parts.Target.Classes)
	e.Classes = append(m.Classes(), unseen...)
	predicted, counts, ownLabels, ownClasses := make([]int, e.Rows), make([]int, len(e.Classes)), set.Labels(), set.Classes()
	for row, label := range labels {
		truth := int(label)
		if truth < 0 {
			truth = known + slices.Index(unseen, ownClasses[ownLabels[row]])
		}
		e.Truth, predicted[row] = append(e.Truth, truth), e.Predictions[row].Index
		counts[truth]++
	}
	if e.Report, err = metrics.NewReport(e.Truth, predicted, e.Classes); err != nil {
		return nil, err
	}
	e.Score, e.Baseline = e.Report.Accuracy, float64(slices.Max(counts))/float64(e.Rows)
	e.notice("training never saw the labels %s, so their rows count as wrong", unseen)
	e.notice("the classes %s are never predicted, so their precision is given as 0", e.Report.NeverPredicted())

	return func(row int) []float64 {
		switch {
		case labels[row] < 0:
			return nil
		case m.Outputs() == 1:
			return []float64{float64(labels[row])}
		}
		targets := make([]float64, known)
		targets[labels[row]] = 1
		return targets
	}, nil
}

func (e *Evaluation) notice(format string, names []string) {
	const mostListed = 20
	if len(names) == 0 {
		return
	}
	list := fmt.Sprintf("%q", names[:min(len(names), mostListed)])
	if len(names) > mostListed {
		list += fmt.Sprintf(" and %d more", len(names)-mostListed)
	}
	e.Notices = append(e.Notices, fmt.Sprintf(format, list))
}

// scoreValues is scoreClasses for regression and for labels.
func (m *Model) scoreValues(e *Evaluation, set *data.Set) (func(row int) []float64, error) {
	scaled, err := m.parts.Target.Values(set)
	if err != nil {
		return nil, err
	}
	if e.Targets, err = m.parts.Target.Raw(set); err != nil {
		return nil, err
	}
	outputs := m.Outputs()
	if m.Task() == data.Regress {
		err = e.scoreRegression(outputs)
	} else {
		err = e.scoreLabels(m.parts.Target.Classes)
	}
	return func(row int) []float64 { return ref.Widen(scaled[row*outputs:][:outputs]) }, err
}

func (e *Evaluation) scoreRegression(outputs int) error {
	var predicted []float64
	for _, p := range e.Predictions {
		predicted = append(predicted, p.Values...)
	}
	means := make([]float64, outputs)
	for i, v := range e.Targets {
		means[i%outputs] += v / float64(e.Rows)
	}
	var errs [4]error
	e.RMSE, errs[0] = metrics.RMSE(e.Targets, predicted, outputs)
	e.MAE, errs[1] = metrics.MAE(e.Targets, predicted, outputs)
	e.R2, errs[2] = metrics.R2(e.Targets, predicted, outputs)
	e.Baseline, errs[3] = metrics.RMSE(e.Targets, slices.Repeat(means, e.Rows), outputs)
	e.Score = e.RMSE
	return cmp.Or(errs[:]...)
}

func (e *Evaluation) scoreLabels(names []string) (err error) {
	var truth, predicted []bool
	counts := map[string]int{}
	for row, p := range e.Predictions {
		targets := e.Targets[row*len(names):][:len(names)]
		for j, name := range names {
			truth, predicted = append(truth, targets[j] == 1), append(predicted, slices.Contains(p.Labels, name))
		}
		pattern := fmt.Sprint(targets)
		counts[pattern]++
		e.Baseline = max(e.Baseline, float64(counts[pattern])/float64(e.Rows))
	}
	if e.Report, err = metrics.NewMultiLabelReport(truth, predicted, names); err != nil {
		return err
	}
	e.Score = e.Report.Accuracy
	e.notice("the labels %s are never predicted, so their precision is given as 0", e.Report.NeverPredicted())
	return nil
}
