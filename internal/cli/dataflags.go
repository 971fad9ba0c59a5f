package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/notation"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

// A purpose is what a command reads data for, which decides the flags it needs.
type purpose int

const (
	forPredicting purpose = iota
	forScoring
	forTraining
)

// dataFlags say how a command's DATA is read.
type dataFlags struct {
	app  *app
	cmd  *cobra.Command
	read source.Options
	seed uint64

	purpose purpose
}

func (a *app) addDataFlags(cmd *cobra.Command, p purpose) *dataFlags {
	d := &dataFlags{app: a, cmd: cmd, purpose: p}
	d.targetFlags(p).addTo(cmd.Flags())
	if p == forTraining {
		d.columnFlags().addTo(cmd.Flags())
	} else {
		cmd.Flags().Var(columnList(&d.read.Data.Drop), "drop", "pass over `COL`, in a file whose columns are matched by position")
	}
	d.readingFlags().addTo(cmd.Flags())
	return d
}

func (d *dataFlags) targetFlags(p purpose) group {
	g, o := newGroup("The true answers"), &d.read
	usage := "the `COL` that holds them (default: the one the model was trained on)"
	task := "the model's"
	if p == forTraining {
		g.title, usage, task = "What to predict", "the `COL` to predict; a,b for several (default: the last)", "inferred"
	}
	g.Var(columnList(&o.Targets), "target", usage)
	g.Var(choice(&o.Task, data.Classify, data.Regress, data.Multilabel), "task",
		"`TASK`: classify (one class a row), regress (numbers) or multilabel (yes or no for each target) (default: "+task+")")
	g.Var(path(&o.Labels), "labels", "take the targets from a second `FILE`, such as IDX or npy")
	g.StringVar(&o.Y, "y", "", "the `NAME` of the targets in a .mat or .npz file (default: y)")
	return g
}

func (d *dataFlags) columnFlags() group {
	g, o := newGroup("Columns"), &d.read
	o.Data.Types = map[string]data.Kind{}
	g.Var(columnList(&o.Data.Drop), "drop", `leave out `+"`COL`"+`; a,b for several, and \, for a comma in a name`)
	g.Var(columnList(&o.Data.Use), "use", "use `COL` although it looks like an id, a constant or free text")
	g.Var(pairs("COL=TYPE", func(column, text string) error {
		var kind data.Kind
		err := choice(&kind, data.KindNumber, data.KindCategory, data.KindDate, data.KindTime, data.KindText)(text)
		o.Data.Types[column] = kind
		return err
	}), "type", "`COL=TYPE`: read a column as a number, category, date, time (of day, or a duration) or text (words)")
	g.StringVar(&o.Weight, "weight", "", "take each row's weight from `COL`, of the data or of --labels")
	return g
}

func (d *dataFlags) readingFlags() group {
	g, o := newGroup("Reading files"), &d.read
	g.Var(choice(&o.Data.Header, data.HeaderYes, data.HeaderNo), "header", "`yes|no`: whether the first row names the columns (default: detected)")
	g.Var(csvSetting(&o.Separator, csvfile.Separator), "separator", "the `CHAR` between cells, or comma, semicolon, tab, pipe or space (default: detected)")
	g.Var(csvSetting(&o.Encoding, csvfile.Encoding), "encoding", "the `NAME` of the text encoding, such as windows-1252 (default: UTF-8, or by its byte-order mark)")
	g.StringArrayVar(&o.Data.Missing, "missing", nil, "take `TEXT`, such as -999, as a missing value; repeat the flag for more")
	g.Var(choice(&o.Data.Decimal, data.DecimalPoint, data.DecimalComma), "decimal", "`point|comma`: the mark before a number's fraction (default: detected)")
	g.Var(choice(&o.Data.Dates, data.DayFirst, data.MonthFirst, data.YearFirst), "dates", "`dmy|mdy|ymd`: the order in dates such as 01/02/2024 (default: detected)")
	g.Var(dateLayouts(&o.Data.DateLayouts), "date-layout", "`COL=LAYOUT`: read a column as dates spelled as strftime's LAYOUT says, such as 'day=%d.%m.%Y %Hh%M'")
	g.Var(atLeast(&o.Data.Skip, 0), "skip", "pass over the first `N` lines of each file (default: titles are detected)")
	g.Var(atLeast(&o.Data.SkipLast, 0), "skip-last", "pass over the last `N` lines, not counting blank ones at the end (default: notes are detected)")
	g.StringVar(&o.Sheet, "sheet", "", "the `SHEET` of a workbook, by name or number (default: the first)")
	g.StringVar(&o.X, "x", "", "the `NAME` of the inputs in a .mat or .npz file (default: X)")
	g.Var(parser(func(text string) (err error) {
		o.Memory, err = parseSize(text)
		d.app.memory = limit.Limit(o.Memory)
		return err
	}), "memory", "use up to `SIZE` of memory, such as 8GB (default: what the system allows)")
	g.Uint64Var(&d.seed, "seed", 0, "`N` decides every random choice, the points of a generated example included (default: 0)")
	g.Uint64Var(&o.Seed, "data-seed", 0, "draw a generated example by `N` instead of --seed")
	return g
}

