package cli

import (
	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// startingModel reads --init.
func (t *trainFlags) startingModel(_ *data.Set, _ mlp.Activation) (*mlp.Model, error) {
	return t.app.loadModel(t.start)
}
