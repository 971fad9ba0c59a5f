//go:build linux && (amd64 || arm64)

package cuda

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/gpu"
)

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want one with %q", err, words)
	}
}

func TestAMissingDriverIsNamed(t *testing.T) {
	_, err := load(filepath.Join(t.TempDir(), driverName))
	expectError(t, err, "there is no NVIDIA driver")
}

func TestAnUnusableCardSaysWhy(t *testing.T) {
	for _, c := range []struct {
		setting   string
		value     int
		device    device
		precision engine.Precision
		want      string
	}{
		{"version", 11040, 0, engine.F32, "too old: it is for CUDA 11.4"},
		{"devices", 0, 0, engine.F32, "finds no GPU"},
		{"devices", 2, 2, engine.F32, "no GPU number 2: the NVIDIA driver finds 2"},
		{"devices", 1, -1, engine.F32, "no GPU number -1"},
		{"capability", 70, 0, engine.F32, "capability 7.0, and 7.5 is needed"},
		{"capability", 75, 0, engine.TF32, "precision tf32 needs 8.0"},
		{"capability", 75, 0, engine.BF16, "precision bf16 needs 8.0"},
		{"compile errors", 2, 0, engine.F32, "(error 218); its log says:\nptxas, line 1; error : emulated\nptxas, line 2;"},
		{"compile errors", 5000, 0, engine.F32, "line 400; error"}, // a log that is cut short
		{"memory", 1000, 0, engine.F32, `the GPU "Emulator" is out of memory`},
	} {
		t.Run(c.want, func(t *testing.T) {
			e := emulate(t)
			e.install()
			e.set(c.setting, c.value)
			spec := enginetest.NewProblem([]int{3, 4, 2}, engine.ReLU, engine.SoftmaxLoss, 5).Spec
			spec.Precision = c.precision
			_, err := c.device.NewEngine(spec)
			expectError(t, err, c.want)
		})
	}
}

// exercise makes every kind of call that an engine has.
func exercise(library gpu.Library, route gpu.Route) error {
	p := enginetest.NewProblem([]int{3, 2}, engine.ReLU, engine.SoftmaxLoss, 5)
	card, err := gpu.Open(library, 0)
	if err != nil {
		return err
	}
	e, err := card.NewEngine(p.Spec, route)
	if err != nil {
		return err
	}
	only := func(_ float64, err error) error { return err }
	for _, use := range []func() error{
		func() error { return e.Load(engine.Train, p.Rows) },
		func() error { return e.Restore(engine.State{Params: p.Params}) },
		func() error { return only(e.Run(p.Steps(1))) },
		func() error { return only(e.Gradient(p.Step, p.Params)) },
		func() error { return only(e.Forward(engine.Train, p.Step.Rows, make([]float32, 10))) },
		func() error { return e.Export(engine.State{Params: p.Params}) },
	} {
		if err = use(); err != nil {
			break
		}
	}
	return cmp.Or(err, e.Close(), e.Close())
}

func TestTheOldestCardTrainsInFloat32(t *testing.T) {
	e := emulate(t)
	e.set("capability", 75)
	check(t, exercise(e.library, gpu.SmallTiles))
}

func TestEveryDriverCallIsChecked(t *testing.T) {
	const unknownError = 999
	e := emulate(t)
	e.set("failure", unknownError)
	for _, route := range []gpu.Route{gpu.Fastest, gpu.SmallTiles} {
		e.set("failing call", 0)
		e.set("calls", 0)
		check(t, exercise(e.library, route))
		for call := range e.get("calls") {
			e.set("calls", 0)
			e.set("failing call", call+1)
			err := exercise(e.library, route)
			expectError(t, err, "emulated failure (error 999)")
			if err != nil && (strings.Contains(err.Error(), "Free") || strings.Contains(err.Error(), "Destroy")) {
				*e.setting("bytes in use"), *e.setting("objects in use") = 0, 0 // what could not be freed
			}
			e.expectNothingInUse()
		}
	}
}

func TestRowsThatFindNoMemoryTravelInstead(t *testing.T) {
	const outOfMemory, callsToSecondAllocation = 2, 5
	e := emulate(t)
	p := enginetest.NewProblem([]int{3, 4, 2}, engine.Tanh, engine.SoftmaxLoss, 5)
	trained := on(e.card(), gpu.Fastest, engine.F32)(p.Spec)
	before := e.get("bytes in use")
	e.set("failure", outOfMemory)
	e.set("failing call", e.get("calls")+callsToSecondAllocation)
	p.Start(t, func(engine.Spec) engine.Engine { return trained })
	if kept := e.get("bytes in use") - before; kept != 0 {
		t.Errorf("%d bytes of the rows stay on the card", kept)
	}
	_, got := p.Train(t, trained, p.Steps(2))
	_, want := p.Train(t, p.Start(t, reference), p.Steps(2))
	enginetest.Close(t, "parameters", got.Params, want.Params, tolerances[engine.F32])
}

func TestANetworkBeyondTheKernelsReachIsRefused(t *testing.T) {
	p := enginetest.NewProblem([]int{3, 2}, engine.ReLU, engine.SoftmaxLoss, 5)
	p.Spec.Layers[0].In, p.Spec.Layers[0].Out = 30_000, 30_000
	_, err := emulate(t).card().NewEngine(p.Spec, gpu.Fastest)
	expectError(t, err, "too large for the GPU")
}