// dateLayouts takes one column at a time, as a layout may hold commas.
func dateLayouts(layouts *map[string]string) parser {
	*layouts = map[string]string{}
	return func(text string) error {
		column, layout, _ := strings.Cut(text, "=")
		if column == "" || layout == "" {
			return errors.New("the form is COL=LAYOUT, as in day=%d.%m.%Y")
		}
		(*layouts)[column] = layout
		_, err := notation.NewLayout(layout)
		return err
	}
}

// csvSetting tries a value on the CSV reader, so that a wrong one is wrong usage.
func csvSetting(value *string, option func(string) csvfile.Option) parser {
	return func(text string) error {
		*value = text
		if _, err := csvfile.NewReader(strings.NewReader(""), option(text)); err != nil {
			return errors.New(message.Command.Word(err)) // the flag parser keeps only the text
		}
		return nil
	}
}

func (d *dataFlags) options() source.Options {
	o := d.read
	if o.Stdin = d.app.stdin; !d.cmd.Flags().Changed("data-seed") {
		o.Seed = d.seed
	}
	return o
}

// optionsFor reads by the rules of a model's training file.
func (d *dataFlags) optionsFor(model *mlp.Model) source.Options {
	o := d.options()
	o.Data, o.Task = model.ReadOptions(o.Data), model.Task()
	if d.purpose == forPredicting {
		for _, target := range o.Targets { // one that is matched by name need not be there
			if _, err := strconv.Atoi(target); err == nil || o.Data.Expect.Names == nil {
				o.Data.Drop = append(slices.Clip(o.Data.Drop), target)
			}
		}
		o.Targets, o.Labels, o.Y = nil, "", ""
	}
	return o
}

// optionsToTrain is options, with a word on a likely slip.
func (d *dataFlags) optionsToTrain() source.Options {
	for _, text := range d.read.Data.Missing {
		if strings.Contains(text, ",") {
			d.app.noticef("--missing %q is taken as one value; repeat the flag to give several", text)
		}
	}
	return d.options()
}

// set reads rows to train on into memory.
func (d *dataFlags) set(argument string) (*data.Set, error) {
	set, err := source.Set(argument, d.optionsToTrain())
	if err == nil {
		d.app.notify(tabular.OfSet(set).Notices()...)
	}
	return set, err
}

// setFor reads rows with their true answers, to measure a model on.
func (d *dataFlags) setFor(model *mlp.Model, argument string) (*data.Set, error) {
	set, notices, err := d.readFor(model, argument)
	d.app.notify(notices...)
	return set, err
}

func (d *dataFlags) readFor(model *mlp.Model, argument string) (*data.Set, []*message.Message, error) {
	if d.read.Task != "" && d.read.Task != model.Task() {
		return nil, nil, usagef("--task is %s, but the model's task is %s; leave it out", d.read.Task, model.Task())
	}
	o := d.optionsFor(model)
	if len(o.Targets) == 0 {
		o.Targets = model.Targets()
	}
	file, err := source.Describe(argument, o)
	if err != nil {
		return nil, nil, err
	}
	if file.Problem != nil && file.Table != nil && !tabular.Of(file.Table).IsArray() && cmp.Or(o.Labels, o.X, o.Y) == "" {
		// Where only one of the two files has a header, the model knows the target's position.
		file.Set, file.Problem = model.Set(file.Table, d.read.Targets...)
	}
	if file.Problem == nil {
		if short := limit.RoomToScore(file.Set.Rows()); short != nil {
			return nil, nil, short.In(file.Name).Advise("use fewer rows")
		}
	}
	return file.Set, file.Notices(), file.Problem
}

// oneStdin refuses a command line that gives - for two inputs.
func oneStdin(inputs ...string) error {
	if first := slices.Index(inputs, "-"); first >= 0 && slices.Contains(inputs[first+1:], "-") {
		return usagef("only one input can be - (standard input); give the others as files")
	}
	return nil
}
