package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"github.com/mlp/mlp"
)

// A shape is that of a model with 64 hidden units and seeded weights.
type shape struct{ columns, classes int }

var (
	manyClasses = shape{columns: 8, classes: 5000} // small requests have huge answers
	manyColumns = shape{columns: 48, classes: 100} // 100,000 rows nearly fill a request
)

// save returns the path of the model, which is served as "model".
func (b *bench) save(s shape) (string, error) {
	const hidden = 64
	random := rand.New(rand.NewPCG(1, 2))
	weights := func(inputs, units int) (rows [][]float32) {
		for range inputs {
			row := make([]float32, units)
			for unit := range row {
				row[unit] = float32(random.NormFloat64() / math.Sqrt(float64(inputs)))
			}
			rows = append(rows, row)
		}
		return rows
	}
	model, err := mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{
		{Weights: weights(s.columns, hidden), Activation: mlp.ReLU}, {Weights: weights(hidden, s.classes)},
	}})
	if err != nil {
		return "", err
	}
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		return "", err
	}
	path := filepath.Join(b.folder, "model.mlp")
	return path, os.WriteFile(path, file.Bytes(), 0o600)
}

// A request can be posted many times.
type request struct {
	path   string
	header http.Header
	body   []byte
}

// appendRows writes rows of numbers such as 0.125, each between an opening and a closing.
func (s shape) appendRows(text []byte, rows int, opening, closing string) []byte {
	random := rand.New(rand.NewPCG(3, 4))
	for range rows {
		text = append(text, opening...)
		for range s.columns {
			text = append(strconv.AppendFloat(text, random.Float64(), 'f', 3, 64), ',')
		}
		text = append(text[:len(text)-1], closing...)
	}
	return text
}

func (s shape) asJSON(rows int) request {
	text := s.appendRows([]byte("["), rows, "[", "],")
	text[len(text)-1] = ']'
	return request{"/predict", http.Header{}, text}
}

func (s shape) asCSV(rows int) request {
	header := http.Header{"Content-Type": {"text/csv"}, "Accept": {"text/csv"}}
	return request{"/predict", header, s.appendRows(nil, rows, "", "\n")}
}

func (s shape) asBinaryTensor(rows int) request {
	body := fmt.Appendf(nil, `{"parameters": {"binary_data_output": true}, "inputs": [{"name": "input", `+
		`"datatype": "FP32", "shape": [%d, %d], "parameters": {"binary_data_size": %d}}]}`, rows, s.columns, 4*rows*s.columns)
	header := http.Header{"Inference-Header-Content-Length": {strconv.Itoa(len(body))}}
	random := rand.New(rand.NewPCG(3, 4))
	for range rows * s.columns {
		body = binary.LittleEndian.AppendUint32(body, math.Float32bits(random.Float32()))
	}
	return request{"/v2/models/model/infer", header, body}
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}

// post reads the whole answer, and reports whether it was one. The server may be busy; any
// other refusal is an error.
func (s *server) post(ctx context.Context, r request) (answered bool, _ error) {
	posted, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		return false, err
	}
	posted.Header = r.header
	response, err := client.Do(posted)
	if err != nil {
		return false, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusServiceUnavailable {
		text, _ := io.ReadAll(response.Body)
		return false, fmt.Errorf("%s answered %s: %s", s.title, response.Status, text)
	}
	// io.Discard's own small reads would take a good part of a core.
	_, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, response.Body, make([]byte, 256<<10))
	return response.StatusCode == http.StatusOK, err
}
