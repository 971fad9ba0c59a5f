package onnx_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/onnx"
	"github.com/mlp/mlp/onnx/internal/wire"
)

func python(t *testing.T) string {
	t.Helper()
	for _, program := range filepath.SplitList(os.Getenv("MLP_TEST_PYTHON")) {
		if exec.CommandContext(t.Context(), program, "-c", "import onnx, onnxruntime").Run() == nil {
			return program
		}
	}
	t.Skip("MLP_TEST_PYTHON names no Python that has onnx and onnxruntime")
	return ""
}

// runtimeOutputs are those of one graph, by name.
type runtimeOutputs struct {
	Label                         []string
	Labels                        [][]bool
	Probabilities, Scores, Values [][]float64
	Other                         [][]float64          `json:"dense_1_out"`
	Seventh                       [][]float64          `json:"7"`
	ByClass                       []map[string]float64 `json:"output_probability"`

	resaved []byte
}

// runInRuntime checks and runs each graph on the CSV of the same name.
func runInRuntime(t *testing.T, python string, graphs map[string][]byte, rows func(name string) string) map[string]runtimeOutputs {
	t.Helper()
	folder := t.TempDir()
	for name, graph := range graphs {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.WriteFile(path+".onnx", graph, 0o600), os.WriteFile(path+".csv", []byte(rows(name)), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if log, err := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "run_onnxruntime.py"), folder).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	all := map[string]runtimeOutputs{}
	for name := range graphs {
		outputs := runtimeOutputs{resaved: sure(os.ReadFile(filepath.Join(folder, name+".resaved")))}
		if err := json.Unmarshal(sure(os.ReadFile(filepath.Join(folder, name+".json"))), &outputs); err != nil {
			t.Fatal(err)
		}
		all[name] = outputs
	}
	return all
}

func TestONNXRuntimePredictsTheSameFromRawColumns(t *testing.T) {
	program, graphs := python(t), map[string][]byte{}
	for name, tr := range trials() {
		graphs[name] = export(t, tr.model)
	}
	for name, got := range runInRuntime(t, program, graphs, func(name string) string { return trials()[name].csv }) {
		t.Run(name, func(t *testing.T) {
			m := trials()[name].model
			load(t, got.resaved, onnx.Options{})
			for row, want := range trials()[name].predictions(t, m) {
				compareRow(t, m, got, row, want)
			}
		})
	}
}

func TestAModelOfSparseRowsTakesThemAsOneMatrix(t *testing.T) {
	tr := sparseTrial()
	got := runInRuntime(t, python(t), map[string][]byte{"m": export(t, tr.model)}, func(string) string { return tr.csv })
	for row, want := range tr.predictions(t, tr.model) {
		compareRow(t, tr.model, got["m"], row, want)
	}
}

func compareRow(t *testing.T, m *mlp.Model, got runtimeOutputs, row int, want mlp.Prediction) {
	t.Helper()
	const tolerance = 1e-5 // the targets' spreads are between 0.8 and 2.5
	switch {
	case m.Task() == data.Regress:
		spread := 0.8
		if model.Of(m).Target.Log != nil { // whose errors are relative
			spread = want.Values[0]
		}
		wantClose(t, "values", got.Values[row], want.Values, spread*tolerance)
	case want.Probabilities != nil:
		wantClose(t, "probabilities", got.Probabilities[row], want.Probabilities, tolerance)
	default:
		wantClose(t, "scores", got.Scores[row], want.Values, tolerance)
	}
	if m.Task() == data.Classify && got.Label[row] != want.Class {
		t.Errorf("row %d is %q, want %q", row, got.Label[row], want.Class)
	}
	for j := 0; m.Task() == data.Multilabel && j < m.Outputs(); j++ {
		if got.Labels[row][j] != slices.Contains(want.Labels, m.Classes()[j]) {
			t.Errorf("row %d has the labels %v, want %q", row, got.Labels[row], want.Labels)
		}
	}
}

