// Package onnx writes a model, with all that leads from raw columns to a label, as an
// ONNX file, and reads chains of dense layers that other programs wrote. docs/onnx.md
// describes the graphs.
package onnx

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/onnx/internal/wire"
)

// Export writes a graph that takes any number of raw rows and predicts as the model
// does. A model that cannot be expressed is refused before anything is written. The
// notices name the graph's inputs and outputs.
func Export(w io.Writer, m *mlp.Model) (notices []string, err error) {
	parts, err := exported(m)
	if err != nil {
		return nil, err
	}
	g := newGraph(parts)
	inputs, err := g.encode(parts.Inputs)
	if err != nil {
		return nil, err
	}
	g.answer(parts, g.addTrend(g.ensemble(parts, inputs), inputs, parts.Inputs))
	if err := describe(&g.Model, parts); err != nil {
		return nil, err
	}
	file := g.Bytes()
	if len(file) >= math.MaxInt32 {
		return nil, fmt.Errorf("the graph takes %d bytes, and ONNX holds at most 2 GiB; train a smaller network", len(file))
	}
	if _, err := w.Write(file); err != nil {
		return nil, err
	}
	return g.notices(), nil
}

// exported returns the model that the graph computes. One of sparse rows takes them dense, as one matrix.
func exported(m *mlp.Model) (*model.Model, error) {
	dense, err := model.Dense(m)
	if err != nil || dense == m {
		return model.Of(m), cmp.Or(err, model.Of(m).Err())
	}
	parts := model.Of(dense).Clone()
	parts.Inputs.Named = false
	return parts, nil
}

// Options say what a graph does not. Each overrides what the graph does say.
type Options struct {
	Activation mlp.Activation // of every hidden layer
	// Classes name the outputs in order; by default they are the graph's, or else 0 to
	// K−1. One output unit has two classes.
	Classes    []string
	InputScale float64 // multiplies every input before the graph sees it
	// Task follows by default from how the graph ends; see docs/onnx.md.
	Task data.Task
	Loss mlp.Loss // fixes the function after the last layer
}

// Import reads a chain of dense layers, or any file that [Export] wrote. An error
// names the first node that is not supported; the notices say what was assumed.
func Import(r io.Reader, o Options) (m *mlp.Model, notices []string, err error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, nil, err
	}
	source, err := wire.Parse(file)
	if err != nil {
		return nil, nil, err
	}
	var parts *model.Model
	if isUnchangedExport(source) {
		parts, err = restore(source)
	} else if parts, err = convert(source, o); err != nil && source.Metadata[descriptionKey] != "" {
		err = fmt.Errorf("the graph was changed after mlp wrote it, so import the original if you have it: %w", err)
	}
	if err == nil {
		m, err = o.apply(parts)
	}
	if err != nil {
		return nil, nil, err
	}
	return m, message.Library.Lines(parts.Assumed), nil
}
