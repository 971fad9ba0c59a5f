package serve

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

const asCSV = "Content-Type: text/csv"

// The same cells, as a file and as records: plain, with a gap, with surprises, and oddly spelled.
const cellsCSV = `city,code,size,seen at
Oslo,9007199254740993,2.5,1700000001
Oslo,9007199254740992,,1700000002
Paris,9007199254740993,5000,
Zürich,9007199254740992,7,1700000059
ROME,9007199254740993,NA,1700000030
`

var cellsJSON = []string{
	`{"size": 2.5, "seen at": 1700000001, "city": "Oslo", "code": 9007199254740993}`,
	`{"size": null, "seen at": 1700000002, "city": "Oslo", "code": "9007199254740992", "extra": {"a": ["]", "\"}"]}}`,
	`{"size": 5e3, "seen at": null, "city": "Paris", "code": 9007199254740993}`,
	`{"SIZE": "7", "seen_at": 1700000059, "\u0063ity": "Zu\u0308rich", "code": 9007199254740992}`,
	`{"size": "NA", "seen at": 1700000030, "city": " ROME", "code": 9007199254740993}`,
}

func fromFile(model *mlp.Model, text string) []mlp.Prediction {
	predictions, _, err := model.PredictTable(sure(csvfile.Read(strings.NewReader(text), csvfile.With(model.ReadOptions(data.Options{})))))
	return sure(predictions, err)
}

func near(got any, want float64) bool {
	x, ok := got.(float64)
	return ok && math.Abs(x-want) <= 1e-7*math.Abs(want)
}

func nearNamed(got any, names []string, want []float64) bool {
	named, _ := got.(object)
	for i, x := range want {
		if !near(named[names[i]], x) {
			return false
		}
	}
	return len(named) == len(want)
}

func agrees(model *mlp.Model, got object, want mlp.Prediction) bool {
	switch answer := got["prediction"]; {
	case !nearNamed(got["probabilities"], model.Classes(), want.Probabilities):
		return false
	case model.Task() == data.Classify:
		return answer == want.Class
	case model.Task() == data.Multilabel:
		return fmt.Sprint(answer) == fmt.Sprint(want.Labels)
	case len(want.Values) == 1:
		return near(answer, want.Values[0])
	default:
		return nearNamed(answer, model.Targets(), want.Values)
	}
}

func TestEveryFormOfRequestAnswersAsAFileDoes(t *testing.T) {
	s, list := host(t, newServer(Options{})), "["+strings.Join(cellsJSON, ",\n")+"]"
	for name, model := range models() {
		if name == "sum" {
			continue
		}
		ask := func(body string, headers ...string) []any {
			got, _ := s.post("/models/"+name+"/predict", body, headers...).expect(t, 200).object()["predictions"].([]any)
			return got
		}
		forms := map[string][]any{
			"list": ask(list), "records": ask(`{"id": 1, "records": ` + list + `}`), "instances": ask("\ufeff" + `{"instances":` + list + `}`),
			"csv": ask(cellsCSV, asCSV), "semicolons": ask(strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(cellsCSV), asCSV),
			"latin": ask(strings.ReplaceAll(cellsCSV, "ü", "\xfc"), asCSV+"; charset=windows-1252"),
		}
		for _, record := range cellsJSON {
			forms["alone"] = append(forms["alone"], ask(record)...)
		}
		want := fromFile(model, cellsCSV)
		for form, got := range forms {
			if !slices.EqualFunc(got, want, func(g any, w mlp.Prediction) bool { return agrees(model, g.(object), w) }) {
				t.Errorf("%s as %s gives\n%v, not\n%v", name, form, got, want)
			}
		}
	}
}

func TestARecordGivesTheSameBitsWithAndWithoutATable(t *testing.T) {
	table := sure(csvfile.Read(strings.NewReader(shops())))
	for name, model := range models() {
		if name == "sum" {
			continue
		}
		parts := sure(newServed(name, model))
		for row, want := range fromFile(model, shops()) {
			var size, seen float64
			_, _ = fmt.Sscan(table.Text(row, 1), &seen)
			record := map[string]any{"size": nil, "seen at": seen, "city": table.Text(row, 2), "code": table.Text(row, 3)}
			if _, err := fmt.Sscan(table.Text(row, 0), &size); err == nil {
				record["size"] = size
			}
			_, ordinary := parts.ForwardOrdinary(&new(batch).scratch, record)
			if got := sure(model.PredictRecord(record)); !ordinary || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s gives %v for %v, not %v; ordinary: %v", name, got, record, want, ordinary)
			}
		}
	}
}