func TestPythonsMissingValuesAreMissingUnlessTheyAreCategories(t *testing.T) {
	read := func(text string) *data.Table { return sure(csvfile.Read(strings.NewReader(text))) }
	set := sure(read("tier,x,y\n"+strings.Repeat("None,1,a\npro,2,b\n,3,c\n", 20)).Set(data.Classify, "y"))
	m := sure(mlp.Fit(t.Context(), set, small(mlp.Config{})(set)))
	if notices := strings.Join(sure(onnx.Export(io.Discard, m)), "\n"); !strings.Contains(notices, `"tier" has the category "None", which pandas`) {
		t.Errorf("the notices are %s", notices)
	}
	got := runInRuntime(t, python(t), map[string][]byte{"m": export(t, m)}, func(string) string { return "tier,x\nnan,1\n<NA>,2\nNone,3\nother,3\n" })
	for row, want := range (trial{table: read("tier,x\n,1\n,2\nNone,3\nother,3\n")}).predictions(t, m) {
		compareRow(t, m, got["m"], row, want)
	}
}

func TestAnImportedFileEqualsONNXRuntime(t *testing.T) {
	file := sure(os.ReadFile(testfiles.Path(t, "models/forgenn_mlp.onnx")))
	program, m := python(t), load(t, file, onnx.Options{Task: data.Regress})
	rows, csv := make([]float32, 10*len(m.Columns())), strings.Join(m.Columns(), ",")+"\n"
	for i := range rows {
		rows[i] = float32(math.Sin(float64(i * i)))
	}
	for row := range slices.Chunk(rows, len(m.Columns())) {
		csv += strings.Trim(string(sure(json.Marshal(row))), "[]") + "\n"
	}
	want := runInRuntime(t, program, map[string][]byte{"net": file}, func(string) string { return csv })
	wantClose(t, "outputs", predict(t, m, rows), slices.Concat(want["net"].Other...), 1e-5)
}

func TestAnImputerAndAnotherSlopeEqualONNXRuntime(t *testing.T) {
	rows, nan := "a,b,c,d\n0.5,-2,1,3\n,1,,-1\n-3,0.25,2,\n", float32(math.NaN())
	numbers := []float32{0.5, -2, 1, 3, nan, 1, nan, -1, -3, 0.25, 2, nan}
	graphs, models := map[string][]byte{}, map[string]*mlp.Model{}
	for name, task := range map[string]data.Task{"sk_imputer": data.Classify, "pt_leaky2": data.Regress} {
		file := sure(os.ReadFile(testfiles.Path(t, "cases/"+name+".onnx")))
		graphs[name], models[name] = file, load(t, file, onnx.Options{Task: task})
	}
	want := runInRuntime(t, python(t), graphs, func(name string) string {
		if name == "pt_leaky2" { // which takes one complete row
			complete, _, _ := strings.Cut(rows, "\n,")
			return complete
		}
		return rows
	})
	wantClose(t, "leaky", predict(t, models["pt_leaky2"], numbers[:4]), want["pt_leaky2"].Seventh[0], 1e-5)
	for row, p := range want["sk_imputer"].ByClass {
		wantClose(t, "imputed", predict(t, models["sk_imputer"], numbers[4*row:][:4]), []float64{p["a"], p["b"], p["c"]}, 1e-5)
	}
	if got := len(want["sk_imputer"].ByClass); got != 3 {
		t.Errorf("the runtime answered %d rows", got)
	}
}

func TestEveryExportImportsAsTheSameModel(t *testing.T) {
	for name, tr := range trials() {
		back := load(t, export(t, tr.model), onnx.Options{})
		if !reflect.DeepEqual(tr.predictions(t, back), tr.predictions(t, tr.model)) || !slices.Equal(back.Columns(), tr.model.Columns()) {
			t.Errorf("%s: the imported model differs", name)
		}
	}
}

