package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/study"
)

type tuneFlags struct {
	*trainFlags
	search study.TuneOptions
}

func (a *app) tuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tune DATA [--budget 60s] [-o MODEL]", Args: arguments("DATA"),
		Short: "Search for better settings within a time budget",
		Long: `Search for settings that beat the preset's, write the best model, and print the train command
that makes the same model again.

Trials vary the layers, activation, scaling, rate, batch, dropout and weight decay, except those
that you give as flags. They run on all cores, are compared by their loss, or --metric, on the
same validation rows, and are dropped early if they fall behind. The first trial is the preset
itself, and runs to its end even past the budget. Ctrl-C saves the best so far.`,
		Example: `mlp tune sales.csv --target churned --budget 5m -o churn.mlp
mlp tune cards.csv --target fraud --metric average_precision --time date
mlp tune example:digits --hidden 64 --trials 20`,
	}
	f, name := &tuneFlags{}, defaultModel
	cmd.Flags().VarP(path(&name), "output", "o", "write the best model to `MODEL` (default: "+defaultModel+")")
	cmd.Flags().Var(duration(&f.search.Budget), "budget", "search for this `TIME`, such as 90s or 10m (default: 60s, or no limit with --trials)")
	cmd.Flags().Var(atLeast(&f.search.Trials, 1), "trials", "start at most `N` trials")
	metrics := slices.Concat([]mlp.Metric{"loss"}, mlp.Metrics(data.Classify), mlp.Metrics(data.Regress))
	cmd.Flags().Var(choice(&f.search.Metric, metrics...), "metric", "compare trials by `NAME`: "+listed(metrics)+" (default: loss)")
	f.trainFlags = a.addTrainFlags(cmd)
	f.addValidFlags()
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if f.given("holdout") && f.values.Holdout == 0 && f.valid == "" && f.values.Reserve == 0 {
			return usagef("trials are compared on validation rows, and --holdout 0 leaves none; give --valid, or a larger --holdout")
		}
		omit(&f.search.Metric, "loss")
		out, err := a.newModelOutput(name, f.inputs(args[0])...)
		if err != nil {
			return err
		}
		set, base, err := f.load(args[0])
		if err != nil {
			return err
		}
		if suited := mlp.Metrics(set.Task()); f.search.Metric != "" && !slices.Contains(suited, f.search.Metric) {
			return usagef("--metric is %s, but for the task %s the choices are loss, %s", f.search.Metric, set.Task(), listed(suited))
		}
		tuning, stopped := f.tune(set, base)
		if tuning == nil {
			return stopped
		}
		a.notify(message.Of(tuning)...)
		if err := out.write(tuning.Model.Save); err != nil {
			return err
		}
		return cmp.Or(a.printTuning(tuning, f.search.Metric, f.trainCommandFor(args[0], base, tuning), out), stopped)
	}
	return cmd
}

// duration takes 90s or 10m, or a bare number of seconds.
func duration(value *time.Duration) parser {
	return func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if *value, err = time.ParseDuration(text); err != nil || *value <= 0 {
			return errors.New("it must be a time above 0, such as 90s, 10m or 1h")
		}
		return nil
	}
}

func (f *tuneFlags) tune(set *data.Set, base mlp.Config) (*study.Tuning, error) {
	for _, s := range allSettings(&base) {
		if f.given(s.flag) {
			f.search.Fixed = append(f.search.Fixed, s.field)
		}
	}
	if f.search.Budget == 0 && f.search.Trials == 0 {
		f.search.Budget = time.Minute
	}
	progress, ended, best := f.app.newProgressBar(), 0, study.Trial{}
	defer progress.clear()
	f.search.Progress = func(t study.Trial) {
		if ended++; t.Outcome == study.Finished && (best.Number == 0 || t.Beats(best, f.search.Metric)) {
			best = t
		}
		progress.searching(f.search, ended, best)
	}
	progress.searching(f.search, ended, best)
	f.app.graceful.Store(true)
	return study.Tune(f.cmd.Context(), set, base, f.search)
}

func (b *progressBar) searching(o study.TuneOptions, ended int, best study.Trial) {
	if b == nil {
		return
	}
	var done float64
	if o.Trials > 0 {
		done = float64(ended) / float64(o.Trials)
	}
	if o.Budget > 0 {
		done = max(done, float64(time.Since(b.began))/float64(o.Budget))
	}
	line := bar(done) + " " + plaintext.Counted(ended, "trial") + " ended"
	if best.Number > 0 && o.Metric != "" {
		line += fmt.Sprintf("  best %s %.4g", o.Metric, best.Metric)
	} else if best.Number > 0 {
		line += fmt.Sprintf("  best loss %.4g", best.Loss)
	}
	b.draw(line + "  " + timeLeft(done, time.Since(b.began)))
}

