package exchange_test

import (
	"bytes"
	"runtime/debug"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
	"github.com/mlp/mlp/exchange"
)

func FuzzWeightsThatImportCanPredict(f *testing.F) {
	model := must(mlp.Fit(f.Context(), must(example.Load("iris", 0, 0)), mlp.Config{Hidden: []int{2}, Epochs: 1}))
	for i, format := range formats {
		f.Add(uint8(i), exported(f, model, format).Bytes())
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(128 << 20)) // which bounds what a file may claim
	f.Fuzz(func(t *testing.T, format uint8, file []byte) {
		if m, _, err := exchange.Import(bytes.NewReader(file), formats[int(format)%len(formats)], exchange.Options{}); err == nil {
			predict(t, m, make([]float32, len(m.Columns())))
		}
	})
}
