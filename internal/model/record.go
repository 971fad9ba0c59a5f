package model

import (
	"slices"
	"sync"

	"github.com/mlp/mlp/internal/govalue"
	"github.com/mlp/mlp/internal/message"
)

// RowScratch is what one goroutine needs to predict a row. The zero value grows as it must.
type RowScratch struct {
	values  []govalue.Value
	encoded []float32 // the inputs, then the logits
	z       []float64
}

var rowScratches = sync.Pool{New: func() any { return new(RowScratch) }}

// PredictRecord answers for one row given by column name.
func (m *Model) PredictRecord(record map[string]any) (p Prediction, _ error) {
	if err := m.Err(); err != nil {
		return p, err
	}
	s := rowScratches.Get().(*RowScratch)
	defer rowScratches.Put(s)
	if logits, ok := m.ForwardOrdinary(s, record); ok {
		m.AnswerInto(&p, s.widen(logits))
		return p, nil
	}
	return m.predictByTable(record)
}

// PredictValues sets p to PredictRecord's answer for a value of each column. For an ordinary
// row it does not allocate.
func (m *Model) PredictValues(p *Prediction, values []govalue.Value, s *RowScratch) (err error) {
	if logits, ok := m.forwardValues(s, values); ok {
		m.AnswerInto(p, s.widen(logits))
		return nil
	}
	record := make(map[string]any, len(values))
	for i, value := range values {
		record[m.Inputs.Columns[i].Name] = value
	}
	*p, err = m.predictByTable(record)
	return err
}

// predictByTable takes the rows that are not ordinary, and finds all errors.
func (m *Model) predictByTable(record map[string]any) (p Prediction, _ error) {
	table, err := m.Inputs.Records(record)
	if err != nil {
		return p, err
	}
	_, surprises, err := m.Logits(table, func(_ int, z []float64) { p = m.Answer(z) })
	if err != nil {
		return p, err
	}
	surprises.ByPosition = false // the table is ours, and its columns are the model's
	p.Notices = message.Library.Lines(surprises.Notices())
	return p, nil
}

// ForwardOrdinary returns a record's logits, which lie in the scratch, or false if the record
// has to go through a table.
func (m *Model) ForwardOrdinary(s *RowScratch, record map[string]any) (logits []float32, ok bool) {
	if s.values, ok = m.Inputs.ValuesOf(s.values[:0], record); ok {
		logits, ok = m.forwardValues(s, s.values)
	}
	clear(s.values) // so as not to hold on to the caller's texts
	return logits, ok
}

func (m *Model) forwardValues(s *RowScratch, values []govalue.Value) (logits []float32, ok bool) {
	width, outputs := m.Inputs.Width(), m.Network().Outputs()
	s.encoded = slices.Grow(s.encoded[:0], width+outputs)
	inputs, logits := s.encoded[:width], s.encoded[width:width+outputs]
	return logits, m.Inputs.EncodeOrdinary(inputs, values) && m.Forward(logits, inputs) < 0
}

func (s *RowScratch) widen(logits []float32) []float64 {
	s.z = s.z[:0]
	for _, z := range logits {
		s.z = append(s.z, float64(z))
	}
	return s.z
}
