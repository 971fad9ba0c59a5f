package mlp

import (
	"strings"
	"syscall"
	"testing"

	"github.com/mlp/mlp/internal/kernel"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/testamx"
)

func TestTheMatrixUnitIsUsedOnlyIfAskedForPermittedAndRight(t *testing.T) {
	idle := func(*byte, []byte, ...[]float32) {}
	for _, c := range []struct {
		asked, used Precision
		refusal     error
		interpreter kernel.Interpreter
		notice      string
	}{
		{"", "", nil, testamx.Run, ""},
		{BF16, BF16, nil, testamx.Run, ""},
		{TF32, F32, nil, testamx.Run, "tf32 would be no faster on this processor, so training uses f32"},
		{BF16, F32, syscall.EPERM, testamx.Run, "AMX (operation not permitted), so training uses f32"},
		{BF16, F32, nil, idle, "fail their check against those for float32, so training uses f32"},
	} {
		config := Config{Precision: c.asked}
		notices := config.choosePrecisionOn(kernel.Interpreted(func() error { return c.refusal }, c.interpreter))
		notice := strings.Join(message.Library.Lines(notices), "")
		if config.Precision != c.used || !strings.HasSuffix(notice, c.notice) || (notice == "") != (c.notice == "") {
			t.Errorf("%q becomes %q with the notice %q, want %q with %q", c.asked, config.Precision, notice, c.used, c.notice)
		}
	}
}
