package exchange

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/model"
)

// factsName is the variable, or the metadata key, that holds the facts as JSON.
const factsName = "mlp"

// facts are what predicting needs besides the matrices.
type facts struct {
	Activation     activations    `json:"activation,omitempty"`
	LastActivation mlp.Activation `json:"last_activation,omitempty"` // before the loss's own function
	Task           data.Task      `json:"task,omitempty"`
	Loss           mlp.Loss       `json:"loss,omitempty"`
	Classes        classNames     `json:"classes,omitempty"`
	Threshold      float64        `json:"threshold,omitempty"`
	InputScale     float64        `json:"input_scale,omitempty"`
	Inputs         outline        `json:"inputs,omitzero"`
}

func (f facts) overriddenBy(o Options) facts {
	if o.Task != "" && o.Task != cmp.Or(f.Task, data.Classify) {
		f.Loss, f.Classes, f.Threshold = "", nil, 0
	}
	if len(o.Classes) > 0 {
		f.Classes = o.Classes
	}
	f.Task, f.Loss, f.InputScale = cmp.Or(o.Task, f.Task), cmp.Or(o.Loss, f.Loss), cmp.Or(o.InputScale, f.InputScale)
	return f
}

// decode adds the keys of a JSON object, and refuses one that it does not know.
func (f *facts) decode(object []byte) error {
	d := json.NewDecoder(bytes.NewReader(object))
	d.DisallowUnknownFields()
	return d.Decode(f)
}

// decodeStored is decode for the text that Export put in a binary file.
func (f *facts) decodeStored(object []byte) error {
	if err := f.decode(object); err != nil {
		return fmt.Errorf("the description in %q cannot be read (%w); upgrade mlp, or export the model again", factsName, err)
	}
	return nil
}

// activations are those of the hidden layers: one name for all, or a list.
type activations []mlp.Activation

func (a activations) MarshalJSON() ([]byte, error) {
	if len(slices.Compact(slices.Clone(a))) == 1 {
		return json.Marshal(a[0])
	}
	return json.Marshal([]mlp.Activation(a))
}

func (a *activations) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	if json.Unmarshal(text, (*[]mlp.Activation)(a)) != nil || slices.Contains(*a, "") {
		return errors.New(`write a name, such as "relu", or a list with one for each hidden layer`)
	}
	return nil
}

// classNames may be typed as numbers, or as true and false.
type classNames []string

func (c *classNames) UnmarshalJSON(text []byte) error {
	var items []json.RawMessage
	wrong := errors.New(`write a list of names or numbers, such as ["no", "yes"]`)
	if json.Unmarshal(text, &items) != nil {
		return wrong
	}
	*c = make(classNames, len(items))
	for i, item := range items {
		switch item[0] {
		case '[', '{', 'n':
			return wrong
		case '"':
			_ = json.Unmarshal(item, &(*c)[i]) // the list was valid
		default:
			(*c)[i] = string(item)
		}
	}
	return nil
}

// An outline says how a data file's columns are found. The zero value takes them in order.
type outline struct {
	Columns []string `json:"columns,omitempty"`
	Targets []string `json:"targets,omitempty"`
	// For files with no header: their width, and the places in them, from 0.
	FileColumns     int   `json:"file_columns,omitempty"`
	Positions       []int `json:"positions,omitempty"`
	TargetPositions []int `json:"target_positions,omitempty"`

	Fill  []float64   `json:"fill,omitempty"` // in place of a missing number
	Image *data.Image `json:"image,omitempty"`
}

func outlineOf(parts *model.Model) outline {
	in := parts.Inputs
	o := outline{Targets: parts.Target.Columns, TargetPositions: parts.Target.Positions, Image: in.Image}
	if in.Named {
		o.Columns = in.Names()
	}
	for _, c := range in.Columns {
		o.Positions, o.Fill = append(o.Positions, c.Position), append(o.Fill, c.Fill)
	}
	if o.FileColumns = in.FileColumns; in.FileColumns == len(in.Columns) {
		o.FileColumns, o.Positions = 0, nil
	}
	if !slices.ContainsFunc(o.Fill, func(v float64) bool { return v != 0 }) {
		o.Fill = nil
	}
	return o
}

// applyTo returns a model of given weights, reading its columns by the outline.
func (o outline) applyTo(m *mlp.Model, scale float64) (*mlp.Model, error) {
	if reflect.ValueOf(o).IsZero() {
		return m, nil
	}
	parts := model.Of(m).Clone()
	inputs, err := o.encoding(parts.Layers[0].In, scale)
	if err != nil {
		return nil, err
	}
	parts.Inputs = inputs
	parts.Target.Columns, parts.Target.Positions = o.Targets, o.TargetPositions
	if err := parts.Validate(); err != nil {
		return nil, fmt.Errorf(`the file's "inputs" do not fit its weights: %w`, err)
	}
	return model.Publish[mlp.Model](parts)
}

func (o outline) encoding(width int, scale float64) (*encode.Inputs, error) {
	for _, count := range []int{len(o.Columns), len(o.Positions), len(o.Fill)} {
		if count != 0 && count != width {
			return nil, fmt.Errorf(`the file's "inputs" describe %d columns, but its first layer takes %d; correct them, or leave them out`, count, width)
		}
	}
	in := encode.Identity(width, scale)
	in.Named, in.Image, in.FileColumns = len(o.Columns) > 0, o.Image, cmp.Or(o.FileColumns, width)
	in.SetColumns = in.FileColumns - len(o.TargetPositions)
	for i, position := range o.Positions {
		c := &in.Columns[i]
		c.Name, c.Position, c.Index = "column "+strconv.Itoa(position+1), position, position
		for _, target := range o.TargetPositions {
			if target < position {
				c.Index--
			}
		}
	}
	for i, name := range o.Columns {
		in.Columns[i].Name = name
	}
	for i, fill := range o.Fill {
		in.Columns[i].Fill = fill
	}
	return in, nil
}
