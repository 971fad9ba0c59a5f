package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/plaintext"
)

// A measurement is a run's score, with the rows it was taken on as a word and as a phrase.
type measurement struct {
	*mlp.Evaluation
	verdict    mlp.Verdict
	kind, rows string
}

// measure scores a run on its validation rows, or else on those it was trained on.
func (r *trainingRun) measure() (m measurement, err error) {
	const mostRows = 100_000 // more would cost time and memory, and tell little more
	h, c, set := r.model.History(), r.model.Config(), r.valid
	switch {
	case set == nil:
		set, m.kind, m.rows = r.train, "train", "the "+plaintext.Counted(h.TrainRows, "training row")+" (new rows will as a rule score worse)"
	case c.Reserve > 0:
		m.kind, m.rows = "holdout", fmt.Sprintf("%s held out of %s, with the weights of epoch %d, which had not seen them",
			plaintext.Counted(set.Rows(), "row"), plaintext.Thousands(h.TrainRows), h.ValidEpoch)
	case c.Holdout > 0:
		m.kind, m.rows = "holdout", fmt.Sprintf("%s held out of %s, which were not trained on", plaintext.Counted(set.Rows(), "row"), plaintext.Thousands(h.TrainRows+set.Rows()))
	default:
		m.kind, m.rows = "valid", "the "+plaintext.Counted(set.Rows(), "validation row")+" of --valid"
	}
	if c.Time != "" && r.valid != nil {
		m.rows = "the latest " + m.rows
	}
	if r.valid == nil && set.Rows() < h.TrainRows { // a sample of rows on disk
		m.rows = plaintext.Thousands(set.Rows()) + " of " + m.rows
	} else if set.Rows() > mostRows {
		if split, err := set.HoldOut(mostRows/float64(set.Rows()), 0); err == nil && len(split.Test) > 0 {
			set, m.rows = set.Subset(split.Test), plaintext.Thousands(len(split.Test))+" of "+m.rows
		}
	}
	runtime.GC() // the encoded training rows make room for the predictions
	if m.Evaluation, err = r.scored.Score(set); err == nil {
		m.verdict = m.Verdict()
	}
	return m, err
}

// reportTraining tells why training stopped, and how good the model is.
func (a *app) reportTraining(ctx context.Context, run *trainingRun, out *output) (err error) {
	if out.isStdout { // the model has taken its place
		a.out.Reset(a.stderr)
	}
	history := run.model.History()
	result := object{
		"model": out.name, "task": run.model.Task(), "stop": history.Stop, "epochs": len(history.Loss), "kept_epoch": history.Kept,
		"train_rows": history.TrainRows, "valid_rows": history.ValidRows, "seconds": run.took.Seconds(),
		"seconds_in_epochs": run.inEpochs.Seconds(), "config": run.model.Config(), "history": history,
	}
	var m measurement
	// After Ctrl-C there is no time to score, and Python has no use for the training rows' scores.
	if ctx.Err() == nil && (a.python == nil || history.ValidRows > 0) {
		a.graceful.Store(false) // the model is saved
		if m, err = run.measure(); err != nil {
			return fmt.Errorf("%s is written, but could not be scored: %w", out.name, err)
		}
		if run.train.Weights() != nil && a.python == nil {
			a.noticef("the scores count every row once, whatever its --weight")
		}
		defer a.tellVerdict(run.model, m.Evaluation, m.verdict)
	}
	if !a.json {
		a.printf("Network: %s.\n%s\n", describe.Network(run.model), whyStopped(run.model, run.took))
		if m.Evaluation != nil {
			a.printMeasurement(run.model, m)
		} else if history.ValidEpoch > 0 {
			a.printf("On the %s the %s is about %s, against a baseline of %s.\n", plaintext.Counted(history.ValidRows, "validation row"),
				scoreName(run.model.Task()), decimals(history.ValidScore, 3), decimals(history.ValidBaseline, 3))
		}
		a.printf("Wrote %s.\n", plaintext.Terminal(out.name))
		return nil
	}
	if m.Evaluation != nil {
		maps.Copy(result, scores(run.model, m.Evaluation, m.verdict, 0))
		result["measured_on"], result["measured_loss"] = m.kind, m.Loss
	}
	result["loss"] = history.Objective
	return a.printJSON(result)
}

func whyStopped(model *mlp.Model, took time.Duration) string {
	h := model.History()
	why := map[mlp.Stop]string{
		mlp.StopEpochs:      "it ran all its --epochs",
		mlp.StopPatience:    "the validation loss had not improved for " + plaintext.Counted(model.Config().Patience, "epoch"),
		mlp.StopConverged:   "it converged: no step that it tried lowers the loss",
		mlp.StopNoMistakes:  "no training row is wrong",
		mlp.StopInterrupted: "it was interrupted",
	}[h.Stop]
	if c := model.Config(); c.Ensemble == 0 && (h.Stop == mlp.StopEpochs || h.Stop == mlp.StopPatience && c.Patience == 0) {
		why = "the recipe's work was done"
	}
	text := fmt.Sprintf("Stopped after %s (%.1f s): %s. Training loss %.6g.", plaintext.Counted(len(h.Loss), "epoch"), took.Seconds(), cmp.Or(why, string(h.Stop)), h.Objective)
	if h.ValidEpoch > 0 {
		text += "\n" + describe.KeptWeights(model)
	}
	return text
}

func (a *app) printMeasurement(model *mlp.Model, m measurement) {
	const mostClasses = 30
	if a.printf("Measured on %s:\n\n", m.rows); m.Report == nil {
		a.printRegression(model, m.Evaluation, m.verdict, 3)
		a.printf("\n")
		return
	}
	if m.verdict.Imbalanced {
		a.printf("%s.\n\n", describe.Order(m.verdict.Order))
	}
	if len(m.Report.Classes) <= mostClasses {
		a.printf("%s\n", m.Report.Text(3))
	}
	a.printf("Accuracy %.3f, against a baseline of %.3f for always giving the commonest answer.\n", m.Score, m.Baseline)
	if m.verdict.Imbalanced {
		a.printf("With rare classes that says little; go by ROC AUC and average precision.\n")
	}
}
