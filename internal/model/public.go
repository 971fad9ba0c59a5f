package model

import (
	"errors"

	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// Handle is the underlying type of mlp.Model, which so has no field that users can see.
type Handle struct{ model *Model }

type public interface{ ~struct{ model *Model } }

// blank stands in for an mlp.Model that is nil or zero, and describes itself as having nothing.
var blank = &Model{Inputs: &encode.Inputs{}, Target: &encode.Target{}, Layers: []engine.Layer{{}}}

// Of returns what an mlp.Model consists of, which must not be changed; see [Model.Clone].
func Of[P public](m *P) *Model {
	if m == nil || Handle(*m).model == nil {
		return blank
	}
	return Handle(*m).model
}

// Err returns an error if the mlp.Model was nil or zero.
func (m *Model) Err() error {
	if m == blank {
		return errors.New("the model is nil or zero; get one from Fit, Load or NewModel")
	}
	return nil
}

// Publish checks a model, readies it for use, and returns it as an mlp.Model.
func Publish[P public](m *Model) (*P, error) {
	if err := m.Compile(); err != nil {
		return nil, err
	}
	p := P(Handle{m})
	return &p, nil
}

// Compile checks a model and readies it for use. A copy of one that is ready, with
// the same network, keeps its predictor.
func (m *Model) Compile() error {
	k, err := kernel.Chosen()
	if err != nil {
		return err
	}
	if err := m.Validate(); err != nil || m.predictor != nil {
		return err
	}
	inputs := m.Inputs
	m.predictor = cpu.NewPredictor(k, m.Network(), m.Members)
	m.numbers = cpu.Encoder{Width: m.ColumnCount(), Identity: inputs.IsIdentity(), Encode: func(dst, rows []float32) {
		_ = inputs.EncodeNumbers(dst, rows) // PredictNumbers has checked all that it would
	}}
	return nil
}

// Member returns one network of an ensemble as a model that is not yet ready for use.
func (m *Model) Member(i int) *Model {
	member := *m
	member.Members, member.predictor = m.Members[i:i+1], nil
	if len(m.Members) > 1 {
		member.Intervals = nil // they are those of the ensemble's errors
	}
	return &member
}
