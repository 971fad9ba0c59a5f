package rows

import (
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/encode"
)

// A visitor is shown some training rows. The weights may be nil.
type visitor func(set *data.Set, weights []float64, folds []encode.Fold) error

// learns reports whether the encoding is to be completed from the targets. An earlier model's
// statistics may hold these very rows' targets, so they are taken afresh, unless the rows
// are too few to stand in for those they came from.
func (d *Data) learns() bool {
	if d.options.Inputs != nil {
		return d.Inputs.Learns() && 2*d.Train.Rows() >= d.Inputs.LearnedRows
	}
	return d.Inputs.Auto || d.Inputs.Learns()
}

// learn sets Inputs and Final. id gives that of a row of Train, and eachOwn visits all of this process's rows.
func (d *Data) learn(id func(row int) int64, eachOwn func(visitor) error) error {
	if !d.learns() {
		return nil
	}
	d.folds = make([]encode.Fold, d.Train.Rows())
	for row := range d.folds {
		if d.folds[row] = encode.FoldOf(id(row)); row >= len(d.folds)-d.Reserved {
			d.folds[row] = encode.Reserved
		}
	}
	sample, err := d.examples(d.Train, d.Train.Weights(), d.folds)
	if err != nil {
		return err
	}
	if d.learner, err = encode.NewLearner(d.Inputs, d.Target, sample, d.options.Trend); err != nil {
		return err
	}
	if d.learner.Counts() {
		if err := d.count(eachOwn); err != nil {
			return err
		}
	}
	d.Inputs, d.Final, err = d.learner.Finish()
	return err
}

// count shows the learner the rows of all processes.
func (d *Data) count(eachOwn func(visitor) error) error {
	err := eachOwn(func(set *data.Set, weights []float64, folds []encode.Fold) error {
		x, err := d.examples(set, weights, folds)
		if err != nil {
			return err
		}
		return d.learner.Count(x)
	})
	if err != nil || d.Group.Size() == 1 {
		return err
	}
	all, err := cluster.Gather(d.Group, d.learner.Tallies)
	if err == nil {
		d.learner.Merge(all)
	}
	return err
}

func (d *Data) examples(set *data.Set, weights []float64, folds []encode.Fold) (x encode.Examples, err error) {
	x = encode.Examples{Inputs: set.Inputs(), Weights: weights, Folds: folds}
	x.Labels, x.Targets, _, err = d.answers(set)
	return x, err
}
