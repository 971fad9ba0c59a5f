package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/version"
)

// This file is the Open Inference Protocol (KServe v2) with the binary tensor extension.

// headerLength gives the length of the JSON that binary tensors follow.
const headerLength = "Inference-Header-Content-Length"

// matrixName is the input of a model whose columns are unnamed numbers.
const matrixName = "input"

func serverMetadata(c *call) error {
	return c.sendJSON(object{"name": "mlp", "version": version.String(), "extensions": []string{"binary_tensor_data"}})
}

func (s *Server) modelReady(c *call) error {
	if err := s.choose(c); err != nil {
		return err
	}
	return c.sendJSON(object{"name": c.model.name, "ready": true})
}

func (s *Server) modelMetadata(c *call) error {
	if err := s.choose(c); err != nil {
		return err
	}
	m := c.model
	var outputs []object
	for _, o := range m.outputs() {
		outputs = append(outputs, o.describe(-1))
	}
	return c.sendJSON(object{
		"name": m.name, "versions": []string{onlyVersion}, "platform": "mlp",
		"inputs": m.describeInputs(), "outputs": outputs,
	})
}

func (m *served) describeInputs() (inputs []object) {
	if !m.inputs.Named && m.inputs.IsNumeric() {
		return []object{{"name": matrixName, "datatype": "FP32", "shape": []int{-1, len(m.columns)}}}
	}
	for i, name := range m.columns {
		datatype := "BYTES"
		if m.inputs.Columns[i].Format.Kind == data.KindNumber {
			datatype = "FP64"
		}
		inputs = append(inputs, object{"name": name, "datatype": datatype, "shape": []int{-1, 1}})
	}
	return inputs
}

type inferRequest struct {
	ID         string `json:"id"`
	Parameters struct {
		BinaryOutput bool `json:"binary_data_output"`
	} `json:"parameters"`
	Inputs  []tensor          `json:"inputs"`
	Outputs []requestedOutput `json:"outputs"`
}

type requestedOutput struct {
	Name       string `json:"name"`
	Parameters struct {
		Binary         *bool  `json:"binary_data"`
		Classification int    `json:"classification"`
		SharedMemory   string `json:"shared_memory_region"`
	} `json:"parameters"`
}

func (s *Server) infer(c *call) error {
	if err := s.choose(c); err != nil {
		return err
	}
	return s.queue.run(c, func() ([]string, error) {
		request, err := c.readInferRequest()
		if err != nil {
			return nil, err
		}
		outputs, err := c.model.chooseOutputs(request)
		if err != nil {
			return nil, err
		}
		a, err := c.predictTensors(request.Inputs)
		if err != nil {
			return nil, err
		}
		c.count(a)
		return c.writeInferResponse(request.ID, outputs, a)
	})
}

func (c *call) readInferRequest() (*inferRequest, error) {
	text, binary := c.in, []byte(nil)
	if given := c.header(headerLength); given != "" {
		n, err := strconv.Atoi(given)
		if err != nil || n < 1 || n > len(c.in) {
			return nil, badRequest.because("%s is %.40q; it must be the length of the JSON, from 1 to the body's %d bytes", headerLength, given, len(c.in))
		}
		text, binary = c.in[:n], c.in[n:]
	}
	if err := checkJSON(text); err != nil {
		return nil, err
	}
	if err := checkLists(text, len(c.model.columns)); err != nil {
		return nil, err
	}
	var request inferRequest
	if err := json.Unmarshal(text, &request); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return nil, badJSON.because("%s cannot be a JSON %.60s", wrong.Field, wrong.Value)
		}
		return nil, badJSON.because(`the body must be an object with "inputs"`)
	}
	if len(request.Inputs) == 0 {
		return nil, badTensor.because(`there are no "inputs"; GET /v2/models/%s lists the model's`, c.model.name)
	}
	for i := range request.Inputs {
		t := &request.Inputs[i]
		var err error
		if binary, err = t.bind(binary); err != nil {
			return nil, badTensor.because("input %.80q: %v", t.Name, err)
		}
	}
	if len(binary) > 0 {
		return nil, badTensor.because("%d bytes follow the last tensor; check each binary_data_size", len(binary))
	}
	return &request, nil
}

// checkLists counts a request's inputs and outputs before they are decoded, since
// three bytes of JSON, "{},", would become some hundred of memory.
func checkLists(text []byte, columns int) error {
	c := cursor{text}
	if c.peek() != '{' {
		return nil
	}
	for c.enter(); c.more(); {
		key := c.value()
		if c.peek() != '[' {
			c.value()
			continue
		}
		items := 0
		for c.enter(); c.more(); c.value() {
			if items++; items > columns+spareColumns {
				return tooLarge.because("%.40q has over %d tensors more than the model has columns", unquote(key), spareColumns)
			}
		}
	}
	return nil
}

// predictTensors takes a tensor for each column, or one that has all the columns.
func (c *call) predictTensors(inputs []tensor) (answer, error) {
	m, b := c.model, &c.batch
	sources, err := m.sources(inputs)
	if err != nil {
		return answer{}, badTensor.because("%v", err)
	}
	rows := sources[0].Shape[0]
	if err := m.checkRows(rows); err != nil {
		return answer{}, err
	}
	if t := sources[0]; rows > 1 && t.count == rows*len(sources) && t.kind.number != nil && m.takesArrays() {
		return m.predictMatrix(t)
	}
	b.start(m, nil)
	for range rows {
		for i, t := range sources {
			if b.row[i], err = t.next(m.inputs.Columns[i].Format.Kind == data.KindCategory); err != nil {
				return answer{}, err
			}
		}
		if err := b.add(); err != nil {
			return answer{}, err
		}
	}
	return b.predict()
}

// sources returns the tensor that each column's values come from.
func (m *served) sources(inputs []tensor) ([]*tensor, error) {
	var names []string
	for i := range inputs {
		names = append(names, inputs[i].Name)
	}
	found, err := m.match(names)
	if t := &inputs[0]; err != nil && len(inputs) == 1 {
		if t.width() == len(m.columns) && (len(m.columns) > 1 || t.Name == matrixName || !m.inputs.Named) {
			return slices.Repeat([]*tensor{t}, len(m.columns)), nil
		}
		if t.width() > 1 || t.Name == matrixName {
			return nil, fmt.Errorf("input %.80q has the shape %v, but the model takes [rows, %d], or an input for each column", t.Name, t.Shape, len(m.columns))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give an input for each", err)
	}
	sources := make([]*tensor, len(found))
	for column, at := range found {
		t := &inputs[at]
		if sources[column] = t; t.width() != 1 {
			return nil, fmt.Errorf("input %.80q has the shape %v, but a column is [rows] or [rows, 1]", t.Name, t.Shape)
		}
		if first := sources[0]; t.Shape[0] != first.Shape[0] {
			return nil, fmt.Errorf("input %.80q has %d rows, but input %.80q has %d", t.Name, t.Shape[0], first.Name, first.Shape[0])
		}
	}
	return sources, nil
}

// takesArrays reports whether an array is read as the same cells in a file would be.
func (m *served) takesArrays() bool {
	return m.inputs.IsNumeric() && len(m.inputs.Columns[0].Format.Missing) == 0
}

func (m *served) predictMatrix(t *tensor) (answer, error) {
	values := make([]float64, t.count)
	for i := range values {
		var err error
		if values[i], err = t.nextNumber(); err != nil {
			return answer{}, err
		}
	}
	table, err := data.FromRows(values, len(m.columns))
	if err != nil {
		return answer{}, err
	}
	return m.predictTable(table.WithName(rowsName))
}
