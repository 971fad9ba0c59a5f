package plot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
)

var errNoModel = errors.New("there is no model to draw")

// scored is a model's answers on a set, with the names that classes are shown under.
type scored struct {
	*mlp.Evaluation
	names []string // the model's classes, then any that only the set has

	confidences []float64 // each row's support for its predicted class, once mistakes has been called
	probable    bool      // whether those are probabilities
}

// evaluate runs a model for a picture that takes only the given tasks.
func (s *settings) evaluate(picture string, model *mlp.Model, set *data.Set, tasks ...data.Task) (scored, error) {
	if model == nil {
		return scored{}, errNoModel
	}
	if !slices.Contains(tasks, model.Task()) {
		return scored{}, fmt.Errorf("%s needs a model that predicts a class, but this one's task is %q; its loss curve, weights and network can be drawn", picture, model.Task())
	}
	e, err := model.Score(set)
	if err != nil {
		return scored{}, err
	}
	classes := e.Classes
	if model.Task() == data.Multilabel {
		classes = model.Classes()
	}
	names, err := s.shown(classes)
	return scored{Evaluation: e, names: names}, err
}

// accuracy writes "190 of 200 rows right (95.0%)".
func (s scored) accuracy() string {
	right := 0
	for i, p := range s.Predictions {
		if p.Index == s.Truth[i] {
			right++
		}
	}
	return fmt.Sprintf("%s of %s right (%s)", plaintext.Thousands(right), plaintext.Counted(s.Rows, "row"), percent(s.Score))
}

// support is how strongly p speaks for a class: its probability, if there is one.
func support(p mlp.Prediction, class int) float64 {
	switch {
	case p.Probabilities != nil:
		return p.Probabilities[class]
	case len(p.Values) == 1 && p.Index >= 0:
		return float64(2*class-1) * p.Values[0] // two classes share a unit
	}
	return p.Values[class]
}
