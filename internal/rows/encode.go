package rows

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
)

func (d *Data) encodeWeighted(set *data.Set, folds []encode.Fold) (engine.Rows, encode.Report, error) {
	rows, surprises, err := d.encode(set, folds)
	if err == nil {
		err = d.weigh(&rows, set)
	}
	return rows, surprises, err
}

// encode returns a set's inputs and targets, without weights. folds is nil unless the
// encoding has learned from these rows.
func (d *Data) encode(set *data.Set, folds []encode.Fold) (rows engine.Rows, surprises encode.Report, err error) {
	if folds != nil && d.Inputs.Learns() {
		rows.Inputs, err = d.learner.Encode(set.Inputs(), folds)
	} else {
		rows, surprises, err = d.encodeInputs(set)
	}
	if err != nil {
		return rows, surprises, err
	}
	var wild []int
	if rows.Labels, rows.Targets, wild, err = d.answers(set); err == nil {
		d.wild.add(set, wild)
		d.Inputs.AddTrend(rows.Targets, rows.Inputs, -1) // the network learns the rest
	}
	return rows, surprises, err
}

// answers returns a set's labels or else its targets, and the rows whose targets were wild.
func (d *Data) answers(set *data.Set) (labels []int32, targets []float32, wild []int, err error) {
	if d.Target.Task == data.Classify {
		labels, err = d.labels(set)
		return labels, nil, nil, err
	}
	targets, wild, err = d.Target.TameValues(set)
	negative := slices.IndexFunc(targets, func(t float32) bool { return t < 0 })
	if d.options.Counts && negative >= 0 {
		err = fmt.Errorf("%s: the target is negative, but the Poisson loss is for counts; use the squared or Huber loss",
			tabular.Of(set.Inputs()).Place(negative/d.Target.Width()))
	}
	return nil, targets, wild, err
}

func (d *Data) labels(set *data.Set) ([]int32, error) {
	labels, unseen, err := d.Target.Labels(set)
	if len(unseen) > 0 {
		return nil, message.New("%s has the label %q, which is not one of the model's classes", cmp.Or(set.Inputs().Name(), "the set"), unseen[0]).
			Advise("remove those rows").Advise("train afresh on rows that include it")
	}
	return labels, err
}

// wildRows counts the rows whose targets lie far from all others.
type wildRows struct {
	rows  int
	first message.Place
}

func (w *wildRows) add(set *data.Set, rows []int) {
	for _, row := range rows {
		place := tabular.Of(set.Inputs()).Place(row)
		if w.rows++; w.rows == 1 || place.File == w.first.File && place.Line+place.Row < w.first.Line+w.first.Row {
			w.first = place
		}
	}
}

func (w *wildRows) notices() []*message.Message {
	if w.rows == 0 {
		return nil
	}
	return []*message.Message{message.New("the target lies far beyond all its other values in %s, first at %s, and is trained on as the nearest of those",
		plaintext.Counted(w.rows, "row"), w.first).Advise("if it is a slip, fix the cell")}
}
