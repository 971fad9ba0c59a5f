package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/metrics"
)

// A goal is what a threshold is picked for. With nothing set, that is the best F1.
type goal struct {
	costs             map[string]float64 // of "fp" and "fn"; nil if not given
	recall, precision float64
}

type thresholdCommandFlags struct {
	*dataFlags
	goal
	decision thresholdFlags
	output   string
}

func (a *app) thresholdCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "threshold MODEL DATA [-o MODEL]", Args: arguments("MODEL", "DATA"),
		Short: "Pick the probability above which a row counts as positive",
		Long: `Show what each threshold finds and misses, and pick one: the cheapest by --cost, the most precise
that has a --recall, the one that finds most at a --precision, or else that of the best F1.

Use rows that the model was not trained on. The model must give probabilities, of two classes or of
labels, which share one threshold. With -o, predict, eval and serve use the threshold from then on.`,
		Example: `mlp threshold churn.mlp last_month.csv --cost fp=1,fn=20 -o churn.mlp
mlp threshold churn.mlp last_month.csv --recall 0.9 --positive no`,
	}
	f, flags := &thresholdCommandFlags{}, cmd.Flags()
	isShare := func(x float64) bool { return x > 0 && x <= 1 }
	flags.Var(pairs("fp=COST,fn=COST", f.setCost), "cost", "`fp=A,fn=B`: the cost of a false alarm and of a miss; one that is left out is 1")
	flags.Var(number(&f.recall, "above 0 and at most 1", isShare), "recall", "find at least this `SHARE` of the positive rows")
	flags.Var(number(&f.precision, "above 0 and at most 1", isShare), "precision", "be right on at least this `SHARE` of the rows called positive")
	flags.StringVar(&f.decision.positive, "positive", "", "the `CLASS` that is positive (default: the rare one, or else the model's)")
	flags.VarP(path(&f.output), "output", "o", "write the model with that threshold to `MODEL`, which may be its own file")
	f.dataFlags = a.addDataFlags(cmd, forScoring)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return f.run(args[0], args[1]) }
	return cmd
}

func (g *goal) setCost(mistake, text string) error {
	if g.costs == nil {
		g.costs = map[string]float64{"fp": 1, "fn": 1}
	}
	cost, known := g.costs[mistake]
	if !known {
		return errors.New("the mistakes are fp, a false alarm, and fn, a miss")
	}
	err := positive(&cost)(text)
	g.costs[mistake] = cost
	return err
}

// pick returns the cut that meets the goal, and the goal in words.
func (g *goal) pick(cuts metrics.Cuts) (cut metrics.Cut, reason string, err error) {
	if cuts[0].TruePositives+cuts[0].FalseNegatives == 0 || cuts[0].FalsePositives+cuts[0].TrueNegatives == 0 {
		return cut, "", errors.New("a threshold needs both positive and negative rows, and the data has only one kind")
	}
	unreached := func(name string, wanted float64, of func(metrics.Cut) float64) error {
		best := slices.MaxFunc(cuts, func(a, b metrics.Cut) int { return cmp.Compare(of(a), of(b)) })
		return fmt.Errorf("no threshold has a %s of %v on these rows; the most is %v", name, wanted, float64(int(1000*of(best)))/1000)
	}
	var found bool
	switch {
	case g.costs != nil:
		return cuts.Cheapest(g.costs["fp"], g.costs["fn"]), fmt.Sprintf("the least cost, at %v for a false alarm and %v for a miss", g.costs["fp"], g.costs["fn"]), nil
	case g.recall > 0:
		if cut, found = cuts.WithRecall(g.recall); !found {
			err = unreached("recall", g.recall, metrics.Cut.Recall)
		}
		return cut, fmt.Sprintf("the best precision at a recall of %v or more", g.recall), err
	case g.precision > 0:
		if cut, found = cuts.WithPrecision(g.precision); !found {
			err = unreached("precision", g.precision, metrics.Cut.Precision)
		}
		return cut, fmt.Sprintf("the best recall at a precision of %v or more", g.precision), err
	}
	return cuts.BestF1(), "the best F1 (--cost, --recall and --precision set other goals)", nil
}

