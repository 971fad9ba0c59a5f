package cli

import (
	"maps"
	"runtime"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/study"
)

type cvFlags struct {
	*trainFlags
	folds   int
	group   string
	ordered bool
}

func (a *app) cvCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "cv DATA [--folds 5]", Args: arguments("DATA"),
		Short: "Estimate how well training will do on new rows, by cross-validation",
		Long: `Cut the rows into folds, train without each in turn, and measure on the one left out. This
estimates how well 'mlp train' with the same flags will do on new rows. No model is written.

Scaling and categories are learned inside each fold. Folds are random, with the classes spread
evenly. Use --group if several rows come from one person or thing, and --time if you will
predict the future from the past: each fold is then tested after training only on earlier rows.
Otherwise the score will be too good.`,
		Example: `mlp cv sales.csv --target churned
mlp cv visits.csv --target diagnosis --group patient --folds 10
mlp cv demand.csv --target units --time date`,
	}
	f := &cvFlags{folds: 5}
	cmd.Flags().Var(atLeast(&f.folds, 2), "folds", "the number `K` of folds (default: 5)")
	cmd.Flags().StringVar(&f.group, "group", "", "keep rows that share a value of `COL` in one fold; COL is then no input")
	cmd.Flags().BoolVar(&f.ordered, "ordered", false, "like --time, in the order of the file")
	f.trainFlags = a.addTrainFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.group != "" && (f.values.Time != "" || f.ordered) || f.values.Time != "" && f.ordered {
			return usagef("--group, --time and --ordered are different ways to make folds; give one")
		}
		set, _, err := f.load(args[0])
		if err != nil {
			return err
		}
		a.notify((&encode.Target{Classes: set.Classes()}).Notices()...)
		set, splits, err := f.split(set)
		if err != nil {
			return err
		}
		progress, fold := a.newProgressBar(), -1
		result, err := study.CrossScore(cmd.Context(), set, splits, func(train *data.Set) mlp.Config {
			runtime.GC()            // the last fold's trainer makes room for this one's
			c, _ := f.config(train) // load has checked the same flags
			if !validatesByTime(train, c) {
				c.Time = ""
			}
			c.Progress, fold = func(p mlp.Progress) { progress.part("fold", float64(fold)+p.Done, len(splits)) }, fold+1
			return c
		})
		if progress.clear(); err != nil {
			return err
		}
		return a.printCrossValidation(set.Task(), result)
	}
	return cmd
}

// validatesByTime reports whether a fold's training holds rows out, and has later ones to hold.
func validatesByTime(train *data.Set, c mlp.Config) bool {
	if c.Time == "" || c.Holdout == 0 && c.Reserve == 0 && c.Patience == 0 {
		return false
	}
	_, err := tabular.OfSet(train).HoldOutLatest(c.Time, 0)
	return err == nil
}

func (f *cvFlags) split(set *data.Set) (_ *data.Set, splits []data.Split, err error) {
	switch {
	case f.group != "":
		if splits, err = set.GroupFolds(f.group, f.folds, f.seed); err == nil {
			set, _, err = set.Take(f.group) // every value would be new to the model that meets it
		}
	case f.values.Time != "" || f.ordered:
		splits, err = set.TimeFolds(f.values.Time, f.folds)
	default:
		if notice := tabular.OfSet(set).ShufflingNotice(true); notice != nil {
			f.app.notify(notice)
		}
		splits, err = set.Folds(f.folds, f.seed)
	}
	return set, splits, err
}

// A figure is a metric that is taken of each fold.
type figure struct {
	name string
	of   func(*mlp.Evaluation) float64
}

// foldFigures lists the figures, led by those that the verdict is by.
func foldFigures(task data.Task, v mlp.Verdict) []figure {
	named := func(metrics ...mlp.Metric) (figures []figure) {
		for _, m := range metrics {
			figures = append(figures, figure{string(m), func(e *mlp.Evaluation) float64 { return e.Metric(m) }})
		}
		return figures
	}
	score := []figure{{scoreName(task), func(e *mlp.Evaluation) float64 { return e.Score }}, {"baseline", func(e *mlp.Evaluation) float64 { return e.Baseline }}}
	var lead, rest []figure
	switch task {
	case data.Regress:
		rest = named(mlp.MetricMAE, mlp.MetricR2)
	case data.Multilabel:
		rest = named(mlp.MetricMacroF1)
	case data.Classify:
		if rest = named(mlp.MetricBalancedAccuracy); !v.Imbalanced {
			rest = append(rest, named(mlp.MetricROCAUC)...)
		}
	}
	if v.Imbalanced {
		lead = named(mlp.MetricROCAUC, mlp.MetricAveragePrecision)
	} else if v.Metric == mlp.MetricQuantileLoss {
		lead = named(v.Metric)
	}
	return slices.Concat(lead, score, rest, []figure{{"loss", func(e *mlp.Evaluation) float64 { return e.Loss }}})
}

func (a *app) printCrossValidation(task data.Task, cv *study.CrossValidation) error {
	verdict := cv.Verdict()
	figures, result, deviations := foldFigures(task, verdict), object{"task": task, "verdict": verdictObject(verdict)}, object{}
	header, mean, spread := []string{"fold", "trained", "tested"}, []string{"mean", "", ""}, []string{"std", "", ""}
	for _, f := range figures {
		s := cv.Summary(f.of)
		result[f.name], deviations[f.name] = s.Mean, s.Deviation
		header, mean, spread = append(header, f.name), append(mean, decimals(s.Mean, 4)), append(spread, decimals(s.Deviation, 4))
	}
	rows, folds := [][]string{header}, []object{}
	for i, fold := range cv.Folds {
		row := []string{strconv.Itoa(i + 1), plaintext.Thousands(len(fold.Train)), plaintext.Thousands(len(fold.Test))}
		values := object{"train_rows": len(fold.Train), "test_rows": len(fold.Test)}
		for _, f := range figures {
			value := f.of(fold.Evaluation)
			row, values[f.name] = append(row, decimals(value, 4)), value
		}
		rows, folds = append(rows, row), append(folds, values)
		for _, notice := range describe.Surprises(fold.Evaluation) {
			a.notify(message.New("fold %d: %v", i+1, notice))
		}
	}
	defer a.warnIfPoor(verdict)
	if maps.Copy(result, object{"std": deviations, "folds": folds}); a.json {
		return a.printJSON(result)
	}
	a.printTable(append(rows, mean, spread))
	return nil
}
