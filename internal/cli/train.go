package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
)

const defaultModel = "model.mlp"

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "train DATA [-o MODEL]", Args: arguments("DATA"),
		Short: "Train a model on a table or on arrays",
		Long: `Train a model to predict one column of DATA from the others, and write it to a file.

As a rule --target is the only flag you need. Numbers, text, dates and missing cells are
handled for you, ids are left out, and a note tells of each guess and the flag that
overrides it. 'mlp inspect DATA' shows the same without training.

Training ends with a score beside a baseline, and says which rows that was measured on.
Ctrl-C stops it and saves the best model so far. The same data, flags and seed give the
same model.

` + presetsHelp,
		Example: `mlp train example:digits
mlp train sales.csv --target churned --drop phone,email -o churn.mlp
mlp train houses.xlsx --target price --ensemble 5
mlp train train-images-idx3-ubyte.gz --labels train-labels-idx1-ubyte.gz
mlp train ex3data1.mat --preset course --l2 1`,
	}
	name := defaultModel
	cmd.Flags().VarP(path(&name), "output", "o", "write the model to `MODEL` (default: "+defaultModel+")")
	flags := a.addTrainFlags(cmd)
	flags.addValidFlags()
	decision := addThresholdFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, err := a.newBinaryOutput(name, flags.inputs(args[0])...)
		if err != nil {
			return err
		}
		set, config, err := flags.load(args[0])
		if err != nil {
			return err
		}
		if err := decision.check(set.Task(), set.Classes(), config.Loss); err != nil {
			return err
		}
		run, err := a.fit(cmd.Context(), set, config)
		if err != nil {
			return err
		}
		if run.model, err = decision.apply(a, run.model); err != nil {
			return err
		}
		if run.scored, err = decision.set(run.scored); err != nil {
			return err
		}
		if err := out.write(run.model.Save); err != nil {
			return err
		}
		return cmp.Or(a.reportTraining(cmd.Context(), run, out), cmd.Context().Err())
	}
	return cmd
}

// A trainingRun is a model with the rows that it came from.
type trainingRun struct {
	model        *mlp.Model
	scored       *mlp.Model // model, or with --reserve what it was before it trained on valid
	train, valid *data.Set  // valid may be nil
	took         time.Duration
}

// fit trains with a progress bar. If ctx ends, it returns the best model so far and no error.
func (a *app) fit(ctx context.Context, set *data.Set, config mlp.Config) (*trainingRun, error) {
	var progress *progressBar
	config.Progress = func(p mlp.Progress) { progress.training(p) }
	began := time.Now()
	trainer, err := mlp.NewTrainer(set, config)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	a.notice(trainer.Notices()...)
	a.graceful.Store(true)
	progress = a.newProgressBar()
	defer progress.clear()
	for _, err := range trainer.Epochs(ctx) {
		if err != nil && !errors.Is(err, ctx.Err()) {
			return nil, err
		}
	}
	run := &trainingRun{}
	run.train, run.valid = trainer.Sets()
	if run.model, err = trainer.Model(); err != nil {
		return nil, err
	}
	run.scored, run.took = run.model, time.Since(began)
	if run.model.Config().Reserve > 0 && run.model.History().ValidEpoch > 0 {
		run.scored, run.valid, err = trainer.Validated()
	}
	return run, err
}

// measuredOn returns the rows to score a run on, a word for them, and a phrase.
func (r *trainingRun) measuredOn() (set *data.Set, kind, phrase string) {
	const mostRows = 100_000 // more would cost time and memory, and tell little more
	const flatters = "; new rows will as a rule score worse"
	switch rows := r.train.Rows(); {
	case r.valid != nil && r.model.Config().Reserve > 0:
		return r.valid, "holdout", fmt.Sprintf("%s held out of %s, as of epoch %d, when they had not been trained on",
			counted(r.valid.Rows(), "row"), thousands(rows), r.model.History().ValidEpoch)
	case r.valid != nil && r.model.Config().Holdout > 0:
		return r.valid, "holdout", fmt.Sprintf("%s held out of %s, which were not trained on", counted(r.valid.Rows(), "row"), thousands(rows+r.valid.Rows()))
	case r.valid != nil:
		return r.valid, "valid", fmt.Sprintf("the %s of --valid", counted(r.valid.Rows(), "validation row"))
	case rows > mostRows:
		if split, err := r.train.HoldOut(mostRows/float64(rows), 0); err == nil && len(split.Test) > 0 {
			return r.train.Subset(split.Test), "train", fmt.Sprintf("%s of the %s%s", thousands(len(split.Test)), counted(rows, "training row"), flatters)
		}
	}
	return r.train, "train", "the " + counted(r.train.Rows(), "training row") + flatters
}

