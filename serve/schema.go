package serve

import (
	"fmt"
	"slices"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

// A model's schema is what its clients rely on: the task, the columns and their kinds, the
// classes, the targets, and whether there are probabilities. Order counts, since arrays and
// tensors go by it.

// schemaChanges says how a model's schema differs from that of the one before it.
func schemaChanges(before, after *served) (changes []string) {
	if was, is := before.Target.Task, after.Target.Task; was != is {
		changes = append(changes, fmt.Sprintf("the task changes from %s to %s", was, is))
	} else if before.HasProbabilities() && !after.HasProbabilities() {
		changes = append(changes, "answers lose their probabilities")
	} else if !before.HasProbabilities() && after.HasProbabilities() {
		changes = append(changes, "answers gain probabilities")
	}
	return slices.Concat(changes,
		listChanges("column", before.columns, after.columns), kindChanges(before, after),
		listChanges("class", before.classes, after.classes), listChanges("target", before.targets, after.targets))
}

func listChanges(noun string, before, after []string) (changes []string) {
	if slices.Equal(before, after) {
		return nil
	}
	if gone := without(before, after); gone != nil {
		changes = append(changes, fmt.Sprintf("it drops %s: %s", plaintext.Counted(len(gone), noun), message.QuoteList(gone)))
	}
	if added := without(after, before); added != nil {
		changes = append(changes, fmt.Sprintf("it adds %s: %s", plaintext.Counted(len(added), noun), message.QuoteList(added)))
	}
	if changes == nil {
		changes = append(changes, fmt.Sprintf("its %s change their order, to %s",
			plaintext.Counted(len(after), noun), message.QuoteList(after)))
	}
	return changes
}

// without returns the names that are not among the others.
func without(names, others []string) (rest []string) {
	among := make(map[string]bool, len(others))
	for _, name := range others {
		among[name] = true
	}
	for _, name := range names {
		if !among[name] {
			rest = append(rest, name)
		}
	}
	return rest
}

func kindChanges(before, after *served) []string {
	var changed []string
	for i, name := range after.columns {
		at, kept := before.index[name]
		if !kept {
			continue
		}
		if was, is := before.Inputs.Columns[at].Format.Kind, after.Inputs.Columns[i].Format.Kind; was != is {
			changed = append(changed, fmt.Sprintf("%s changes from %s to %s", message.Column(name), was, is))
		}
	}
	if changed == nil {
		return nil
	}
	return []string{message.List(changed)}
}
