package rows

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
)

// A Fingerprint is what a checkpoint keeps of a run's data, to know it again.
type Fingerprint struct {
	Rows      int       `json:"rows"`       // of the set, held out or not
	ValidRows int       `json:"valid_rows"` // of Config.Valid
	Task      data.Task `json:"task"`
	Targets   []string  `json:"targets"`
	Classes   []string  `json:"classes"`
	Columns   []string  `json:"columns"`
	Inputs    int       `json:"inputs"`           // after encoding
	Layout    string    `json:"layout,omitempty"` // of rows on disk

	Train digests       `json:"train"`
	Valid digests       `json:"valid"`
	Start encode.Digest `json:"start"` // of Config.Start's weights
}

type digests struct {
	Columns []encode.Digest `json:"columns"`
	Targets encode.Digest   `json:"targets"`
	Weights encode.Digest   `json:"weights"`
	Sparse  encode.Digest   `json:"sparse,omitempty"`
}

// Fingerprint reads through the rows, once they are encoded. start has the parameters
// of the model that training began from, if any.
func (d *Data) Fingerprint(start [][]float32) (*Fingerprint, error) {
	f := &Fingerprint{
		Rows: d.Source.Rows(), Task: d.Target.Task, Targets: d.Target.Columns, Classes: d.Target.Classes,
		Columns: d.Inputs.Names(), Inputs: d.Inputs.Width(),
	}
	if d.options.Valid != nil {
		f.ValidRows = d.Valid.Rows()
	} else if d.Valid != nil {
		f.Rows += d.Valid.Rows() - d.Reserved
	}
	for _, params := range start {
		for _, w := range params {
			f.Start.Add(float64(w))
		}
	}
	if source, ok := d.Source.(*disk); ok {
		f.Train, f.Layout = source.digests, source.layout
	} else if err := f.Train.add(d.Inputs, d.Train); err != nil {
		return nil, err
	}
	return f, f.Valid.add(d.Inputs, d.Valid)
}

// add appends the rows of a set, which may be nil.
func (d *digests) add(inputs *encode.Inputs, set *data.Set) error {
	if set == nil {
		return nil
	}
	for _, label := range set.Labels() {
		d.Targets.Add(float64(label))
	}
	for row, targets := 0, set.Targets(); set.Task() != data.Classify && row < set.Rows(); row++ {
		for column := range targets.Width() {
			d.Targets.AddText(targets.Text(row, column))
		}
	}
	for _, weight := range set.Weights() {
		d.Weights.Add(weight)
	}
	if inputs.Sparse != nil {
		return d.Sparse.AddSparse(inputs, set.Inputs())
	}
	if d.Columns == nil {
		d.Columns = make([]encode.Digest, len(inputs.Columns))
	}
	return inputs.AddDigests(d.Columns, set.Inputs())
}

// WayToResume ends the errors for a checkpoint of another run.
const WayToResume = "resume with the same data and settings, or start afresh with another checkpoint"

func mismatch(when bool, format string, args ...any) error {
	if !when {
		return nil
	}
	return message.New(format, args...).Advise(WayToResume)
}

// SameOutline reports how the task or the number of rows differs from a checkpoint's.
func (f *Fingerprint) SameOutline(saved *Fingerprint) error {
	return cmp.Or(
		mismatch(!slices.Equal(f.Targets, saved.Targets), "the target is %.80q, but the checkpoint's is %.80q", f.Targets, saved.Targets),
		mismatch(f.Task != saved.Task, "the task is %q, but the checkpoint's is %.80q", f.Task, saved.Task),
		mismatch(f.Layout != saved.Layout, "%v or the number of ranks differs: the rows are read %q, but the checkpoint's were read %.80q",
			message.Memory, cmp.Or(f.Layout, "at once"), cmp.Or(saved.Layout, "at once")),
		mismatch(f.Rows != saved.Rows, "the data has %d rows, but the checkpoint's has %d", f.Rows, saved.Rows),
		mismatch(f.ValidRows != saved.ValidRows, "the validation set has %d rows, but the checkpoint's has %d", f.ValidRows, saved.ValidRows),
		sameNames("class", f.Classes, saved.Classes),
	)
}

func sameNames(noun string, names, saved []string) error {
	lacking := func(from, wanted []string) (string, bool) {
		sorted := slices.Sorted(slices.Values(from))
		for _, name := range wanted {
			if _, found := slices.BinarySearch(sorted, name); !found {
				return name, true
			}
		}
		return "", false
	}
	gone, anyGone := lacking(names, saved)
	added, anyAdded := lacking(saved, names)
	return cmp.Or(
		mismatch(anyGone, "the checkpoint's run has the %s %.80q, and this one does not", noun, gone),
		mismatch(anyAdded, "this run has the %s %.80q, and the checkpoint's does not", noun, added),
		mismatch(!slices.Equal(names, saved), "a %s is in another place than in the checkpoint's run", noun),
	)
}

// SameValues reports how the columns or the cells differ from a checkpoint's.
func (f *Fingerprint) SameValues(saved *Fingerprint) error {
	return cmp.Or(
		mismatch(f.Start != saved.Start, "the starting weights are not those of the checkpoint's run"),
		sameNames("column", f.Columns, saved.Columns),
		f.Train.same(saved.Train, f.Columns, "training"), f.Valid.same(saved.Valid, f.Columns, "validation"),
		mismatch(f.Inputs != saved.Inputs, "the columns give %d inputs, but gave %d in the checkpoint's run", f.Inputs, saved.Inputs),
	)
}

func (d digests) same(saved digests, columns []string, part string) error {
	const differ = "%s of the %s rows are not those of the checkpoint's run, or are in another order"
	if err := mismatch(d.Targets != saved.Targets, differ, "the targets", part); err != nil {
		return err
	}
	for i, digest := range d.Columns {
		if i >= len(saved.Columns) || digest != saved.Columns[i] {
			return mismatch(true, differ, fmt.Sprintf("the values in column %.80q", columns[i]), part)
		}
	}
	return cmp.Or(mismatch(d.Sparse != saved.Sparse, differ, "the inputs", part),
		mismatch(d.Weights != saved.Weights, differ, "the weights", part))
}

// chain appends the digests of other rows.
func (d *digests) chain(other digests) {
	add := func(to *encode.Digest, from encode.Digest) {
		to.Add(float64(from >> 32))
		to.Add(float64(uint32(from)))
	}
	add(&d.Targets, other.Targets)
	add(&d.Weights, other.Weights)
	if other.Sparse != 0 {
		add(&d.Sparse, other.Sparse)
	}
	for i, digest := range other.Columns {
		if i == len(d.Columns) {
			d.Columns = append(d.Columns, 0)
		}
		add(&d.Columns[i], digest)
	}
}
