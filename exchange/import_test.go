package exchange_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/exchange"
	"github.com/mlp/mlp/format/npy"
	"github.com/mlp/mlp/internal/safetensors"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/testfiles"
)

func importFile(path string, o exchange.Options) (*mlp.Model, error) {
	m, _, err := exchange.Import(bytes.NewReader(must(os.ReadFile(path))), must(exchange.FormatOf(path)), o)
	return m, err
}

func importText(text string, o exchange.Options) (*mlp.Model, error) {
	m, _, err := exchange.Import(strings.NewReader(text), exchange.JSON, o)
	return m, err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("got the error %v, want %q", err, parts)
	}
}

func TestTheCoursesWeightsPrintItsReport(t *testing.T) {
	m := must(importFile(testfiles.Path(t, "course/ex3weights.mat"), exchange.Options{}))
	set, err := source.Set(testfiles.Path(t, "course/ex3data1.mat"), source.Options{})
	got := must(m.Evaluate(must(set, err))).Report.Text(3)
	if want := must(os.ReadFile(testfiles.Path(t, "course/report.txt"))); got != string(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestALostLayerDoesNotFitTheClasses(t *testing.T) {
	_, err := importFile(testfiles.Path(t, "course/theta1_only.mat"), exchange.Options{Classes: strings.Split("0123456789", "")})
	wantError(t, err, "25 outputs do not fit the 10 classes", "no layer is missing")
	_, err = importFile(testfiles.Path(t, "course/ex3data1.mat"), exchange.Options{})
	wantError(t, err, `"X" (5000×400)`, "no weights", "Theta1")
}

func TestNestedSafetensorsScoreOnMNIST(t *testing.T) {
	m := must(importFile(testfiles.Path(t, "models/dfdx_mnist.safetensors"), exchange.Options{Activation: mlp.ReLU, InputScale: 1.0 / 255}))
	set, err := source.Set(testfiles.Path(t, "mnist/t10k-images-idx3-ubyte.gz"), source.Options{Labels: testfiles.Path(t, "mnist/t10k-labels-idx1-ubyte.gz")})
	if got := must(m.Evaluate(must(set, err))).Score; math.Abs(got-0.9849) > 1e-9 {
		t.Errorf("got %v, want 0.9849", got)
	}
}

func TestPyTorchsFilesGiveItsAnswersInEveryFloatType(t *testing.T) {
	var recorded map[string][]float32
	must(0, json.Unmarshal(must(os.ReadFile("testdata/torch.json")), &recorded))
	for _, name := range []string{"float64", "float32", "float16", "bfloat16"} {
		m := must(importFile("testdata/"+name+".safetensors", exchange.Options{Activation: mlp.Tanh}))
		agree(t, name, predict(t, m, recorded["rows"]), recorded[name])
	}
}

func TestTensorsThatAreNotLinearLayersAreNamed(t *testing.T) {
	_, err := importFile("testdata/batchnorm.safetensors", exchange.Options{Activation: mlp.ReLU})
	wantError(t, err, `"1.running_mean"`, `"1.weight" (4)`, `"1.bias"`, ".onnx")
}

func TestAnOrderGuessedFromWordsIsTold(t *testing.T) {
	for names, told := range map[[2]string]bool{{"fc1", "fc2"}: false, {"0.0", "1"}: false, {"hidden", "output"}: true} {
		file := must(safetensors.Encode([]safetensors.Tensor{
			{Name: names[0] + ".weight", Shape: []int{1, 1}, Values: []float32{-1}},
			{Name: names[1] + ".weight", Shape: []int{1, 1}, Values: []float32{2}},
		}, nil))
		m, notices, err := exchange.Import(bytes.NewReader(file), exchange.Safetensors, exchange.Options{Activation: mlp.ReLU, Task: data.Regress})
		agree(t, names[0], predict(t, must(m, err), []float32{-3}), []float32{6})
		if told != (len(notices) == 1) {
			t.Errorf("%q gave the notices %q", names, notices)
		}
	}
}

func TestOtherVariablesAreListed(t *testing.T) {
	var file bytes.Buffer
	one := must(data.NewArray([]int{1}, 1, 1))
	must(0, npy.WriteArchive(&file, []npy.Variable{{Name: "W1", Array: one}, {Name: "bias1", Array: one}}))
	_, notices, err := exchange.Import(&file, exchange.NPZ, exchange.Options{Task: data.Regress})
	if err != nil || len(notices) != 1 || !strings.Contains(notices[0], `"bias1"`) {
		t.Errorf("got %v and the notices %q", err, notices)
	}
}

func TestTheCoursesThetaIsOneLayer(t *testing.T) {
	values := []float32{-1, 2, 0.5, 3, -2, 1}
	named := func(name string, shape ...int) npy.Variable {
		return npy.Variable{Name: name, Array: must(data.NewArray(values[:shape[0]*shape[1]], shape...))}
	}
	read := func(variables ...npy.Variable) (*mlp.Model, error) {
		var file bytes.Buffer
		must(0, npy.WriteArchive(&file, variables))
		m, _, err := exchange.Import(&file, exchange.NPZ, exchange.Options{})
		return m, err
	}
	row := []float32{1, -3}
	one, two := predict(t, must(read(named("Theta1", 1, 3))), row), predict(t, must(read(named("Theta1", 2, 3))), row)
	agree(t, "a column", predict(t, must(read(named("theta", 3, 1))), row), one)
	agree(t, "a row", predict(t, must(read(named("theta", 1, 3))), row), one)
	agree(t, "typed", predict(t, must(importText(`{"theta": [[-1], [2], [0.5]]}`, exchange.Options{})), row), one)
	agree(t, "all_theta", predict(t, must(read(named("all_theta", 2, 3))), row), two)
	agree(t, "beside Theta1", predict(t, must(read(named("theta", 3, 1), named("Theta1", 2, 3))), row), two)
	_, err := read(named("theta", 3, 1), named("all_theta", 2, 3))
	wantError(t, err, `"theta"`, `"all_theta"`, "keep one")
}

func TestAMistypedNumberIsExplained(t *testing.T) {
	for number, want := range map[string]string{
		"−30": "column 13: '−' (U+2212) is not JSON's minus", "–30": "(U+2013)", "1e−3": "column 15: '−'",
		".5": "column 13: a number needs a digit before", "-.5": "a digit before",
		"5.": "column 14: a number needs a digit after", "+5": "start with +", "1.2.3": "a comma between",
	} {
		_, err := importText(`{"Theta1": [`+number+`, 20]}`, exchange.Options{})
		wantError(t, err, want)
	}
	_, err := importText("", exchange.Options{})
	wantError(t, err, "line 1, column 1")
}

func TestEachSchemeHasItsDefaults(t *testing.T) {
	const half, one = 0.5, 0.7310586 // σ(0) and σ(1)
	for _, c := range []struct {
		text    string
		options exchange.Options
		classes string
		want    []float32 // for the input 1
	}{
		{`{"Theta1": [[0, 0], [-1, 2]]}`, exchange.Options{}, "[1 2]", []float32{half, one}},
		{`{"Theta1": [-1, 1], "Theta2": [0, 2]}`, exchange.Options{}, "[0 1]", []float32{one}},
		{"\ufeff{\r\n\"theta1\": [-1, 2], \"classes\": [-1, \"yes\"]}", exchange.Options{}, "[-1 yes]", []float32{one}},
		{`{"W1": [[0, 1]]}`, exchange.Options{}, "[0 1]", []float32{1 - one, one}},
		{`{"W1": [[0, 1]], "b1": [[0], [0]]}`, exchange.Options{Loss: mlp.SigmoidLoss}, "[0 1]", []float32{half, one}},
		{`{"W1": [[0, 1]], "task": "multilabel"}`, exchange.Options{Classes: []string{"a", "b"}}, "[a b]", []float32{half, one}},
		{`{"W0": -2, "b0": 1, "W1": 3, "activation": "relu"}`, exchange.Options{Activation: mlp.Identity, Task: data.Regress}, "[]", []float32{-3}},
		{`{"W1": 8, "b1": 1, "loss": "sigmoid", "classes": [1, 2]}`, exchange.Options{Task: data.Regress, InputScale: 0.25}, "[]", []float32{3}},
	} {
		m := must(importText(c.text, c.options))
		agree(t, c.text, predict(t, m, []float32{1}), c.want)
		if got := fmt.Sprint(m.Classes()); got != c.classes {
			t.Errorf("%s: the classes are %s, want %s", c.text, got, c.classes)
		}
	}
}

func TestFaultyWeightsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{"W1": 1, "W3": 1}`:          `"W3" (scalar) but no layer 2`,
		`{"Theta2": [1, 1]}`:          "no layer 1",
		`{"W1": 1, "b2": 1}`:          "but no W2",
		`{"Theta1": [1, 1], "W1": 1}`: "keep one scheme",
		`{"W1": 1, "w01": 1}`:         "both claim to be layer 1",
		`{"W1": [[1], [2], [3]], "W2": [[1, 2, 3]], "b1": [1, 2, 3]}`:        "if every matrix were transposed",
		`{"Theta1": [[1, 2, 3], [4, 5, 6]], "Theta2": [[1], [2], [3], [4]]}`: "if every matrix were transposed",
		`{"Theta1": [[1, 2], [3, 4]], "Theta2": [[1, 2]]}`:                   `"Theta1" (2×2) gives 2 values, but "Theta2" (1×2) takes 1`,
		`{"W1": [[1, 2, 3, 4]], "b1": [[1, 2], [3, 4]]}`:                     "not a vector",
		`{"W1": [[]]}`:                                      "is empty",
		`{"W1": 1, "W2": 1}`:                                "Options.Activation",
		`{"W1": 1, "activation": "rleu"}`:                   `no activation "rleu"`,
		`{"W1": 1, "W2": 1, "activation": ["relu", "elu"]}`: "2 activations for 1 hidden",
		`{"W1": 1, "task": "guess"}`:                        "guess",
		`{"W1": 1, "classes": ["a", "a"]}`:                  "the same name",
		`{"W1": 1, "inputs": {"columns": ["a", "b"]}}`:      "describe 2 columns",
		`{"W1": 1, "inputs": {"positions": [5]}}`:           "do not fit its weights",
		`{}`: "no weights",

		"":                                    "line 1, column 1",
		"[[1]]":                               "line 1, column 1: the file must be one object",
		"{\n  \"W1\": [1, 2,]\n}":             "line 2, column 15",
		"{\"W1\": 1} {}":                      "line 1, column 11",
		"{\"W1\": [[1, 2],\n  [3]]}":          `line 2, column 3: in "W1", this is a row of 1 but the first is a row of 2`,
		"{\"W1\": [1, null]}":                 `line 1, column 12: "W1" needs a number`,
		"{\"W1\": [[[1]]]}":                   `line 1, column 10: "W1" needs a number`,
		"{\"W1\": 1e39}":                      "line 1, column 8: 1e39 is too large",
		"{\"W1\": 1,\n \"W1\": 2}":            `line 2, column 2: "W1" is given twice`,
		"{\"W1\": 1,\n \"bias\": 2}":          `line 2, column 2: the key "bias" is not known`,
		"{\"W1\": 1,\n \"classes\": 2}":       `line 2, column 2: "classes": write a list`,
		"{\"W1\": 1,\n \"loss\": 2}":          `line 2, column 2: "loss"`,
		"{\"W1\": 1, \"inputs\": {\"a\": 1}}": `unknown field "a"`,
	} {
		_, err := importText(text, exchange.Options{})
		wantError(t, err, want)
	}
	_, err := exchange.FormatOf("weights.h5")
	wantError(t, err, `".h5"`, ".safetensors")
}

func TestDamagedFilesNeverPanicAndCutOnesAreRefused(t *testing.T) {
	m := fit(t, must(example.Load("iris", 0, 0)), mlp.Config{Hidden: []int{2}})
	random := rand.New(rand.NewPCG(1, 2))
	for _, format := range formats {
		whole := exported(t, m, format).Bytes()
		for range 500 {
			file := slices.Clone(whole)
			file[random.IntN(len(file))] = "0129-[]{},\"\x00\xff"[random.IntN(13)]
			if m, _, err := exchange.Import(bytes.NewReader(file), format, exchange.Options{}); err == nil {
				predict(t, m, make([]float32, len(m.Columns())))
			}
			cut := whole[:random.IntN(len(whole)-1)]
			if _, _, err := exchange.Import(bytes.NewReader(cut), format, exchange.Options{}); err == nil {
				t.Errorf("%s: %d of %d bytes were accepted", format, len(cut), len(whole))
			}
		}
	}
}

func ExampleImport() {
	and, _, err := exchange.Import(strings.NewReader(`{"Theta1": [-30, 20, 20]}`), exchange.JSON, exchange.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out := make([]float32, 4)
	if err := and.Predict(out, []float32{0, 0, 0, 1, 1, 0, 1, 1}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", out)
	// Output: [0.00 0.00 0.00 1.00]
}

func ExampleExport() {
	m, err := mlp.NewModel(mlp.Weights{Task: data.Regress, InputScale: 0.5, Layers: []mlp.Layer{
		{Weights: [][]float32{{4}, {6}}, Biases: []float32{1}},
	}})
	if err == nil {
		_, err = exchange.Export(os.Stdout, exchange.JSON, m)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// {
	//   "task": "regress",
	//   "loss": "squared",
	//   "W1": [
	//     [2],
	//     [3]
	//   ],
	//   "b1": [1]
	// }
}

func TestLayersNamedByWordsGoInTheOrderOfTheirShapes(t *testing.T) {
	for layers, want := range map[string]string{ // a name, the inputs and the outputs
		"hidden 6 6, input 4 6, output 6 3":                          `"input", "hidden", "output"`,
		"a 5 2, b 7 5, c 3 7":                                        `"c", "b", "a"`,
		"top 6 3, mid2 6 6, mid10 6 6, stem 4 6":                     `"stem", "mid2", "mid10", "top"`,
		"decoder.0 2 8, decoder.2 8 9, encoder.0 9 8, encoder.2 8 2": `"encoder.0", "encoder.2", "decoder.0", "decoder.2"`,
		"fc_in 6 6, fc 6 6, fc_out 6 1":                              `"fc_in", "fc", "fc_out"`,
		"stem 4 6, left 6 6, right 6 6":                              "shapes allow both",
		"stem 4 6, top 5 3":                                          "no layer may be missing",
	} {
		var tensors []safetensors.Tensor
		for layer := range strings.SplitSeq(layers, ", ") {
			var name string
			var in, out int
			must(fmt.Sscan(layer, &name, &in, &out))
			tensors = append(tensors, safetensors.Tensor{Name: name + ".weight", Shape: []int{out, in}, Values: make([]float32, in*out)})
		}
		file := must(safetensors.Encode(tensors, nil))
		_, notices, err := exchange.Import(bytes.NewReader(file), exchange.Safetensors, exchange.Options{Activation: mlp.ReLU})
		if told := strings.ReplaceAll(fmt.Sprint(notices, err), `" and "`, `", "`); !strings.Contains(told, want) || (err == nil) != (want[0] == '"') {
			t.Errorf("%s: got %s, want %s", layers, told, want)
		}
	}
}

func TestANetworkWithNamedLayersIsRead(t *testing.T) {
	layers := must(importFile(testfiles.Path(t, "cases/named.safetensors"), exchange.Options{Activation: mlp.ReLU})).Layers()
	if len(layers) != 3 || len(layers[0].Weights) != 4 || len(layers[1].Biases) != 6 || len(layers[2].Biases) != 3 {
		t.Errorf("the layers are %v, want 4-6-6-3", layers)
	}
}
