package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const overview = `mlp trains multilayer perceptrons on tables and arrays, and predicts with them.

DATA is a file, - for standard input, or a built-in example:NAME[:ROWS].
  Tables    CSV and the like, xlsx, Parquet, LIBSVM
  Arrays    MAT, Octave text, npy, npz, IDX
  Examples  iris, digits, and, or, not, xor, xnor, five, spiral, moons, circles
The format is told from the content, and gzip is looked through. A column, COL,
is a name or a number from 1. Flags may come before or after the arguments.

Results go to standard output; progress and notes go to standard error. A file
is replaced only once the new one is whole, and -o - means standard output.
The exit status is 0 when done, 1 on failure, 2 on wrong usage and 130 when
interrupted.`

const firstSteps = `mlp inspect sales.csv --target churned
mlp train sales.csv --target churned -o churn.mlp
mlp eval churn.mlp last_month.csv
mlp predict churn.mlp customers.csv --keep id --proba -o predictions.csv`

const helpWidth = 100

// A group is flags that the help lists under one heading.
type group struct {
	*pflag.FlagSet
	title string
}

func newGroup(title string) group {
	g := group{pflag.NewFlagSet(title, pflag.ContinueOnError), title}
	g.SortFlags = false
	return g
}

func (g group) addTo(flags *pflag.FlagSet) {
	flags.SortFlags = false
	g.VisitAll(func(f *pflag.Flag) {
		f.Annotations = map[string][]string{"group": {g.title}}
		flags.AddFlag(f)
	})
}

const ownFlags = "Flags"

// groupsOf returns a command's flags by heading, those without one first.
func groupsOf(cmd *cobra.Command) []group {
	groups := []group{newGroup(ownFlags)}
	add := func(f *pflag.Flag) {
		title := append(f.Annotations["group"], ownFlags)[0]
		at := slices.IndexFunc(groups, func(g group) bool { return g.title == title })
		if at < 0 {
			at, groups = len(groups), append(groups, newGroup(title))
		}
		if groups[at].Lookup(f.Name) == nil {
			groups[at].AddFlag(f)
		}
	}
	cmd.Flags().VisitAll(add)
	cmd.Root().PersistentFlags().VisitAll(add)
	return slices.DeleteFunc(groups, func(g group) bool { return !g.HasFlags() })
}

// describeFlag returns "-o, --output FILE" and what that does. A usage names its
// value in backquotes, perhaps apart as "`VALUE`: ", and states its own default.
func describeFlag(f *pflag.Flag) (form, usage string) {
	value, usage := pflag.UnquoteUsage(f)
	form = strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		form = "-" + f.Shorthand + ", " + form
	}
	return form, strings.TrimPrefix(usage, value+": ")
}

// help is the whole help of a command, with every flag.
func help(cmd *cobra.Command) string {
	text := cmd.Long + "\n\n" + usageSection(cmd)
	if cmd.HasAvailableSubCommands() {
		text += "\nCommands (each has its own --help):\n"
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() || sub.Name() == "help" {
				text += fmt.Sprintf("  %-12s%s\n", sub.Name(), sub.Short)
			}
		}
	}
	text += exampleSection(cmd.Example)
	for _, g := range groupsOf(cmd) {
		text += g.section()
	}
	if pointers := topicPointers(cmd); pointers != "" {
		text += "\n" + strings.TrimSpace(pointers) + "\n"
	}
	return text
}

func usageSection(cmd *cobra.Command) string { return "Usage: " + usageLine(cmd) + "\n" }

func exampleSection(examples string) string {
	if examples == "" {
		return ""
	}
	return "\nExamples:\n  " + strings.ReplaceAll(examples, "\n", "\n  ") + "\n"
}

func (g group) section() string {
	text := "\n" + g.title + ":\n"
	g.VisitAll(func(f *pflag.Flag) { text += hanging(describeFlag(f)) })
	return text
}

func usageLine(cmd *cobra.Command) string {
	if !cmd.HasParent() {
		return cmd.Use
	}
	return cmd.Parent().CommandPath() + " " + cmd.Use
}

// hanging wraps text beside a term.
func hanging(term, text string) (lines string) {
	const indent = 27
	line := fmt.Sprintf("  %-*s ", indent-3, term)
	for word := range strings.FieldsSeq(text) {
		if len([]rune(line+word)) >= helpWidth {
			lines, line = lines+line+"\n", strings.Repeat(" ", indent)
		}
		line += " " + word
	}
	return lines + line + "\n"
}

func init() { cobra.EnableCommandSorting = false }
