//go:build linux && (amd64 || arm64)

package cuda

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/gpu"
)

const sources = "../internal/gpu"

// buildEmulator compiles the kernels for the CPU, into a stand-in for the driver.
var buildEmulator = sync.OnceValues(func() (library, error) {
	// The go command then reruns the tests when a source changes.
	files, _ := filepath.Glob(sources + "/[ek]*/*")
	for _, file := range files {
		if _, err := os.Stat(file); err != nil {
			return 0, err
		}
	}
	folder, err := os.MkdirTemp("", "mlp-emulator-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, driverName)
	output, err := exec.CommandContext(context.Background(), "g++", "-std=c++17", "-O2", "-fno-strict-aliasing", "-fcf-protection=none",
		"-fno-semantic-interposition", "-shared", "-fPIC", sources+"/emulator/driver.cpp", "-o", path).CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("g++: %w\n%s", err, output)
	}
	return openLibrary(path)
})

// An emulator is that driver, for one test at a time.
type emulator struct {
	library
	t *testing.T
	// setting finds one of the values that emulator/card.h lists.
	setting func(name string) *int64
}

func emulate(t *testing.T) emulator {
	t.Helper()
	if _, err := exec.LookPath("g++"); err != nil {
		t.Skip("the GPU emulator needs g++")
	}
	if _, err := os.Stat(sources); err != nil {
		t.Skip("the GPU emulator needs the repository's sources")
	}
	l, err := buildEmulator()
	check(t, err)
	e := emulator{library: l, t: t}
	purego.RegisterLibFunc(&e.setting, uintptr(l), "emulatorSetting")
	t.Cleanup(e.expectNothingInUse)
	return e
}

func (e emulator) get(name string) int { return int(*e.setting(name)) }

// set changes a setting until the test ends.
func (e emulator) set(name string, value int) {
	before := *e.setting(name)
	*e.setting(name) = int64(value)
	e.t.Cleanup(func() { *e.setting(name) = before })
}

func (e emulator) expectNothingInUse() {
	if bytes, objects := e.get("bytes in use"), e.get("objects in use"); bytes != 0 || objects != 0 {
		e.t.Errorf("%d bytes and %d streams or graphs were never freed", bytes, objects)
		*e.setting("bytes in use"), *e.setting("objects in use") = 0, 0
	}
}

func (e emulator) card() *gpu.Card {
	card, err := gpu.Open(e.library, 0)
	check(e.t, err)
	return card
}

// install makes the emulator the driver that a Device finds, until the test ends.
func (e emulator) install() {
	driver, cards := opened.driver, opened.cards
	opened.driver, opened.cards = e.library, map[device]*gpu.Card{}
	e.t.Cleanup(func() { opened.driver, opened.cards = driver, cards })
}

// onEachCard runs a test with Device(0) emulated, and again with it real.
func onEachCard(t *testing.T, test func(*testing.T, *gpu.Card)) {
	t.Run("emulated", func(t *testing.T) {
		emulate(t).install()
		card, err := device(0).card()
		check(t, err)
		test(t, card)
	})
	t.Run("hardware", func(t *testing.T) { test(t, hardware(t)) })
}

// hardware skips the test if there is no GPU, unless MLP_GPU_REQUIRED is set.
func hardware(t *testing.T) *gpu.Card {
	t.Helper()
	card, err := device(0).card()
	if err != nil && os.Getenv("MLP_GPU_REQUIRED") == "" {
		t.Skip(err)
	}
	check(t, err)
	return card
}

// atEachPrecision skips those that the card lacks.
func atEachPrecision(t *testing.T, card *gpu.Card, test func(*testing.T, engine.Precision)) {
	for _, precision := range engine.Precisions {
		t.Run(string(precision), func(t *testing.T) {
			if err := card.Supports(precision); err != nil {
				t.Skip(err)
			}
			test(t, precision)
		})
	}
}

// on opens engines on a card. The suite's subtests call it, so a failure must panic.
func on(card *gpu.Card, route gpu.Route, precision engine.Precision) enginetest.Open {
	return func(spec engine.Spec) engine.Engine {
		spec.Precision = precision
		e, err := card.NewEngine(spec, route)
		if err != nil {
			panic(err)
		}
		return e
	}
}

var routes = [...]string{gpu.Fastest: "fastest", gpu.SmallTiles: "small tiles", gpu.LargeTiles: "large tiles"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
