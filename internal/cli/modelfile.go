package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/safetensors"
)

// startBytes is enough of a file to tell whether it is a model.
const startBytes = 64

const examplePrefix = "example:"

// open opens a path, or standard input for "-".
func (a *app) open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(a.stdin), nil
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; check the path", name, fs.ErrNotExist)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return f, nil
}

func (a *app) loadModel(name string) (*mlp.Model, error) {
	if strings.HasPrefix(name, examplePrefix) {
		return nil, usagef("%s is data, but the model comes first, as in: mlp predict MODEL DATA", name)
	}
	f, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	r := bufio.NewReader(f)
	if info := statOf(f); isRegular(info) {
		const copies = 4 // the file, twice while it is read; the weights; and the predictor's
		if short := limit.Room("the model", copies*float64(info.Size())); short != nil && isModel(r) {
			return nil, short.In(name)
		}
	}
	return readModel(r, name)
}

func isModel(r *bufio.Reader) bool {
	start, _ := r.Peek(startBytes) // readModel reports a failure
	return safetensors.Is(start)
}

func readModel(r *bufio.Reader, name string) (*mlp.Model, error) {
	// A data file in the model's place may be huge: it is refused without being read.
	start, err := r.Peek(startBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	if strings.HasPrefix(string(start), "\x1f\x8b") && !safetensors.Is(start) {
		return nil, fmt.Errorf("%s: this is gzipped; if it is a model, unpack it with gunzip; if it is the data, give the model first", name)
	}
	if !safetensors.Is(start) {
		return nil, fmt.Errorf("%s: %w; if it is the data, give the model first", name, model.ErrNotModel)
	}
	m, err := mlp.Load(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return m, nil
}

// loadModelFor loads the model of a command that also reads the other inputs.
func (a *app) loadModelFor(name string, others ...string) (*mlp.Model, error) {
	if err := oneStdin(append(others, name)...); err != nil {
		return nil, err
	}
	return a.loadModel(name)
}
