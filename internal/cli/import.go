package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/exchange"
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import FILE -o MODEL", Args: arguments("FILE"),
		Short: "Make a model from weights trained elsewhere, or typed by hand",
		Long: `Make a model from the weights in a .mat, .npz, .safetensors, .onnx or .json file.

The matrices may be named in two ways:
  Theta1, Theta2, …  outputs × (inputs+1), the bias in the first column; sigmoid; classes 1…K
  W1, b1, W2, b2, …  inputs × outputs, biases optional; classes 0…K−1
A .safetensors file holds PyTorch's linear layers. One output unit means the classes 0 and 1.
The model takes a file's columns by position.

An AND gate, typed by hand, is a file that holds {"Theta1": [[-30, 20, 20]]}.`,
		Example: `mlp import ex3weights.mat -o course.mlp
mlp import mnist.safetensors --activation relu --input-scale 1/255 -o mnist.mlp
mlp import and.json -o and.mlp && mlp predict and.mlp example:and --keep-all --proba`,
	}
	var o exchange.Options
	var format string
	name, flags := defaultModel, cmd.Flags()
	flags.VarP(path(&name), "output", "o", "write the model to `MODEL` (default: "+defaultModel+")")
	flags.Var(choiceOf(&o.Activation, engine.Activations), "activation", "the hidden units' `FUNCTION`, if the file does not store it: "+listed(engine.Activations))
	flags.Var(commaList(&o.Classes), "classes", "the `NAMES` of the outputs in order, as in cat,dog,bird")
	flags.Var(fraction(&o.InputScale), "input-scale", "multiply every input by `F`, such as 1/255 for pixels")
	flags.Var(choice(&o.Task, data.Classify, data.Regress, data.Multilabel), "task", "`TASK`: classify, regress or multilabel (default: classify)")
	flags.Var(choiceOf(&o.Loss, engine.AllLosses), "loss", "the `LOSS`, which fixes what follows the last layer: "+listed(engine.AllLosses))
	flags.Var(word(&format), "format", "the `EXTENSION` to read FILE as, if its name does not end in it")
	relabel := addRelabelFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		kind, err := weightsFormat(args[0], format)
		if err != nil {
			return err
		}
		out, err := a.newModelOutput(name, args[0])
		if err != nil {
			return err
		}
		m, err := a.importFile(args[0], kind, o)
		if err != nil {
			return err
		}
		if m, err = relabel.model(m); err != nil {
			return err
		}
		if len(relabel) > 0 {
			a.notice("the model now has the new names; to measure it on data that has the old ones, give eval or plot the same --relabel")
		}
		if err := out.write(m.Save); err != nil {
			return err
		}
		units, parameters := describe.Widths(m), model.Of(m).Network().Size()
		return a.wrote(out, describe.Network(m), object{"task": m.Task(), "classes": m.Classes(), "widths": units, "parameters": parameters})
	}
	return cmd
}

// wrote reports a file that is a command's whole result.
func (a *app) wrote(out *output, what string, facts object) error {
	if facts["output"] = out.name; a.json {
		return a.printJSON(facts)
	}
	if !out.isStdout {
		a.printf("Wrote %s: %s.\n", plaintext.Terminal(out.name), what)
	}
	return nil
}

// weightsFormat tells the format from --format, or else from the file's name.
func weightsFormat(name, flag string) (exchange.Format, error) {
	if flag != "" {
		name = "." + strings.TrimPrefix(flag, ".")
	}
	format, err := exchange.FormatOf(name)
	if err != nil {
		return "", usagef("%w; --format gives it for a file of another name", err)
	}
	return format, nil
}

func (a *app) importFile(name string, format exchange.Format, o exchange.Options) (*mlp.Model, error) {
	file, err := a.readFile(name)
	if err != nil {
		return nil, err
	}
	return a.importWeights(name, file, format, o)
}

func (a *app) readFile(name string) ([]byte, error) {
	f, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	file, err := io.ReadAll(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return file, nil
}

func (a *app) importWeights(name string, file []byte, format exchange.Format, o exchange.Options) (*mlp.Model, error) {
	m, _, err := exchange.Import(bytes.NewReader(file), format, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	a.notify(model.Of(m).Assumed...)
	return m, nil
}

// startingModel reads --init: a model, or bare weights. Those take the preset's
// activation if neither they nor --activation name one.
func (t *trainFlags) startingModel(task data.Task, presets mlp.Activation) (*mlp.Model, error) {
	file, err := t.app.readFile(t.start)
	if err != nil {
		return nil, err
	}
	format, err := exchange.FormatOf(t.start)
	if err != nil || model.Is(file) {
		return readModel(bufio.NewReader(bytes.NewReader(file)), t.start)
	}
	o := exchange.Options{Task: task, Activation: t.values.Activation}
	m, err := t.app.importWeights(t.start, file, format, o)
	if err != nil && o.Activation == "" && t.preset != "auto" { // whose choice says nothing about these weights
		o.Activation = cmp.Or(presets, mlp.ReLU)
		return t.app.importWeights(t.start, file, format, o)
	}
	return m, err
}

// fraction takes 0.5 or 1/255.
func fraction(value *float64) parser {
	return func(text string) error {
		above, below, _ := strings.Cut(text+"/1", "/")
		a, errAbove := strconv.ParseFloat(above, 64)
		b, errBelow := strconv.ParseFloat(strings.TrimSuffix(below, "/1"), 64)
		if *value = a / b; errAbove != nil || errBelow != nil || *value == 0 || !isFinite(*value) {
			return errors.New("it must be a number other than 0, or a fraction such as 1/255")
		}
		return nil
	}
}
