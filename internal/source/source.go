// Package source turns a DATA argument into a set, a stream of tables or a description.
// The argument is a path, "-" for standard input, or example:NAME[:ROWS]. Every error
// names the file. Package datafile is its public face.
package source

import (
	"cmp"
	"io"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Options are datafile.Options, which describes each.
type Options struct {
	Data                data.Options
	Targets             []string
	Task                data.Task
	Weight, Labels      string
	X, Y, Sheet         string
	Separator, Encoding string
	Memory              int64
	Seed                uint64
	Stdin               io.Reader
}

// Set reads labelled rows.
func Set(argument string, o Options) (*data.Set, error) {
	c, err := Describe(argument, o)
	if err != nil {
		return nil, err
	}
	if c.Problem == nil && c.Set.Inputs().Width() > encode.MaxWidth && !tabular.Of(c.Table).IsSparse() { // before the notices look at each
		return nil, c.errorf("%d columns are more than the limit of 1,000,000 inputs; save fewer",
			c.Set.Inputs().Width())
	}
	return c.Set, c.Problem
}

// Describe reads a file and tries to make a set of it. It fails only if the file cannot be read at all.
func Describe(argument string, o Options) (*Content, error) {
	c, err := read(argument, o)
	if err == nil {
		c.Set, c.Problem = c.set(o)
	}
	return c, err
}

// Notices returns those of the set, or failing that of the table.
func (c *Content) Notices() []*message.Message {
	switch {
	case c.Set != nil:
		return append(tabular.OfSet(c.Set).Notices(), (&encode.Target{Classes: c.Set.Classes()}).Notices()...)
	case c.Table != nil:
		return tabular.Of(c.Table).Notices()
	}
	return nil
}

// set pairs the content's inputs with their targets.
func (c *Content) set(o Options) (set *data.Set, err error) {
	if err := c.chooseInputs(o); err != nil {
		return nil, err
	}
	task := cmp.Or(o.Task, c.task)
	switch {
	case o.Labels != "":
		set, err = c.withLabelsFile(&o, task)
	case c.labels != nil:
		set, err = data.NewSet(c.Table, c.labels, task)
	case c.Variables != nil:
		set, err = c.arraySet(o, task)
	case o.Y != "":
		err = c.errorf("%v names a variable of a .mat or .npz file", message.Y).
			Advise("name a column with %v", message.Target)
	case c.target != "" && (len(o.Targets) == 0 || o.Data.Expect != nil && !c.hasColumns(o.Targets)):
		set, err = c.Table.Set(task, c.target) // a model's targets yield to the file's own labels
	default:
		set, err = c.Table.Set(o.Task, o.Targets...)
	}
	if err != nil || o.Weight == "" {
		return set, err
	}
	if set, err = set.WithWeightColumn(o.Weight); err != nil {
		return nil, message.New("%v: %v", message.Weight, err)
	}
	return set, nil
}

func (c *Content) hasColumns(names []string) bool {
	return !slices.Contains(tabular.Of(c.Table).Match(names), -1)
}

// withLabelsFile clears given.Weight if that file has the weights, which it then takes.
func (c *Content) withLabelsFile(given *Options, task data.Task) (*data.Set, error) {
	o := *given
	if o.Labels == "-" && c.Name == standardInput {
		return nil, message.New("%s cannot hold both the data and %v; give one as a path", c.Name, message.Labels)
	}
	o.Data, o.Sheet, o.Seed = data.Options{Missing: o.Data.Missing, Decimal: o.Data.Decimal}, "", 0
	labels, err := read(o.Labels, o)
	if err != nil {
		return nil, err
	}
	if labels.Variables != nil {
		y, err := labels.variable(o.Y, "y", message.Y)
		if err != nil {
			return nil, err
		}
		return c.pair(asTargets(y, labels.Name), task)
	}
	if labels.Table.Rows() != c.Table.Rows() {
		return nil, message.New("%s is %d×%d, but %s is %d×%d; both need one row for each example",
			c.Name, c.Table.Rows(), c.Table.Width(), labels.Name, labels.Table.Rows(), labels.Table.Width())
	}
	if len(o.Targets) == 0 || labels.Table.Width() == 1 {
		return data.NewSet(c.Table, labels.Table, task)
	}
	chosen, err := labels.Table.Set(task, o.Targets...)
	if err != nil {
		return nil, err
	}
	rows := make([]int, chosen.Rows())
	for i := range rows {
		rows[i] = chosen.SourceRow(i)
	}
	if skipped := c.Table.Rows() - len(rows); skipped > 0 {
		c.note(message.New("rows skipped for having no target: %d", skipped))
	}
	set, err := data.NewSet(c.Table.Subset(rows), chosen.Targets(), task)
	if err != nil || o.Weight == "" || !labels.Table.Named() || !labels.hasColumns([]string{o.Weight}) {
		return set, err
	}
	if chosen, err = chosen.WithWeightColumn(o.Weight); err != nil {
		return nil, message.New("%v: %v", message.Weight, err)
	}
	given.Weight = ""
	return set.WithWeights(chosen.Weights())
}