// trainCommandFor returns the arguments that train the best model again: the user's
// own, and what the search changed.
func (f *tuneFlags) trainCommandFor(argument string, base mlp.Config, tuning *study.Tuning) []string {
	args, own := []string{"train", argument}, pflag.NewFlagSet("", pflag.ContinueOnError)
	own.AddFlagSet(f.cmd.Flags())
	_ = own.ParseAll(f.app.args, func(flag *pflag.Flag, value string) error { // they have been parsed before
		switch {
		case slices.Contains([]string{"output", "budget", "trials", "metric", "json", "threads"}, flag.Name):
		case flag.NoOptDefVal != "" && value == flag.NoOptDefVal:
			args = append(args, "--"+flag.Name)
		case flag.NoOptDefVal != "":
			args = append(args, "--"+flag.Name+"="+value)
		default:
			args = append(args, "--"+flag.Name, value)
		}
		return nil
	})
	first := tuning.Trials[0].Config
	first.Holdout = base.Holdout // the search adds one to a preset that has no validation
	return append(args, flagsFor(tuning.Best.Config, first)...)
}

func (a *app) printTuning(tuning *study.Tuning, by mlp.Metric, command []string, out *output) error {
	if out.isStdout { // the model has taken its place
		a.out.Reset(a.stderr)
	}
	first, best, metric, baseline := tuning.Trials[0], tuning.Best, scoreName(tuning.Model.Task()), tuning.Model.History().ValidBaseline
	defer a.warnIfPoor(tuning.Verdict)
	var trials []object
	outcomes := map[study.Outcome]int{}
	for _, t := range tuning.Trials {
		trial := object{"number": t.Number, "outcome": t.Outcome, "epochs": t.Epochs, "changes": shellWords(flagsFor(t.Config, first.Config))}
		if outcomes[t.Outcome]++; t.Outcome == study.Finished {
			trial["loss"], trial[metric] = t.Loss, t.Score
			if by != "" {
				trial[string(by)] = t.Metric
			}
		}
		trials = append(trials, trial)
	}
	if a.json {
		result := object{
			"model": out.name, "best_trial": best.Number, "loss": best.Loss, metric: best.Score, "baseline": baseline,
			"command": "mlp " + shellWords(command), "flags": command[2:], "config": best.Config, "trials": trials,
			"metric": cmp.Or(by, "loss"), "verdict": verdictObject(tuning.Verdict),
		}
		if by != "" {
			result[string(by)] = best.Metric
		}
		return a.printJSON(result)
	}
	a.printf("%s: %d finished, %d dropped early, %d failed, %d cut short.\n\n", plaintext.Counted(len(trials), "trial"),
		outcomes[study.Finished], outcomes[study.Dropped], outcomes[study.Failed], outcomes[study.Cut])
	a.printTable(leaders(tuning, metric, by))
	if tuning.Verdict.Imbalanced {
		a.printf("\nThe best has %s.", describe.Order(tuning.Verdict.Order))
	}
	a.printf("\nMeasured on %s, where the baseline is %s. They also chose the best, so it will do a little worse on new rows.\n",
		plaintext.Counted(tuning.Model.History().ValidRows, "validation row"), decimals(baseline, 4))
	a.printf("Wrote %s. To train it again:\n  mlp %s\n", plaintext.Terminal(out.name), plaintext.Terminal(shellWords(command)))
	return nil
}

// leaders tabulates the best few trials, and the first.
func leaders(tuning *study.Tuning, score string, by mlp.Metric) [][]string {
	const most = 5
	finished := slices.DeleteFunc(slices.Clone(tuning.Trials), func(t study.Trial) bool { return t.Outcome != study.Finished })
	sort.SliceStable(finished, func(i, j int) bool { return finished[i].Beats(finished[j], by) })
	rows := [][]string{{"trial", string(by), "loss", score, "changes"}}
	for rank, t := range finished {
		if rank < most || t.Number == 1 {
			changes := cmp.Or(shellWords(flagsFor(t.Config, tuning.Trials[0].Config)), "none")
			rows = append(rows, []string{strconv.Itoa(t.Number), decimals(t.Metric, 4), decimals(t.Loss, 4), decimals(t.Score, 4), changes})
		}
	}
	for i := 0; i < len(rows) && (by == "" || string(by) == score); i++ {
		rows[i] = slices.Delete(rows[i], 1, 2)
	}
	return rows
}
