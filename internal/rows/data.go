package rows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Options say how rows are split and encoded.
type Options struct {
	Valid   *data.Set
	Holdout float64 // the share to validate on, and never to train on
	Reserve float64 // or else the share to validate on, which the source has last
	Time    string  // the column by which that share is the latest rows, or "" for random ones
	Seed    uint64
	InOrder bool

	// Inputs and Target, where they are set, are used instead of fitting them.
	Inputs      *encode.Inputs
	Target      *encode.Target
	Encoding    encode.Options
	Standardise bool // the targets of a regression
	Counts      bool // whether a negative target is an error
}

// Data is rows on their way to training. [FromSet] and [FromCorpus] split them and
// fit their encoding, and [Data.Encode] fills in the rest.
type Data struct {
	Train    *data.Set // all the rows that are trained on or, unless InMemory, a sample
	Valid    *data.Set // or nil
	Reserved int       // how many rows both validate and are trained on
	InMemory bool      // whether one process holds all the rows
	Group    cluster.Group
	Inputs   *encode.Inputs
	Target   *encode.Target
	Notices  []*message.Message

	Source               Source
	TrainRows, ValidRows engine.Rows // Train and Valid, encoded

	options Options
	weights classWeights
	open    func(Weighting) (Source, error) // makes the Source, TrainRows and weights
}

// ErrNoRows is the error for a set that is nil or empty.
var ErrNoRows = errors.New("there are no rows to train on")

// FromSet prepares rows that are in memory.
func FromSet(set *data.Set, o Options) (*Data, error) {
	d := &Data{Train: set, InMemory: true, Group: cluster.Alone{}, options: o}
	d.open = d.holdTrain
	if err := d.split(cmp.Or(o.Holdout, o.Reserve)); err != nil {
		return nil, err
	}
	if err := d.fitInputs(o.Encoding); err != nil {
		return nil, err
	}
	return d, d.fitTarget()
}

// With fewer rows than this, a hold-out says too little to be worth its rows.
const fewestRowsForHoldout = 50

// split takes a share of Train as Valid.
func (d *Data) split(share float64) error {
	set := d.Train
	if d.Valid = d.options.Valid; share == 0 {
		return nil
	}
	split, err := set.HoldOut(share, d.options.Seed)
	if d.options.Time != "" {
		latest, unordered := tabular.OfSet(set).HoldOutLatest(d.options.Time, share)
		split, err = data.Split(latest), unordered
	}
	if err != nil {
		return err
	}
	if set.Rows() < fewestRowsForHoldout || len(split.Test) == 0 {
		d.Notices = append(d.Notices, message.New("%d rows are too few to hold any out, so all are trained on", set.Rows()))
		return nil
	}
	if d.options.Reserve > 0 {
		split.Train, d.Reserved = append(split.Train, split.Test...), len(split.Test)
	}
	d.Train, d.Valid = set.Subset(split.Train), set.Subset(split.Test)
	return nil
}

func (d *Data) fitInputs(options encode.Options) (err error) {
	if d.Inputs = d.options.Inputs; d.Inputs != nil {
		return nil
	}
	if d.Inputs, err = encode.Fit(d.Train, options); err != nil {
		return err
	}
	d.Notices = append(d.Notices, d.Inputs.Notices()...)
	return nil
}

func (d *Data) fitTarget() (err error) {
	if d.Target = d.options.Target; d.Target != nil {
		return nil
	}
	if d.Target, err = encode.FitTarget(d.Train, d.options.Standardise); err != nil {
		return err
	}
	d.Notices = append(d.Notices, d.Target.Notices()...)
	return nil
}

// Encode encodes and weighs the rows. Close the Source when done with it.
func (d *Data) Encode(w Weighting) (err error) {
	if d.Valid != nil && d.Valid.Rows() == 0 {
		return errors.New("the validation set has no rows")
	}
	if d.Source, err = d.open(w); err != nil || d.Valid == nil {
		return err
	}
	if d.ValidRows, _, err = d.encodeWeighted(d.Valid); err != nil {
		d.Source.Close()
		return fmt.Errorf("the validation set: %w", err)
	}
	return nil
}

// holdTrain is Data.open for rows in memory.
func (d *Data) holdTrain(w Weighting) (_ Source, err error) {
	if d.TrainRows, _, err = d.encode(d.Train); err != nil {
		return nil, err
	}
	d.weights = w.settle(totalsOf(d.TrainRows.Labels, nil, d.Train.Rows(), d.classes()))
	return memory{&d.TrainRows, d.Train.Rows(), d.options.InOrder}, d.weigh(&d.TrainRows, d.Train)
}

// Fed returns a Source of newly arrived rows, encoded and weighed as the training rows
// were, and what was surprising in them.
func (d *Data) Fed(set *data.Set) (Source, encode.Report, error) {
	switch {
	case !d.InMemory:
		return nil, encode.Report{}, message.New("a trainer of rows on disk or in a cluster cannot be fed").
			Advise("give its model as %v to a new one", message.Start)
	case set == nil || set.Rows() == 0:
		return nil, encode.Report{}, ErrNoRows
	case set.Task() != d.Target.Task:
		return nil, encode.Report{}, message.New("the new rows are for the task %s, but the trainer's is %s", set.Task(), d.Target.Task).
			Advise("make their set as the first was made")
	}
	rows, surprises, err := d.encodeWeighted(set)
	return memory{&rows, set.Rows(), d.options.InOrder}, surprises, err
}

func (d *Data) encodeWeighted(set *data.Set) (engine.Rows, encode.Report, error) {
	rows, surprises, err := d.encode(set)
	if err == nil {
		err = d.weigh(&rows, set)
	}
	return rows, surprises, err
}

// encode returns a set's inputs and targets, without weights.
func (d *Data) encode(set *data.Set) (rows engine.Rows, surprises encode.Report, err error) {
	if rows, surprises, err = d.encodeInputs(set); err != nil {
		return rows, surprises, err
	}
	if d.Target.Task == data.Classify {
		rows.Labels, err = d.labels(set)
	} else {
		rows.Targets, err = d.targets(set)
	}
	return rows, surprises, err
}

func (d *Data) labels(set *data.Set) ([]int32, error) {
	labels, unseen, err := d.Target.Labels(set)
	if len(unseen) > 0 {
		return nil, message.New("%s has the label %q, which is not one of the model's classes", cmp.Or(set.Inputs().Name(), "the set"), unseen[0]).
			Advise("remove those rows").Advise("train afresh on rows that include it")
	}
	return labels, err
}

func (d *Data) targets(set *data.Set) ([]float32, error) {
	targets, err := d.Target.Values(set)
	negative := slices.IndexFunc(targets, func(t float32) bool { return t < 0 })
	if d.options.Counts && negative >= 0 {
		return nil, fmt.Errorf("%s: the target is negative, but the Poisson loss is for counts; use the squared or Huber loss",
			tabular.Of(set.Inputs()).Place(negative/d.Target.Width()))
	}
	return targets, err
}
