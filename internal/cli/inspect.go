package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "inspect FILE", Args: arguments("FILE"),
		Short: "Show what a model or a data file holds, and how it would be read",
		Long: `Show what a model or a data file holds.

For data it shows each column's range, distinct values and outliers, and how train would use it
with the same flags; for a .mat or .npz file, every variable. For a model it shows the columns
it needs, its layers, and how it was trained.`,
		Example: `mlp inspect sales.csv --target churned
mlp inspect ex3data1.mat
mlp inspect churn.mlp`,
	}
	flags := a.addDataFlags(cmd, forTraining)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		name, options := args[0], flags.options()
		// A pipe can be read only once, so it is looked into and then handed on.
		if info, err := os.Stat(name); name == "-" || err == nil && !info.IsDir() {
			f, err := a.open(name)
			if err != nil {
				return err
			}
			defer func() { _ = f.Close() }()
			r := bufio.NewReader(f)
			if start, _ := r.Peek(startBytes); model.Is(start) {
				return a.inspectModel(r, name)
			}
			if !isRegular(info) {
				name, options.Stdin = "-", r
			}
		}
		file, err := source.Describe(name, options)
		if errors.Is(err, source.ErrModel) {
			return a.inspectWeights(name)
		}
		if err != nil {
			return err
		}
		return a.inspectData(file)
	}
	return cmd
}

// A columnUse is what training would do with a column.
type columnUse struct {
	Name    string    `json:"name"`
	Type    data.Kind `json:"type"`
	Use     string    `json:"use"` // input, target, weight, left out or unreadable
	Missing int       `json:"missing"`
	Why     string    `json:"why"`
	columnValues
}

func columnUses(file *source.Content) (uses []columnUse) {
	if file.Table == nil || tabular.Of(file.Table).IsArray() || tabular.Of(file.Table).IsSparse() {
		return nil
	}
	var inputs, targets []string
	if file.Set != nil {
		inputs, targets = file.Set.Inputs().Names(), file.Set.Targets().Names()
	}
	apart := file.Set != nil && len(inputs) < file.Table.Width()
	next := 0 // the inputs are the table's columns, in order, less the targets and weights
	for i, c := range tabular.Of(file.Table).Columns() {
		use := columnUse{c.Name, c.Format.ShownKind(), "input", c.Missing, message.Command.Word(c.Why), valuesOf(tabular.Of(file.Table), i, c.Format)}
		isInput := !apart || next < len(inputs) && inputs[next] == c.Name
		switch {
		case !isInput && slices.Contains(targets, c.Name):
			use.Use = "target"
		case !isInput:
			use.Use = "weight"
		case c.Words:
			use.Type = data.KindText
		case c.Nominal:
			use.Type, use.Why = data.KindCategory, "named like an id, and its values repeat"
		case !c.Used && !c.Optional:
			use.Use = "left out"
		case c.Err != nil:
			use.Use, use.Why = "unreadable", message.Command.Word(c.Err)
		}
		if uses = append(uses, use); isInput {
			next++
		}
	}
	return uses
}

func classCounts(set *data.Set) []int {
	counts := make([]int, len(set.Classes()))
	for _, label := range set.Labels() {
		counts[label]++
	}
	return counts
}

func (a *app) inspectData(file *source.Content) error {
	a.notify(file.Notices()...)
	if a.json {
		return a.printJSON(dataObject(file))
	}
	a.printf("%s\n", plaintext.Terminal(describeFile(file)))
	if len(file.Variables) > 0 {
		rows := [][]string{nil, {"variable", "kind", "shape", ""}}
		for _, v := range file.Variables {
			rows = append(rows, []string{v.Name, v.Kind, joinInts(v.Shape, "×"), v.Unusable})
		}
		a.printTable(rows)
	}
	if uses := columnUses(file); uses != nil {
		rows := [][]string{nil, {"#", "column", "type", "use", "missing", "distinct", "range", "outliers", "why"}}
		for i, c := range uses {
			use := []string{strconv.Itoa(i + 1), c.Name, string(c.Type), c.Use, strconv.Itoa(c.Missing)}
			rows = append(rows, slices.Concat(use, c.cells(c.Type), []string{c.Why}))
		}
		a.printTable(rows)
	}
	if file.Problem != nil {
		a.printf("\nIt cannot be trained on as it is: %s\n", plaintext.Terminal(message.Command.Word(file.Problem)))
	} else {
		a.printTask(file.Set)
	}
	return nil
}

func describeFile(file *source.Content) string {
	facts := []string{file.Format}
	if file.Gzipped {
		facts = append(facts, "gzipped")
	}
	if file.Sheet != "" {
		facts = append(facts, fmt.Sprintf("sheet %q of %d", file.Sheet, len(file.Sheets)))
	}
	if t := file.Table; t != nil {
		facts = append(facts, plaintext.Counted(t.Rows(), "row"), plaintext.Counted(t.Width(), "column"))
		if tabular.Of(t).IsMostlyZero() {
			facts = append(facts, "sparse with "+plaintext.Counted(tabular.Of(t).EntryCount(), "non-zero"))
		}
		if image, ok := t.Image(); ok {
			facts = append(facts, fmt.Sprintf("images of %d×%d", image.Height, image.Width))
		}
	}
	return file.Name + ": " + strings.Join(facts, ", ")
}

func (a *app) printTask(set *data.Set) {
	const mostClasses = 30
	target := ""
	if set.Targets().Named() || !tabular.Of(set.Inputs()).IsArray() {
		target = " " + message.QuoteList(set.Targets().Names()) + ","
	}
	a.printf("\nTask: %s%s on %s\n", set.Task(), target, plaintext.Counted(set.Rows(), "row"))
	if set.Task() != data.Classify {
		return
	}
	classes, counts, rows := set.Classes(), classCounts(set), [][]string{nil, {"class", "rows", "share"}}
	for i, class := range classes[:min(len(classes), mostClasses)] {
		rows = append(rows, []string{class, plaintext.Thousands(counts[i]), fmt.Sprintf("%.1f%%", 100*float64(counts[i])/float64(set.Rows()))})
	}
	if a.printTable(rows); len(classes) > mostClasses {
		a.printf("and %s more\n", plaintext.Thousands(len(classes)-mostClasses))
	}
}

func dataObject(file *source.Content) object {
	o := object{"kind": "data", "name": file.Name, "format": file.Format, "gzipped": file.Gzipped}
	if file.Sheet != "" {
		o["sheet"], o["sheets"] = file.Sheet, file.Sheets
	}
	var variables []object
	for _, v := range file.Variables {
		variables = append(variables, object{"name": v.Name, "kind": v.Kind, "shape": v.Shape, "usable": v.Unusable == "", "why": v.Unusable})
		o["variables"] = variables
	}
	if t := file.Table; t != nil {
		o["rows"], o["width"] = t.Rows(), t.Width()
		if tabular.Of(t).IsMostlyZero() {
			o["non_zeros"] = tabular.Of(t).EntryCount()
		}
		if image, ok := t.Image(); ok {
			o["image"] = image
		}
	}
	if uses := columnUses(file); uses != nil {
		o["columns"] = uses
	}
	if file.Problem != nil {
		o["problem"] = message.Command.Word(file.Problem)
		return o
	}
	o["task"], o["targets"], o["labelled_rows"] = file.Set.Task(), file.Set.Targets().Names(), file.Set.Rows()
	if file.Set.Task() == data.Classify {
		o["classes"], o["class_rows"] = file.Set.Classes(), classCounts(file.Set)
	}
	return o
}