func TestANumberThatStandsForMissingIsMissing(t *testing.T) {
	table := sure(csvfile.Read(strings.NewReader("x,y\n1,1\n5,9\n3,2\n9,7\n"), csvfile.With(data.Options{Missing: []string{"5"}})))
	server := New(Options{})
	if err := server.SetModel("m", sure(mlp.Fit(t.Context(), sure(table.Values("y")), mlp.Config{Epochs: 2}))); err != nil {
		t.Fatal(err)
	}
	s := host(t, server)
	s.post("/predict", `{"x": 5}`).expect(t, 200, s.post("/predict", `{"x": null}`).expect(t, 200).body)
	infer := func(list string) reply {
		return s.post("/v2/models/m/infer", `{"inputs": [{"name": "x", "datatype": "FP32", "shape": [2], "data": `+list+`}]}`).expect(t, 200)
	}
	infer("[5, 1]").expect(t, 200, infer("[null, 1]").body)
}

func TestNullIsMissingAndNotZero(t *testing.T) {
	s := host(t, newServer(Options{}, "price"))
	ask := func(size string) any {
		return s.post("/predict", `{"size": `+size+`, "seen at": 1700000001, "city": "Oslo", "code": 9007199254740993}`).object()["predictions"]
	}
	if !reflect.DeepEqual(ask("null"), ask(`""`)) || reflect.DeepEqual(ask("null"), ask("0")) {
		t.Errorf("null gives %v, an empty cell %v, and 0 gives %v", ask("null"), ask(`""`), ask("0"))
	}
}

func TestUnnamedColumnsGoByPosition(t *testing.T) {
	s := host(t, newServer(Options{}, "sum"))
	s.post("/predict", `[[1, 2], [3, true]]`).expect(t, 200, `"predictions":[{"prediction":21},{"prediction":13}]}`)
	s.post("/predict", `{"column 2": 1, "column 1": 2}`).expect(t, 200, `[{"prediction":12}]}`)
	s.post("/predict", "1,2\n3,4\n", asCSV).expect(t, 200, `[{"prediction":21},{"prediction":43}]`)
	s.post("/predict?drop=1&separator=pipe&header=no&missing=7", "9|7|2\n", asCSV).expect(t, 200, `[{"prediction":20}]`)
	s.post("/predict?decimal=comma", `[["1,500", 1]]`).expect(t, 200, `[{"prediction":11.5}]`)
	s.post("/predict", `[]`).expect(t, 200, `"predictions":[]}`)
}

func TestAListOfColumnsOrdersTheValues(t *testing.T) {
	s := host(t, newServer(Options{}, "sum"))
	for _, key := range []string{"data", "records", "instances"} {
		s.post("/predict", `{"`+key+`": [[1, "x", 2], [3, "y", 4]], "index": [0, 1], "columns": ["column 2", "id", "Column_1"]}`).
			expect(t, 200, `[{"prediction":12},{"prediction":34}]}`)
	}
	s.post("/predict", `[1, 2]`).expect(t, 200, `[{"prediction":21}]}`) // and no order is left from before
}

func TestCSVThatLostItsLineBreaksIsNoticed(t *testing.T) {
	host(t, newServer(Options{}, "class")).post("/predict", "size,seen at,city,code,id1,2,Oslo,3,4", asCSV).expect(t, 200, `"predictions":[]`, "line breaks")
}

func TestARowFarWiderThanTheModelIsRefused(t *testing.T) {
	s := host(t, newServer(Options{}, "sum"))
	s.post("/predict", `{`+strings.Repeat(`"": 0,`, 10_000)+`"Column 1": 1, "Column 2": 2}`).expect(t, 200, ":21}")
	s.post("/predict", `{`+strings.Repeat(`"": 0,`, 10_001)+`"Column 1": 1, "Column 2": 2}`).expect(t, 413, "10002")
	s.post("/predict", `{"data": [], "columns": [`+strings.Repeat(`"",`, 10_002)+`""]}`).expect(t, 413, "10002")
	s.post("/predict", strings.Repeat("1,", 10_002)+"1\n", asCSV).expect(t, 400, "limit of 10002")
}

