// Package exchange moves a network's weights between mlp and MATLAB, Octave, NumPy
// and PyTorch, and reads weights typed by hand. docs/exchange.md describes the files.
package exchange

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/onnx"
)

// A Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	MAT         Format = ".mat"
	NPZ         Format = ".npz"
	Safetensors Format = ".safetensors"
	JSON        Format = ".json"
	ONNX        Format = ".onnx" // a whole computation; see package onnx
)

// A codec converts between models and one format. Both functions return notices.
type codec struct {
	read  func(file []byte, o Options) (*mlp.Model, []string, error)
	write func(w io.Writer, m *mlp.Model) ([]string, error)
}

var codecs = map[Format]codec{
	MAT:         bareWeights(readMAT, writeMAT),
	NPZ:         bareWeights(readNPZ, writeNPZ),
	Safetensors: bareWeights(readSequential, writeSequential),
	JSON:        bareWeights(readJSON, writeJSON),
	ONNX:        {readONNX, onnx.Export},
}

func readONNX(file []byte, o Options) (*mlp.Model, []string, error) {
	return onnx.Import(bytes.NewReader(file), onnx.Options(o))
}

// FormatOf returns the format that a file's name ends in.
func FormatOf(name string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(name)))
	if _, err := format.codec(); err != nil {
		return "", fmt.Errorf("%q: %w", name, err)
	}
	return format, nil
}

func (f Format) codec() (codec, error) {
	c, ok := codecs[f]
	if !ok {
		return c, fmt.Errorf("%q is not a format for weights; the name must end in one of %v", f, slices.Sorted(maps.Keys(codecs)))
	}
	return c, nil
}

// Options say what a file of weights does not. Each overrides what the file does say.
type Options struct {
	// Activation is that of the hidden layers. It is sigmoid for Theta1, Theta2, …;
	// other files with a hidden layer must store it or be given it.
	Activation mlp.Activation
	// Classes name the outputs in order: 1 to K for Theta files, and otherwise 0 to
	// K−1. One output unit has two classes, 0 and 1.
	Classes []string
	// InputScale multiplies every input, as 1.0/255 does for pixels.
	InputScale float64
	Task       data.Task // Classify
	// Loss fixes what follows the last layer: sigmoid for Theta files, for one output
	// unit and for labels; softmax for other classes; squared, so nothing, for values.
	Loss mlp.Loss
}

// Import reads a file of weights as a model. The notices say what was assumed, and
// what else the file held.
func Import(r io.Reader, format Format, o Options) (m *mlp.Model, notices []string, err error) {
	c, err := format.codec()
	if err != nil {
		return nil, nil, err
	}
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, nil, err
	}
	return c.read(file, o)
}

// Export writes a model so that it takes raw columns and, imported again with no
// options, predicts the same. A model that the format cannot express is refused
// before anything is written. The notices say how the file is laid out.
func Export(w io.Writer, format Format, m *mlp.Model) (notices []string, err error) {
	c, err := format.codec()
	if err != nil {
		return nil, err
	}
	return c.write(w, m)
}

// bareWeights makes the codec of a format that holds matrices, but no computation.
func bareWeights(read func([]byte) (*network, error), write func(io.Writer, *network) error) codec {
	return codec{
		read: func(file []byte, o Options) (*mlp.Model, []string, error) {
			n, err := read(file)
			if err != nil {
				return nil, nil, err
			}
			m, err := n.model(o)
			if err != nil {
				return nil, nil, err
			}
			model.Of(m).Assumed = n.notices
			return m, message.Library.Lines(n.notices), nil
		},
		write: func(w io.Writer, m *mlp.Model) ([]string, error) {
			n, err := fold(m)
			if err != nil {
				return nil, err
			}
			err = write(w, n)
			return message.Library.Lines(n.notices), err
		},
	}
}
