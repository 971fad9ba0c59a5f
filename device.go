package mlp

import (
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// A Device trains in place of the CPU. Package cuda has the only kind: cuda.Device(0)
// is the first NVIDIA GPU. The model is an ordinary one, and predicts on the CPU.
type Device interface {
	// String returns what the flag --device takes, such as "cuda:0".
	String() string
	// Name returns the hardware's model, or the reason that it cannot be used.
	Name() (string, error)
}

func newEngine(device Device, spec engine.Spec) (engine.Engine, error) {
	if maker, ok := device.(engine.Maker); ok {
		return maker.NewEngine(spec)
	}
	if device != nil {
		return nil, &ConfigError{"Device", "cannot train; get one from package cuda, or leave it nil for the CPU"}
	}
	k, err := kernel.Chosen()
	if err != nil {
		return nil, err
	}
	return cpu.New(spec, k), nil
}
