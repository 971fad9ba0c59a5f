package onnx_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/onnx"
)

// answers are what testdata/make_fixtures.py recorded beside a graph.
type answers struct {
	Rows, Outputs []float32
	Task          data.Task
	Predicted     []string
}

func fixture(name string) (graph []byte, want answers) {
	want.Task = data.Classify
	if err := json.Unmarshal(sure(os.ReadFile(filepath.Join("testdata", name+".json"))), &want); err != nil {
		panic(err)
	}
	return sure(os.ReadFile(filepath.Join("testdata", name+".onnx"))), want
}

func fixtureNames(tb testing.TB) (names []string) {
	for _, path := range sure(filepath.Glob(filepath.Join("testdata", "*.onnx"))) {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".onnx"))
	}
	if len(names) == 0 {
		tb.Fatal("there are no fixtures")
	}
	return names
}

func predict(t *testing.T, m *mlp.Model, rows []float32) []float32 {
	t.Helper()
	out := make([]float32, len(rows)/len(m.Columns())*m.Outputs())
	if err := m.Predict(out, rows); err != nil {
		t.Fatal(err)
	}
	return out
}

func wantRefusal(t *testing.T, file []byte, o onnx.Options, parts ...string) {
	t.Helper()
	_, _, err := onnx.Import(bytes.NewReader(file), o)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v; want %s in it", err, part)
		}
	}
}

func TestImportsPredictAsTheirFrameworksDo(t *testing.T) {
	for _, name := range fixtureNames(t) {
		t.Run(name, func(t *testing.T) {
			graph, want := fixture(name)
			m := load(t, graph, onnx.Options{})
			if m.Task() != want.Task {
				t.Errorf("the task is %s, want %s", m.Task(), want.Task)
			}
			wantClose(t, "outputs", predict(t, m, want.Rows), want.Outputs, 1e-5)
			predictions := trial{table: sure(data.FromRows(want.Rows, len(m.Columns())))}.predictions(t, m)
			for row, class := range want.Predicted {
				if predictions[row].Class != class {
					t.Errorf("row %d is %q, want %q", row, predictions[row].Class, class)
				}
			}
		})
	}
}

func TestScalingAndNormalisationAreFoldedIntoTheLayers(t *testing.T) {
	for name, want := range map[string][]mlp.Activation{
		"torch_script11_normalised": {mlp.ReLU, mlp.Identity},
		"torch_script11_smooth":     {mlp.SELU, mlp.GELU, mlp.SiLU, mlp.Mish, mlp.Identity},
		"helper_keras":              {mlp.ReLU, mlp.GELU, mlp.GELU, mlp.SiLU, mlp.Identity},
	} {
		graph, _ := fixture(name)
		var got []mlp.Activation
		for _, layer := range load(t, graph, onnx.Options{}).Layers() {
			got = append(got, layer.Activation)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the layers %v, want %v", name, got, want)
		}
	}
}

func TestAKerasClassifierGivesItsKnownAnswer(t *testing.T) {
	m := load(t, sure(os.ReadFile(testfiles.Path(t, "models/keypoint_classifier.onnx"))), onnx.Options{})
	table := sure(csvfile.Read(bytes.NewReader(sure(os.ReadFile(testfiles.Path(t, "models/keypoint.csv"))))))
	if right := sure(m.Evaluate(sure(m.Set(table, "1")))).Score * float64(table.Rows()); table.Rows() != 445 || int(right+0.5) != 430 {
		t.Errorf("%.0f of %d are right, want 430 of 445", right, table.Rows())
	}
}

func TestOptionsOverrideTheGraph(t *testing.T) {
	graph, want := fixture("sklearn_names")
	doubled := slices.Clone(want.Rows)
	for i := range doubled {
		doubled[i] *= 2
	}
	for _, file := range [][]byte{graph, export(t, load(t, graph, onnx.Options{}))} {
		m := load(t, file, onnx.Options{Classes: []string{"x", "y", "z"}, InputScale: 0.5})
		wantClose(t, "outputs", predict(t, m, doubled), want.Outputs, 1e-5)
		if !slices.Equal(m.Classes(), []string{"x", "y", "z"}) {
			t.Errorf("the classes are %q", m.Classes())
		}
		if m := load(t, file, onnx.Options{Activation: mlp.Tanh, Loss: mlp.HuberLoss}); m.Layers()[0].Activation != mlp.Tanh || m.Loss() != mlp.HuberLoss {
			t.Errorf("the activation is %s, and the loss %s", m.Layers()[0].Activation, m.Loss())
		}
		wantRefusal(t, file, onnx.Options{Classes: []string{"x", "y"}}, "3 outputs", "2 classes")
		wantRefusal(t, file, onnx.Options{Activation: "rely"}, `"rely"`)
		wantRefusal(t, file, onnx.Options{Task: "guess"}, "guess")
	}
	wantRefusal(t, graph, onnx.Options{Task: data.Regress}, "softmax")
	wantRefusal(t, export(t, trials()["array scaled by ramps"].model), onnx.Options{InputScale: 2}, "Options.InputScale", "ramps")

	graph, want = fixture("torch_script11_normalised")
	wantClose(t, "a sigmoid as a value", predict(t, load(t, graph, onnx.Options{Task: data.Regress}), want.Rows), want.Outputs, 1e-5)
}

func TestEveryTruncationIsRefused(t *testing.T) {
	graph, _ := fixture("torch_script11_smooth")
	for size := range graph {
		wantRefusal(t, graph[:size], onnx.Options{}, "cut short")
	}
	wantRefusal(t, []byte("version https://example.com/spec/v1\n"), onnx.Options{}, "not an ONNX model")
}

func FuzzImport(f *testing.F) {
	for _, name := range fixtureNames(f) {
		graph, _ := fixture(name)
		f.Add(graph)
	}
	graph, _ := fixture("sklearn_binary")
	f.Add(export(f, load(f, graph, onnx.Options{})))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, _, err := onnx.Import(bytes.NewReader(file), onnx.Options{})
		if err != nil {
			return
		}
		if back := load(t, export(t, m), onnx.Options{}); back.Outputs() != m.Outputs() {
			t.Errorf("%d outputs came back as %d", m.Outputs(), back.Outputs())
		}
	})
}
