// Package chain finds the chain of dense layers that an ONNX graph computes. It runs
// the nodes in order on symbolic values, each of which is a constant or records the
// steps that lead to it from the input.
package chain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// A Network takes x to (x − Centers)·Factors, then through Layers, then its Ending.
type Network struct {
	RowShape         []int
	Centers, Factors []float64
	Fills            []float64 // the x that stand for NaN; nil if the graph has none
	Layers           []engine.Layer
	Doubled          bool // whether some layer has two units for each of the graph's
	Params           []float32
	Ending
}

// An Ending is what follows the last layer. The zero Ending is nothing.
type Ending struct {
	Loss      engine.Loss // softmax or sigmoid, for the function that is applied
	Decides   bool        // whether a class or labels are chosen
	Threshold float64     // of a probability, if they are chosen by one
	Classes   []string
}

// A value is a constant, or else depends on the input.
type value struct {
	constant *wire.Tensor

	shape []int
	last  *step   // nil part-way through an activation
	views []view  // as a function of earlier values, element by element
	blame *node   // where last became nil
	tail  *Ending // set once no layer can follow

	missingIn *step // if the value says which of that step's outputs are NaN
}

// anyRows stands for a free number of rows, so that shapes can be worked out as usual.
// It is a prime above the limit on widths, so nothing else can be taken for it.
const anyRows = 1_000_003

// A tracer is one call of Read.
type tracer struct {
	opset  int
	rows   int // in the input; 1 also for a lone vector
	values map[string]*value
	budget float64 // numbers that may yet be allocated
}

// spend guards against a small file that uses one constant, or one claimed width, over and over.
func (t *tracer) spend(numbers float64) error {
	if t.budget -= numbers; t.budget < 0 {
		return errors.New("the graph asks for far more memory than its weights take")
	}
	return nil
}

// Read returns the network that a graph computes.
func Read(file *wire.Model) (*Network, error) {
	t := &tracer{opset: file.Opsets[""], values: map[string]*value{}, budget: 1 << 22}
	for _, c := range file.Initializers {
		t.values[c.Name] = t.admit(c)
	}
	input, err := t.start(file.Inputs)
	if err != nil {
		return nil, err
	}
	for i, source := range file.Nodes {
		if err := t.run(&node{Node: source, number: i + 1}); err != nil {
			return nil, err
		}
	}
	last, ending, err := t.finish(file.Outputs)
	if err != nil {
		return nil, err
	}
	n := &Network{RowShape: input.shape[min(1, len(input.shape)-1):], Ending: ending}
	return n, t.fold(n, last)
}

// admit returns a constant that the file holds, which earns its share of the budget.
func (t *tracer) admit(c *wire.Tensor) *value {
	t.budget += 32 * float64(c.Len())
	return &value{constant: c, shape: c.Shape}
}

// start binds the one input. Old files list their weights among the inputs too.
func (t *tracer) start(ports []wire.Port) (*value, error) {
	ports = slices.DeleteFunc(slices.Clone(ports), func(p wire.Port) bool { return t.values[p.Name] != nil })
	if len(ports) != 1 {
		return nil, fmt.Errorf("the graph has %d inputs; export the network alone, with one matrix of numbers as its input", len(ports))
	}
	p := ports[0]
	shape := slices.Clone(p.Shape)
	if t.rows = 1; len(shape) > 1 {
		if shape[0] == wire.Free {
			shape[0] = anyRows
		}
		t.rows = shape[0]
	}
	switch {
	case !p.Type.IsNumber():
		return nil, fmt.Errorf("the input %.80q holds %v; export the network alone, with one matrix of numbers as its input", p.Name, p.Type)
	case len(shape) == 0 || len(shape) > wire.MaxRank || slices.Contains(shape, wire.Free):
		return nil, fmt.Errorf("the input %.80q does not say how long a row is; export it with only the first axis free", p.Name)
	case product(shape)/float64(t.rows) > encode.MaxWidth:
		return nil, fmt.Errorf("the input %.80q has rows of %.0f numbers, more than the limit of 1,000,000", p.Name, product(shape)/float64(t.rows))
	}
	t.values[p.Name] = after(&step{width: int(product(shape) / float64(t.rows))}, shape)
	return t.values[p.Name], nil
}

func product(shape []int) float64 {
	size := 1.0
	for _, n := range shape {
		size *= float64(n)
	}
	return size
}

// An operator takes so many inputs and only the attributes listed, and heeds each of them.
type operator struct {
	least, most int
	attributes  string
	apply       func(*tracer, *node) (*value, error)
}

