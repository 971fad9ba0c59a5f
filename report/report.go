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
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/plot"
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
	Rows              string
	Tiles             []tile
	Warnings, Notices []string
	Sections          []section
}

// A section has a heading, and any of the rest.
type section struct {
	ID, Heading, Lead string
	Table             *table
	Figures           []template.HTML
	Gaps              []string // why something is left out
	Code              string
}

// A table's first cell in each row heads that row.
type table struct {
	Head       []string
	Rows, Foot [][]string
	Numbers    bool // the other cells are aligned as numbers
}

// A writer has what every section needs.
type writer struct {
	Options
	Model      *mlp.Model
	Set        *data.Set
	parts      *model.Model
	evaluation *mlp.Evaluation
	ranked     []string // the columns, the most important first, once that is known
}

// onPage words messages for a reader who has only the page, and no business with folders.
var onPage = message.Surface{Setting: message.Page.Setting, File: filepath.Base}

// Write measures a model on a set, and writes the report. For honest scores, use rows that
// it was not trained on. The page quotes the rows of the worst mistakes.
func Write(ctx context.Context, out io.Writer, m *mlp.Model, set *data.Set, o Options) error {
	evaluation, err := m.Score(set)
	if err != nil {
		return err
	}
	o.Title, o.ModelName = cmp.Or(o.Title, "Model report"), cmp.Or(o.ModelName, "The model")
	o.DataName = cmp.Or(o.DataName, filepath.Base(cmp.Or(set.Inputs().Name(), "the data")))
	o.Plots = append(slices.Clip(o.Plots), plot.ClassNames(o.ClassNames))
	w := &writer{Options: o, Model: m, Set: set, parts: model.Of(m), evaluation: evaluation}
	p := page{Options: o, Rows: plaintext.Counted(evaluation.Rows, "row"), Tiles: w.tiles(), Warnings: w.warnings()}
	for _, notice := range slices.Concat(o.Notices, onPage.Lines(message.Of(evaluation)), onPage.Lines(w.parts.Inputs.Notices())) {
		if !slices.Contains(p.Notices, notice) {
			p.Notices = append(p.Notices, notice)
		}
	}
	importance := w.importance(ctx) // it chooses the columns that mistakes show
	p.Sections = append(w.scoreSections(), w.mistakes(), importance, w.training(), w.columns(), w.settings())
	if err := ctx.Err(); err != nil {
		return err
	}
	return pageTemplate.Execute(out, p)
}

// shown returns the name under which a class is shown.
func (w *writer) shown(class string) string { return shortened(cmp.Or(w.ClassNames[class], class)) }

func (w *writer) shownList(classes []string) string {
	names := make([]string, len(classes))
	for i, class := range classes {
		names[i] = w.shown(class)
	}
	return listed(names)
}

// add takes a plot, or the reason why there is none.
func (s *section) add(figure *plot.Figure, err error) {
	var svg strings.Builder
	if err == nil {
		err = figure.WriteSVG(&svg)
	}
	if err != nil {
		s.Gaps = append(s.Gaps, "Not drawn: "+onPage.Word(err)+".")
		return
	}
	s.Figures = append(s.Figures, template.HTML(svg.String())) // plot escapes users' text
}

func (w *writer) training() section {
	s, h := section{ID: "training", Heading: "Training"}, w.Model.History()
	if len(h.Loss) == 0 {
		s.Lead = "The model has no record of training: its weights were imported, or set by hand."
		return s
	}
	s.Lead = "No rows were held out for validation, so there is only the training loss."
	if h.ValidEpoch > 0 {
		s.Lead = fmt.Sprintf("At epoch %d, on %s that it had not been trained on, the model's %s was %s, against a baseline of %s.",
			h.ValidEpoch, plaintext.Counted(h.ValidRows, "validation row"), w.scoreName(), w.score(h.ValidScore), w.score(h.ValidBaseline))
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
			"file names, --weight, --init or how its file was opened, so add those if they were used."
	}
	return s
}

// amount writes four significant digits, or all those of a larger whole part.
func amount(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "undefined"
	case size >= 1000 && size < 1e15:
		return plaintext.Grouped(strconv.FormatFloat(x, 'f', 0, 64))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

// percent never rounds a share up to 100%.
func percent(share float64) string {
	if share < 1 {
		share = min(share, 0.999)
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
}
