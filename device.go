package mlp

import (
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// A Device trains in place of the CPU. Package cuda has the only kind: cuda.Device(0)
// is the first NVIDIA GPU. The model is an ordinary one, and predicts on the CPU.
type Device interface {
	String() string
	// NewEngine is for this package to call.
	NewEngine(engine.Spec) (engine.Engine, error)
}

func newEngine(device Device, spec engine.Spec) (engine.Engine, error) {
	if device != nil {
		return device.NewEngine(spec)
	}
	k, err := kernel.Chosen()
	if err != nil {
		return nil, err
	}
	return cpu.New(spec, k), nil
}
