package cli

import (
	"github.com/spf13/pflag"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

func addReferenceFlag(flags *pflag.FlagSet, reference *string) {
	flags.Var(path(reference), "reference", "compare with the rows of `DATA` (default: the model's summary of its training data)")
}

// withReference returns the model with a summary of the reference data, if any is named.
func (d *dataFlags) withReference(m *mlp.Model, reference string) (*mlp.Model, error) {
	if reference == "" {
		return m, nil
	}
	table, err := d.tableFor(m, reference)
	if err != nil {
		return nil, err
	}
	return m.WithReference(table)
}

// tableFor reads into memory rows that need no true answers.
func (d *dataFlags) tableFor(m *mlp.Model, argument string) (*data.Table, error) {
	unlabelled := *d
	unlabelled.purpose, unlabelled.read.Data.Keep = forPredicting, nil
	file, err := source.Describe(argument, unlabelled.optionsToAnswer(m, argument))
	switch {
	case err != nil:
		return nil, err
	case file.Table == nil:
		return nil, file.Problem
	}
	d.app.notify(tabular.Of(file.Table).Notices()...)
	return file.Table, nil
}