// reportTraining tells why training stopped and, unless it was interrupted, how good the model is.
func (a *app) reportTraining(ctx context.Context, run *trainingRun, out *output) error {
	if out.isStdout { // the model has taken its place
		a.out.Reset(a.stderr)
	}
	history := run.model.History()
	result := object{
		"model": out.name, "task": run.model.Task(), "stop": history.Stop, "epochs": len(history.Loss), "kept_epoch": history.Kept,
		"train_rows": history.TrainRows, "valid_rows": history.ValidRows, "seconds": run.took.Seconds(),
		"config": run.model.Config(), "history": history,
	}
	set, kind, phrase := run.measuredOn()
	var e *mlp.Evaluation
	if ctx.Err() == nil {
		a.graceful.Store(false) // the model is saved
		runtime.GC()            // the encoded training rows make room for scoring
		var err error
		if e, err = run.scored.Evaluate(set); err != nil {
			return fmt.Errorf("%s is written, but could not be scored: %w", out.name, err)
		}
		defer a.warnOfPoorModel(run.model, e)
		maps.Copy(result, scores(run.model, e, scoring{}))
		result["measured_on"], result["measured_loss"] = kind, e.Loss
	}
	if result["loss"] = history.Objective; a.json {
		return a.printJSON(result)
	}
	a.printf("Network: %s.\n%s\n", describeNetwork(run.model), whyStopped(run.model, run.took))
	if e != nil {
		a.printf("Measured on %s:\n\n", phrase)
		a.printScores(e)
	}
	a.printf("Wrote %s.\n", plaintext.Terminal(out.name))
	return nil
}

func whyStopped(model *mlp.Model, took time.Duration) string {
	h := model.History()
	why := map[mlp.Stop]string{
		mlp.StopEpochs:      "that is all that --epochs allows",
		mlp.StopPatience:    "the validation loss had not improved for " + counted(model.Config().Patience, "epoch"),
		mlp.StopConverged:   "it converged, and the loss can be lowered no further",
		mlp.StopNoMistakes:  "no training row is wrong",
		mlp.StopInterrupted: "it was interrupted",
	}[h.Stop]
	text := fmt.Sprintf("Stopped after %s (%.1f s): %s. Training loss %.6g.", counted(len(h.Loss), "epoch"), took.Seconds(), cmp.Or(why, string(h.Stop)), h.Objective)
	if len(h.ValidLoss) > 0 && h.Kept <= len(h.ValidLoss) && h.Kept > 0 && h.ValidLoss[h.Kept-1] == slices.Min(h.ValidLoss) {
		text += fmt.Sprintf("\nKept the weights of epoch %d, which had the least validation loss, %.6g.", h.Kept, h.ValidLoss[h.Kept-1])
	}
	if h.ValidEpoch > 0 && h.Kept > h.ValidEpoch {
		text += fmt.Sprintf("\nThe last %s went on from epoch %d with the held-out rows included.", counted(len(h.Loss)-len(h.ValidLoss), "epoch"), h.ValidEpoch)
	}
	return text
}

func (a *app) printScores(e *mlp.Evaluation) {
	const mostClasses = 30
	if e.Report == nil {
		a.printf("%s\n", regressionText(e, 3))
		return
	}
	if len(e.Report.Classes) <= mostClasses {
		a.printf("%s\n", e.Report.Text(3))
	}
	a.printf("Accuracy %.3f, against a baseline of %.3f for always giving the commonest answer.\n", e.Score, e.Baseline)
}
