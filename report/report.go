// Package report writes how a model does on some rows as one HTML file, which has no
// script and loads nothing.
package report

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/plot"
	"github.com/mlp/mlp/study"
)

// Options adjust a report. All may be left out.
type Options struct {
	Title               string   // "Model report"
	ModelName, DataName string   // what the page calls the two
	Notices             []string // to show, such as those from reading the data
	Command             string   // that trains the model again

	Images     bool              // the rows are images, though neither they nor the model say so
	Plots      []plot.Option     // for every plot
	ClassNames map[string]string // other names to show classes under
	Seed       uint64
	Progress   func(done, columns int) // of the importance, which is most of the work
}

//go:embed report.html
var pageText string

// Every text goes through plain as well as the template's own escaping, so that control
// codes show and cannot reorder the page.
var pageTemplate = template.Must(template.New("report").Funcs(template.FuncMap{"plain": plaintext.Terminal, "words": words}).Parse(pageText))

// words splits a command where a line may break, which is not after a flag's hyphens.
func words(command string) []string { return strings.Split(command, " ") }

// A page is what the template is filled with.
type page struct {
	Options
	Rows     string
	Tiles    []tile
	Summary  []point
	Warnings []string
	// The first few notices about the rows stand at the top, and all of them at the end.
	FirstNotices, Notices []string
	Sections              []section
}

// A section has a heading, and any of the rest.
type section struct {
	ID, Heading, Lead string
	Table             *table
	Figures           []figure
	Gaps              []string // why something is left out
	Code              string
}

// A figure is drawn for a phone's width, and perhaps again for a page's. Text that is merely
// scaled from one to the other is too small to read.
type figure struct{ Narrow, Wide template.HTML }

// The widths of figures, in pixels.
const narrow, wide = 380, 880

// A writer has what every section needs.
type writer struct {
	Options
	Model      *mlp.Model
	Set        *data.Set
	parts      *model.Model
	evaluation *mlp.Evaluation
	verdict    mlp.Verdict
	short      map[string]string // the long names of columns and classes, as they are shown

	// These are set by their sections, where they can be had.
	importances []study.ColumnImportance // the greatest first
	drift       *study.DriftReport
}

// onPage words messages for a reader who has only the page, and no business with folders.
var onPage = message.Page.WithFiles(filepath.Base)

// Write measures a model on a set, and writes the report. For honest scores, use rows that
// it was not trained on. The page quotes the rows of the worst mistakes.
func Write(ctx context.Context, out io.Writer, m *mlp.Model, set *data.Set, o Options) error {
	const mostFirstNotices = 5
	evaluation, err := m.Score(set)
	if err != nil {
		return err
	}
	o.Title, o.ModelName = cmp.Or(o.Title, "Model report"), cmp.Or(o.ModelName, "The model")
	o.DataName = cmp.Or(o.DataName, filepath.Base(cmp.Or(set.Inputs().Name(), "the data")))
	o.Plots = append(slices.Clip(o.Plots), plot.ClassNames(o.ClassNames))
	w := &writer{Options: o, Model: m, Set: set, parts: model.Of(m), evaluation: evaluation, verdict: evaluation.Verdict()}
	w.short = shortNames(slices.Concat(w.inputNames(), m.Targets(), m.Classes(), evaluation.Classes, slices.Sorted(maps.Values(o.ClassNames))))

	importance, drift := w.importance(ctx), w.driftSection() // the rest draws on them
	p := page{
		Options: o, Rows: plaintext.Counted(evaluation.Rows, "row"), Tiles: w.tiles(), Summary: w.summary(), Warnings: w.warnings(),
		Notices:  w.notices(),
		Sections: append(w.scoreSections(), w.mistakes(ctx), importance, drift, w.training(), w.columns(), w.settings()),
	}
	p.FirstNotices = p.Notices[:min(len(p.Notices), mostFirstNotices)]
	p.Notices = append(p.Notices, onPage.Lines(w.parts.Inputs.Notices())...)
	if err := ctx.Err(); err != nil {
		return err
	}
	return pageTemplate.Execute(out, p)
}

// add takes a plot, or the reason why there is none.
func (s *section) add(f *plot.Figure, err error) {
	if s.addNarrow(f, err) {
		s.Figures[len(s.Figures)-1].Wide, _ = svgOf(f.Within(wide)) // as the narrow one could be written
	}
}

// addNarrow is add for a plot that stands beside others on a wide page. It reports whether there is one.
func (s *section) addNarrow(f *plot.Figure, err error) bool {
	var svg template.HTML
	if err == nil {
		svg, err = svgOf(f.Within(narrow))
	}
	if err != nil {
		s.Gaps = append(s.Gaps, "Not drawn: "+onPage.Word(err)+".")
		return false
	}
	s.Figures = append(s.Figures, figure{Narrow: svg})
	return true
}

func svgOf(f *plot.Figure) (template.HTML, error) {
	var svg strings.Builder
	err := f.WriteSVG(&svg)
	return template.HTML(svg.String()), err // plot escapes users' text
}

func (w *writer) training() section {
	s, h := section{ID: "training", Heading: "Training"}, w.Model.History()
	if len(h.Loss) == 0 {
		s.Lead = "The model has no record of training: its weights were imported, or set by hand."
		return s
	}
	s.Lead = "No rows were held out for validation, so there is only the training loss."
	if h.ValidEpoch > 0 {
		s.Lead = fmt.Sprintf("Epoch %d did best on %s that it had not been trained on.", h.ValidEpoch, plaintext.Counted(h.ValidRows, "validation row"))
	}
	if time := w.Model.Config().Time; time != "" && h.ValidEpoch > 0 {
		s.Lead += " Those were the latest rows by " + w.quoted(time) + "."
	}
	if scoreName, write := w.plainScore(); h.ValidEpoch > 0 && scoreName != "" {
		s.Lead += fmt.Sprintf(" Its %s there was %s, against a baseline of %s.", scoreName, write(h.ValidScore), write(h.ValidBaseline))
	}
	s.add(plot.Curve([]*mlp.Model{w.Model}))
	return s
}

func (w *writer) settings() section {
	s := section{ID: "settings", Heading: "Settings", Table: &table{}, Code: w.Command}
	for _, fact := range describe.Facts(w.Model) {
		s.Table.Rows = append(s.Table.Rows, []string{strings.ToUpper(fact[0][:1]) + fact[0][1:], fact[1]})
	}
	if w.Command != "" {
		s.Lead = "The command below trains the model again, given its training file. A model does not record " +
			"file names, --init or how its file was opened, so add those if they were used."
	}
	return s
}
