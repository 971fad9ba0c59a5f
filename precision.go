package mlp

import (
	"fmt"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
)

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
