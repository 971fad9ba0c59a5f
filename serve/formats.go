package serve

import (
	"bytes"
	"encoding/csv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/model"
	"github.com/mlp/mlp/internal/plaintext"
)

// This file writes the answers of /predict.

// writeJSON writes {"model", "digest", "predictions": [{"prediction", "probabilities"}], "notices"}.
func (c *call) writeJSON() {
	m := c.model
	c.out = append(c.out, m.opening...)
	c.eachPrediction(true, func(row int, p *model.Prediction) {
		c.out = m.appendPrediction(append(comma(c.out, row), `{"prediction":`...), p)
		if p.Probabilities != nil {
			c.out = appendNamed(append(c.out, `,"probabilities":`...), m.quotedClasses, p.Probabilities)
		}
		c.out = append(c.out, '}')
	})
	if c.out = append(c.out, ']'); len(c.answer.notices) > 0 {
		c.out = appendStrings(append(c.out, `,"notices":`...), c.answer.notices)
	}
	c.out = append(c.out, "}\n"...)
}

func (m *served) appendPrediction(out []byte, p *model.Prediction) []byte {
	switch {
	case m.Target.Task == data.Classify:
		return append(out, m.quotedClasses[p.Index]...)
	case m.Target.Task == data.Multilabel:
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
func (c *call) writeCSV() {
	for _, notice := range c.answer.notices {
		c.w.Header().Add("Mlp-Notice", plaintext.Terminal(notice))
	}
	var line bytes.Buffer
	quoter := csv.NewWriter(&line)
	write := func(numbers []float64, texts ...string) {
		for i, text := range texts {
			texts[i] = plaintext.Terminal(plaintext.Cell(text))
		}
		line.Reset()
		_ = quoter.Write(texts) // a buffer does not fail
		quoter.Flush()
		start := len(c.out)
		c.out = append(c.out, bytes.TrimSuffix(line.Bytes(), []byte("\n"))...)
		for i, x := range numbers {
			c.out = plaintext.AppendNumber(comma(c.out, len(texts)+i), x)
		}
		if len(c.out) == start { // as a blank line, readers would skip it
			c.out = append(c.out, `""`...)
		}
		c.out = append(c.out, '\n')
	}
	write(nil, c.model.csvHeader()...)
	c.eachPrediction(true, func(_ int, p *model.Prediction) {
		switch c.model.Target.Task {
		case data.Classify:
			write(p.Probabilities, p.Class)
		case data.Multilabel:
			write(p.Probabilities, strings.Join(p.Labels, ";"))
		case data.Regress:
			write(p.Values)
		}
	})
}

func (m *served) csvHeader() []string {
	header, prefix, names := []string{"prediction"}, "p_", m.classes
	if m.Target.Task == data.Regress && len(m.targets) > 1 {
		header, prefix, names = nil, "prediction_", m.targets
	} else if !m.HasProbabilities() {
		return header
	}
	for _, name := range names {
		header = append(header, prefix+name)
	}
	return header
}
