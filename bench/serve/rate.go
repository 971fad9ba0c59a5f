package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
)

const (
	leastShare = 0.70 // of the empty handler's rate
	mostGrowth = 0.10 // of resident memory, from the first fifth of the run to the last
)

// The models all learn iris. The first shows the server's own cost; the second is
// what `mlp train` gives with no flags.
var presets = []string{"plain", "auto"}

func (b *bench) rate(ctx context.Context) error {
	if _, err := exec.LookPath("wrk"); err != nil {
		return fmt.Errorf("%w; install it, as with: apt-get install wrk", err)
	}
	servers, err := b.startAll(ctx)
	for _, s := range servers {
		defer s.stop()
	}
	if err != nil {
		return err
	}
	fmt.Printf("%d connections, %d turns of %d s\n\n", *connections, *rounds, *seconds)
	return errors.Join(compareRates(ctx, servers), watchMemory(ctx, servers[1]))
}

// startAll returns the servers that started, the empty one first, even with an error.
func (b *bench) startAll(ctx context.Context) (servers []*server, _ error) {
	script := filepath.Join(b.folder, "request.lua")
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := writeScript(script); err != nil {
		return nil, err
	}
	yardstick := &server{title: "empty handler", script: script, process: exec.CommandContext(ctx, self, "-empty")}
	if err := yardstick.start(); err != nil {
		return nil, err
	}
	servers = append(servers, yardstick)
	trainer := b.commands[len(b.commands)-1].path // an earlier release's models open in this one
	for _, preset := range presets {
		model := filepath.Join(b.folder, preset+".mlp")
		if _, err := output(ctx, trainer, "train", "example:iris", "--preset", preset, "-o", model); err != nil {
			return servers, err
		}
		shape, err := describe(model)
		if err != nil {
			return servers, err
		}
		for _, c := range b.commands {
			s, err := c.serve(ctx, model)
			if err != nil {
				return servers, err
			}
			s.title, s.script = fmt.Sprintf("%s, %s preset, %s", c.title, preset, shape), script
			servers = append(servers, s)
		}
	}
	return servers, nil
}

// firstRecord returns the first row of iris as JSON.
func firstRecord() ([]byte, error) {
	set, err := example.Load("iris", 0, 0)
	if err != nil {
		return nil, err
	}
	record := map[string]json.Number{}
	for column, name := range set.Inputs().Names() {
		record[name] = json.Number(set.Inputs().Text(0, column))
	}
	return json.Marshal(record)
}

func describe(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	model, err := mlp.Load(f)
	if err != nil {
		return "", err
	}
	shape := strconv.Itoa(len(model.Layers()[0].Weights))
	for _, layer := range model.Layers() {
		shape += "-" + strconv.Itoa(len(layer.Weights[0]))
	}
	members, err := model.Members()
	if len(members) > 1 {
		shape += fmt.Sprintf(" × %d", len(members))
	}
	return shape, err
}

// compareRates lets the servers take turns, and divides each rate by that of the
// empty server in the same round, since the machine's speed drifts.
func compareRates(ctx context.Context, servers []*server) (missed error) {
	rates, shares := make([][]float64, len(servers)), make([][]float64, len(servers))
	for round := range *rounds {
		for turn := range servers {
			i := (turn + round) % len(servers)
			result, err := servers[i].load(ctx, time.Duration(*seconds)*time.Second)
			if err != nil {
				return err
			}
			rates[i] = append(rates[i], result.rate())
		}
		for i := range servers {
			shares[i] = append(shares[i], rates[i][round]/rates[0][round])
		}
	}
	fmt.Println("| Server | Requests/s, median | Share of the empty handler's, median (range) |\n|---|---|---|")
	for i, s := range servers {
		share := median(shares[i])
		fmt.Printf("| %s | %.0f | %.0f%% (%.0f to %.0f) |\n", s.title, median(rates[i]), 100*share, 100*slices.Min(shares[i]), 100*slices.Max(shares[i]))
		if s.hasGoals && share < leastShare {
			missed = errors.Join(missed, fmt.Errorf("%s is under %.0f%%", s.title, 100*leastShare))
		}
	}
	return missed
}

func watchMemory(ctx context.Context, s *server) error {
	var samples []float64
	total := 0
	for total < *requests || len(samples) < 2 {
		result, err := s.load(ctx, time.Second)
		if err != nil {
			return err
		}
		resident, err := s.residentBytes(ctx)
		if err != nil {
			return err
		}
		total, samples = total+result.Requests, append(samples, resident/(1<<20))
	}
	fifth := max(1, len(samples)/5)
	first, last := median(samples[:fifth]), median(samples[len(samples)-fifth:])
	fmt.Printf("\n%s, %d requests with no error: %.1f MiB resident at first, %.1f at last, %.1f at most\n", s.title, total, first, last, slices.Max(samples))
	if last > first*(1+mostGrowth) {
		return fmt.Errorf("memory grew by more than %.0f%%", 100*mostGrowth)
	}
	return nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
