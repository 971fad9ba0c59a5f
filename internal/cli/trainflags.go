package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/datafile"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
)

const presetsHelp = `--preset NAME gives a whole recipe. A flag overrides it; turn a switch off as in --fade=false.

  auto            the best recipe we know for the data at hand
  plain           100 ReLU units, Adam at a constant 0.001, numbers as they are, no hold-out
  course          Andrew Ng's digits network: 25 sigmoid units, L-BFGS; --l2 is its λ
  logistic        course with no hidden layer: one-vs-all logistic regression
  perceptron      Rosenblatt's rule for two classes, until no row is wrong or 1000 epochs
  linear-squared  no hidden layer, squared error on one-hot targets
  relu-squared    32 ReLU units, squared error
  relu-softmax    32 ReLU units, softmax and cross-entropy

The last three take 1000 full-batch steps on the summed loss, with no biases. Their
rates suit about 200 rows, and diverge on many more.`

// trainFlags are what every command that trains takes: the data, a preset, and
// settings on top of it.
type trainFlags struct {
	*dataFlags
	preset, start      string
	valid, validLabels string
	startModel         *mlp.Model // once read
	values             mlp.Config // of the settings that were given
}

func (a *app) addTrainFlags(cmd *cobra.Command) *trainFlags {
	t := &trainFlags{preset: "auto"}
	cmd.Flags().Var(choice(&t.preset, mlp.Presets()...), "preset", "start from the recipe `NAME`, such as plain or logistic (default: auto)")
	t.dataFlags = a.addDataFlags(cmd, forTraining)
	titles, groups := settings(&t.values)
	for i, title := range titles {
		g := newGroup(title)
		for _, s := range groups[i] {
			if s.parse != nil {
				g.Var(s.parse, s.flag, s.usage)
			} else {
				g.BoolVar(s.in(&t.values).Addr().Interface().(*bool), s.flag, false, s.usage)
			}
		}
		if i == 0 {
			g.Var(path(&t.start), "init", "start from the weights in `FILE`: a model, or any file that import reads")
		}
		g.addTo(cmd.Flags())
	}
	return t
}

// addValidFlags is for the commands that can use a validation set of the user's.
func (t *trainFlags) addValidFlags() {
	g := newGroup("Validation")
	g.Var(path(&t.valid), "valid", "validate on the rows of `DATA` instead of a hold-out")
	g.Var(path(&t.validLabels), "valid-labels", "the `FILE` with the targets of --valid, as --labels has those of the data")
	g.addTo(t.cmd.Flags())
}

// inputs returns every file that is read.
func (t *trainFlags) inputs(arguments ...string) []string {
	return append([]string{t.read.Labels, t.start, t.valid, t.validLabels}, arguments...)
}

func (t *trainFlags) given(flag string) bool { return t.cmd.Flags().Changed(flag) }

// load reads the data, and returns the settings to train on it with.
func (t *trainFlags) load(argument string) (set *data.Set, c mlp.Config, err error) {
	if err := cmp.Or(oneStdin(t.inputs(argument)...), t.checkValidation()); err != nil {
		return nil, c, err
	}
	if set, err = t.set(argument); err != nil {
		return nil, c, err
	}
	if c, err = t.config(set); err != nil {
		return nil, c, err
	}
	if t.valid != "" {
		c.Valid, err = t.validSet(set)
	}
	return set, c, err
}

// open is load for any number of files, of any size.
func (t *trainFlags) open(ctx context.Context, names []string) (rows *datafile.Dataset, c mlp.Config, err error) {
	if err := cmp.Or(oneStdin(t.inputs(names[0])...), t.checkValidation()); err != nil {
		return nil, c, err
	}
	o := t.optionsToTrain()
	if rows, err = datafile.Open(ctx, names, datafile.Options(o), t.app.world); errors.Is(err, source.ErrArraysAlone) {
		err = usageError{err}
	}
	var told []*message.Message
	for moved := true; moved && err == nil; { // on disk, the preset is chosen anew
		c, err = rows.Preset(t.preset)
		t.app.notify(message.Without(message.Of(rows), told)...)
		if told = message.Of(rows); err == nil {
			c, err = t.adjust(c, rows.Set())
		}
		if err == nil {
			moved, err = rows.MakeRoom(ctx, c)
		}
	}
	if err == nil && t.valid != "" {
		c.Valid, err = t.validSet(rows.Set())
	}
	return rows, c, err
}

