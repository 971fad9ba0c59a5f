package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/study"
)

// warnings are what a reader should know before trusting the score.
func (w *writer) warnings() (warnings []string) {
	if w.verdict.Poor() {
		warnings = append(warnings, "On these rows "+describe.WhyPoor(w.verdict)+".")
	}
	if describe.MayBeTrainingRows(w.Model, w.evaluation.Rows) {
		warnings = append(warnings, "The model was trained on a file of just as many rows. If these are those rows, every score here flatters it.")
	}
	if empty := w.emptyColumns(); empty != nil {
		warnings = append(warnings, "The model reads "+w.quoted(empty...)+", but every cell there is empty.")
	}
	if w.drift != nil && len(w.drift.Drifted) > 0 {
		warnings = append(warnings, "These rows have drifted from the training data in "+w.quoted(w.drift.Drifted...)+".")
	}
	if describe.WeighsClasses(w.Model) {
		warnings = append(warnings, "The model was trained with class weights, so its probabilities are not true ones: they overstate the classes that weighed more.")
	}
	return warnings
}

func (w *writer) emptyColumns() (names []string) {
	inputs := tabular.Of(w.Set.Inputs())
	for column, c := range w.readColumns() {
		if c != nil && !inputs.IsArray() && inputs.Kind(column).Missing == inputs.Rows() {
			names = append(names, c.Name)
		}
	}
	return names
}

// notices returns what was skipped, guessed or surprising in these rows.
func (w *writer) notices() (notices []string) {
	ofSet := slices.DeleteFunc(tabular.OfSet(w.Set).Notices(), func(m *message.Message) bool { return !errors.Is(m, tabular.ErrNoTarget) })
	own := slices.Concat(tabular.Of(w.Set.Inputs()).Notices(), ofSet, describe.Surprises(w.evaluation))
	for _, notice := range slices.Concat(w.Notices, onPage.Lines(own)) {
		if path := w.Set.Inputs().Name(); path != "" { // the caller's are worded already
			notice = strings.ReplaceAll(notice, path, filepath.Base(path))
		}
		if !slices.Contains(notices, notice) {
			notices = append(notices, notice)
		}
	}
	return notices
}

// driftSection also sets w.drift.
func (w *writer) driftSection() section {
	s := section{ID: "drift", Heading: "Drift"}
	if !w.Model.HasSummary() {
		s.Lead = "The model has no summary of its training data, so these rows cannot be held against it."
		return s
	}
	var err error
	if w.drift, err = study.Drift(w.Model, w.Set.Inputs()); err != nil {
		s.Lead = "It could not be measured: " + onPage.Word(err) + "."
		return s
	}
	if len(w.drift.Drifted) == 0 {
		s.Lead = "No column differs from the training data by more than chance would make it."
		return s
	}
	s.Lead = fmt.Sprintf("Of %s, %d moved by more than chance would explain. This is the clearest change in each.",
		plaintext.Counted(len(w.drift.Columns), "column"), len(w.drift.Drifted))
	s.Table = &table{Head: []string{"Column", "Cells that are", "In training", "Here"}, Numbers: 2}
	for _, c := range w.drift.Columns {
		if c.Drifted && len(s.Table.Rows) < mostListed {
			s.Table.Rows = append(s.Table.Rows, []string{w.column(c.Column), c.Cells, percent(c.Before), percent(c.After)})
		}
	}
	return s
}
