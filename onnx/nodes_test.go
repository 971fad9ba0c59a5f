package onnx_test

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/onnx"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// sketch builds a graph over rows x of two numbers from text such as
// "y = Gemm x W b alpha=2.0; z = Relu y". Its output is the last value.
func sketch(text string) *wire.Model {
	m := &wire.Model{IRVersion: 7, Opsets: map[string]int{"": 13}, Inputs: []wire.Port{{Name: "x", Type: wire.Float, Shape: []int{wire.Free, 2}}}}
	for name, t := range map[string]*wire.Tensor{
		"W":      wire.Numbers(wire.Float, []int{1, 2, 3, 4}, 2, 2),
		"V":      wire.Numbers(wire.Float, []int{1, -1}, 2, 1),
		"H":      {Type: wire.Float16, Shape: []int{2, 2}, Raw: []byte{0, 0x3c, 0, 0xc0, 0, 0x38, 0, 0}}, // 1, −2, ½, 0
		"b":      wire.Numbers(wire.Float, []int{10, -20}, 2),
		"mask":   wire.Numbers(wire.Float, []int{0, 1}, 2),
		"three":  wire.Numbers(wire.Float, []int{3}),
		"nan":    wire.Numbers(wire.Float, []float64{math.NaN()}),
		"yes":    wire.Numbers(wire.Int64, []int{1}),
		"oneRow": wire.Numbers(wire.Int64, []int{1, -1}, 2),
	} {
		t.Name, m.Initializers = name, append(m.Initializers, t)
	}
	for line := range strings.SplitSeq(text, ";") {
		words := strings.Fields(line)
		n := &wire.Node{Op: words[2], Outputs: words[:1]}
		for _, word := range words[3:] {
			name, setting, isAttribute := strings.Cut(word, "=")
			a := wire.Attribute{Name: name, Value: setting}
			if whole, err := strconv.ParseInt(setting, 10, 64); err == nil {
				a.Value = whole
			} else if float, err := strconv.ParseFloat(setting, 32); err == nil {
				a.Value = float32(float)
			}
			if isAttribute {
				n.Attributes = append(n.Attributes, a)
			} else {
				n.Inputs = append(n.Inputs, word)
			}
		}
		m.Nodes, m.Outputs = append(m.Nodes, n), []wire.Port{{Name: words[0]}}
	}
	return m
}

func TestNodesComputeWhatTheSpecificationSays(t *testing.T) {
	// At x = (1, −1), x·W is (−2, −2) and x·Wᵀ is (−1, −1).
	for text, want := range map[string][]float64{
		"y = Gemm x W b alpha=2.0 beta=0.5":                                      {1, -14},
		"y = Gemm x W three transB=1":                                            {2, 2},
		"T = Transpose W; y = MatMul x T":                                        {-1, -1},
		"F = Cast H to=1; y = MatMul x F":                                        {0.5, -2},
		"s = Sub b x; y = MatMul s W":                                            {-48, -58},
		"s = Mul x mask; a = Add s b; y = MatMul a W":                            {-53, -64},
		"r = Relu x; y = MatMul r W":                                             {1, 2},
		"y = Gemm x W b; r = Relu y; s = Mul r three; z = Sub s b":               {14, 20},
		"y = Gemm x W b; r = Relu y; z = Tanh r":                                 {math.Tanh(8), 0},
		"y = Gemm x V three; s = Sigmoid y; z = Mul s y":                         {5 / (1 + math.Exp(-5))},
		"y = MatMul x W; d = Dropout y ratio=0.5; z = Swish d alpha=1.0":         {-2 / (1 + math.Exp(2)), -2 / (1 + math.Exp(2))},
		"y = Gemm x W b; z = LeakyRelu y alpha=0.2":                              {8, -4.4},
		"y = Gemm x W b; r = LeakyRelu y alpha=0.2; s = Add r b; z = MatMul s W": {-55.2, -61.6},
		"y = MatMul x W; r = PRelu y b; s = Mul r three; z = PRelu s mask":       {0, 120},
		"r = LeakyRelu x alpha=0.5; z = MatMul r V":                              {1.5},
		"y = Gemm x W b; r = Clip y min=-1.0 max=6.0; z = MatMul r W":            {3, 8},
		"y = MatMul x V; z = Clip y min=-1.0 max=6.0":                            {2},
		"y = MatMul x V; z = Squeeze y yes":                                      {2},
		"y = MatMul x W; z = BatchNormalization y b b mask mask epsilon=3.0 ":    {10 - 20/math.Sqrt(3), 10},
	} {
		m := load(t, sketch(text).Bytes(), onnx.Options{Task: data.Regress})
		wantClose(t, text, predict(t, m, []float32{1, -1}), want, 1e-5)
	}
}

