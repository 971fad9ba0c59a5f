package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/datafile"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/source"
)

const defaultModel = "model.mlp"

func (a *app) trainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "train DATA... [-o MODEL]", Args: arguments("DATA..."),
		Short: "Train a model on a table or on arrays",
		Long: `Train a model to predict one column of DATA from the others, and write it to a file.

As a rule --target is the only flag you need. Numbers, text, dates and missing cells are
handled for you, ids are left out, and a note tells of each guess and the flag that
overrides it. 'mlp inspect DATA' shows the same without training.

Training ends with a score beside a baseline, and says which rows that was measured on.
Ctrl-C stops it and saves the best model so far. The same data, flags and seed give the
same model.

Several files, or a pattern such as 'part-*.parquet', are read as one table. A table that is
too large for --memory is trained on from disk.`,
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
	join := a.addDistributedFlag(cmd, "train together with the other processes of mpirun or srun, each on its share of the rows")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := join(); err != nil {
			return err
		}
		defer a.silence()()
		names, err := source.Expand(args)
		if err != nil {
			return err
		}
		defer saves.release()
		var out *output
		if a.leads() {
			if out, err = a.newModelOutput(name, flags.inputs(names...)...); err != nil {
				return err
			}
			if err := saves.check(out, flags.inputs(names...)...); err != nil {
				return err
			}
		}
		ctx, interrupt := context.WithCancel(cmd.Context())
		defer interrupt()
		rows, config, err := flags.open(ctx, names)
		if err != nil {
			return err
		}
		if err := decision.check(rows.Set().Task(), rows.Set().Classes(), config.Loss); err != nil {
			return err
		}
		run, err := a.fit(ctx, interrupt, rows, config, saves)
		if err != nil || !a.leads() {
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
		err = a.reportTraining(ctx, run, out)
		return saves.end(cmp.Or(err, ctx.Err()), run.model)
	}
	return cmd
}

// A trainingRun is a model with the rows that it came from.
type trainingRun struct {
	model        *mlp.Model
	scored       *mlp.Model // model, or with --reserve what it was before it trained on valid
	train, valid *data.Set  // valid may be nil
	took         time.Duration
	inEpochs     time.Duration // of that
}

// fit trains with a progress bar. If ctx ends, it returns the best model so far and no error.
func (a *app) fit(ctx context.Context, interrupt func(), rows *datafile.Dataset, config mlp.Config, saves *checkpoints) (*trainingRun, error) {
	var progress *progressBar
	config.Progress = func(p mlp.Progress) {
		progress.training(p)
		saves.tick(false)
	}
	began := time.Now()
	trainer, err := rows.NewTrainer(ctx, config)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	if err := saves.begin(trainer); err != nil {
		return nil, err
	}
	if err := a.shareResumed(trainer, saves.out != nil && saves.exists()); err != nil {
		return nil, err
	}
	a.graceful.Store(true)
	a.notify(message.Of(trainer)...)
	progress = a.newProgressBar()
	defer progress.clear()
	ready := time.Now()
	for _, err := range trainer.Epochs(ctx) {
		if errors.Is(err, context.Canceled) && ctx.Err() == nil { // in another process
			interrupt()
		}
		if err != nil && !errors.Is(err, ctx.Err()) {
			return nil, err
		}
		if err == nil {
			saves.tick(true)
		}
	}
	a.inStep = true
	run := &trainingRun{inEpochs: time.Since(ready)}
	if saves.write(); !a.leads() {
		return run, nil
	}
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
