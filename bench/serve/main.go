// Command serve measures `mlp serve` on loopback with wrk: the rate of one-row requests
// against that of an empty Go handler, and the server's memory over a million requests.
// Run it from the repository's root. It exits with 1 if a goal is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"time"
)

const (
	leastShare = 0.70 // of the empty handler's rate
	mostGrowth = 0.10 // of resident memory, from the first fifth of the run to the last
)

var (
	rounds      = flag.Int("rounds", 7, "turns that each server takes")
	seconds     = flag.Int("seconds", 3, "length of a turn")
	connections = flag.Int("connections", 32, "connections that wrk keeps open")
	requests    = flag.Int("requests", 1_000_000, "requests of the memory check")
	empty       = flag.Bool("empty", false, "be the empty server (the benchmark starts itself so)")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench/serve:", err)
		os.Exit(1)
	}
}

func run() error {
	if *empty {
		return serveNothing()
	}
	if min(*rounds, *seconds, *connections, *requests) < 1 {
		return errors.New("every count must be 1 or more")
	}
	if _, err := exec.LookPath("wrk"); err != nil {
		return fmt.Errorf("%w; install it, as with: apt-get install wrk", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	folder, err := os.MkdirTemp("", "mlp-bench-serve")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	var servers []*server
	defer func() {
		for _, s := range servers {
			s.stop()
		}
	}()
	if servers, err = startAll(ctx, folder); err != nil {
		return err
	}
	fmt.Printf("%s, %d cores shared with wrk, %d connections, %d turns of %d s\n\n", runtime.Version(), runtime.NumCPU(), *connections, *rounds, *seconds)
	return errors.Join(compareRates(ctx, servers), watchMemory(ctx, servers[1]))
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
		if share < leastShare {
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