func TestAGraphFillsMissingInputsAtItsOwnScale(t *testing.T) {
	// (NaN, −1) is scaled to (NaN, −3), and filled to (10, −3).
	m := load(t, sketch("s = Mul x three; m = IsNaN s; f = Where m b s; y = MatMul f W").Bytes(), onnx.Options{Task: data.Regress})
	wantClose(t, "outputs", predict(t, m, []float32{float32(math.NaN()), -1}), []float64{1, 8}, 1e-5)
}

func TestTheActivationOfDoubledUnitsCannotBeReplaced(t *testing.T) {
	graph := sketch("y = MatMul x W; r = LeakyRelu y alpha=0.2; z = MatMul r W").Bytes()
	wantRefusal(t, graph, onnx.Options{Activation: "tanh"}, "two ReLU units")
}

func TestTheFirstUnsupportedNodeIsNamed(t *testing.T) {
	for text, want := range map[string][]string{
		"c = Conv y W; z = MaxPool c":                        {`node 2, "Conv" named "c"`},
		"z = Elu y alpha=0.2; u = MatMul z W":                {`node 2, "Elu"`, "alpha 0.2"},
		"z = Clip y three":                                   {`"Clip"`, "bounds"},
		"m = IsNaN y; z = Where m b y":                       {"NaN after its first layer"},
		"m = IsNaN x; z = Where m b y":                       {`"Where"`},
		"z = IsNaN y":                                        {`"IsNaN"`},
		"z = Elu y alpha=0.5":                                {`"Elu"`, "alpha 0.5"},
		"z = Selu y gamma=1.0":                               {`"Selu"`, "gamma 1"},
		"z = Swish y alpha=1.702":                            {`"Swish"`, "alpha 1.702"},
		"z = Gelu y approximate=tanh":                        {`"Gelu"`, `"tanh"`},
		"s = Softplus y; t = Tanh s; z = MatMul t W":         {`node 2, "Softplus"`},
		"m = Mul y three; s = Sigmoid m; z = Mul y s":        {`node 4, "Mul"`},
		"z = Relu y limit=6":                                 {`"Relu"`, `"limit"`},
		"z = Elu y alpha=2":                                  {`"alpha" has the wrong type`},
		"z = Gemm y W transA=1":                              {`node 2, "Gemm"`},
		"z = MatMul W y":                                     {`node 2, "MatMul"`},
		"v = MatMul y V; z = MatMul v W":                     {"take 2 inputs", "[1]"},
		"z = Add y x":                                        {`"Add"`, "residual"},
		"z = Add y V":                                        {"shape [2 1] does not fit"},
		"z = Div y yes":                                      {"int64"},
		"z = Div three y":                                    {`"Div"`},
		"z = Cast y to=7":                                    {`"Cast"`, "int64"},
		"z = Softmax y axis=0":                               {`"Softmax"`, "axis"},
		"z = ArgMax y":                                       {`"ArgMax"`, "axis"},
		"z = ArgMax y axis=1 select_last_index=1":            {"select_last_index"},
		"p = Softmax y; z = MatMul p W":                      {`node 3, "MatMul"`},
		"z = Reshape y oneRow":                               {"mixes the rows"},
		"z = Dropout y three yes":                            {"training mode"},
		"z = BatchNormalization y b b b b training_mode=1":   {"training mode"},
		"s = Sigmoid y; c = Sub three s; z = Concat c s":     {`"Concat"`},
		"z = Relu later":                                     {`"later"`},
		"z = Mul y nan":                                      {"NaN", "diverged"},
		"z = Relu x":                                         {"no dense layer"},
		strings.Repeat("y = MatMul y W;", 300) + "z = Neg y": {"256 layers"},
	} {
		wantRefusal(t, sketch("y = MatMul x W;"+text).Bytes(), onnx.Options{}, want...)
	}
}

