package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/ref"
	"github.com/mlp/mlp/metrics"
)

// Scores say how well a model answers a set. The fields are those of mlp.Evaluation.
type Scores struct {
	*Truth
	Rows      int
	Logits    *Logits
	Decisions []Prediction // as Decide gives them; an mlp.Evaluation takes them over
	Notices   []*message.Message

	Loss, Penalty   float64 // Penalty is the L2 term for λ = 1
	Score, Baseline float64
	Report          *metrics.Report
	RMSE, MAE, R2   float64
}

// Score measures the model on a set, in memory that does not grow with rows × classes.
func (m *Model) Score(set *data.Set) (*Scores, error) {
	if set == nil || set.Rows() == 0 {
		return nil, errors.New("there are no rows to evaluate on")
	}
	if err := m.Err(); err != nil {
		return nil, err
	}
	truth, unsuited := m.Truth(set)
	s := &Scores{Truth: truth, Rows: set.Rows(), Decisions: make([]Prediction, set.Rows())}
	logits, surprises, err := m.Logits(set.Inputs(), func(row int, z []float64) {
		if unsuited == nil {
			s.Decisions[row] = m.Decide(z)
			s.Loss += truth.Loss(row, z)
		}
	})
	if err := cmp.Or(err, unsuited); err != nil { // a wrong file shows best in its inputs
		return nil, err
	}
	s.Logits = logits
	s.Loss *= truth.LossFactor()
	for _, params := range m.Members {
		s.Penalty += ref.Penalty(m.Network(), params, m.Objective().RowFactor(set.Rows())) / float64(len(m.Members))
	}
	s.Notices = append(s.Notices, surprises.Notices()...)
	if set.Weights() != nil {
		s.Notices = append(s.Notices, message.New("the scores count every row once, whatever its weight"))
	}
	switch m.Target.Task {
	case data.Classify:
		return s, s.scoreClasses()
	case data.Multilabel:
		return s, s.scoreLabels()
	}
	return s, s.scoreValues()
}

func (s *Scores) scoreClasses() (err error) {
	predicted, counts := make([]int, len(s.Labels)), make([]int, len(s.Classes))
	for row, label := range s.Labels {
		predicted[row] = s.Decisions[row].Index
		counts[label]++
	}
	if s.Report, err = metrics.NewReport(s.Labels, predicted, s.Classes); err != nil {
		return err
	}
	s.Score, s.Baseline = s.Report.Accuracy, float64(slices.Max(counts))/float64(len(s.Labels))
	if unseen := s.Classes[s.model.Target.Width():]; len(unseen) > 0 {
		s.Notices = append(s.Notices, message.New("training never saw the labels %s, so their rows count as wrong", message.QuoteList(unseen)))
	}
	s.noteNeverPredicted("classes")
	return nil
}

func (s *Scores) scoreLabels() (err error) {
	names, counts := s.model.Target.Classes, map[string]int{}
	var truth, predicted []bool
	for row, p := range s.Decisions {
		targets := s.Values[row*len(names):][:len(names)]
		for j, name := range names {
			truth, predicted = append(truth, targets[j] == 1), append(predicted, slices.Contains(p.Labels, name))
		}
		pattern := fmt.Sprint(targets)
		counts[pattern]++
		s.Baseline = max(s.Baseline, float64(counts[pattern])/float64(len(s.Decisions)))
	}
	if s.Report, err = metrics.NewMultiLabelReport(truth, predicted, names); err != nil {
		return err
	}
	s.Score = s.Report.Accuracy
	s.noteNeverPredicted("labels")
	return nil
}

func (s *Scores) scoreValues() error {
	rows, outputs := len(s.Decisions), s.model.Target.Width()
	predicted, means := make([]float64, 0, len(s.Values)), make([]float64, outputs)
	for _, p := range s.Decisions {
		predicted = append(predicted, p.Values...)
	}
	for i, v := range s.Values {
		means[i%outputs] += v / float64(rows)
	}
	var errs [4]error
	s.RMSE, errs[0] = metrics.RMSE(s.Values, predicted, outputs)
	s.MAE, errs[1] = metrics.MAE(s.Values, predicted, outputs)
	s.R2, errs[2] = metrics.R2(s.Values, predicted, outputs)
	s.Baseline, errs[3] = metrics.RMSE(s.Values, slices.Repeat(means, rows), outputs)
	s.Score = s.RMSE
	return cmp.Or(errs[:]...)
}

// ErrNeverPredicted marks the one notice that is about the Report, and not about the rows.
var ErrNeverPredicted = errors.New("are never predicted, so their precision is given as 0")

func (s *Scores) noteNeverPredicted(kind string) {
	if names := s.Report.NeverPredicted(); len(names) > 0 {
		s.Notices = append(s.Notices, message.New("the %s %s %v", kind, message.QuoteList(names), ErrNeverPredicted))
	}
}

// Model returns the model that was scored.
func (s *Scores) Model() *Model { return s.model }

// Answers yields each row's whole prediction.
func (s *Scores) Answers(yield func(int, Prediction) bool) {
	wanted := true
	_ = s.Logits.Each(func(row int, z []float64) { // Score has met any error
		wanted = wanted && yield(row, s.model.Answer(z))
	})
}
