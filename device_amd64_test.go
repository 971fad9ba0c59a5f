package mlp

import (
	"strings"
	"syscall"
	"testing"

	"github.com/mlp/mlp/internal/cluster"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/testamx"
)

func TestTheMatrixUnitIsUsedOnlyIfWantedPermittedAndFaster(t *testing.T) {
	for _, c := range []struct {
		config       Config
		units, batch int
		refusal      error
		used         Precision
		notice       string
	}{
		{Config{}, 256, 256, nil, "", ""},
		{Config{Precision: BF16}, 256, 256, nil, BF16, ""},
		{Config{Precision: TF32}, 256, 256, nil, F32, "tf32 would be no faster on this processor, so training uses f32"},
		{Config{Precision: BF16}, 256, 256, syscall.EPERM, F32, "AMX (operation not permitted), so training uses f32"},
		{Config{Precision: PrecisionAuto}, 256, 256, nil, BF16, ""},
		{Config{Precision: PrecisionAuto}, 256, 256, syscall.EPERM, "", ""},
		{Config{Precision: PrecisionAuto}, 256, 4, nil, "", ""},
		{Config{Precision: PrecisionAuto}, 8, 256, nil, "", ""},
		{Config{Precision: PrecisionAuto, Optimizer: LBFGS}, 256, 256, nil, "", ""},
	} {
		k, config := kernel.Interpreted(func() error { return c.refusal }, testamx.Run), c.config
		spec := engine.Spec{Network: engine.Network{Layers: []engine.Layer{{In: c.units, Out: c.units}}}, Batch: c.batch}
		err := config.resolveAutoPrecision(k, &spec, cluster.Alone{})
		notice := strings.Join(message.Library.Lines(config.keepPrecisionIfFaster(k)), "")
		if err != nil || config.Precision != c.used || !strings.HasSuffix(notice, c.notice) || (notice == "") != (c.notice == "") {
			t.Errorf("%+v gives %q with the notice %q and the error %v", c, config.Precision, notice, err)
		}
	}
}