func TestInputsAndOutputsAreAsDocumented(t *testing.T) {
	for name, want := range map[string]string{
		"array relu":        `takes "input" (float32, rows×3), and gives "label" (string, rows), "probabilities" (float32, rows×3)`,
		"array of times":    `takes "input" (float64, rows×3)`,
		"array off centre":  `gives "values" (float32, rows×1)`,
		"auto values":       `takes "size" (float64, rows×1), "label" (string, rows×1), "stamp" (float64, rows×1), "day" (float64, rows×1)`,
		"classes squared":   `gives "label_" (string, rows), "scores" (float32, rows×3)`,
		"labels perceptron": `gives "labels" (bool, rows×2), "scores" (float32, rows×2)`,
	} {
		if notices := sure(onnx.Export(io.Discard, trials()[name].model)); !strings.Contains(notices[0], want) {
			t.Errorf("%s: the notice is %s, want %s", name, notices[0], want)
		}
	}
	file := sure(wire.Parse(export(t, trials()["auto labels"].model)))
	if file.IRVersion != 7 || file.Opsets[""] != 13 || file.Metadata["classes"] != `["late","rush"]` {
		t.Errorf("IR version %d, opsets %v, classes %s", file.IRVersion, file.Opsets, file.Metadata["classes"])
	}
}

func TestTheTrialsHaveEveryKindOfEncoding(t *testing.T) {
	c := model.Of(trials()["auto classes"].model).Inputs.Columns
	if len(c) != 7 || !c[0].MarkMissing || len(c[2].Knots) == 0 || len(c[3].Periods) < 4 || c[3].Later == nil || len(c[6].Categories) != 3 {
		t.Errorf("the columns are %+v", c)
	}
	if c := model.Of(trials()["ensemble"].model).Inputs.Columns; c[1].Pooled || !c[5].Pooled {
		t.Errorf("the plain columns are %+v", c)
	}
	m := model.Of(trials()["review values"].model)
	c = m.Inputs.Columns
	if c[0].Text == nil || c[1].Embedding.Statistics == 0 || !c[2].Nominal || c[3].Embedding == nil || c[4].Trend == nil ||
		model.Of(trials()["review classes"].model).Inputs.Contrasts == nil || m.Target.Log == nil {
		t.Errorf("the reviews' columns are %+v, and the target %+v", c, m.Target)
	}
}

func TestAChangedGraphIsNotImportedByItsDescription(t *testing.T) {
	file := sure(wire.Parse(export(t, trials()["array relu"].model)))
	file.Nodes[slices.IndexFunc(file.Nodes, func(n *wire.Node) bool { return n.Op == "Relu" })].Op = "Tanh"
	if got := load(t, file.Bytes(), onnx.Options{}).Layers()[0].Activation; got != mlp.Tanh {
		t.Errorf("the first activation is %s, want the graph's", got)
	}
	file.Nodes[slices.IndexFunc(file.Nodes, func(n *wire.Node) bool { return n.Op == "Relu" })].Op = "Cos"
	wantRefusal(t, file.Bytes(), onnx.Options{}, "was changed")

	file = sure(wire.Parse(export(t, trials()["array relu"].model)))
	file.Metadata["mlp.version"] = "1000"
	wantRefusal(t, file.Bytes(), onnx.Options{}, "upgrade")
}

func TestWhatCannotBeWrittenIsAnError(t *testing.T) {
	parts := model.Of(trials()["ensemble"].model).Clone()
	parts.Inputs.Columns[2].Name = ""
	var file bytes.Buffer
	_, err := onnx.Export(&file, sure(mlp.Load(bytes.NewReader(sure(parts.Bytes())))))
	if err == nil || !strings.Contains(err.Error(), "column 3 has no name") || file.Len() > 0 {
		t.Errorf("a column with no name: %v, and %d bytes", err, file.Len())
	}
	reader, writer := io.Pipe()
	_ = reader.Close()
	if _, err := onnx.Export(writer, trials()["ensemble"].model); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write: %v", err)
	}
	if _, err := onnx.Export(&file, nil); err == nil {
		t.Error("no model was exported")
	}
}
