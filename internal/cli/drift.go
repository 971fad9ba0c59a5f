package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/infer"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/study"
)

func (a *app) driftCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "drift MODEL DATA [--fail]", Args: arguments("MODEL", "DATA"),
		Short: "Show how each column and the predictions have moved since training",
		Long: `Compare DATA with the data that a model was trained on. It needs no true answers.

For each column it shows the clearest change: in the share of cells that are missing, that are
one category, or that are above some number. A column has drifted if chance cannot explain that.
On a fresh sample of the training data, no column is named 99 times in 100.`,
		Example: `mlp drift churn.mlp this_month.csv
mlp drift churn.mlp this_month.csv --ignore signup_date --fail`,
	}
	var fail bool
	var reference string
	var ignored []string
	cmd.Flags().BoolVar(&fail, "fail", false, "exit with status 1 if a column has drifted")
	cmd.Flags().Var(columnList(&ignored), "ignore", "leave out `COL`, such as a date that is bound to move on; a,b for several")
	addReferenceFlag(cmd.Flags(), &reference)
	flags := a.addDataFlags(cmd, forPredicting)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		m, err := a.loadModelFor(args[0], args[1], reference)
		if err != nil {
			return err
		}
		for i, at := range infer.MatchNames(m.Columns(), ignored) {
			if at < 0 {
				return usagef("--ignore names %s, but the model reads %s", message.Quote(ignored[i]), message.QuoteList(m.Columns()))
			}
			ignored[i] = m.Columns()[at]
		}
		if m, err = flags.withReference(m, reference); err != nil {
			return err
		}
		report, err := flags.drift(m, args[1])
		if err != nil {
			return err
		}
		report.Drifted = slices.DeleteFunc(report.Drifted, func(name string) bool { return slices.Contains(ignored, name) })
		report.Columns = slices.DeleteFunc(report.Columns, func(c study.ColumnDrift) bool { return slices.Contains(ignored, c.Column) })
		if err := a.printDrift(m, report); err != nil || !fail || len(report.Drifted) == 0 {
			return err
		}
		return fmt.Errorf("%s drifted: %s; check how the data is made, or train again on newer rows",
			plaintext.Counted(len(report.Drifted), "column"), message.QuoteList(report.Drifted))
	}
	return cmd
}

func (d *dataFlags) drift(m *mlp.Model, argument string) (*study.DriftReport, error) {
	monitor, err := study.NewDriftMonitor(m)
	if err != nil {
		return nil, err
	}
	var notes tabular.Notes
	for table, err := range source.NewStream(argument, d.optionsToAnswer(m, argument)).Chunks() {
		if err == nil {
			notes.Merge(tabular.Of(table).Notes())
			err = monitor.Add(table)
		}
		if err != nil {
			return nil, err
		}
	}
	d.app.notify(notes.Messages("")...)
	return monitor.Report()
}

func (a *app) printDrift(m *mlp.Model, r *study.DriftReport) error {
	if a.json {
		return a.printJSON(object{"rows": r.Rows, "drifted": r.Drifted, "columns": r.Columns, "predictions": r.Predictions})
	}
	verdict := map[bool]string{true: "yes", false: "no"}
	percent := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	slices.SortStableFunc(r.Columns, func(a, b study.ColumnDrift) int {
		return cmp.Or(cmp.Compare(verdict[b.Drifted], verdict[a.Drifted]), cmp.Compare(math.Abs(b.After-b.Before), math.Abs(a.After-a.Before)))
	})
	rows := [][]string{{"column", "drifted", "cells", "before", "now"}}
	for _, c := range r.Columns {
		rows = append(rows, []string{c.Column, verdict[c.Drifted], c.Cells, percent(c.Before), percent(c.After)})
	}
	a.printTable(rows)

	rows = [][]string{{"mean prediction", "drifted", "before", "now"}}
	show := func(mean float64) string { return decimals(mean, 3) }
	if m.Task() != data.Regress && hasProbabilities(m.Loss()) {
		rows[0][0], show = "mean probability", percent
	}
	for _, p := range r.Predictions {
		rows = append(rows, []string{cmp.Or(p.Of, "value"), verdict[p.Drifted], show(p.Before), show(p.After)})
	}
	if len(rows) > 1 {
		a.printf("\n")
		a.printTable(rows)
	}
	a.printf("\n%d of %s drifted in %s\n", len(r.Drifted), plaintext.Counted(len(r.Columns), "column"), plaintext.Counted(r.Rows, "row"))
	return a.out.Flush() // so that a failure is told after the tables
}
