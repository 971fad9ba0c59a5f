package mlp

import (
	"fmt"

	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

// A Device trains in place of the CPU. Package cuda has the only kind: cuda.Device(0)
// is the first NVIDIA GPU. The model is an ordinary one, and predicts on the CPU.
//
// It is not for other packages to implement: their types are refused, and it may gain methods.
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

// choosePrecision keeps a lower precision only where it gains speed.
func (p *problem) choosePrecision() error {
	c := &p.config
	k, err := kernel.Chosen()
	if err != nil || c.Precision == "" || c.Precision == F32 {
		return err
	}
	if _, faster := k.Pairs(); c.Device == nil && (c.Precision != BF16 || !faster) {
		p.notices = append(p.notices, fmt.Sprintf("%s would be no faster on this processor, so training uses f32", c.Precision))
		c.Precision = F32
	}
	p.spec.Precision = engine.Precision(c.Precision)
	return nil
}
