package mlp

import (
	"errors"
	"reflect"
	"sync"

	"github.com/mlp/mlp/internal/govalue"
	"github.com/mlp/mlp/internal/model"
)

// A Predictor predicts from a T, which is a struct or a pointer to one. It is safe to use
// from many goroutines.
type Predictor[T any] struct {
	model   *model.Model
	fields  []*govalue.Field // one for each column
	scratch sync.Pool        // of *predictorScratch[T]
}

type predictorScratch[T any] struct {
	row    T // a copy for reflection, so that the caller's can stay on its stack
	values []govalue.Value
	model.RowScratch
}

// NewPredictor finds a field of T for each of the model's columns. Fields are named and read
// as in [data.FromStructs], and matched as a header's names are, so BodyMassG will do for
// body_mass_g. Other fields are ignored. It is an error if a column has no field, or one
// whose type cannot hold its values.
func NewPredictor[T any](m *Model) (*Predictor[T], error) {
	if err := model.Of(m).Err(); err != nil {
		return nil, err
	}
	m, err := model.Dense(m)
	if err != nil {
		return nil, err
	}
	parts := model.Of(m)
	fields, err := parts.Inputs.Fields(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	p := &Predictor[T]{model: parts, fields: fields}
	p.scratch.New = func() any { return &predictorScratch[T]{values: make([]govalue.Value, len(fields))} }
	return p, nil
}

// Predict sets answer to what [Model.PredictRecord] gives for the row's values. It writes over
// the answer's slices, so each goroutine needs an answer of its own.
func (p *Predictor[T]) Predict(answer *Prediction, row T) error {
	if p == nil || p.model == nil || answer == nil {
		return errors.New("Predict needs a Predictor from NewPredictor, and an answer that is not nil")
	}
	s := p.scratch.Get().(*predictorScratch[T])
	s.row = row
	err := readFields(s.values, p.fields, reflect.ValueOf(&s.row).Elem())
	if err == nil {
		err = p.model.PredictValues((*model.Prediction)(answer), s.values, &s.RowScratch)
	}
	if err != nil {
		*answer = Prediction{Index: -1}
	}
	var zero T
	s.row = zero
	p.scratch.Put(s)
	return err
}

func readFields(values []govalue.Value, fields []*govalue.Field, row reflect.Value) error {
	if row = reflect.Indirect(row); !row.IsValid() {
		return errors.New("the row is nil")
	}
	for i, field := range fields {
		if err := field.Read(&values[i], row); err != nil {
			return err
		}
	}
	return nil
}
