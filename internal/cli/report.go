package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp/internal/modelfile"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/report"
	"github.com/mlp/mlp/plot"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report MODEL DATA", Args: arguments("MODEL", "DATA"),
		Short: "Write a model's scores and pictures as one web page",
		Long: `Write one HTML file to read, print or send on: the score beside the baseline, scores by class or
residuals, curves, the worst mistakes, the importance of each column, how each was read, and the
command that trains the model again. For honest scores, use rows that it was not trained on.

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
	subject, err := f.reportSubject(modelName, dataName)
	if err != nil {
		return err
	}
	progress := a.newProgressBar()
	subject.Progress = func(done, columns int) { progress.part("column", float64(done), columns) }
	err = out.write(func(w io.Writer) error { return report.Write(ctx, w, subject) })
	if progress.clear(); err != nil {
		return err
	}
	return a.wrote(out, "a report on "+plaintext.Counted(subject.Set.Rows(), "row"), object{"rows": subject.Set.Rows()})
}

// reportSubject names files without their folders, which are no business of the reader's.
func (f *plotFlags) reportSubject(modelName, dataName string) (s report.Subject, err error) {
	s = report.Subject{Title: cmp.Or(f.title, "Model report"), ModelName: shortName(modelName), DataName: shortName(dataName), Seed: f.seed, Images: f.height > 0}
	if s.Model, err = f.app.loadModelFor(modelName, dataName, f.read.Labels); err != nil {
		return s, err
	}
	if s.Model, err = f.decision.apply(f.app, s.Model); err != nil {
		return s, err
	}
	notices, err := f.app.noticesDuring(func() (err error) {
		s.Set, err = f.setFor(s.Model, dataName)
		return err
	})
	if err != nil {
		return s, err
	}
	for _, notice := range notices {
		s.Notices = append(s.Notices, strings.ReplaceAll(notice, dataName+":", s.DataName+":"))
	}
	parts, err := modelfile.Of(s.Model)
	if err != nil {
		return s, err
	}
	for _, fact := range modelFacts(s.Model, parts) {
		if fact[0] != "settings" { // the command has them
			s.Facts = append(s.Facts, [2]string{strings.ToUpper(fact[0][:1]) + fact[0][1:], fact[1]})
		}
	}
	s.Command = retrainingCommand(s.Model, parts, s.Set)
	if s.Model, err = f.relabel.matching(s.Model, s.Set.Classes()); err != nil {
		return s, err
	}
	f.title = ""
	s.ClassNames, err = f.relabel.among(s.Model.Classes())
	s.Pictures = append(f.plotOptions(), plot.ClassNames(s.ClassNames))
	return s, err
}

func shortName(argument string) string {
	if argument == "-" {
		return "standard input"
	}
	return filepath.Base(argument)
}

// noticesDuring returns the notices that work gives, which are still printed.
func (a *app) noticesDuring(work func() error) (notices []string, err error) {
	var told strings.Builder
	stderr := a.stderr
	a.stderr = io.MultiWriter(&told, stderr)
	err = work()
	a.stderr = stderr
	for line := range strings.Lines(told.String()) {
		notices = append(notices, strings.TrimPrefix(strings.TrimSpace(line), "note: "))
	}
	return notices, err
}
