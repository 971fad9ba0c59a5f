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
	Inputs         *encode.Inputs
	Target         *encode.Target
	Encoding       encode.Options
	TargetEncoding encode.TargetOptions
	Trend          bool // whether a regression's output is one that a trend can be added to
	Tilt           bool // whether a log target's rows are weighted so as to aim at its mean
	Counts         bool // whether a negative target is an error
}

// Data is rows on their way to training. [FromSet] and [FromCorpus] split them and
// fit their encoding, and [Data.Encode] fills in the rest.
type Data struct {
	Train    *data.Set // all the rows that are trained on or, unless InMemory, a sample
	Valid    *data.Set // or nil
	Reserved int       // how many rows both validate and are trained on
	InMemory bool      // whether one process holds all the rows
	Group    cluster.Group
	Inputs   *encode.Inputs // has learned nothing from the targets of Valid
	Final    *encode.Inputs // the same, after learning from the reserved rows too
	Target   *encode.Target
	Notices  []*message.Message

	Source               Source
	TrainRows, ValidRows engine.Rows // Train and Valid, encoded

	options Options
	learner *encode.Learner // or nil
	folds   []encode.Fold   // of Train, if there is a learner
	wild    wildRows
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
	if err := d.fitEncodings(); err != nil {
		return nil, err
	}
	return d, d.learn(func(row int) int64 { return int64(row) }, func(visit visitor) error {
		return visit(d.Train, d.Train.Weights(), d.folds)
	})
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

// fitEncodings fits those that the options do not give.
func (d *Data) fitEncodings() (err error) {
	if d.Inputs = d.options.Inputs; d.Inputs == nil {
		if d.Inputs, err = encode.Fit(d.Train, d.options.Encoding); err != nil {
			return err
		}
		d.Notices = slices.Concat(d.Notices, d.Inputs.Choices(d.Train.Inputs()), d.Inputs.Notices())
	}
	if d.Final = d.Inputs; d.options.Target != nil {
		var lostLog bool
		if d.Target, lostLog, err = d.options.Target.Admitting(d.Train, d.options.TargetEncoding.Known); lostLog {
			d.Notices = append(d.Notices, message.New("%s, so its weights are only a rough start", negativeUnderLog))
		}
		return err
	}
	if d.Target, err = encode.FitTarget(d.Train, d.options.TargetEncoding); err == nil {
		d.Notices = append(d.Notices, d.Target.Notices()...)
	}
	return err
}

const negativeUnderLog = "the model learned the logarithm of a target that was never negative, and now some are"

// Encode encodes and weighs the rows. Close the Source when done with it.
func (d *Data) Encode(w Weighting) (err error) {
	if d.Valid != nil && d.Valid.Rows() == 0 {
		return errors.New("the validation set has no rows")
	}
	if d.Source, err = d.open(w); err != nil {
		return err
	}
	if d.Notices = append(d.Notices, d.wild.notices()...); d.Valid == nil {
		return nil
	}
	if d.ValidRows, _, err = d.encodeWeighted(d.Valid, nil); err != nil {
		d.Source.Close()
		return fmt.Errorf("the validation set: %w", err)
	}
	return nil
}

// holdTrain is Data.open for rows in memory.
func (d *Data) holdTrain(w Weighting) (_ Source, err error) {
	if d.TrainRows, _, err = d.encode(d.Train, d.folds); err != nil {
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
	target, lostLog, err := d.Target.Admitting(set, nil)
	if lostLog {
		err = message.New(negativeUnderLog).Advise("make a new trainer of these rows, with the model as %v", message.Start)
	}
	if err != nil {
		return nil, encode.Report{}, err
	}
	later := *d
	later.Inputs, later.Target = d.Final, target.Stored() // a stream may move on, so no value is wild
	rows, surprises, err := later.encodeWeighted(set, nil)
	if err == nil {
		d.Target = target
	}
	return memory{&rows, set.Rows(), d.options.InOrder}, surprises, err
}
