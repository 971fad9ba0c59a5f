package mlp

import (
	"cmp"
	"slices"

	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/cpu"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/message"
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

// engineMaker returns what makes the members' engines: the device's or the CPU's, joined
// to those of any other processes.
func engineMaker(device Device, group cluster.Group) func(engine.Spec) (engine.Engine, error) {
	return func(spec engine.Spec) (engine.Engine, error) {
		own, err := newEngine(device, spec)
		if err != nil {
			return nil, err
		}
		joined, ok := cluster.Engine(own, group)
		if !ok {
			_ = own.Close() // it has done nothing
			return nil, &ConfigError{"Device", "cannot be shared between processes; train on their CPUs, or in one process"}
		}
		return joined, nil
	}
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

// choosePrecision settles the Config's Precision, and the spec's.
func (t *Trainer) choosePrecision(spec *engine.Spec) error {
	k, err := kernel.Chosen()
	if err != nil {
		return err
	}
	c := &t.config
	t.chosePrecision = c.Precision == PrecisionAuto && c.Device == nil
	if err := c.resolveAutoPrecision(k, spec, t.data.Group); err != nil {
		return err
	}
	t.note(c.keepPrecisionIfFaster(k)...)
	spec.Precision = engine.Precision(c.Precision)
	return nil
}

// resolveAutoPrecision takes bfloat16 only if every process gains by it. L-BFGS's line search
// needs gradients that agree closely with the loss.
func (c *Config) resolveAutoPrecision(k *kernel.Set, spec *engine.Spec, group cluster.Group) error {
	auto := c.Precision == PrecisionAuto
	gains, err := cluster.Gather(group, auto && c.Device == nil && c.Optimizer != LBFGS && cpu.FasterInBF16(k, spec.Network, spec.Batch))
	switch {
	case err == nil && !slices.Contains(gains, false):
		c.Precision = BF16
	case auto:
		c.Precision = ""
	}
	return err
}

func (c *Config) keepPrecisionIfFaster(k *kernel.Set) (notices []*message.Message) {
	if c.Device != nil || c.Precision == "" || c.Precision == F32 {
		return nil
	}
	notice := message.New("%s would be no faster on this processor, so training uses f32", c.Precision)
	if c.Precision == BF16 {
		unit, err := k.MatrixUnit()
		if _, fasterPairs := k.Pairs(); unit != nil || fasterPairs {
			return nil
		}
		if err != nil {
			notice = message.New("%v, so training uses f32", err)
		}
	}
	c.Precision = F32
	return []*message.Message{notice}
}

// matchPrecisions lets a trainer that chose its own precision resume a run in another. Any
// processor can go on in float32; a lower precision gives way to the trainer's choice.
func (t *Trainer) matchPrecisions(now, saved *Config) (notices []*message.Message) {
	switch is, was := cmp.Or(now.Precision, F32), cmp.Or(saved.Precision, F32); {
	case !t.chosePrecision:
	case was == F32:
		now.Precision = saved.Precision
	case was != is:
		saved.Precision = now.Precision
		notices = append(notices, message.New("the checkpoint's run was in %s, which would be no faster on this processor, so it goes on in %s", was, is))
	}
	return notices
}
