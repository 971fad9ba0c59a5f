package mlp

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
)

// A Model is a fitted network with all that leads from raw cells to an answer. It
// comes from [Fit], [Load] or [NewModel], never changes, and is safe to use from
// many goroutines. A nil or zero Model has no columns, and using it is an error.
type Model model.Handle

// training is what a model records of its training.
type training struct {
	Config  Config  `json:"config"`
	History History `json:"history"`
}

func (m *Model) training() training {
	if record, ok := model.Of(m).Training.(*training); ok {
		return *record
	}
	return training{}
}

// Load reads a model that [Model.Save] wrote, in this release or an earlier one.
func Load(r io.Reader) (*Model, error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	parts, err := model.Parse(file, new(training))
	if err != nil {
		return nil, err
	}
	return model.Publish[Model](parts)
}

// Save writes the model as a safetensors file with a version and a checksum.
func (m *Model) Save(w io.Writer) error {
	file, err := model.Of(m).Bytes()
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

// Task returns what the model predicts.
func (m *Model) Task() data.Task { return model.Of(m).Target.Task }

// Columns returns the names of the columns that the model reads, in the order in
// which [Model.Predict] takes them.
func (m *Model) Columns() []string { return model.Of(m).Columns() }

// Targets returns the names of the columns that it predicts, if they had any.
func (m *Model) Targets() []string { return slices.Clone(model.Of(m).Target.Columns) }

// Classes returns the classes or labels, in the order of the outputs.
func (m *Model) Classes() []string { return slices.Clone(model.Of(m).Target.Classes) }

// Outputs returns the number of output units. Two classes may share one, which
// then speaks for the second.
func (m *Model) Outputs() int { return model.Of(m).Network().Outputs() }

// Loss returns the loss that the model is measured by.
func (m *Model) Loss() Loss { return Loss(model.Of(m).Loss) }

// Image returns the shape of the image that the columns make, if that is known.
func (m *Model) Image() (data.Image, bool) {
	if image := model.Of(m).Inputs.Image; image != nil {
		return *image, true
	}
	return data.Image{}, false
}

// Config returns the settings that the model was trained with, defaults filled in.
// That of given weights is zero.
func (m *Model) Config() Config { return m.training().Config.clone() }

// History returns the record of the model's training.
func (m *Model) History() History { return m.training().History.clone() }

// ReadOptions completes the options for reading a file that the model will be
// applied to, so that it is read by the rules of the training file.
func (m *Model) ReadOptions(options data.Options) data.Options {
	if model.Of(m).Err() != nil {
		return options
	}
	return model.Of(m).Inputs.ReadOptions(options)
}

// Set pairs a table's rows with their true answers, for [Model.Evaluate]. Those are
// in the given columns, or else in the ones that the model was trained on.
func (m *Model) Set(table *data.Table, targets ...string) (*data.Set, error) {
	if err := model.Of(m).Err(); err != nil {
		return nil, err
	}
	if table.Rows() == 0 {
		return table.Set(m.Task()) // which says so
	}
	return model.Of(m).Target.Set(table, targets...)
}

// Positive returns the one of two classes that thresholds and curves are about: the
// second, unless [Model.WithPositive] chose the first. For other models it is "".
func (m *Model) Positive() string {
	if parts := model.Of(m); parts.HasTwoClasses() {
		return parts.Target.Classes[parts.Positive()]
	}
	return ""
}

// Threshold returns the probability above which the positive class, or a label, is
// predicted: one half, unless [Model.WithThreshold] chose another. For other models it is 0.
func (m *Model) Threshold() float64 {
	switch parts := model.Of(m); {
	case !parts.TakesThreshold():
		return 0
	case parts.Threshold == 0:
		return 0.5
	case parts.FirstIsPositive:
		return math.Round((1-parts.Threshold)*1e15) / 1e15 // 0.1 again, not 0.09999999999999998
	default:
		return parts.Threshold
	}
}

// with returns a model that has the same network, and some other part changed.
func (m *Model) with(change func(*model.Model) error) (*Model, error) {
	if err := model.Of(m).Err(); err != nil {
		return nil, err
	}
	changed := *model.Of(m)
	if err := change(&changed); err != nil {
		return nil, err
	}
	return model.Publish[Model](&changed)
}

// WithPositive returns the model with a positive class. Its predictions stay the same.
func (m *Model) WithPositive(class string) (*Model, error) {
	return m.with(func(parts *model.Model) error {
		switch classes := parts.Target.Classes; {
		case !parts.HasTwoClasses():
			return fmt.Errorf("a positive class is one of two, but this model's task is %s, with %d outputs", m.Task(), m.Outputs())
		case !slices.Contains(classes, class):
			return fmt.Errorf("the positive class %q is not one of %q", class, classes)
		}
		parts.FirstIsPositive = class == parts.Target.Classes[0]
		return nil
	})
}

// WithThreshold returns the model, predicting the positive class, or a label, only
// where its probability is above the threshold.
func (m *Model) WithThreshold(threshold float64) (*Model, error) {
	return m.with(func(parts *model.Model) error {
		switch {
		case !parts.TakesThreshold():
			return parts.CheckTakesThreshold()
		case !(threshold > 0 && threshold < 1):
			return fmt.Errorf("the threshold is %v; it must lie between 0 and 1", threshold)
		}
		if parts.Threshold = threshold; parts.FirstIsPositive {
			parts.Threshold = min(1-threshold, math.Nextafter(1, 0))
		}
		return nil
	})
}

// WithClasses returns the model with other names for [Model.Classes]. No output unit moves.
func (m *Model) WithClasses(names ...string) (*Model, error) {
	return m.with(func(parts *model.Model) error {
		target := *parts.Target
		if len(names) != len(target.Classes) {
			return fmt.Errorf("there are %d names for the model's %d classes; give one for each, in order", len(names), len(target.Classes))
		}
		target.Classes, parts.Target = slices.Clone(names), &target
		return nil
	})
}