var operators = map[string]operator{
	"Constant":  {0, 0, "value value_float value_floats value_int value_ints", (*tracer).constant},
	"Identity":  {1, 1, "", (*tracer).identity},
	"Dropout":   {1, 3, "ratio seed", (*tracer).dropout},
	"Cast":      {1, 1, "to saturate", (*tracer).cast},
	"Transpose": {1, 1, "perm", (*tracer).transpose},

	"Shape":     {1, 1, "start end", (*tracer).shape},
	"Slice":     {3, 5, "", (*tracer).slice},
	"Gather":    {2, 2, "axis", (*tracer).gather},
	"Concat":    {1, wire.MaxRank, "axis", (*tracer).concat},
	"Reshape":   {2, 2, "allowzero", (*tracer).reshape},
	"Flatten":   {1, 1, "axis", (*tracer).flatten},
	"Squeeze":   {1, 2, "axes", (*tracer).squeeze},
	"Unsqueeze": {1, 2, "axes", (*tracer).unsqueeze},

	"Gemm":               {2, 3, "alpha beta transA transB", (*tracer).dense},
	"MatMul":             {2, 2, "", (*tracer).dense},
	"Add":                {2, 2, "", (*tracer).arithmetic},
	"Sub":                {2, 2, "", (*tracer).arithmetic},
	"Mul":                {2, 2, "", (*tracer).arithmetic},
	"Div":                {2, 2, "", (*tracer).arithmetic},
	"Neg":                {1, 1, "", (*tracer).negate},
	"BatchNormalization": {5, 5, "epsilon momentum spatial training_mode", (*tracer).batchNormalization},
	"ai.onnx.ml.Scaler":  {1, 1, "offset scale", (*tracer).scaler},

	"ai.onnx.ml.Imputer": {1, 1, "imputed_value_floats replaced_value_float", (*tracer).imputer},
	"IsNaN":              {1, 1, "", (*tracer).isNaN},
	"Where":              {3, 3, "", (*tracer).where},

	"Relu":      {1, 1, "", (*tracer).curve},
	"Sigmoid":   {1, 1, "", (*tracer).curve},
	"Tanh":      {1, 1, "", (*tracer).curve},
	"LeakyRelu": {1, 1, "alpha", (*tracer).leaky},
	"PRelu":     {2, 2, "", (*tracer).leaky},
	"Clip":      {1, 3, "min max", (*tracer).clip},
	"Elu":       {1, 1, "alpha", (*tracer).curve},
	"Selu":      {1, 1, "alpha gamma", (*tracer).curve},
	"Gelu":      {1, 1, "approximate", (*tracer).curve},
	"Swish":     {1, 1, "alpha", (*tracer).curve},
	"Mish":      {1, 1, "", (*tracer).curve},
	"Softplus":  {1, 1, "", (*tracer).curve},
	"Erf":       {1, 1, "", (*tracer).curve},

	"Softmax":                          {1, 1, "axis", (*tracer).softmax},
	"LogSoftmax":                       {1, 1, "axis", (*tracer).softmax},
	"ArgMax":                           {1, 1, "axis keepdims select_last_index", (*tracer).argMax},
	"ai.onnx.ml.Binarizer":             {1, 1, "threshold", (*tracer).binarizer},
	"ai.onnx.ml.ZipMap":                {1, 1, "classlabels_strings classlabels_int64s", (*tracer).zipMap},
	"ai.onnx.ml.ArrayFeatureExtractor": {2, 2, "", (*tracer).className},
}

// run gives a node's first output its value.
func (t *tracer) run(n *node) error {
	op, ok := operators[strings.TrimPrefix(n.Domain+"."+n.Op, ".")]
	if !ok {
		return n.refuse(errors.New("a chain of dense layers has no such operator"))
	}
	if len(n.Inputs) < op.least || len(n.Inputs) > op.most || len(n.Outputs) == 0 {
		return n.refuse(fmt.Errorf("it has %d inputs and %d outputs", len(n.Inputs), len(n.Outputs)))
	}
	for _, a := range n.Attributes {
		if !slices.Contains(strings.Fields(op.attributes), a.Name) {
			return n.refuse(fmt.Errorf("its attribute %.80q is not known", a.Name))
		}
	}
	n.operands = make([]*value, op.most)
	for i, name := range n.Inputs {
		if n.operands[i] = t.values[name]; n.operands[i] == nil && (name != "" || i < op.least) {
			return n.refuse(fmt.Errorf("nothing before it gives its input %.80q", name))
		}
	}
	v, err := op.apply(t, n)
	if err = cmp.Or(n.err, err); err == nil {
		err = t.spend(float64(len(v.views) * len(probes)))
	}
	if err != nil {
		return n.refuse(err)
	}
	t.values[n.Outputs[0]] = v
	return nil
}
