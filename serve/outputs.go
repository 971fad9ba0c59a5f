package serve

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// An output is one of the tensors that a model gives. Its datatype says what it
// holds: BYTES the class, BOOL the labels, and FP64 numbers.
type output struct {
	name, datatype string
	width          int
	numbers        func(*mlp.Prediction) []float64
	binary         bool
}

func (m *served) outputs() []output {
	values := func(p *mlp.Prediction) []float64 { return p.Values }
	decision := output{name: "label", datatype: "BYTES", width: 1}
	switch m.Task() {
	case data.Regress:
		return []output{{name: "values", datatype: "FP64", width: m.Outputs(), numbers: values}}
	case data.Multilabel:
		decision = output{name: "labels", datatype: "BOOL", width: len(m.classes)}
	case data.Classify:
	}
	if !m.hasProbabilities() {
		return []output{decision, {name: "scores", datatype: "FP64", width: m.Outputs(), numbers: values}}
	}
	probabilities := func(p *mlp.Prediction) []float64 { return p.Probabilities }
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
			return nil, badTensor.because("there is no output %.80q; the model has %s", wanted.Name, quoteAll(names))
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

func (c *call) writeInferResponse(id string, outputs []output, a answer) ([]string, error) {
	var tensors []object
	var binary []byte
	for _, o := range outputs {
		t := o.describe(len(a.predictions))
		if before := len(binary); o.binary {
			binary = c.model.appendElements(binary, o, a.predictions)
			t["parameters"] = object{"binary_data_size": len(binary) - before}
		} else {
			list := c.model.appendElements([]byte{'['}, o, a.predictions)
			t["data"] = json.RawMessage(append(list[:max(len(list)-1, 1)], ']'))
		}
		tensors = append(tensors, t)
	}
	parameters := object{"digest": c.model.digest}
	if len(a.notices) > 0 {
		parameters["notices"] = strings.Join(a.notices, "\n") // a parameter cannot be a list
	}
	text, err := json.Marshal(object{"model_name": c.model.name, "model_version": onlyVersion, "id": id, "parameters": parameters, "outputs": tensors})
	if err != nil {
		return nil, internalFault.because("%v", err)
	}
	c.out = append(append(c.out, text...), binary...)
	if !slices.ContainsFunc(outputs, func(o output) bool { return o.binary }) {
		return jsonType, nil
	}
	c.w.Header().Set(headerLength, strconv.Itoa(len(text)))
	return binaryType, nil
}

// appendElements writes an output's elements: as binary, or as JSON with a comma after each.
func (m *served) appendElements(out []byte, o output, predictions []mlp.Prediction) []byte {
	for i := range predictions {
		switch p := &predictions[i]; {
		case o.datatype == "FP64":
			for _, x := range o.numbers(p) {
				out = o.appendFloat(out, x)
			}
		case o.datatype == "BOOL":
			labels := p.Labels // in the order of the classes
			for _, class := range m.classes {
				applies := len(labels) > 0 && labels[0] == class
				if out = o.appendBool(out, applies); applies {
					labels = labels[1:]
				}
			}
		case o.binary:
			out = append(little.AppendUint32(out, uint32(len(p.Class))), p.Class...)
		default:
			out = append(append(out, m.quotedClasses[p.Index]...), ',')
		}
	}
	return out
}

func (o output) appendFloat(out []byte, x float64) []byte {
	if o.binary {
		return little.AppendUint64(out, math.Float64bits(x))
	}
	return append(appendJSONNumber(out, x), ',')
}

func (o output) appendBool(out []byte, yes bool) []byte {
	switch {
	case !o.binary:
		return append(strconv.AppendBool(out, yes), ',')
	case yes:
		return append(out, 1)
	}
	return append(out, 0)
}
