package mlp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/modelfile"
)

// A Model is a fitted network with all that leads from raw cells to an answer. It
// comes from [Fit], [Load] or [NewModel], never changes, and is safe to use from
// many goroutines. A nil or zero Model has no columns, and using it is an error.
type Model struct {
	parts     *modelfile.Model
	training  training
	predictor *cpu.Predictor
	numeric   bool        // whether every column is a number
	encoder   cpu.Encoder // for rows of such numbers
}

var errNoModel = errors.New("the model is nil or zero; get one from Fit, Load or NewModel")

func (m *Model) empty() bool { return m == nil || m.parts == nil }

// orBlank lets a nil or zero Model describe itself as having nothing.
func (m *Model) orBlank() *Model {
	if m.empty() {
		return &Model{parts: &modelfile.Model{Inputs: &encode.Inputs{}, Target: &encode.Target{}, Layers: []engine.Layer{{}}}}
	}
	return m
}

// training is the JSON of modelfile.Model.Training.
type training struct {
	Config  Config  `json:"config"`
	History History `json:"history"`
}

func newModel(parts *modelfile.Model) (*Model, error) {
	k, err := kernel.Chosen()
	if err != nil {
		return nil, err
	}
	if err := parts.Validate(); err != nil {
		return nil, err
	}
	m := &Model{parts: parts, predictor: cpu.NewPredictor(k, parts.Network(), parts.Members), numeric: parts.Inputs.IsNumeric()}
	m.encoder = cpu.Encoder{Width: len(parts.Inputs.Columns), Identity: parts.Inputs.IsIdentity(), Encode: func(inputs, rows []float32) {
		_ = parts.Inputs.EncodeNumbers(inputs, rows) // Predict has checked all that it would
	}}
	if parts.Training != nil {
		if err := json.Unmarshal(parts.Training, &m.training); err != nil {
			return nil, fmt.Errorf("the model's record of its training is damaged: %w", err)
		}
	}
	return m, nil
}

// Load reads a model that [Model.Save] wrote, in this release or an earlier one.
func Load(r io.Reader) (*Model, error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	parts, err := modelfile.Parse(file)
	if err != nil {
		return nil, err
	}
	return newModel(parts)
}

// Save writes the model as a safetensors file with a version and a checksum.
func (m *Model) Save(w io.Writer) error {
	if m.empty() {
		return errNoModel
	}
	file, err := m.parts.Bytes()
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

// Task returns what the model predicts.
func (m *Model) Task() data.Task { return m.orBlank().parts.Target.Task }

// Columns returns the names of the columns that the model reads, in the order in
// which [Model.Predict] takes them.
func (m *Model) Columns() []string { return m.orBlank().parts.Inputs.Names() }

// Targets returns the names of the columns that it predicts, if they had any.
func (m *Model) Targets() []string { return slices.Clone(m.orBlank().parts.Target.Columns) }

// Classes returns the classes or labels, in the order of the outputs.
func (m *Model) Classes() []string { return slices.Clone(m.orBlank().parts.Target.Classes) }

// Outputs returns the number of output units. Two classes may share one, which
// then speaks for the second.
func (m *Model) Outputs() int { return m.orBlank().parts.Network().Outputs() }

// Loss returns the loss that the model is measured by.
func (m *Model) Loss() Loss { return Loss(m.orBlank().parts.Loss) }

// Image returns the shape of the picture that the columns make, if that is known.
func (m *Model) Image() (data.Image, bool) {
	if image := m.orBlank().parts.Inputs.Image; image != nil {
		return *image, true
	}
	return data.Image{}, false
}

// Config returns the settings that the model was trained with, defaults filled in.
// That of given weights is zero.
func (m *Model) Config() Config { return m.orBlank().training.Config.clone() }

// History returns the record of the model's training.
func (m *Model) History() History { return m.orBlank().training.History.clone() }

// ReadOptions completes the options for reading a file that the model will be
// applied to, so that it is read by the rules of the training file.
func (m *Model) ReadOptions(options data.Options) data.Options {
	if m.empty() {
		return options
	}
	return m.parts.Inputs.ReadOptions(options)
}

// Set pairs a table's rows with their true answers, for [Model.Evaluate]. Those are
// in the given columns, or else in the ones that the model was trained on.
func (m *Model) Set(table *data.Table, targets ...string) (*data.Set, error) {
	switch {
	case m.empty():
		return nil, errNoModel
	case table.Rows() == 0:
		return table.Set(m.Task()) // which says so
	}
	return m.parts.Target.Set(table, targets...)
}

// Positive returns the one of two classes that thresholds and curves are about: the
// second, unless [Model.WithPositive] chose the first. For other models it is "".
func (m *Model) Positive() string {
	switch parts := m.orBlank().parts; {
	case m.Task() != data.Classify || len(parts.Target.Classes) != 2:
		return ""
	case parts.FirstIsPositive:
		return parts.Target.Classes[0]
	default:
		return parts.Target.Classes[1]
	}
}

// WithPositive returns the model with a positive class. Its predictions stay the same.
func (m *Model) WithPositive(class string) (*Model, error) {
	switch classes := m.Classes(); {
	case m.empty():
		return nil, errNoModel
	case m.Task() != data.Classify || len(classes) != 2:
		return nil, fmt.Errorf("a positive class is one of two, but this model's task is %s, with %d outputs", m.Task(), m.Outputs())
	case !slices.Contains(classes, class):
		return nil, fmt.Errorf("the positive class %q is not one of %q", class, classes)
	}
	changed, parts := *m, *m.parts
	parts.FirstIsPositive, changed.parts = class == parts.Target.Classes[0], &parts
	return &changed, nil
}

// WithThreshold returns the model, predicting the positive class, or a label, only
// where its probability is above the threshold.
func (m *Model) WithThreshold(threshold float64) (*Model, error) {
	if m.empty() {
		return nil, errNoModel
	}
	switch {
	case !m.hasProbabilities() || m.Task() == data.Classify && len(m.parts.Target.Classes) != 2:
		return nil, fmt.Errorf("a threshold needs the probabilities of two classes or of labels, but this model's task is %s, with %d outputs and the %s loss", m.Task(), m.Outputs(), m.Loss())
	case !(threshold > 0 && threshold < 1):
		return nil, fmt.Errorf("the threshold is %v; it must lie between 0 and 1", threshold)
	}
	changed, parts := *m, *m.parts
	if parts.FirstIsPositive {
		threshold = min(1-threshold, math.Nextafter(1, 0))
	}
	parts.Threshold, changed.parts = threshold, &parts
	return &changed, nil
}
