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
	"github.com/mlp/mlp/internal/describe"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
)

// inspectWeights shows a safetensors or ONNX file that another program wrote.
func (a *app) inspectWeights(name string) error {
	format, err := exchange.FormatOf(name)
	if err != nil {
		if _, damage := a.loadModel(name); damage != nil && !errors.Is(damage, model.ErrNotModel) {
			return damage
		}
		return err
	}
	file, err := a.readFile(name)
	if err != nil {
		return err
	}
	m, _, err := exchange.Import(bytes.NewReader(file), format, exchange.Options{})
	activation := "not stored; import needs --activation"
	if err == nil {
		activation = string(m.Layers()[0].Activation)
	} else { // the shapes do not depend on it
		m, _, err = exchange.Import(bytes.NewReader(file), format, exchange.Options{Activation: mlp.Identity})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	units, parameters := describe.Widths(m), model.Of(m).Network().Size()
	if a.json {
		return a.printJSON(object{"kind": "weights", "format": format, "widths": units, "parameters": parameters})
	}
	a.printf("%s: weights, which mlp import makes a model of\n\n", plaintext.Terminal(name))
	a.printTable([][]string{{"network", joinInts(units, "-") + ", " + plaintext.Counted(parameters, "parameter")}, {"activation", activation}})
	return nil
}

func (a *app) inspectModel(r *bufio.Reader, name string) error {
	m, err := readModel(r, name)
	if err != nil {
		return err
	}
	parts := model.Of(m)
	if a.json {
		return a.printJSON(modelObject(m, parts))
	}
	a.printf("%s: an mlp model\n\n", plaintext.Terminal(name))
	facts := describe.Facts(m)
	if c := m.Config(); parts.Training != nil {
		facts = append(facts, []string{"settings", shellWords(append(flagsFor(c, mlp.Config{}), "--seed", fmt.Sprint(c.Seed)))})
	}
	a.printTable(facts)
	if columns := parts.Inputs.Columns; len(columns) > 0 && (parts.Inputs.Named || !parts.Inputs.IsNumeric()) {
		rows := [][]string{nil, {"column", "type", "inputs", "in training"}}
		for i := range columns {
			rows = append(rows, []string{columns[i].Name, string(columns[i].Kind()), strconv.Itoa(columns[i].Width()), trainingValues(&columns[i])})
		}
		a.printTable(rows)
	}
	return nil
}

func trainingValues(c *encode.Column) string {
	switch {
	case c.Text != nil:
		return plaintext.Counted(len(c.Text.Terms), "term")
	case c.Nominal:
		return plaintext.Counted(c.Levels(), "id")
	case c.Format.Kind == data.KindCategory && c.Pooled:
		return message.QuoteList(c.Categories) + "; the rest pooled"
	case c.Format.Kind == data.KindCategory:
		return message.QuoteList(c.Categories)
	case c.Format.Kind == data.KindDate:
		return date(c.Min) + " to " + date(c.Max)
	}
	return fmt.Sprintf("%.6g to %.6g", c.Min, c.Max)
}

func modelObject(m *mlp.Model, parts *model.Model) object {
	units, parameters := describe.Widths(m), model.Of(m).Network().Size()
	var columns []object
	for _, c := range parts.Inputs.Columns {
		column := object{"name": c.Name, "type": c.Kind(), "min": c.Min, "max": c.Max}
		switch {
		case c.Text != nil:
			column = object{"name": c.Name, "type": c.Kind(), "terms": len(c.Text.Terms)}
		case c.Nominal:
			column = object{"name": c.Name, "type": c.Kind(), "categories": c.Embedding.Keys}
		case c.Format.Kind == data.KindCategory:
			column = object{"name": c.Name, "type": c.Kind(), "categories": c.Categories}
		}
		columns = append(columns, column)
	}
	o := object{
		"kind": "model", "task": m.Task(), "targets": m.Targets(), "classes": m.Classes(), "loss": m.Loss(),
		"named": parts.Inputs.Named, "set_columns": parts.Inputs.SetColumns,
		"columns": columns, "widths": units, "layers": parts.Layers, "parameters": parameters, "members": len(parts.Members),
	}
	if sparse := parts.Inputs.Sparse; sparse != nil {
		o["sparse"] = object{"width": sparse.Width, "used": len(sparse.Positions)}
	}
	if parts.Threshold > 0 {
		o["threshold"] = m.Threshold()
	}
	if m.Positive() != "" {
		o["positive"] = m.Positive()
	}
	if m.History().Stop != "" {
		o["config"], o["history"] = m.Config(), m.History()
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
