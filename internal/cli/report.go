package cli

import (
	"context"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/report"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report MODEL DATA", Args: arguments("MODEL", "DATA"),
		Short: "Write a model's scores and pictures as one web page",
		Long: `Write one HTML file to read, print or send on. Its top says in plain words what is predicted, how
well, from what, and what makes that doubtful. Then come scores by class or residuals, curves, the
worst mistakes, importance, drift, how each column was read, and the command that trains it again.
For honest scores, use rows that it was not trained on.

The page has no script and loads nothing. It quotes the rows of the worst mistakes.`,
		Example: `mlp report churn.mlp last_month.csv -o churn.html --title "Churn in May"
mlp report course.mlp ex3data1.mat --relabel 10=0`,
	}
	f, flags := &plotFlags{name: "report.html"}, cmd.Flags()
	flags.VarP(path(&f.name), "output", "o", "write to `FILE` (default: report.html)")
	flags.StringVar(&f.title, "title", "", "head the page with `TEXT`")
	f.addImageFlags(cmd)
	f.relabel, f.decision, f.dataFlags = addRelabelFlag(cmd), addThresholdFlags(cmd), a.addDataFlags(cmd, forScoring)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.writeReport(cmd.Context(), args[0], args[1]) }
	return cmd
}

func (f *plotFlags) writeReport(ctx context.Context, modelName, dataName string) error {
	a := f.app
	if hasExtension(f.name, ".pdf .png .svg .docx .xlsx .md .csv .json .mlp") {
		return usagef("a report is a web page, which would not open as %q; end the name in .html, and for a PDF print it from a browser", f.name)
	}
	out, err := a.newBinaryOutput(f.name, modelName, dataName, f.read.Labels)
	if err != nil {
		return err
	}
	m, set, options, err := f.reportSubject(modelName, dataName)
	if err != nil {
		return err
	}
	progress := a.newProgressBar()
	options.Progress = func(done, columns int) { progress.part("column", float64(done), columns) }
	err = out.write(func(w io.Writer) error { return report.Write(ctx, w, m, set, options) })
	if progress.clear(); err != nil {
		return err
	}
	return a.wrote(out, "a report on "+plaintext.Counted(set.Rows(), "row"), object{"rows": set.Rows()})
}

// reportSubject names files without their folders, which are no business of the reader's.
func (f *plotFlags) reportSubject(modelName, dataName string) (m *mlp.Model, set *data.Set, o report.Options, err error) {
	o = report.Options{Title: f.title, ModelName: shortName(modelName), DataName: shortName(dataName), Seed: f.seed, Images: f.height > 0}
	if m, err = f.app.loadModelFor(modelName, dataName, f.read.Labels); err != nil {
		return nil, nil, o, err
	}
	if m, err = f.decision.apply(f.app, m); err != nil {
		return nil, nil, o, err
	}
	set, notices, err := f.readFor(m, dataName)
	if f.app.notify(notices...); err != nil {
		return nil, nil, o, err
	}
	o.Notices = message.Page.WithFiles(shortName).Lines(notices)
	o.Command = retrainingCommand(m, set)
	if m, err = f.relabel.matching(m, set.Classes()); err != nil {
		return nil, nil, o, err
	}
	f.title = ""
	o.Plots = f.plotOptions()
	o.ClassNames, err = f.relabel.among(m.Classes())
	return m, set, o, err
}

func shortName(argument string) string {
	if argument == "-" {
		return "standard input"
	}
	return filepath.Base(argument)
}
