package serve

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// FuzzRequest holds that any body gets an answer or a refusal with a cause, and leaves the queue empty.
func FuzzRequest(f *testing.F) {
	const records, table, tensors = 0, 1, 2
	server, names := newServer(Options{}), slices.Sorted(maps.Keys(models()))
	for model := range uint8(len(names)) {
		f.Add(model, uint8(records), "", `{"records": [`+strings.Join(cellsJSON, ",")+`]}`, "")
		f.Add(model, uint8(records), "strict&missing=7&decimal=comma", cellsJSON[1], "")
		f.Add(model, uint8(records), "", `[[1, null], ["2", true]]`, "")
		f.Add(model, uint8(records), "", `{"columns": ["column 2", "id", "column 1"], "data": [[1, 2, 3]], "x": ["size"]}`, "")
		f.Add(model, uint8(table), "header=yes&separator=comma&drop=1", cellsCSV, "")
		f.Add(model, uint8(tensors), "", inputs(input("x", "FP32", "[2,2]", `"data": [[1, 2], [null, 4]]`)), "")
		f.Add(model, uint8(tensors), "", `{"parameters": {"binary_data_output": true}, `+inputs(
			input("size", "FP16", "[1]", sized(2)), input("seen at", "INT64", "[1,1]", `"data": [[1]]`),
			input("city", "BYTES", "[1]", sized(8)), input("code", "BOOL", "[1]", sized(1)))[1:], "\x00\x40\x04\x00\x00\x00Oslo\x01")
	}
	f.Fuzz(func(t *testing.T, model, form uint8, query, text, binary string) {
		name, w := names[int(model)%len(names)], httptest.NewRecorder()
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/models/"+name+"/predict", strings.NewReader(text+binary))
		switch r.URL.RawQuery = query; form % 3 {
		case table:
			r.Header.Set("Content-Type", "text/csv")
		case tensors:
			r.URL.Path = "/v2/models/" + name + "/infer"
			r.Header.Set(headerLength, strconv.Itoa(len(text)))
		}
		server.ServeHTTP(w, r)
		body := w.Body.Bytes()
		if n, err := strconv.Atoi(w.Header().Get(headerLength)); err == nil {
			body = body[:n]
		}
		var answer struct{ Error, Cause string }
		err := json.Unmarshal(body, &answer)
		if refused := w.Code/100 == 4 && answer.Error != "" && answer.Cause != ""; err != nil || w.Code != 200 && !refused {
			t.Fatalf("status %d, %v: %q", w.Code, err, body)
		}
		if !isIdle(server.queue) {
			t.Fatal("the queue is not empty")
		}
	})
}

// discard is a ResponseWriter that costs nothing.
type discard http.Header

func (d discard) Header() http.Header       { return http.Header(d) }
func (discard) Write(b []byte) (int, error) { return len(b), nil }
func (discard) WriteHeader(status int) {
	if status != http.StatusOK {
		panic(status)
	}
}

func BenchmarkOneRecord(b *testing.B) {
	server, w, text, body := newServer(Options{}, "class"), discard{}, []byte(cellsJSON[0]), new(bytes.Reader)
	r := httptest.NewRequestWithContext(b.Context(), http.MethodPost, "/predict", io.NopCloser(body))
	b.ReportAllocs()
	for b.Loop() {
		body.Reset(text)
		server.ServeHTTP(w, r)
	}
}

func BenchmarkBulk(b *testing.B) {
	server := New(Options{})
	if err := server.SetModel("m", wide(1, 5000)); err != nil {
		b.Fatal(err)
	}
	body := strings.Repeat("[0.5],", 199) + "[1]"
	b.ReportAllocs()
	for b.Loop() {
		server.ServeHTTP(discard{}, httptest.NewRequestWithContext(b.Context(), http.MethodPost, "/predict", strings.NewReader("["+body+"]")))
	}
}
