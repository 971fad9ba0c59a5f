package cli

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "compare MODEL MODEL... DATA", Args: arguments("MODEL", "MODEL", "DATA..."),
		Short: "Score models on the same rows, and say which differences are real",
		Long: `Score models side by side, and hold each against the first. A difference comes with a 95%
interval, and counts as real only if that leaves out 0.

Use rows that none of the models was trained on. The interval allows for the luck of which rows
were drawn, taken to be independent. Another --seed in training moves a score too.`,
		Example: `mlp compare churn.mlp candidate.mlp last_month.csv`,
	}
	f := a.addDataFlags(cmd, forScoring)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := oneStdin(append(slices.Clip(args), f.read.Labels)...); err != nil {
			return err
		}
		names, dataName := args[:len(args)-1], args[len(args)-1]
		evaluations, err := f.scoreEach(names, dataName)
		if err != nil {
			return err
		}
		comparisons, err := mlp.Compare(evaluations...)
		if err != nil {
			return err
		}
		const fewRows = 30
		if v := evaluations[0].Verdict(); v.Imbalanced && v.Order.Prevalence*float64(evaluations[0].Rows) < fewRows {
			a.noticef("with fewer than %d rows of a rare class, the intervals are too narrow", fewRows)
		}
		return a.printComparisons(names, evaluations[0].Rows, comparisons)
	}
	return cmd
}

// scoreEach reads the data once for each model, since each has the rules of its own training file.
func (d *dataFlags) scoreEach(modelNames []string, dataName string) (all []*mlp.Evaluation, err error) {
	a, rewind := d.app, func() {}
	if dataName == "-" || d.read.Labels == "-" {
		piped, err := io.ReadAll(a.stdin)
		if err != nil {
			return nil, fmt.Errorf("standard input: %w", cause(err))
		}
		rewind = func() { a.stdin = bytes.NewReader(piped) }
	}
	var told []*message.Message
	for _, name := range modelNames {
		model, err := a.loadModel(name)
		if err != nil {
			return nil, err
		}
		rewind()
		set, notices, err := d.readFor(model, dataName)
		a.notify(message.Without(notices, told)...)
		if told = append(told, notices...); err != nil {
			return nil, fmt.Errorf("for %s: %w", name, err)
		}
		e, err := model.Score(set)
		if err != nil {
			return nil, fmt.Errorf("for %s: %w", name, err)
		}
		for _, notice := range describe.Surprises(e) {
			a.notify(message.New("for %s: %v", name, notice))
		}
		if describe.MayBeTrainingRows(model, e.Rows) {
			a.noticef("%s was trained on just as many rows; if these are those, they flatter it", name)
		}
		all = append(all, e)
	}
	return all, nil
}

// outcome says how a model stands to the first, by a difference's interval.
func outcome(metric mlp.Metric, d mlp.Difference) string {
	switch {
	case metric.Better(d.Low, 0) && metric.Better(d.High, 0):
		return "better"
	case metric.Better(0, d.Low) && metric.Better(0, d.High):
		return "worse"
	}
	return "unclear"
}

func (a *app) printComparisons(names []string, rows int, comparisons []mlp.Comparison) error {
	if a.json {
		var all []object
		for _, c := range comparisons {
			var differences []object
			for i, d := range c.Differences {
				differences = append(differences, object{
					"model": names[i+1], "difference": d.Value, "low": d.Low, "high": d.High, "outcome": outcome(c.Metric, d),
				})
			}
			all = append(all, object{"metric": c.Metric, "of": c.Of, "scores": c.Scores, "differences": differences})
		}
		return a.printJSON(object{"models": names, "rows": rows, "level": 0.95, "metrics": all})
	}
	label := func(c mlp.Comparison) string {
		if c.Of == "" {
			return describe.Metric(c.Metric)
		}
		return describe.Metric(c.Metric) + " of " + message.Quote(c.Of)
	}
	table := [][]string{append([]string{plaintext.Counted(rows, "row")}, names...)}
	for _, c := range comparisons {
		row := []string{label(c)}
		for _, score := range c.Scores {
			row = append(row, decimals(score, 4))
		}
		table = append(table, row)
	}
	a.printTable(table)
	for i, name := range names[1:] {
		table = [][]string{{"", "difference", "95% interval"}}
		for _, c := range comparisons {
			d := c.Differences[i]
			table = append(table, []string{label(c), decimals(d.Value, 4), decimals(d.Low, 4) + " to " + decimals(d.High, 4), outcome(c.Metric, d)})
		}
		a.printf("\n%s against %s:\n", plaintext.Terminal(name), plaintext.Terminal(names[0]))
		a.printTable(table)
	}
	return nil
}
