// Command serve measures `mlp serve` on loopback, in three parts:
//
//   - rate: one-row requests from wrk against an empty Go handler's, and memory over a million;
//   - latency: that of one row, idle and behind eight bulk requests;
//   - memory: the peak under many bulk requests at once.
//
// Run it on Linux, from the repository's root, with the parts as arguments or none for all.
// It exits with 1 if a goal is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

var (
	rounds      = flag.Int("rounds", 7, "turns that each server takes")
	seconds     = flag.Int("seconds", 3, "length of a turn")
	connections = flag.Int("connections", 32, "connections that wrk keeps open")
	requests    = flag.Int("requests", 1_000_000, "requests of the memory check")
	latencyTime = flag.Duration("latency-time", 20*time.Second, "length of each measurement of latency")
	other       = flag.String("other", "", "also measure this mlp command, such as an earlier release; it has no goals")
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
	parts := map[string]func(*bench, context.Context) error{
		"rate": (*bench).rate, "latency": (*bench).latency, "memory": (*bench).memory,
	}
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = []string{"rate", "latency", "memory"}
	}
	if slices.ContainsFunc(chosen, func(name string) bool { return parts[name] == nil }) {
		return fmt.Errorf("the parts are rate, latency and memory, not %q", chosen)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	folder, err := os.MkdirTemp("", "mlp-bench-serve")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	b := &bench{folder, []command{{"mlp serve", filepath.Join(folder, "mlp"), true}}}
	if _, err := output(ctx, "go", "build", "-o", b.commands[0].path, "./cmd/mlp"); err != nil {
		return err
	}
	if *other != "" {
		b.commands = append(b.commands, command{filepath.Base(*other) + " serve", *other, false})
	}
	fmt.Printf("%s, %d cores shared with the clients\n", runtime.Version(), runtime.NumCPU())
	var missed error
	for _, name := range chosen {
		fmt.Println()
		missed = errors.Join(missed, parts[name](b, ctx))
	}
	return missed
}

// A bench has a folder for models, and the commands to measure. The first is this checkout's.
type bench struct {
	folder   string
	commands []command
}

type command struct {
	title, path string
	hasGoals    bool
}