func (t *trainFlags) checkValidation() error {
	switch noHoldout := t.given("holdout") && t.values.Holdout == 0; {
	case t.valid != "" && t.values.Holdout > 0:
		return usagef("--valid and --holdout both give the validation rows; give one")
	case t.values.Reserve > 0 && (t.valid != "" || t.values.Holdout > 0 || t.values.Patience > 0):
		return usagef("--reserve cannot go with --valid, --holdout or --patience, which replace it; give one or the other")
	case t.valid == "" && noHoldout && t.values.Time != "" && t.values.Reserve == 0 && t.cmd.Name() != "cv":
		return usagef("--time chooses the validation rows, and --holdout 0 leaves none; give one of the two")
	case t.valid == "" && t.validLabels != "":
		return usagef("--valid-labels needs --valid, the file that they are the labels of")
	case t.valid == "" && noHoldout && t.values.Patience > 0:
		return usagef("--patience needs validation rows, and --holdout 0 leaves none; give --valid, or a larger --holdout")
	}
	return nil
}

// config returns the preset with the flags on top, less the validation set.
func (t *trainFlags) config(set *data.Set) (mlp.Config, error) {
	c, err := mlp.Preset(t.preset, set)
	if err != nil {
		return c, err
	}
	return t.adjust(c, set)
}

// adjust puts the flags on top of a preset.
func (t *trainFlags) adjust(c mlp.Config, set *data.Set) (_ mlp.Config, err error) {
	if t.start != "" && t.startModel == nil {
		if t.startModel, err = t.startingModel(set.Task(), c.Activation); err != nil {
			return c, err
		}
	}
	changes := t.values
	changes.Start, changes.Seed = t.startModel, t.seed
	var given []string
	for _, s := range allSettings(&changes) {
		if t.given(s.flag) {
			given = append(given, s.field)
		}
	}
	if c, err = c.Override(changes, given...); err != nil {
		return c, usageError{err}
	}
	return c, nil
}

// validSet reads --valid by the rules of the training file.
func (t *trainFlags) validSet(train *data.Set) (*data.Set, error) {
	if t.read.Labels != "" && t.validLabels == "" {
		t.app.notice("--labels is for the training data alone; --valid-labels gives those of --valid")
	}
	o, inputs := t.options(), train.Inputs()
	o.Labels, o.Task, o.Weight = t.validLabels, train.Task(), ""
	o.Data.Drop, o.Data.Use, o.Data.Types, o.Data.Expect = nil, nil, nil, &data.Layout{Inputs: inputs.Width()}
	_, o.Data.Expect.Columns = tabular.Of(inputs).Position(0)
	if o.Data.Expect.Sparse = tabular.Of(inputs).IsMostlyZero(); o.Data.Expect.Sparse && inputs.Named() {
		o.Data.Expect.Names = []string{tabular.Of(inputs).ColumnName(0)}
	} else if inputs.Named() {
		o.Data.Expect.Names = inputs.Names()
	}
	if _, columns := tabular.Of(train.Targets()).Position(0); columns > train.Targets().Width() {
		o.Targets = train.Targets().Names()
	}
	valid, err := source.Set(t.valid, o)
	if err != nil {
		return nil, err
	}
	for _, notice := range tabular.OfSet(valid).Notices() {
		t.app.notify(message.New("%v: %v", message.Valid, notice))
	}
	if _, err := valid.Inputs().Find(t.read.Weight); t.read.Weight != "" && err == nil {
		return valid.WithWeightColumn(t.read.Weight)
	}
	return valid, nil
}
