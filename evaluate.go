package mlp

import (
	"iter"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/metrics"
)

// notices gives the command, the server and the pages a value's notices to word for themselves.
type notices = message.Notices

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

	notices
	scores *model.Scores
}

// Cost returns Loss plus the term that Config.L2 adds for λ over these rows. For
// the course preset it is the cost J of Andrew Ng's exercise.
func (e *Evaluation) Cost(lambda float64) float64 {
	if e.scores == nil {
		return e.Loss
	}
	return e.Loss + lambda*e.scores.Penalty
}

// Evaluate measures the model on a set; [Model.Set] makes one from a table. A label
// that training never saw counts as wrong, but it is an error if all are such.
func (m *Model) Evaluate(set *data.Set) (*Evaluation, error) {
	e, err := m.Score(set)
	if err != nil {
		return nil, err
	}
	for row, p := range e.All() {
		e.Predictions[row] = p
	}
	return e, nil
}

// Score is [Model.Evaluate] in memory that does not grow with rows × classes. For classes
// and labels its Predictions have no Probabilities or Values; [Evaluation.All] gives those.
func (m *Model) Score(set *data.Set) (*Evaluation, error) {
	s, err := model.Of(m).Score(set)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{
		Rows: set.Rows(), Loss: s.Loss, Score: s.Score, Baseline: s.Baseline,
		Classes: slices.Clone(s.Classes), Truth: s.Labels, Report: s.Report,
		Targets: s.Values, RMSE: s.RMSE, MAE: s.MAE, R2: s.R2,
		Predictions: make([]Prediction, set.Rows()),
		Notices:     message.Library.Lines(s.Notices), notices: message.Hold(s.Notices...), scores: s,
	}
	for row, p := range s.Decisions {
		e.Predictions[row] = Prediction(p)
	}
	s.Decisions = nil
	return e, nil
}

// All yields each row's number and its whole prediction.
func (e *Evaluation) All() iter.Seq2[int, Prediction] {
	return func(yield func(int, Prediction) bool) {
		for row, p := range e.scores.Answers {
			if !yield(row, Prediction(p)) {
				return
			}
		}
	}
}

// A Ranking scores more than the predicted class: the probabilities or, for a model
// without them, the order of the outputs. Each field is as package metrics defines it,
// for [Model.Positive] if there are two classes, and NaN where it is undefined.
type Ranking struct{ LogLoss, ROCAUC, AveragePrecision, TopKAccuracy float64 }

// Ranking measures a model of classes further; k is that of TopKAccuracy.
func (e *Evaluation) Ranking(k int) Ranking { return Ranking(e.scores.Rank(k)) }
