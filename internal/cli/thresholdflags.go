package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
)

// thresholdFlags move the line between two classes.
type thresholdFlags struct {
	threshold float64 // 0 if not given
	positive  string
}

func addThresholdFlags(cmd *cobra.Command) *thresholdFlags {
	t, g := &thresholdFlags{}, newGroup("Two classes")
	g.Var(number(&t.threshold, "between 0 and 1", isProbability), "threshold",
		"predict the positive class, or a label, where its probability is above `P` (default: 0.5); train stores it in the model")
	g.StringVar(&t.positive, "positive", "", "the `CLASS` that is positive (default: the model's, or the second in sorted order, such as yes or 1); train stores it too")
	g.addTo(cmd.Flags())
	return t
}

// check refuses flags that do not suit a model. Its loss may be "", for the default.
func (t *thresholdFlags) check(task data.Task, classes []string, loss mlp.Loss) error {
	two := task == data.Classify && len(classes) == 2
	switch {
	case t.threshold == 0 && t.positive == "":
		return nil
	case task == data.Regress:
		return usagef("--threshold and --positive are for two classes, but the task is to regress")
	case !two && (t.positive != "" || task != data.Multilabel):
		return usagef("--threshold and --positive are for two classes, but there are %d: %s", len(classes), message.QuoteList(classes))
	case t.positive != "" && !slices.Contains(classes, t.positive):
		return usagef("--positive is %q, but the classes are %s", t.positive, message.QuoteList(classes))
	case t.threshold > 0 && loss != "" && !hasProbabilities(loss):
		return usagef("--threshold needs probabilities, which the %s loss does not give; train with --loss sigmoid", loss)
	}
	return nil
}

// apply returns the model with the flags' choices, and says which class a threshold is for.
func (t *thresholdFlags) apply(a *app, model *mlp.Model) (*mlp.Model, error) {
	if err := t.check(model.Task(), model.Classes(), model.Loss()); err != nil {
		return nil, err
	}
	model, err := t.set(model)
	if err == nil && t.threshold > 0 && model.Task() == data.Classify {
		a.noticef("the positive class is %q, predicted where its probability is above %v; --positive chooses the other", model.Positive(), t.threshold)
	}
	return model, err
}

// set gives a model the flags' choices, once they have been checked against it.
func (t *thresholdFlags) set(model *mlp.Model) (_ *mlp.Model, err error) {
	if t.positive != "" {
		model, err = model.WithPositive(t.positive)
	}
	if err != nil || t.threshold == 0 {
		return model, err
	}
	return model.WithThreshold(t.threshold)
}
