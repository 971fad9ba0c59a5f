package serve

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
)

// An output is one of the tensors that a model gives. Its datatype says what it
// holds: BYTES the class, BOOL the labels, and FP64 numbers.
type output struct {
	name, datatype string
	width          int
	numbers        func(*model.Prediction) []float64
	binary         bool
	binaryBytes    int
}

func (m *served) outputs() []output {
	values := func(p *model.Prediction) []float64 { return p.Values }
	decision := output{name: "label", datatype: "BYTES", width: 1}
	switch m.Target.Task {
	case data.Regress:
		return []output{{name: "values", datatype: "FP64", width: m.units, numbers: values}}
	case data.Multilabel:
		decision = output{name: "labels", datatype: "BOOL", width: len(m.classes)}
	case data.Classify:
	}
	if !m.HasProbabilities() {
		return []output{decision, {name: "scores", datatype: "FP64", width: m.units, numbers: values}}
	}
	probabilities := func(p *model.Prediction) []float64 { return p.Probabilities }
	return []output{decision, {name: "probabilities", datatype: "FP64", width: len(m.classes), numbers: probabilities}}
}

func (o output) describe(rows int) object {
	shape := []int{rows, o.width}
	if o.datatype == "BYTES" {
		shape = shape[:1]
	}
	return object{"name": o.name, "datatype": o.datatype, "shape": shape}
}

// chooseOutputs returns those that a request names, in its order, or else all.
func (m *served) chooseOutputs(request *inferRequest) ([]output, error) {
	all := m.outputs()
	var names []string
	for i := range all {
		all[i].binary, names = request.Parameters.BinaryOutput, append(names, all[i].name)
	}
	if len(request.Outputs) == 0 {
		return all, nil
	}
	var chosen []output
	for _, wanted := range request.Outputs {
		at := slices.Index(names, wanted.Name)
		switch {
		case at < 0:
			return nil, badTensor.because("there is no output %s; the model has %s",
				message.Quote(wanted.Name), message.QuoteList(names))
		case slices.ContainsFunc(chosen, func(o output) bool { return o.name == wanted.Name }):
			return nil, badTensor.because("output %q is asked for twice", wanted.Name)
		case wanted.Parameters.Classification != 0 || wanted.Parameters.SharedMemory != "":
			return nil, badTensor.because("output %q asks for the classification or shared-memory extension; this server has only binary_tensor_data", wanted.Name)
		case wanted.Parameters.Binary != nil:
			all[at].binary = *wanted.Parameters.Binary
		}
		chosen = append(chosen, all[at])
	}
	return chosen, nil
}

func anyBinary(outputs []output) bool {
	return slices.ContainsFunc(outputs, func(o output) bool { return o.binary })
}

func outputType(outputs []output) []string {
	if anyBinary(outputs) {
		return binaryType
	}
	return jsonType
}

// writeInferResponse writes the JSON, and after it any binary outputs. Their lengths come
// first, so the JSON is then written twice: once to be measured.
func (c *call) writeInferResponse(id string, outputs []output) {
	if !slices.ContainsFunc(outputs, func(o output) bool { return o.numbers != nil }) {
		c.eachPrediction(true, func(int, *model.Prediction) {}) // for the metrics
	}
	if anyBinary(outputs) {
		binaryBytes := 0
		for i := range outputs {
			if o := &outputs[i]; o.binary {
				o.binaryBytes = c.binaryBytes(*o)
				binaryBytes += o.binaryBytes
			}
		}
		jsonBytes := c.measure(func() { c.writeInferJSON(id, outputs) })
		c.w.Header().Set(headerLength, strconv.Itoa(jsonBytes))
		c.w.Header().Set("Content-Length", strconv.Itoa(jsonBytes+binaryBytes))
	}
	c.writeInferJSON(id, outputs)
	for _, o := range outputs {
		if o.binary {
			c.writeElements(o)
		}
	}
}

func (c *call) binaryBytes(o output) int {
	if o.numbers != nil {
		return 8 * c.answer.rows * o.width
	}
	return c.measure(func() { c.writeElements(o) })
}

func (c *call) writeInferJSON(id string, outputs []output) {
	c.out = appendString(append(c.out, `{"id":`...), id)
	c.out = appendString(append(c.out, `,"model_name":`...), c.model.name)
	c.out = append(c.out, `,"model_version":"`+onlyVersion+`","outputs":[`...)
	for i, o := range outputs {
		description := o.describe(c.answer.rows)
		if c.out = append(comma(c.out, i), '{'); o.binary {
			description["parameters"] = object{"binary_data_size": o.binaryBytes}
		} else {
			c.out = append(c.out, `"data":[`...)
			c.writeElements(o)
			c.out = append(c.out, "],"...)
		}
		text, _ := json.Marshal(description) // of strings and whole numbers
		c.out = append(c.out, text[len("{"):]...)
	}
	c.out = appendString(append(c.out, `],"parameters":{"digest":`...), c.model.digest)
	if notices := c.answer.notices; len(notices) > 0 { // a parameter cannot be a list
		c.out = appendString(append(c.out, `,"notices":`...), strings.Join(notices, "\n"))
	}
	c.out = append(c.out, "}}"...)
}

// writeElements writes an output's elements, as binary or as the items of a JSON array.
func (c *call) writeElements(o output) {
	c.eachPrediction(o.numbers != nil, func(row int, p *model.Prediction) {
		out, first := c.out, row*o.width
		switch {
		case o.datatype == "FP64":
			for i, x := range o.numbers(p) {
				out = o.appendFloat(out, first+i, x)
			}
		case o.datatype == "BOOL":
			labels := p.Labels // in the order of the classes
			for i, class := range c.model.classes {
				applies := len(labels) > 0 && labels[0] == class
				if out = o.appendBool(out, first+i, applies); applies {
					labels = labels[1:]
				}
			}
		case o.binary:
			out = append(little.AppendUint32(out, uint32(len(p.Class))), p.Class...)
		default:
			out = append(comma(out, first), c.model.quotedClasses[p.Index]...)
		}
		c.out = out
	})
}

func (o output) appendFloat(out []byte, element int, x float64) []byte {
	if o.binary {
		return little.AppendUint64(out, math.Float64bits(x))
	}
	return appendJSONNumber(comma(out, element), x)
}

func (o output) appendBool(out []byte, element int, yes bool) []byte {
	switch {
	case !o.binary:
		return strconv.AppendBool(comma(out, element), yes)
	case yes:
		return append(out, 1)
	}
	return append(out, 0)
}
