package serve

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const inferSum = "/v2/models/sum/infer"

func input(name, datatype, shape, rest string) string {
	return fmt.Sprintf(`{"name": %q, "datatype": %q, "shape": %s, %s}`, name, datatype, shape, rest)
}

func inputs(tensors ...string) string { return `{"inputs": [` + strings.Join(tensors, ",") + `]}` }

func sized(bytes int) string { return fmt.Sprintf(`"parameters": {"binary_data_size": %d}`, bytes) }

func (s site) postBinary(path, text, binary string) reply {
	return s.post(path, text+binary, fmt.Sprint(headerLength, ": ", len(text)))
}

func TestMetadataListsTheTensors(t *testing.T) {
	s := host(t, newServer(Options{}))
	s.get("/v2").expect(t, 200, `"extensions":["binary_tensor_data"]`)
	s.get("/v2/models/sum").expect(t, 200, `"inputs":[{"datatype":"FP32","name":"input","shape":[-1,2]}]`, `"name":"values","shape":[-1,1]`)
	s.get("/v2/models/class/versions/1").expect(t, 200, `{"datatype":"BYTES","name":"city","shape":[-1,1]}`, `"name":"probabilities","shape":[-1,3]`)
	s.get("/v2/models/scores").expect(t, 200, `"name":"label"`, `"name":"scores"`)
	s.get("/v2/models/class/versions/2/ready").expect(t, 404, `no version "2"`)
}

func TestJSONTensorsAreFlatNestedOrByColumn(t *testing.T) {
	s := host(t, newServer(Options{}))
	for _, request := range []string{
		inputs(input("input", "FP32", "[2,2]", `"data": [1, 2, 3, 4]`)),
		inputs(input("x", "INT64", "[2,1,2]", `"data": [ [[1, 2]], [[3, 4]] ]`)),
		inputs(input("x", "BYTES", "[2,2]", `"data": [["1", "2"], ["3", 4]]`)),
		inputs(input("column 2", "FP64", "[2]", `"data": [2, 4]`), input("Column_1", "UINT8", "[2,1]", `"data": [[1], [3]]`)),
	} {
		s.post(inferSum, `{"id": "a7", `+request[1:]).expect(t, 200, `"id":"a7"`, `"model_name":"sum"`, `{"data":[21,43],"datatype":"FP64","name":"values","shape":[2,1]}`)
	}
	s.post(inferSum, inputs(input("input", "FP32", "[0,2]", `"data": []`))).expect(t, 200, `"data":[]`, `"shape":[0,1]`)
	s.post(inferSum, inputs(input("input", "FP32", "[2,2]", `"data": [1, null, 3, 4]`))).expect(t, 200, `"data":[1,43]`, "is missing in 1 row")
}

func TestBinaryTensorsOfEveryDatatypeAreRead(t *testing.T) {
	s := host(t, newServer(Options{}))
	for datatype, c := range map[string]struct{ row, answer string }{
		"BOOL": {"\x01\x01", "11"}, "BYTES": {"\x02\x00\x00\x00-1\x01\x00\x00\x002", "19"},
		"UINT8": {"\xff\x02", "275"}, "UINT16": {"\xff\xff\x02\x00", "65555"}, "UINT32": {"\x00\x00\x01\x00\x02\x00\x00\x00", "65556"},
		"UINT64": {"\x00\x00\x01\x00\x00\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00", "65556"},
		"INT8":   {"\xff\x02", "19"}, "INT16": {"\xff\xff\x02\x00", "19"}, "INT32": {"\xff\xff\xff\xff\x02\x00\x00\x00", "19"},
		"INT64": {"\xff\xff\xff\xff\xff\xff\xff\xff\x02\x00\x00\x00\x00\x00\x00\x00", "19"},
		"FP16":  {"\x00\xbe\x00\x40", "18.5"}, "BF16": {"\xc0\xbf\x00\x40", "18.5"}, "FP32": {"\x00\x00\xc0\xbf\x00\x00\x00\x40", "18.5"},
		"FP64": {"\x00\x00\x00\x00\x00\x00\xf8\xbf\x00\x00\x00\x00\x00\x00\x00\x40", "18.5"},
	} {
		s.postBinary(inferSum, inputs(input("input", datatype, "[1,2]", sized(len(c.row)))), c.row).expect(t, 200, `"data":[`+c.answer+`]`)
		s.postBinary(inferSum, inputs(input("input", datatype, "[2,2]", sized(2*len(c.row)))), c.row+c.row).expect(t, 200, `"data":[`+c.answer+","+c.answer+`]`)
	}
}

func TestAnOutputChoosesItsFormOverTheRequest(t *testing.T) {
	s, request := host(t, newServer(Options{})), inputs(input("input", "FP32", "[1,2]", `"data": [0, 0.2]`))[1:]
	r := s.post(inferSum, `{"parameters": {"binary_data_output": true}, `+request).expect(t, 200, `"binary_data_size":8`)
	if text, ok := strings.CutSuffix(r.body, "\x00\x00\x00\x00\x00\x00\x00\x40"); !ok || r.header.Get(headerLength) != fmt.Sprint(len(text)) {
		t.Errorf("got %v", r)
	}
	r = s.post(inferSum, `{"parameters": {"binary_data_output": true}, "outputs": [{"name": "values", "parameters": {"binary_data": false}}], `+request)
	if r.expect(t, 200, `"data":[2]`); r.header.Get(headerLength) != "" {
		t.Errorf("got %v", r)
	}
}

