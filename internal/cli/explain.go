package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/study"
)

type explainFlags struct {
	predictFlags
	options   study.ExplainOptions
	reference string
	top       int

	model     *mlp.Model
	explainer *study.Explainer
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explain MODEL DATA [-o FILE]", Args: arguments("MODEL", "DATA"),
		Short: "Write what each column adds to each row's answer, as CSV",
		Long: `Write why a model gives each row of DATA its answer: 'prediction', 'output', 'base', and a
signed 'why_COL' for each column. These are Shapley values: 'base' plus them is 'output'.

'output' is the value in the target's units, or the log-odds of the positive class; of more than
two classes, the predicted one. 'base' is the mean output for rows like the training data. With
several labels or targets, a column 'of' says which one is explained.`,
		Example: `mlp explain churn.mlp customers.csv --keep id --top 3
mlp explain price.mlp houses.csv -o why.csv`,
	}
	f, name, flags := &explainFlags{}, "-", cmd.Flags()
	var keep []string
	flags.VarP(path(&name), "output", "o", "write to `FILE` (default: standard output)")
	flags.Var(columnList(&keep), "keep", "copy `COL`, such as an id, to the output; a,b for several")
	flags.Var(atLeast(&f.top, 1), "top", "name only the `N` largest, as column_1, why_1, …, and add up the rest as why_others")
	addOfFlag(flags, &f.options.Of)
	flags.Var(between(&f.options.Effort, 1, 256), "effort", "take `N` times as long; 4 halves the sampling error (default: 1)")
	addReferenceFlag(flags, &f.reference)
	flags.BoolVar(&f.raw, "raw", false, "write text as it is, with nothing escaped")
	f.dataFlags = a.addDataFlags(cmd, forPredicting)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		f.read.Data.Keep = keep
		jobs, err := a.predictJobs(name, []string{args[0], f.reference}, args[1:], false)
		if err != nil {
			return err
		}
		if f.model, err = a.loadModelFor(args[0], args[1], f.reference); err != nil {
			return err
		}
		if f.model, err = f.withReference(f.model, f.reference); err != nil {
			return err
		}
		if f.explainer, err = study.NewExplainer(f.model, f.options); err != nil {
			return err
		}
		stream := source.NewStream(args[1], f.optionsToAnswer(f.model, args[1]))
		return jobs[0].out.write(func(w io.Writer) error { return f.explain(w, stream) })
	}
	return cmd
}

func addOfFlag(flags *pflag.FlagSet, of *string) {
	flags.StringVar(of, "of", "", "explain the class, label or target `NAME` (default: the positive or likeliest class, or the first target)")
}

func (f *explainFlags) explain(w io.Writer, stream *source.Stream) error {
	const partRows = 128 // between two drawings of the progress
	var rows rowWriter
	var surprises mlp.Surprises
	var kept []keptColumn
	var notes tabular.Notes
	done, progress := 0, f.app.newProgressBar()
	defer progress.clear()
	for table, err := range stream.Chunks() {
		if err != nil {
			return err
		}
		if notes.Merge(tabular.Of(table).Notes()); rows == nil {
			if kept, err = f.keptColumns(stream, table); err != nil {
				return err
			}
			names := f.explanationNames()
			rows = f.newRowWriter(w, append(f.keptNames(kept, table, names), names...))
		}
		for from := 0; from == 0 || from < table.Rows(); from += partRows {
			part := (*data.Table)(tabular.Of(table).Slice(from, min(from+partRows, table.Rows())))
			explanations, found, err := f.explainer.Explain(f.cmd.Context(), part)
			for row := 0; row < len(explanations) && err == nil; row++ {
				for _, column := range kept {
					rows.add([]string{column.text(part, done, row)}, nil)
				}
				f.addExplanation(rows, explanations[row])
				err = rows.endRow()
			}
			if err != nil {
				return err
			}
			surprises.Add(found)
			if done += part.Rows(); progress.due() {
				progress.draw(fmt.Sprintf("explained %s", plaintext.Counted(done, "row")))
			}
		}
	}
	progress.clear()
	f.app.notify(notes.Messages("")...)
	f.app.notifyOfSurprises(surprises)
	return rows.finish()
}

// namesOutput reports whether the other columns leave open what is explained.
func (f *explainFlags) namesOutput() bool {
	return f.model.Task() != data.Classify && f.model.Outputs() > 1
}

func (f *explainFlags) explanationNames() []string {
	names := answerNames("prediction", f.model)
	if f.namesOutput() {
		names = append(names, "of")
	}
	if names = append(names, "output", "base"); f.top == 0 {
		return slices.Concat(names, prefixed("why_", f.model.Columns()))
	}
	for _, rank := range numbered(min(f.top, len(f.model.Columns()))) {
		names = append(names, "column_"+rank, "why_"+rank)
	}
	return append(names, "why_others")
}

func (f *explainFlags) addExplanation(rows rowWriter, e study.Explanation) {
	switch f.model.Task() {
	case data.Classify:
		rows.add([]string{e.Prediction.Class}, nil)
	case data.Multilabel:
		rows.add([]string{strings.Join(e.Prediction.Labels, ";")}, nil)
	case data.Regress:
		rows.add(nil, e.Prediction.Values)
	}
	if f.namesOutput() {
		rows.add([]string{e.Of}, nil)
	}
	if rows.add(nil, []float64{e.Output, e.Base}); f.top == 0 {
		rows.add(nil, e.Contributions)
		return
	}
	others, columns := 0.0, f.model.Columns()
	for rank, column := range e.Largest() {
		if rank < f.top {
			rows.add(columns[column:column+1], e.Contributions[column:column+1])
		} else {
			others += e.Contributions[column]
		}
	}
	rows.add(nil, []float64{others})
}