func TestOutputsMustBeOnePrediction(t *testing.T) {
	m := sketch("y = MatMul x W; z = MatMul y W; p = Softmax z")
	m.Outputs = append(m.Outputs, wire.Port{Name: "z"})
	load(t, m.Bytes(), onnx.Options{})
	m.Outputs = append(m.Outputs, wire.Port{Name: "y"})
	wantRefusal(t, m.Bytes(), onnx.Options{}, `"y" is not the same prediction as "p"`)
}

func TestTheTaskFollowsFromHowTheGraphEnds(t *testing.T) {
	for text, want := range map[string]string{
		"y = MatMul x W":                "classes 0 to 1",
		"y = MatMul x V":                "taken as values",
		"y = MatMul x W; z = Tanh y":    "taken as values",
		"y = MatMul x V; z = Sigmoid y": "between the classes 0 and 1",
	} {
		m, notices, err := onnx.Import(bytes.NewReader(sketch(text).Bytes()), onnx.Options{})
		if err != nil || !strings.Contains(strings.Join(notices, "\n"), want) || (m.Task() == data.Regress) != (want == "taken as values") {
			t.Errorf("%s: %v, with the notices %q; want %q", text, err, notices, want)
		}
	}
	if m := load(t, sketch("y = MatMul x V").Bytes(), onnx.Options{Classes: []string{"no", "yes"}}); m.Task() != data.Classify {
		t.Errorf("with classes, the task is %s", m.Task())
	}
}

func TestClaimedSizesAreCheckedBeforeAllocating(t *testing.T) {
	m := sketch("y = MatMul x huge")
	m.Initializers = append(m.Initializers, &wire.Tensor{Name: "huge", Type: wire.Float, Shape: []int{1e6, 1e6}, Raw: make([]byte, 8)})
	wantRefusal(t, m.Bytes(), onnx.Options{}, `"huge" claims 1000000000000 values, but holds 2`)

	m = sketch("y = MatMul x W")
	m.Inputs[0].Shape = []int{wire.Free, 1e6, 1e6}
	wantRefusal(t, m.Bytes(), onnx.Options{}, "limit of 1,000,000")
	m.Inputs[0].Shape = []int{wire.Free, wire.Free}
	wantRefusal(t, m.Bytes(), onnx.Options{}, "how long a row is")

	// An activation on the input needs a square layer before it.
	m = sketch("r = Relu x; y = MatMul r tall")
	m.Inputs[0].Shape[1] = 1e5
	m.Initializers = append(m.Initializers, &wire.Tensor{Name: "tall", Type: wire.Float, Shape: []int{1e5, 1}, Raw: make([]byte, 4e5)})
	wantRefusal(t, m.Bytes(), onnx.Options{}, "far more memory")
}

func TestExternalDataIsNamed(t *testing.T) {
	field := func(number protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
	}
	location := field(13, field(1, []byte("location")), field(2, []byte("net.onnx.data")))
	graph := field(7, field(5, field(8, []byte("fc.weight")), location))
	wantRefusal(t, append(sketch("y = MatMul x fc.weight").Bytes(), graph...), onnx.Options{}, `"fc.weight"`, `"net.onnx.data"`, "external_data=False")
}