func (f *thresholdCommandFlags) run(modelName, dataName string) (err error) {
	a := f.app
	if f.costs != nil && f.recall+f.precision > 0 || f.recall > 0 && f.precision > 0 {
		return usagef("--cost, --recall and --precision are different goals; give one")
	}
	var out *output
	if f.output != "" { // the model's own file loses nothing but its threshold
		if out, err = a.newModelOutput(f.output, dataName, f.read.Labels); err != nil {
			return err
		}
	}
	model, cuts, err := f.cuts(modelName, dataName)
	if err != nil {
		return err
	}
	picked, reason, err := f.pick(cuts)
	if err != nil {
		return err
	}
	if out != nil {
		if model, err = model.WithThreshold(picked.Threshold); err != nil {
			return err
		}
		if err := out.write(model.Save); err != nil {
			return err
		}
		if out.isStdout { // the model has taken its place
			a.out.Reset(a.stderr)
		}
	}
	return f.print(model, cuts, picked, reason, out)
}

// cuts measures the model, and tells what would make a choice among the cuts mislead.
func (f *thresholdCommandFlags) cuts(modelName, dataName string) (*mlp.Model, metrics.Cuts, error) {
	a := f.app
	model, err := a.loadModelFor(modelName, dataName, f.read.Labels)
	if err != nil {
		return nil, nil, err
	}
	if model, err = f.decision.apply(a, model); err != nil {
		return nil, nil, err
	}
	set, err := f.setFor(model, dataName)
	if err != nil {
		return nil, nil, err
	}
	e, err := model.Score(set)
	if err != nil {
		return nil, nil, err
	}
	a.notify(describe.Surprises(e)...)
	if v := e.Verdict(); v.Imbalanced && v.Order.Class != model.Positive() && f.decision.positive == "" {
		a.noticef("the positive class is taken to be the rare one, %s; --positive chooses the other", message.Quote(v.Order.Class))
		if model, err = model.WithPositive(v.Order.Class); err == nil {
			e, err = model.Score(set)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	cuts, err := e.Cuts()
	if err != nil {
		return nil, nil, err
	}
	if describe.MayBeTrainingRows(model, e.Rows) {
		a.notice("the model was trained on just as many rows; if these are those, new rows will do worse at any threshold")
	}
	return model, cuts, nil
}

func (f *thresholdCommandFlags) print(model *mlp.Model, cuts metrics.Cuts, picked metrics.Cut, reason string, out *output) error {
	a, shown := f.app, append(cuts.Outline(), picked)
	slices.SortFunc(shown, func(a, b metrics.Cut) int { return cmp.Compare(b.Threshold, a.Threshold) })
	shown = slices.Compact(shown)
	if a.json {
		result, table := f.cutObject(picked), []object{}
		for _, cut := range shown {
			table = append(table, f.cutObject(cut))
		}
		if result["positive"], result["table"] = model.Positive(), table; out != nil {
			result["model"] = out.name
		}
		return a.printJSON(result)
	}
	rows := [][]string{{"threshold", "precision", "recall", "F1", "found", "missed", "false alarms"}}
	if f.costs != nil {
		rows[0] = append(rows[0], "cost")
	}
	for _, c := range shown {
		row := []string{
			fmt.Sprint(c.Threshold), decimals(c.Precision(), 3), decimals(c.Recall(), 3), decimals(c.F1(), 3),
			plaintext.Thousands(c.TruePositives), plaintext.Thousands(c.FalseNegatives), plaintext.Thousands(c.FalsePositives),
		}
		if f.costs != nil {
			row = append(row, strconv.FormatFloat(c.Cost(f.costs["fp"], f.costs["fn"]), 'g', 12, 64))
		}
		if c == picked {
			row = append(row, "<- picked")
		}
		rows = append(rows, row)
	}
	a.printTable(rows)
	subject := "a label"
	if model.Positive() != "" {
		subject = message.Quote(model.Positive())
	}
	a.printf("\nPredict %s where its probability is above %v. That has %s.\n", subject, picked.Threshold, reason)
	a.printf("These rows chose it, so it will do a little worse on new ones.\n")
	if out != nil {
		a.printf("Wrote %s.\n", plaintext.Terminal(out.name))
	}
	return nil
}

func (g *goal) cutObject(c metrics.Cut) object {
	result := object{
		"threshold": c.Threshold, "precision": c.Precision(), "recall": c.Recall(), "f1": c.F1(),
		"tp": c.TruePositives, "fp": c.FalsePositives, "fn": c.FalseNegatives, "tn": c.TrueNegatives,
	}
	if g.costs != nil {
		result["cost"] = c.Cost(g.costs["fp"], g.costs["fn"])
	}
	return result
}
