package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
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
	if !m.Inputs.Named && m.Inputs.IsNumeric() {
		return []object{{"name": matrixName, "datatype": "FP32", "shape": []int{-1, len(m.columns)}}}
	}
	for i, name := range m.columns {
		datatype := "BYTES"
		if m.Inputs.Columns[i].Format.Kind == data.KindNumber {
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
	defer c.leave()
	if err := c.receive(s.queue); err != nil {
		return err
	}
	request, err := c.readInferRequest()
	if err != nil {
		return err
	}
	id := request.ID
	outputs, err := c.model.chooseOutputs(request)
	if err != nil {
		return err
	}
	sources, err := c.sources(request.Inputs)
	if err != nil {
		return badTensor.because("%v", err)
	}
	if err := c.model.checkRows(sources[0].Shape[0]); err != nil {
		return err
	}
	needs := c.model.needs(c.model.surveyTensors(sources, id))
	if err := c.admit(needs); err != nil {
		return err
	}
	if err := c.predictTensors(sources); err != nil {
		return err
	}
	c.conclude(outputType(outputs), needs)
	c.writeInferResponse(id, outputs)
	c.finish()
	return nil
}

func (c *call) readInferRequest() (*inferRequest, error) {
	text, binary := c.in, []byte(nil)
	if given := c.header(headerLength); given != "" {
		n, err := strconv.Atoi(given)
		if err != nil || n < 1 || n > len(c.in) {
			return nil, badRequest.because("%s is %s; it must be the length of the JSON, from 1 to the body's %d bytes",
				headerLength, message.Quote(given), len(c.in))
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
			return nil, badTensor.because("%s: %v", t, err)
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
				return tooLarge.because("%s has over %d tensors more than the model has columns",
					message.Quote(string(unquote(key))), spareColumns)
			}
		}
	}
	return nil
}

// isMatrix reports whether the columns are one tensor of numbers, which needs no table of cells.
func (m *served) isMatrix(sources []*tensor) bool {
	t, rows := sources[0], sources[0].Shape[0]
	return rows > 1 && t.count == rows*len(sources) && t.kind.number != nil && m.Inputs.TakesArrays()
}

func (m *served) surveyTensors(sources []*tensor, id string) extent {
	e := extent{rows: sources[0].Shape[0], echoedBytes: len(id)}
	if t := sources[0]; m.isMatrix(sources) {
		if e.otherBytes = 8 * t.count; t.fitsFloat32() {
			e.otherBytes = 4 * t.count
		}
		return e
	}
	e.columns, e.cells = len(sources), e.rows*len(sources)
	for column, t := range sources {
		if t.Datatype == "BYTES" || m.Inputs.Columns[column].KeepsSpelling() {
			e.texts += e.rows
			e.textBytes += (len(t.raw) + len(t.Data)) / t.width()
		}
	}
	return e
}

// predictTensors takes the tensor of each column.
func (c *call) predictTensors(sources []*tensor) (err error) {
	m, b := c.model, &c.batch
	if t := sources[0]; m.isMatrix(sources) && t.fitsFloat32() {
		return predictMatrix[float32](c, t)
	} else if m.isMatrix(sources) {
		return predictMatrix[float64](c, t)
	}
	b.start(c, nil)
	for range sources[0].Shape[0] {
		for i, t := range sources {
			if b.row[i], err = t.next(m.Inputs.Columns[i].KeepsSpelling()); err != nil {
				return err
			}
		}
		if err := b.add(); err != nil {
			return err
		}
	}
	return b.predict()
}

// sources returns the tensor that each column's values come from. There is one for each
// column, or one that has all the columns.
func (c *call) sources(inputs []tensor) ([]*tensor, error) {
	m := c.model
	var names []string
	for i := range inputs {
		names = append(names, inputs[i].Name)
	}
	found, err := m.match(names)
	if t := &inputs[0]; err != nil && len(inputs) == 1 {
		if t.width() == len(m.columns) && (len(m.columns) > 1 || t.Name == matrixName || !m.Inputs.Named) {
			return slices.Repeat([]*tensor{t}, len(m.columns)), nil
		}
		if t.width() == len(m.required) && (len(m.required) > 1 || t.Name == matrixName) {
			sources := slices.Repeat([]*tensor{absentTensor(t.Shape[0])}, len(m.columns))
			for _, column := range m.required {
				sources[column] = t
			}
			c.noteAbsent(m.withoutOptional())
			return sources, nil
		}
		if t.width() > 1 || t.Name == matrixName {
			return nil, fmt.Errorf("%s has the shape %v, but the model takes [rows, %d], or an input for each column",
				t, t.Shape, len(m.columns))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give an input for each", err)
	}
	sources := make([]*tensor, len(found))
	c.noteAbsent(found)
	absent := absentTensor(inputs[slices.Max(found)].Shape[0])
	for column, at := range found {
		t := absent
		if at >= 0 {
			t = &inputs[at]
		}
		if sources[column] = t; t.width() != 1 {
			return nil, fmt.Errorf("%s has the shape %v, but a column is [rows] or [rows, 1]", t, t.Shape)
		}
		if first := sources[0]; t.Shape[0] != first.Shape[0] {
			return nil, fmt.Errorf("%s has %d rows, but %s has %d", t, t.Shape[0], first, first.Shape[0])
		}
	}
	return sources, nil
}

func predictMatrix[T float32 | float64](c *call, t *tensor) error {
	const valuesPerYield = 1 << 12
	values := make([]T, t.count)
	for i := range values {
		if i%valuesPerYield == 0 {
			c.yield()
		}
		x, err := t.nextNumber()
		if err != nil {
			return err
		}
		values[i] = T(x)
	}
	table, err := data.FromRows(values, len(c.model.columns))
	if err != nil {
		return err
	}
	return c.forward(table.WithName(rowsName))
}
