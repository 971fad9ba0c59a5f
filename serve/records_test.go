package serve

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/model"
)

func TestAnAbsentKeyIsNullOnlyIfAsked(t *testing.T) {
	strict, lenient := host(t, newServer(Options{}, "class")), host(t, newServer(Options{AbsentAsMissing: true}, "class"))
	const nulls = `"size": null, "seen at": null, "city": null, "code": null`
	const rest = `"seen at": 1700000001, "city": "Oslo", "code": 9007199254740993}`
	for short, full := range map[string]string{
		`{` + rest:                       `{"size": null, ` + rest,
		strings.ToUpper(`{` + rest):      `{"size": null, ` + strings.ToUpper(rest),
		`{}`:                             `{` + nulls + `}`,
		`[{"size": 1, ` + rest + `, {}]`: `[{"size": 1, ` + rest + `, {` + nulls + `}]`,
		`{"records": [{` + rest + `]}`:   `[{"size": null, ` + rest + `]`,
	} {
		strict.post("/predict", short).expect(t, 400, `"size"`, "give null")
		lenient.post("/predict", short).expect(t, 200, strict.post("/predict", full).expect(t, 200).body)
	}
	lenient.post("/predict?strict", `{"size": 1}`).expect(t, 400, "never was in training")
	if described := lenient.get("/openapi.json").expect(t, 200, `"seen at"`); strings.Contains(described.body, `"required":["size"`) {
		t.Error("the description still requires every key")
	}
}

func TestAMistakeIsNotTakenForAbsentKeys(t *testing.T) {
	s := host(t, newServer(Options{AbsentAsMissing: true}, "class"))
	misspelled := strings.Replace(cellsJSON[0], "size", "sise", 1)
	r := s.post("/predict", "["+cellsJSON[0]+strings.Repeat(","+misspelled, 3)+"]").
		expect(t, 200, `record:2: absent, and taken as missing: \"size\"; given, but not read by the model: \"sise\"`)
	if notices := r.object()["notices"].([]any); len(notices) != 1 {
		t.Errorf("the notices are %q", notices)
	}
	s.post("/predict", misspelled).expect(t, 200, "sise")
	s.post("/predict", `{"rows": [`+cellsJSON[0]+`]}`).expect(t, 400, "read as one record")
	s.post("/predict", `[{"features": `+cellsJSON[0]+`}]`).expect(t, 400, "4 columns that are missing")
	s.post("/predict", `{"Size": 1, "Size": 2, "city": "Oslo", "city": "Rome"}`).expect(t, 400, "given twice")
	s.post("/predict", `{"columns": ["size"], "data": [[1]]}`).expect(t, 400, "3 columns that are missing")
	s.post("/predict", `[[1]]`).expect(t, 400, "the model takes 4")
	s.post("/predict", "size\n1\n", asCSV).expect(t, 400, "3 columns that are missing")
}

func TestAbsentKeysCountTowardsTheValues(t *testing.T) {
	m := sure(newServed("m", wide(1000, 2)))
	request := &call{model: m}
	request.batch.start(request, nil)
	request.batch.absentAsMissing, request.batch.rows = true, maxValues/1000
	if err := request.batch.readRecords([]byte("{}")); err == nil || !strings.Contains(err.Error(), "at most 16777 rows") {
		t.Errorf("got %v", err)
	}
}

func TestEveryMissingColumnIsListed(t *testing.T) {
	s := host(t, serverOf(t, Options{}, wide(200, 2)))
	var all []string
	for i := 2; i <= 200; i++ {
		all = append(all, fmt.Sprintf(`"column %d"`, i))
	}
	list := strings.Join(all, ", ")
	s.post("/predict", `{"column 1": 1}`).expect(t, 400, list)
	s.post("/predict", `{"columns": ["column 1"], "data": []}`).expect(t, 400, list)
	s.post("/v2/models/m/infer", inputs(input("column 1", "FP32", "[1]", `"data": [1]`))).expect(t, 400, list)
}

func TestAModelOfSparseRowsIsServed(t *testing.T) {
	const width = 10_000
	starts, indices, labels := []int{0}, []int32{}, []string{}
	for row := range 40 {
		starts, indices = append(starts, row+1), append(indices, int32(row%4*500))
		labels = append(labels, fmt.Sprint(row%2))
	}
	table := sure(data.FromSparse(width, starts, indices, slices.Repeat([]float32{3}, len(indices))))
	set := sure(data.NewSet(table, sure(data.NewTable(data.Texts("y", labels))), data.Classify))
	fitted := sure(mlp.Fit(t.Context(), set, mlp.Config{Hidden: []int{4}, Epochs: 3}))
	if model.Of(fitted).Inputs.Sparse == nil {
		t.Fatal("the model is dense")
	}
	want := sure(fitted.PredictRecord(map[string]any{"column 501": 2}))
	s := host(t, serverOf(t, Options{AbsentAsMissing: true}, fitted))
	for _, body := range []string{`{"column 501": 2}`, "[" + strings.Repeat("0,", 500) + "2" + strings.Repeat(",0", width-501) + "]"} {
		got := s.post("/predict", body).expect(t, 200).object()["predictions"].([]any)[0].(object)
		if p := got["probabilities"].(object)["1"].(float64); math.Abs(p-want.Probabilities[1]) > 1e-6 {
			t.Errorf("%.20s gives %v, not %v", body, got, want)
		}
	}
}

func TestAColumnOfTextMayBeAbsentFromAnyShapeOfRequest(t *testing.T) {
	text := "a,remark,b,y\n"
	for i := range 60 {
		text += fmt.Sprintf("%d.5,order %d came in week %d,%d.25,%c\n", i%7, i, i%9, i%5, 'p'+i%2)
	}
	set := sure(sure(csvfile.Read(strings.NewReader(text))).Classes("y"))
	c := mlp.Auto(set)
	c.Hidden, c.Epochs = []int{4}, 10
	server := New(Options{})
	if err := server.SetModel("m", sure(mlp.Fit(t.Context(), set, c))); err != nil {
		t.Fatal(err)
	}
	s := host(t, server)
	full := s.post("/predict", `[{"a": 1, "remark": null, "b": 2}]`).expect(t, 200).object()["predictions"]
	for _, short := range []string{`[{"a": 1, "b": 2}]`, `[[1, 2]]`, `{"columns": ["b", "a"], "data": [[2, 1]]}`} {
		if got := s.post("/predict", short).expect(t, 200, "is absent").object()["predictions"]; full == nil || !reflect.DeepEqual(got, full) {
			t.Errorf("%s gives %v, not %v", short, got, full)
		}
	}
	const a, b = `{"name": "a", "shape": [2], "datatype": "FP64", "data": [1, 1]}`, `{"name": "b", "shape": [2], "datatype": "FP64", "data": [2, 2]}`
	infer := func(inputs string) any {
		return s.post("/v2/models/m/infer", `{"inputs": [`+inputs+`]}`).expect(t, 200).object()["outputs"]
	}
	want := infer(a + `, {"name": "remark", "shape": [2], "datatype": "BYTES", "data": ["", ""]},` + b)
	for _, short := range []string{a + "," + b, `{"name": "input", "shape": [2, 2], "datatype": "FP64", "data": [1, 2, 1, 2]}`} {
		if got := infer(short); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, not %v", short, got, want)
		}
	}
}
