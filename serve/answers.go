package serve

import (
	"bytes"
	"encoding/csv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/plaintext"
)

// appendJSON writes {"model", "digest", "predictions": [{"prediction", "probabilities"}], "notices"}.
func (m *served) appendJSON(out []byte, a answer) []byte {
	out = append(out, m.opening...)
	for i := range a.predictions {
		p := &a.predictions[i]
		out = m.appendPrediction(append(comma(out, i), `{"prediction":`...), p)
		if p.Probabilities != nil {
			out = appendNamed(append(out, `,"probabilities":`...), m.quotedClasses, p.Probabilities)
		}
		out = append(out, '}')
	}
	if out = append(out, ']'); len(a.notices) > 0 {
		out = appendStrings(append(out, `,"notices":`...), a.notices)
	}
	return append(out, "}\n"...)
}

func (m *served) appendPrediction(out []byte, p *mlp.Prediction) []byte {
	switch {
	case m.Task() == data.Classify:
		return append(out, m.quotedClasses[p.Index]...)
	case m.Task() == data.Multilabel:
		return appendStrings(out, p.Labels)
	case len(p.Values) == 1:
		return appendJSONNumber(out, p.Values[0])
	}
	return appendNamed(out, m.quotedTargets, p.Values)
}

// comma precedes item i of a list.
func comma(out []byte, i int) []byte {
	if i > 0 {
		return append(out, ',')
	}
	return out
}

func appendNamed(out []byte, quotedNames [][]byte, values []float64) []byte {
	out = append(out, '{')
	for i, x := range values {
		out = appendJSONNumber(append(append(comma(out, i), quotedNames[i]...), ':'), x)
	}
	return append(out, '}')
}

func appendStrings(out []byte, texts []string) []byte {
	out = append(out, '[')
	for i, text := range texts {
		out = appendString(comma(out, i), text)
	}
	return append(out, ']')
}

// writeCSV gives the columns of `mlp predict --proba`. Notices go in headers.
func (c *call) writeCSV(a answer) error {
	for _, notice := range a.notices {
		c.w.Header().Add("Mlp-Notice", plaintext.Terminal(notice))
	}
	out := bytes.NewBuffer(c.out)
	w := csv.NewWriter(out)
	write := func(texts []string, numbers []float64) {
		for i, text := range texts {
			texts[i] = plaintext.Terminal(plaintext.Cell(text))
		}
		for _, x := range numbers {
			texts = append(texts, string(plaintext.AppendNumber(nil, x)))
		}
		if len(texts) == 1 && texts[0] == "" { // as a blank line, readers would skip it
			w.Flush()
			out.WriteString("\"\"\n")
			return
		}
		_ = w.Write(texts) // w.Error has it
	}
	write(c.model.csvHeader(), nil)
	for _, p := range a.predictions {
		switch c.model.Task() {
		case data.Classify:
			write([]string{p.Class}, p.Probabilities)
		case data.Multilabel:
			write([]string{strings.Join(p.Labels, ";")}, p.Probabilities)
		case data.Regress:
			write(nil, p.Values)
		}
	}
	w.Flush()
	c.out = out.Bytes()
	return w.Error()
}

func (m *served) csvHeader() []string {
	header, prefix, names := []string{"prediction"}, "p_", m.classes
	if m.Task() == data.Regress && len(m.targets) > 1 {
		header, prefix, names = nil, "prediction_", m.targets
	} else if !m.hasProbabilities() {
		return header
	}
	for _, name := range names {
		header = append(header, prefix+name)
	}
	return header
}
