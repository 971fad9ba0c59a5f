package exchange

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/safetensors"
)

// readSequential reads a PyTorch state_dict of Linear layers, stored as safetensors.
func readSequential(file []byte) (*network, error) {
	if model.Is(file) {
		return nil, errors.New("this is an mlp model already; use it as it is")
	}
	f, err := safetensors.Parse(file)
	if err != nil {
		return nil, fmt.Errorf("this is not a whole safetensors file: %w; save it with safetensors.torch.save_file, or copy it again", err)
	}
	n := &network{}
	if text, ok := f.Metadata[factsName]; ok {
		if err := n.facts.decodeStored([]byte(text)); err != nil {
			return nil, err
		}
	}
	modules, err := readModules(f)
	if err == nil {
		modules, err = n.order(modules)
	}
	if err != nil {
		return nil, err
	}
	chain := make([]link, len(modules))
	for i, m := range modules {
		chain[i] = m.link
	}
	if n.layers, err = torchLayout.layers(chain); err != nil {
		return nil, fmt.Errorf("%w; layers are taken in the order of their names, %s", err, namesOf(modules))
	}
	return n, nil
}

func readModules(f *safetensors.File) ([]module, error) {
	names, err := linearModules(f)
	if err != nil {
		return nil, err
	}
	modules := make([]module, len(names))
	for i, name := range names {
		m := &modules[i]
		m.name, m.words = name, wordsOf(name)
		if m.weights, err = readTensor(f, name+"weight"); err != nil {
			return nil, err
		}
		if _, ok := f.Shape(name + "bias"); ok {
			if m.biases, err = readTensor(f, name+"bias"); err != nil {
				return nil, err
			}
		}
	}
	return modules, nil
}

// linearModules returns, in order, the prefixes such as "0." that have a matrix
// called weight. Any tensor but those and their biases is an error.
func linearModules(f *safetensors.File) ([]string, error) {
	modules := map[string]string{} // and the key that each sorts by
	var others []string
	for _, name := range f.Names() {
		cut := strings.LastIndexByte(name, '.') + 1
		module, role := name[:cut], name[cut:]
		if shape, _ := f.Shape(module + "weight"); len(shape) == 2 && (role == "weight" || role == "bias") {
			modules[module] = naturalKey(module)
		} else {
			shape, _ := f.Shape(name)
			others = append(others, matrix{name: name, shape: shape}.String())
		}
	}
	switch {
	case len(others) > 0:
		return nil, fmt.Errorf("only the weight and bias of Linear layers can be used, but the file has %s; for batch normalisation, export the network to .onnx and import that", message.List(others))
	case len(modules) == 0:
		return nil, errors.New("the file holds no tensors; save the network's state_dict()")
	}
	return slices.SortedFunc(maps.Keys(modules), func(a, b string) int {
		return cmp.Or(cmp.Compare(modules[a], modules[b]), cmp.Compare(a, b))
	}), nil
}

var digits = regexp.MustCompile(`\d+`)

// naturalKey pads numbers, so that "2." sorts before "10.".
func naturalKey(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%020s", number) })
}

// wordsOf returns a module's name without its numbers and dots.
func wordsOf(name string) string {
	return strings.ReplaceAll(digits.ReplaceAllString(name, ""), ".", "")
}

func quote(modules []string) string {
	names := make([]string, len(modules))
	for i, module := range modules {
		names[i] = fmt.Sprintf("%.80q", strings.TrimSuffix(module, "."))
	}
	return message.List(names)
}

func readTensor(f *safetensors.File, name string) (matrix, error) {
	t, err := f.Tensor(name)
	if err != nil {
		return matrix{}, err
	}
	m := matrix{name, t.Shape, convert[float64](t.Values)}
	return m, m.checkValues()
}

// writeSequential numbers the layers 0, 2, 4, …, as in a torch.nn.Sequential that
// has an activation between each two.
func writeSequential(w io.Writer, n *network) error {
	var matrices []matrix
	for i, l := range n.layers {
		module := strconv.Itoa(2 * i)
		matrices = append(matrices, matrix{module + ".weight", []int{l.out, l.in}, transpose(l.weights, l.in, l.out)})
		if l.biases != nil {
			matrices = append(matrices, matrix{module + ".bias", []int{l.out}, l.biases})
		}
	}
	n.describe(matrices, torchLayout)
	tensors := make([]safetensors.Tensor, len(matrices))
	for i, m := range matrices {
		tensors[i] = safetensors.Tensor{Name: m.name, Shape: m.shape, Values: convert[float32](m.values)}
	}
	text, err := json.Marshal(n.facts)
	if err != nil {
		return err
	}
	file, err := safetensors.Encode(tensors, map[string]string{"format": "pt", factsName: string(text)})
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}
