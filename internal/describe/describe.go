// Package describe says what a model is, in the same words for the command and the report.
package describe

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/train"
)

// Widths returns the number of inputs, then the units of each layer.
func Widths(m *mlp.Model) []int {
	layers := model.Of(m).Layers
	widths := []int{layers[0].In}
	for _, layer := range layers {
		widths = append(widths, layer.Out)
	}
	return widths
}

// Network gives "400-25-10, sigmoid, 10,285 parameters".
func Network(m *mlp.Model) string {
	parts := model.Of(m)
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(Widths(m)), "[]"), " ", "-")
	if len(parts.Layers) > 1 {
		text += ", " + string(parts.Layers[0].Activation)
	}
	text += ", " + plaintext.Counted(parts.Network().Size(), "parameter")
	if members := len(parts.Members); members > 1 {
		text += fmt.Sprintf(" in each of %d networks", members)
	}
	return text
}

// KeptWeights says which epoch's weights a model has.
func KeptWeights(m *mlp.Model) string {
	h, members := m.History(), len(model.Of(m).Members)
	joined := len(h.Loss) - len(h.ValidLoss) // the epochs on all rows
	switch {
	case h.ValidEpoch == 0:
		return "Kept the weights of the last epoch."
	case h.Stop == mlp.StopFed && h.Kept == h.ValidEpoch:
		return "Kept the weights that had the least validation loss, of all the batches fed."
	case h.Stop == mlp.StopFed:
		return "Kept the weights after the last batch fed."
	case h.Kept == h.ValidEpoch:
		return fmt.Sprintf("Kept the weights of epoch %d, which had the least validation loss.", h.Kept)
	case m.Config().Ensemble == 0 && members > train.Scouts:
		return fmt.Sprintf("Epoch %d did best on the held-out rows. The model is its %d networks, and %d more that trained as long on all rows.",
			h.ValidEpoch, train.Scouts, members-train.Scouts)
	}
	return fmt.Sprintf("Epoch %d did best on the held-out rows. The model is that one, trained on all rows for the last %s.",
		h.ValidEpoch, plaintext.Counted(joined, "epoch"))
}

// Facts returns rows of a name and a value.
func Facts(m *mlp.Model) [][]string {
	parts := model.Of(m)
	facts := [][]string{{"task", strings.TrimSpace(string(m.Task()) + " " + message.QuoteList(m.Targets()))}}
	if classes := m.Classes(); len(classes) > 0 {
		facts = append(facts, []string{"classes", message.QuoteList(classes)})
	}
	switch {
	case parts.Threshold > 0 && m.Task() == data.Classify:
		facts = append(facts, []string{"threshold", fmt.Sprintf("%.6g, for %q", m.Threshold(), m.Positive())})
	case parts.Threshold > 0:
		facts = append(facts, []string{"threshold", fmt.Sprintf("%.6g", m.Threshold())})
	case parts.FirstIsPositive:
		facts = append(facts, []string{"positive", strconv.Quote(m.Positive())})
	}
	matched := ", matched by position"
	if parts.Inputs.Named {
		matched = ", matched by name"
	}
	reads := plaintext.Counted(parts.ColumnCount(), "column") + matched
	if used := parts.Inputs.SparseWidth(); used > 0 {
		reads += ": sparse rows, with weights for the " + plaintext.Thousands(used) + " that held a value in training"
	}
	if image, ok := m.Image(); ok {
		reads += fmt.Sprintf(": images of %d×%d", image.Height, image.Width)
	}
	loss := string(m.Loss())
	if m.Loss() == mlp.QuantileLoss {
		loss += fmt.Sprintf(", at %v", Quantile(m))
	}
	facts = append(facts, []string{"reads", reads}, []string{"network", Network(m)}, []string{"loss", loss})
	h := m.History()
	if h.Stop == "" {
		return append(facts, []string{"training", "none: the weights were imported, or set by hand"})
	}
	training := fmt.Sprintf("%s on %s, validated on %s; stopped by: %s; training loss %.6g",
		plaintext.Counted(len(h.Loss)+h.Forgotten, "epoch"), plaintext.Counted(h.TrainRows, "row"), plaintext.Thousands(h.ValidRows), h.Stop, h.Objective)
	return append(facts, []string{"training", training}, []string{"weights", KeptWeights(m)})
}

// Readers returns, for each column of a set's inputs, the model's encoding of it or nil.
func Readers(m *mlp.Model, inputs *data.Table) []*encode.Column {
	in, read := model.Of(m).Inputs, make([]*encode.Column, inputs.Width())
	found, _ := in.Match(inputs) // none, if the model cannot read these inputs
	for i, column := range found {
		if column >= 0 {
			read[column] = &in.Columns[i]
		}
	}
	return read
}
