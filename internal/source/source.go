// Package source turns a command's DATA argument into a set, a stream of
// tables, a description or named arrays. The argument is a path, "-" for
// standard input, or example:NAME[:ROWS]. Every error names the file.
package source

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/tabular"
)

// Options are the flags that name data. The zero value infers everything.
type Options struct {
	Labels  string    // a second file that holds the targets
	X, Y    string    // variables of a MAT or npz file
	Targets []string  // columns, by name or number from 1
	Task    data.Task // inferred if empty
	Weight  string    // a column of row weights
	Sheet   string    // of a workbook, by name or number from 1

	Separator, Encoding string // of CSV, as csvfile takes them

	// Data applies to tables of every format. Set its Expect when reading for a
	// model; Targets may then be the model's, and yield to a file's own labels.
	Data   data.Options
	Inputs int // with Expect, if known: the columns that the model takes, without targets

	Seed  uint64    // of a generated example
	Stdin io.Reader // os.Stdin if nil
}

// Set reads labelled rows. The notices include the set's own.
func Set(argument string, o Options) (set *data.Set, notices []string, err error) {
	c, err := read(argument, o)
	if err != nil {
		return nil, nil, err
	}
	if set, err = c.set(o); err != nil {
		return nil, nil, err
	}
	if width := set.Inputs().Width(); width > encode.MaxWidth { // before the notices look at each
		return nil, nil, fmt.Errorf("%s: %d columns are more than the limit of 1,000,000 inputs; save fewer", c.name, width)
	}
	return set, slices.Concat(c.notices, set.Notices()), nil
}

// Arrays returns every variable of a MAT or npz file, usable or not.
func Arrays(argument string, o Options) ([]Variable, error) {
	f, err := openFile(argument, o.Stdin)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if f.format != formatMAT && f.format != formatNPZ {
		return nil, fmt.Errorf("%s: this is a %s file, which has no named arrays; give a .mat or .npz file", f.name, f.format)
	}
	return f.variables()
}

// A Description is what a file holds, and how it would be read for training.
type Description struct {
	Name    string
	Format  string // CSV, xlsx, Parquet, LIBSVM, MAT, IDX, npy, npz or example
	Gzipped bool

	Variables []Variable // of MAT and npz; the one nameless array of IDX and npy
	Sheets    []string   // of a workbook
	Sheet     string     // the one that is read

	Table   *data.Table // all of a table's columns, or the inputs of arrays; nil if there are none
	Set     *data.Set   // nil if there is a Problem
	Problem error       // why the file cannot be trained on with these options
	Notices []string
}

// Describe reads a file in order to show it. It fails only if the file cannot be read at all.
func Describe(argument string, o Options) (*Description, error) {
	c, err := read(argument, o)
	if err != nil {
		return nil, err
	}
	d := &Description{Name: c.name, Format: c.format, Gzipped: c.gzipped, Variables: c.variables, Sheets: c.sheets, Sheet: c.sheet}
	d.Set, d.Problem = c.set(o)
	d.Table, d.Notices = c.table, c.notices
	if d.Set != nil {
		d.Notices = slices.Concat(d.Notices, d.Set.Notices(), (&encode.Target{Classes: d.Set.Classes()}).Notices())
	} else if d.Table != nil {
		d.Notices = append(d.Notices, d.Table.Notices()...)
	}
	return d, nil
}

// set pairs the content's inputs with their targets.
func (c *content) set(o Options) (set *data.Set, err error) {
	if err := c.chooseInputs(o); err != nil {
		return nil, err
	}
	task := cmp.Or(o.Task, c.task)
	switch {
	case o.Labels != "":
		set, err = c.withLabelsFile(o, task)
	case c.labels != nil:
		set, err = data.NewSet(c.table, c.labels, task)
	case c.variables != nil:
		set, err = c.arraySet(o, task)
	case o.Y != "":
		err = fmt.Errorf("%s: --y names a variable of a .mat or .npz file; name a column with --target", c.name)
	case c.target != "" && (len(o.Targets) == 0 || o.Data.Expect != nil && !c.hasColumns(o.Targets)):
		set, err = c.table.Set(task, c.target)
	default:
		set, err = c.table.Set(o.Task, o.Targets...)
	}
	if err != nil || o.Weight == "" {
		return set, err
	}
	if set, err = set.WithWeightColumn(o.Weight); err != nil {
		return nil, fmt.Errorf("--weight: %w", err)
	}
	return set, nil
}

func (c *content) hasColumns(names []string) bool {
	return !slices.Contains(tabular.Of(c.table).Match(names), -1)
}

func (c *content) withLabelsFile(o Options, task data.Task) (*data.Set, error) {
	if o.Labels == "-" && c.name == standardInput {
		return nil, fmt.Errorf("%s cannot hold both the data and --labels; give one as a path", c.name)
	}
	only := Options{Separator: o.Separator, Encoding: o.Encoding, Stdin: o.Stdin, Data: data.Options{Missing: o.Data.Missing, Decimal: o.Data.Decimal}}
	labels, err := read(o.Labels, only)
	if err != nil {
		return nil, err
	}
	c.notices = append(c.notices, labels.notices...)
	if labels.variables != nil {
		y, err := labels.variable(o.Y, "y", "--y")
		if err != nil {
			return nil, err
		}
		return c.pair(part{y, labels.name}, task)
	}
	if labels.table.Rows() != c.table.Rows() {
		return nil, fmt.Errorf("%s is %d×%d, but %s is %d×%d; both need one row for each example",
			c.name, c.table.Rows(), c.table.Width(), labels.name, labels.table.Rows(), labels.table.Width())
	}
	if len(o.Targets) == 0 || labels.table.Width() == 1 {
		return data.NewSet(c.table, labels.table, task)
	}
	chosen, err := labels.table.Set(task, o.Targets...)
	if err != nil {
		return nil, err
	}
	rows := make([]int, chosen.Rows())
	for i := range rows {
		rows[i] = chosen.SourceRow(i)
	}
	if skipped := c.table.Rows() - len(rows); skipped > 0 {
		c.notef("rows skipped for having no target: %d", skipped)
	}
	return data.NewSet(c.table.Subset(rows), chosen.Targets(), task)
}
