package cli

import (
	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/study"
)

func (a *app) importanceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "importance MODEL DATA", Args: arguments("MODEL", "DATA"),
		Short: "Show which columns a model relies on",
		Long: `Shuffle one column at a time among the rows, and show how much worse the model then does: the
mean over the shuffles, and their standard deviation. The most important column comes first.

Use rows that the model was not trained on. Columns that stand in for each other share their
importance, so each can look small.`,
		Example: "mlp importance churn.mlp last_month.csv",
	}
	var o study.ImportanceOptions
	cmd.Flags().Var(atLeast(&o.Repeats, 1), "repeats", "shuffle each column `N` times (default: 5)")
	cmd.Flags().Var(atLeast(&o.Rows, 2), "rows", "use a sample of at most `N` rows (default: 5000)")
	flags := a.addDataFlags(cmd, forScoring)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		model, err := a.loadModelFor(args[0], args[1], flags.read.Labels)
		if err != nil {
			return err
		}
		set, err := flags.setFor(model, args[1])
		if err != nil {
			return err
		}
		columns, err := flags.importance(model, set, o)
		if err != nil {
			return err
		}
		return a.printImportance(model.Task(), columns)
	}
	return cmd
}

// importance is study.Importance with a progress bar.
func (d *dataFlags) importance(model *mlp.Model, set *data.Set, o study.ImportanceOptions) ([]study.ColumnImportance, error) {
	progress := d.app.newProgressBar()
	defer progress.clear()
	o.Seed, o.Progress = d.seed, func(done, columns int) { progress.part("column", float64(done), columns) }
	return study.Importance(d.cmd.Context(), model, set, o)
}

func (a *app) printImportance(task data.Task, columns []study.ColumnImportance) error {
	rows := [][]string{{"column", "rise in loss", "std", "fall in accuracy", "std"}}
	if task == data.Regress {
		rows[0][3] = "rise in RMSE"
	}
	var list []object
	for _, c := range columns {
		rows = append(rows, []string{c.Column, decimals(c.Loss.Mean, 4), decimals(c.Loss.Deviation, 4), decimals(c.Score.Mean, 4), decimals(c.Score.Deviation, 4)})
		list = append(list, object{"column": c.Column, "loss": c.Loss.Mean, "loss_std": c.Loss.Deviation, "score": c.Score.Mean, "score_std": c.Score.Deviation})
	}
	if a.json {
		return a.printJSON(object{"metric": scoreName(task), "columns": list})
	}
	a.printTable(rows)
	return nil
}
