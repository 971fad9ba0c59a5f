package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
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
	saves := a.addCheckpointFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, err := a.newBinaryOutput(name, flags.inputs(args[0])...)
		if err != nil {
			return err
		}
		if err := saves.check(out, flags.inputs(args[0])...); err != nil {
			return err
		}
		set, config, err := flags.load(args[0])
		if err != nil {
			return err
		}
		if err := decision.check(set.Task(), set.Classes(), config.Loss); err != nil {
			return err
		}
		run, err := a.fit(cmd.Context(), set, config, saves)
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
		err = a.reportTraining(cmd.Context(), run, out, scoring{firstIsPositive: decision.firstIsPositive})
		return saves.end(cmp.Or(err, cmd.Context().Err()), run.model)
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
func (a *app) fit(ctx context.Context, set *data.Set, config mlp.Config, saves *checkpoints) (*trainingRun, error) {
	var progress *progressBar
	config.Progress = func(p mlp.Progress) {
		progress.training(p)
		saves.tick(false)
	}
	began := time.Now()
	trainer, err := mlp.NewTrainer(set, config)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	if err := saves.begin(trainer); err != nil {
		return nil, err
	}
	a.graceful.Store(true)
	a.notice(trainer.Notices()...)
	progress = a.newProgressBar()
	defer progress.clear()
	for _, err := range trainer.Epochs(ctx) {
		if err != nil && !errors.Is(err, ctx.Err()) {
			return nil, err
		}
		if err == nil {
			saves.tick(true)
		}
	}
	saves.write()
	run := &trainingRun{}
	if run.model, err = trainer.Model(); err != nil {
		return nil, err
	}
	run.train, run.valid = trainer.Sets()
	run.scored, run.took = run.model, time.Since(began)
	if run.model.Config().Reserve > 0 && run.model.History().ValidEpoch > 0 {
		run.scored, run.valid, err = trainer.Validated()
	}
	return run, err
}