func TestAMalformedTensorIsToldTheCause(t *testing.T) {
	s, good := host(t, newServer(Options{})), input("input", "FP32", "[1,2]", `"data": [1, 2]`)
	column := func(name, shape, list string) string { return input(name, "FP32", shape, `"data": `+list) }
	for request, cause := range map[string]string{
		`{}`: `no "inputs"`, `[1]`: "must be an object", `{"id": 1}`: "id cannot be a JSON number",
		inputs(input("x", "FP8", "[1,2]", `"data": [1, 2]`)):                                                      `"FP8" is not one of`,
		inputs(input("x", "FP32", "[1,2]", `"other": 1`)):                                                         `needs an array as "data"`,
		inputs(input("x", "BOOL", "[1,2]", `"data": [1, 2]`)):                                                     "not of its datatype",
		inputs(column("x", "[]", "[1]")):                                                                          "the shape must be",
		inputs(column("x", "[-1,2]", "[1, 2]")):                                                                   "none negative",
		inputs(column("x", "[1.5,2]", "[1, 2]")):                                                                  "inputs.shape cannot be",
		inputs(column("x", "[65536,65536,65536,65536]", "[]")):                                                    "0 elements do not fit",
		inputs(column("x", "[2,2]", "[[1], [2, 3, 4]]")):                                                          "not nested as the shape",
		inputs(column("x", "[3,2]", "[[1, 2, 3], [4, 5, 6]]")):                                                    "not nested as the shape",
		inputs(column("x", "[1,3]", "[1, 2, 3]")):                                                                 "takes [rows, 2]",
		inputs(column("x", "[2,2]", `[1, "2", 3, 4]`)):                                                            "not of its datatype",
		inputs(column("x", "[2,2]", `[1, 1e999, 3, 4]`)):                                                          "too large",
		inputs(column("column 1", "[1]", "[1]")):                                                                  `missing: "column 2"`,
		inputs(column("column 1", "[1]", "[1]"), column("column 2", "[0]", "[]")):                                 "has 0 rows, but",
		inputs(column("column 1", "[1,2]", "[1,2]"), column("column 2", "[0]", "[]")):                             "a column is [rows]",
		inputs(column("column 1", "[0]", "[]"), column("column 2", "[0]", "[]"), column("column 2", "[0]", "[]")): "given twice",
		`{"outputs": [{"name": "label"}], ` + inputs(good)[1:]:                                                    `the model has "values"`,
		`{"outputs": [{"name": "values"}, {"name": "values"}], ` + inputs(good)[1:]:                               "twice",
		`{"outputs": [{"name": "values", "parameters": {"classification": 2}}], ` + inputs(good)[1:]:              "classification",
	} {
		s.post(inferSum, request).expect(t, 400, cause)
	}
	for _, c := range []struct{ tensor, binary, cause string }{
		{input("x", "INT8", "[1,2]", sized(2)), "1", "1 bytes are left"},
		{input("x", "INT8", "[1,2]", sized(-2)), "12", "is -2"},
		{input("x", "INT8", "[1,2]", sized(2)), "123", "1 bytes follow"},
		{input("x", "INT8", "[1,2]", sized(2)+`, "data": [1, 2]`), "12", "both"},
		{input("x", "INT16", "[1,2]", sized(5)), "12345", "not a whole number of INT16"},
		{input("x", "BYTES", "[1,2]", sized(5)), "\xff\xff\xff\xffa", "runs past"},
		{input("x", "BYTES", "[1,2]", sized(9)), "\x01\x00\x00\x00\xff\x00\x00\x00\x00", "not UTF-8"},
		{input("x", "FP16", "[2,2]", sized(8)), "\x00\x00\x00\x00\x00\x7c\x00\x00", "Inf"},
	} {
		s.postBinary(inferSum, inputs(c.tensor), c.binary).expect(t, 400, c.cause)
	}
	s.post(inferSum, inputs(good), headerLength+": 9999").expect(t, 400, "length of the JSON")
	s.post(inferSum, inputs(strings.Repeat("{},", 20_000)+good)).expect(t, 413, "tensors")
}

func TestTritonsClientAgreesWithPredict(t *testing.T) {
	python := os.Getenv("MLP_TEST_TRITON_PYTHON")
	if python == "" {
		t.Skip("skipped: MLP_TEST_TRITON_PYTHON does not name a Python with tritonclient and geventhttpclient")
	}
	s := host(t, newServer(Options{Token: "open-sesame"}))
	out, err := exec.CommandContext(t.Context(), python, "testdata/triton.py", strings.TrimPrefix(s.url, "http://"), "open-sesame", cellsCSV).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "all agree") {
		t.Fatalf("%v\n%s", err, out)
	}
}
