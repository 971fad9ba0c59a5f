package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

// A relabelling gives the name under which a class is shown. No class changes its place.
type relabelling map[string]string

func addRelabelFlag(cmd *cobra.Command) relabelling {
	r := relabelling{}
	cmd.Flags().Var(pairs("OLD=NEW, as in 10=0", func(old, shown string) error {
		r[old] = shown
		return nil
	}), "relabel", "`OLD=NEW`: show a class under another name, as in 10=0; no output unit moves")
	return r
}

// names returns the classes as they are shown. One that has its new name already keeps it.
func (r relabelling) names(classes []string) ([]string, error) {
	shown := slices.Clone(classes)
	for _, old := range slices.Sorted(maps.Keys(r)) {
		if at := slices.Index(classes, old); at >= 0 {
			shown[at] = r[old]
		} else if !slices.Contains(classes, r[old]) {
			return nil, usagef("--relabel names the class %q, but there are %s: %s", old, plaintext.Counted(len(classes), "class"), message.QuoteList(classes))
		}
	}
	for _, name := range slices.Sorted(maps.Values(r)) {
		if slices.Contains(shown[slices.Index(shown, name)+1:], name) {
			return nil, usagef("--relabel would show two classes as %q; give each a name of its own", name)
		}
	}
	return shown, nil
}

// among returns the part of the relabelling that names these classes.
func (r relabelling) among(classes []string) (map[string]string, error) {
	_, err := r.names(classes)
	part := maps.Clone(r)
	maps.DeleteFunc(part, func(old, _ string) bool { return !slices.Contains(classes, old) })
	return part, err
}

// model returns the model with its classes renamed.
func (r relabelling) model(model *mlp.Model) (*mlp.Model, error) {
	names, err := r.names(model.Classes())
	if err != nil {
		return nil, err
	}
	return model.WithClasses(names...)
}

// matching returns the model with each relabelled class called what the data calls
// it, so that either name counts as right.
func (r relabelling) matching(model *mlp.Model, inData []string) (*mlp.Model, error) {
	classes := model.Classes()
	for _, old := range slices.Sorted(maps.Keys(r)) {
		for _, names := range [][2]string{{old, r[old]}, {r[old], old}} {
			ours, theirs := names[0], names[1]
			if at := slices.Index(classes, ours); at >= 0 && !slices.Contains(classes, theirs) && !slices.Contains(inData, ours) && slices.Contains(inData, theirs) {
				classes[at] = theirs
			}
		}
	}
	return model.WithClasses(classes...)
}

// evaluation renames the classes in a result.
func (r relabelling) evaluation(e *mlp.Evaluation, classes []string) error {
	shown, err := r.names(classes)
	if err != nil || len(r) == 0 {
		return err
	}
	copy(e.Classes, shown)
	for i, class := range e.Report.Classes {
		if at := slices.Index(classes, class.Name); at >= 0 {
			e.Report.Classes[i].Name = shown[at]
		}
	}
	return nil
}
