package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/exchange"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/modelfile"
	"github.com/mlp/mlp/internal/plaintext"
)

// inspectWeights shows a safetensors or ONNX file that another program wrote.
func (a *app) inspectWeights(name string) error {
	format, err := exchange.FormatOf(name)
	if err != nil {
		if _, damage := a.loadModel(name); damage != nil && !errors.Is(damage, modelfile.ErrNotModel) {
			return damage
		}
		return err
	}
	file, err := a.readFile(name)
	if err != nil {
		return err
	}
	model, _, err := exchange.Import(bytes.NewReader(file), format, exchange.Options{})
	activation := "not stored; import needs --activation"
	if err == nil {
		activation = string(model.Layers()[0].Activation)
	} else { // the shapes do not depend on it
		model, _, err = exchange.Import(bytes.NewReader(file), format, exchange.Options{Activation: mlp.Identity})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	units, parameters := widths(model)
	if a.json {
		return a.printJSON(object{"kind": "weights", "format": format, "widths": units, "parameters": parameters})
	}
	a.printf("%s: weights, which mlp import makes a model of\n\n", plaintext.Terminal(name))
	a.printTable([][]string{{"network", joinInts(units, "-") + ", " + plaintext.Counted(parameters, "parameter")}, {"activation", activation}})
	return nil
}

func (a *app) inspectModel(r *bufio.Reader, name string) error {
	model, err := readModel(r, name)
	if err != nil {
		return err
	}
	parts, err := modelfile.Of(model)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(modelObject(model, parts))
	}
	a.printf("%s: an mlp model\n\n", plaintext.Terminal(name))
	a.printTable(modelFacts(model, parts))
	if columns := parts.Inputs.Columns; parts.Inputs.Named || !parts.Inputs.IsNumeric() {
		rows := [][]string{nil, {"column", "type", "inputs", "in training"}}
		for i := range columns {
			rows = append(rows, []string{columns[i].Name, string(columns[i].Format.Kind), strconv.Itoa(columns[i].Width()), trainingValues(&columns[i])})
		}
		a.printTable(rows)
	}
	return nil
}

func modelFacts(model *mlp.Model, parts *modelfile.Model) [][]string {
	facts := [][]string{{"task", strings.TrimSpace(string(model.Task()) + " " + someOf(model.Targets()))}}
	if classes := model.Classes(); len(classes) > 0 {
		facts = append(facts, []string{"classes", someOf(classes)})
	}
	switch {
	case parts.Threshold > 0 && model.Task() == data.Classify:
		facts = append(facts, []string{"threshold", fmt.Sprintf("%.6g, for %q", parts.PositiveThreshold(), model.Positive())})
	case parts.Threshold > 0:
		facts = append(facts, []string{"threshold", fmt.Sprintf("%.6g", parts.Threshold)})
	case parts.FirstIsPositive:
		facts = append(facts, []string{"positive", strconv.Quote(model.Positive())})
	}
	reads := plaintext.Counted(len(model.Columns()), "column") + ", matched by position"
	if parts.Inputs.Named {
		reads = plaintext.Counted(len(model.Columns()), "column") + ", matched by name"
	}
	if image, ok := model.Image(); ok {
		reads += fmt.Sprintf(": images of %d×%d", image.Height, image.Width)
	}
	facts = append(facts, []string{"reads", reads}, []string{"network", describeNetwork(model)}, []string{"loss", string(model.Loss())})
	h := model.History()
	if h.Stop == "" {
		return append(facts, []string{"training", "none: the weights were imported, or set by hand"})
	}
	return append(facts,
		[]string{"training", fmt.Sprintf("%s on %s, validated on %s; stopped by: %s; kept epoch %d, with loss %.6g",
			plaintext.Counted(len(h.Loss), "epoch"), plaintext.Counted(h.TrainRows, "row"), plaintext.Thousands(h.ValidRows), h.Stop, h.Kept, h.Objective)},
		[]string{"settings", shellWords(append(flagsFor(model.Config(), mlp.Config{}), "--seed", fmt.Sprint(model.Config().Seed)))})
}

func trainingValues(c *encode.Column) string {
	switch {
	case c.Format.Kind == data.KindCategory && c.Pooled:
		return someOf(c.Categories) + "; the rest pooled"
	case c.Format.Kind == data.KindCategory:
		return someOf(c.Categories)
	case c.Format.Kind == data.KindDate:
		return date(c.Min) + " to " + date(c.Max)
	}
	return fmt.Sprintf("%.6g to %.6g", c.Min, c.Max)
}

func modelObject(model *mlp.Model, parts *modelfile.Model) object {
	units, parameters := widths(model)
	var columns []object
	for _, c := range parts.Inputs.Columns {
		column := object{"name": c.Name, "type": c.Format.Kind, "min": c.Min, "max": c.Max}
		if c.Format.Kind == data.KindCategory {
			column = object{"name": c.Name, "type": c.Format.Kind, "categories": c.Categories}
		}
		columns = append(columns, column)
	}
	o := object{
		"kind": "model", "task": model.Task(), "targets": model.Targets(), "classes": model.Classes(), "loss": model.Loss(),
		"columns": columns, "widths": units, "layers": parts.Layers, "parameters": parameters, "members": len(parts.Members),
	}
	if parts.Threshold > 0 {
		o["threshold"] = parts.PositiveThreshold()
	}
	if model.Positive() != "" {
		o["positive"] = model.Positive()
	}
	if model.History().Stop != "" {
		o["config"], o["history"] = model.Config(), model.History()
	}
	return o
}

// shellWords joins arguments so that a POSIX shell reads them back.
func shellWords(args []string) string {
	plain, words := regexp.MustCompile(`^[\w.,:=/+@%-]+$`), make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; !plain.MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func date(seconds float64) string { return time.Unix(int64(seconds), 0).UTC().Format(time.DateOnly) }
