// Package cuda trains on an NVIDIA GPU, with nothing installed but its driver:
//
//	model, err := mlp.Fit(ctx, set, mlp.Config{Device: cuda.Device(0)})
//
// It has not yet run on hardware. Its kernels pass the engines' conformance suite in
// an emulator; docs/gpu.md says what that shows, and how to check a card.
//
// It needs Linux or Windows, driver 525 or later, and compute capability 7.5, or 8.0
// for TF32 and bf16. It uses no cgo, but a Linux program that imports it is linked
// dynamically.
package cuda

import (
	"fmt"
	"sync"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/gpu"
)

// Device returns a GPU, by the driver's number for it, for mlp.Config.Device.
// Training on one that cannot be used is an error, and never moves to the CPU.
func Device(number int) mlp.Device { return device(number) }

type device int

// String returns "cuda:" and the number.
func (d device) String() string { return fmt.Sprintf("cuda:%d", int(d)) }

// Name returns the card's model, or the reason that it cannot be used.
func (d device) Name() (string, error) {
	card, err := d.card()
	if err != nil {
		return "", err
	}
	return card.Name, nil
}

// NewEngine implements engine.Maker.
func (d device) NewEngine(spec engine.Spec) (engine.Engine, error) {
	card, err := d.card()
	if err != nil {
		return nil, err
	}
	e, err := card.NewEngine(spec, gpu.Fastest)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// opened has the driver and the cards in use, which stay until the process ends.
var opened = struct {
	sync.Mutex
	driver gpu.Library
	cards  map[device]*gpu.Card
}{cards: map[device]*gpu.Card{}}

func (d device) card() (_ *gpu.Card, err error) {
	opened.Lock()
	defer opened.Unlock()
	if opened.driver == nil {
		if opened.driver, err = load(driverName); err != nil {
			return nil, err
		}
	}
	if opened.cards[d] == nil {
		opened.cards[d], err = gpu.Open(opened.driver, int(d))
	}
	return opened.cards[d], err
}
