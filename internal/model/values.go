package model

import "github.com/mlp/mlp/internal/govalue"

// RowScratch is what one goroutine needs to predict a row. The zero value grows as it must.
type RowScratch struct{}

// PredictValues sets p to PredictRecord's answer for a value of each column.
func (m *Model) PredictValues(p *Prediction, values []govalue.Value, _ *RowScratch) (err error) {
	record := make(map[string]any, len(values))
	for i, value := range values {
		record[m.Inputs.Columns[i].Name] = value
	}
	*p, err = m.PredictRecord(record)
	return err
}
