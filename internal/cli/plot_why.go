package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/plot"
	"github.com/mlp/mlp/study"
)

// whyPlotFlags are those of the pictures that explain a model's answers.
type whyPlotFlags struct {
	row                   int
	column, of, reference string
}

func (w *whyPlotFlags) addTo(flags *pflag.FlagSet) {
	w.row = 1
	g := newGroup("Waterfall and dependence")
	g.Var(atLeast(&w.row, 1), "row", "draw the waterfall of row `N`, counting from 1 (default: 1)")
	g.StringVar(&w.column, "column", "", "draw the dependence on `COL`")
	addOfFlag(g.FlagSet, &w.of)
	addReferenceFlag(g.FlagSet, &w.reference)
	g.addTo(flags)
}

func (f *plotFlags) drawWhy(kind string, m *mlp.Model, argument string) (*plot.Figure, error) {
	if kind == "dependence" && f.why.column == "" {
		return nil, usagef("name the column to vary with --column COL")
	}
	m, err := f.relabel.model(m)
	if err != nil {
		return nil, err
	}
	table, err := f.tableFor(m, argument)
	if err != nil {
		return nil, err
	}
	if kind == "dependence" {
		dependence, err := study.PartialDependence(f.cmd.Context(), m, table, f.why.column)
		if err != nil {
			return nil, err
		}
		return plot.Dependence(m, dependence, f.why.of, f.plotOptions()...)
	}
	if f.why.row > table.Rows() {
		return nil, fmt.Errorf("--row is %d, but %s has %s", f.why.row, argument, plaintext.Counted(table.Rows(), "row"))
	}
	if m, err = f.withReference(m, f.why.reference); err != nil {
		return nil, err
	}
	explainer, err := study.NewExplainer(m, study.ExplainOptions{Of: f.why.of})
	if err != nil {
		return nil, err
	}
	row := table.Subset([]int{f.why.row - 1})
	explanations, surprises, err := explainer.Explain(f.cmd.Context(), row)
	if err != nil {
		return nil, err
	}
	f.app.notifyOfSurprises(surprises)
	return plot.Waterfall(m, row, 0, explanations[0], f.plotOptions()...)
}