func TestLongClassNamesCountTowardsTheAnswer(t *testing.T) {
	server, long := New(Options{}), strings.Repeat("x", 1<<16)
	must(t, server.SetModel("m", sure(mlp.NewModel(mlp.Weights{Classes: []string{"a", long}, Layers: []mlp.Layer{{Weights: [][]float32{{1}}}}}))))
	host(t, server).post("/predict", strings.Repeat("1\n", 5000), asCSV).expect(t, 413, "256 MiB")
}

func TestSurprisesAreNoticedOrRefused(t *testing.T) {
	s := host(t, newServer(Options{}, "class"))
	if r := s.post("/predict?strict", cellsJSON[1]).expect(t, 200); r.object()["notices"] != nil {
		t.Errorf("an ordinary record got notices: %s", r.body)
	}
	for _, r := range []reply{s.post("/predict", cellsJSON[2]), s.post("/predict", cellsCSV, asCSV)} {
		r.expect(t, 200, "unseen category", "Paris", "never was in training", "drift")
	}
	s.post("/predict?strict=true", cellsJSON[2]).expect(t, 400, `"Paris"`)
	s.post("/predict?strict=1", cellsCSV, asCSV).expect(t, 400, "body:4")
}

func TestCSVAnswersAreSafeInASpreadsheet(t *testing.T) {
	server := newServer(Options{})
	formula := mlp.Weights{Classes: []string{"-1", "=1+1\x1b"}, Layers: []mlp.Layer{{Weights: [][]float32{{100}}}}}
	if err := server.SetModel("formula", sure(mlp.NewModel(formula))); err != nil {
		t.Fatal(err)
	}
	s := host(t, server)
	ask := func(model, body string) reply {
		return s.post("/models/"+model+"/predict", body, asCSV, "Accept: text/csv")
	}
	ask("formula", "0\n1\n").expect(t, 200, "prediction,p_-1,p_=1+1\\x1b\n-1,0.5,0.5\n'=1+1\\x1b,")
	if r := ask("pair", "size,seen at,city,code\n"); r.body != "prediction_price,prediction_rank\n" {
		t.Errorf("a header alone gives %q", r.body)
	}
	if r := ask("tags", cellsCSV); strings.Count(r.body, "\n") != 6 || !strings.Contains(r.header.Get("Mlp-Notice"), "Paris") {
		t.Errorf("got %v", r)
	}
}

func TestAMalformedRequestIsToldTheCause(t *testing.T) {
	s := host(t, newServer(Options{}))
	const class, sum, rest = "/models/class/predict", "/models/sum/predict", `"seen at": 1, "city": "Oslo", "code": 1}`
	for _, c := range []struct {
		path, body, header string
		status             int
		cause              string
	}{
		{class, ``, "", 400, "the body is empty"},
		{class, ` `, "", 400, "not JSON"},
		{class, `{"size": 1`, "", 400, "not JSON at byte 10"},
		{class, "{}\n{}", "", 400, "several records in an array"},
		{class, `{"rows": [` + cellsJSON[0] + `]}`, "", 400, `or {"records": […]}`},
		{class, `{"size": {"0": 1}}`, "", 400, "read as one record"},
		{class, `{"columns": ["size"], "data": [[1]]}`, "", 400, `"columns": the model needs`},
		{class, `{"names": ["id", "code", "size"], "records": [[1, 2, 3, 4]]}`, "", 400, `call that list "columns"`},
		{class, strings.ReplaceAll(cellsCSV, "\n", ""), asCSV, 400, "line breaks"},
		{sum, `{"columns": [1, 0], "data": [[1, 2]]}`, "", 400, "must be a string"},
		{sum, `{"columns": ["column 1", "column 2"], "data": [[1]]}`, "", 400, "has 2 names"},
		{sum, `{"columns": [], "columns": [], "data": []}`, "", 400, "two lists of columns"},
		{class, `{"size": NaN}`, "", 400, "write null"},
		{class, "{\"city\": \"Z\xfcrich\"}", "", 400, "UTF-8"},
		{class, strings.Repeat("[", 20000), "", 400, "depth"},
		{class, cellsCSV, "", 400, "Content-Type: text/csv"},
		{class, `7`, "", 400, "must be a record"},
		{class, `[` + cellsJSON[0] + `, null]`, "", 400, "record:2: a record must be"},
		{class, `{"size": 1, "code": 1}`, "", 400, `missing: "seen at", "city"; give null`},
		{class, `{"size": 1, "size": 2, ` + rest, "", 400, `"size" is given twice`},
		{class, `{"SIZE": 1, "Size": 2, ` + rest, "", 400, `missing: "size"`},
		{class, `{"size": [1], ` + rest, "", 400, `"size" holds an array`},
		{class, `{"size": 1e999, ` + rest, "", 400, `"1e999"`},
		{class, `{"size": 1e300, ` + rest, "", 400, `"size"`},
		{class, `[` + cellsJSON[0] + `, {"size": "P", ` + rest + `]`, "", 400, `record:2: column "size" holds "P"`},
		{class, `{"records": [], "instances": []}`, "", 400, "two lists"},
		{class, cellsCSV + "Oslo,1\n", asCSV, 400, "body:7"},
		{class, "size,city\n1,Oslo\n", asCSV, 400, `"seen at", "code"`},
		{class, "<a/>", "Content-Type: application/xml", 415, "application/json or text/csv"},
		{class, "{}", "Content-Encoding: br", 415, "gzip"},
		{class, "{}", "Content-Encoding: gzip", 400, "damaged"},
		{sum, `[[1, 2, 3]]`, "", 400, "3 values, but the model takes 2"},
		{sum, `[[3e38, 3e38]]`, "", 400, "overflows"},
		{sum + "?stict=1", `[]`, "", 400, `"stict"`},
		{sum + "?strict=perhaps", `[]`, "", 400, "true or false"},
		{sum + "?decimal=dot", `[]`, "", 400, `"dot"`},
		{sum + "?header=no", `[]`, "", 400, "is for CSV"},
		{"/predict", `[]`, "", 400, `several models: "class", "numbers"`},
		{"/models/other/predict", `[]`, "", 404, `no model "other"`},
		{"/elsewhere", `[]`, "", 404, "/openapi.json"},
		{"/metrics", `[]`, "", 405, "takes GET"},
	} {
		headers := slices.DeleteFunc([]string{c.header}, func(h string) bool { return h == "" })
		s.post(c.path, c.body, headers...).expect(t, c.status, c.cause)
	}
	if r := s.get(class).expect(t, 405); r.header.Get("Allow") != http.MethodPost {
		t.Errorf("the header is %v", r.header)
	}
}

func packed(text string, packer func(io.Writer) io.WriteCloser) string {
	var out bytes.Buffer
	w := packer(&out)
	sure(io.WriteString(w, text))
	return sure(&out, w.Close()).String()
}

func gzipped(w io.Writer) io.WriteCloser { return sure(gzip.NewWriterLevel(w, gzip.BestSpeed)) }

func TestABodyMayBeCompressed(t *testing.T) {
	s := host(t, newServer(Options{}, "sum"))
	s.post("/predict", packed("[[1,2]]", gzipped), "Content-Encoding: gzip").expect(t, 200, ":21}")
	s.post("/predict", packed("[[1,2]]", func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }), "Content-Encoding: deflate").expect(t, 200, ":21}")
}

func TestLimitsAreExactAndNamed(t *testing.T) {
	server := newServer(Options{}, "sum")
	s := host(t, server)
	rows := func(n int) string { return "[" + strings.Repeat("[1,2],", n-1) + "[1,2]]" }
	if r := s.post("/predict", rows(100_000)).expect(t, 200); strings.Count(r.body, ":21}") != 100_000 {
		t.Errorf("there are %d answers", strings.Count(r.body, ":21}"))
	}
	s.post("/predict", rows(100_001)).expect(t, 413, "100,000")
	s.post("/predict", strings.Repeat("1,2\n", 100_000), asCSV).expect(t, 200)
	s.post("/predict", strings.Repeat("1,2\n", 100_001), asCSV).expect(t, 413, "100,000")
	s.post("/v2/models/sum/infer", `{"inputs": [{"name": "input", "datatype": "INT8", "shape": [100001, 2], "data": `+rows(100_001)+`}]}`).expect(t, 413, "100,000")

	full := "x" + strings.Repeat(" ", 32<<20-1)
	s.post("/predict", full).expect(t, 400, "not JSON")
	s.post("/predict", packed(full+" ", gzipped), "Content-Encoding: gzip").expect(t, 413, "32 MiB")
	claim(t, s, 32<<20+1).reply().expect(t, 413, "32 MiB")

	if err := server.SetModel("wide", sure(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: [][]float32{make([]float32, 5000), make([]float32, 5000)}}}}))); err != nil {
		t.Fatal(err)
	}
	s.post("/models/wide/predict", rows(2001)).expect(t, 413, "at most 2000 rows")
}
