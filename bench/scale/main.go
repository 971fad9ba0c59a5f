// Command scale measures training beyond memory and across MPI ranks, with the mlp
// command that it builds. Run it from the repository's root, on Linux:
//
//	go run ./bench/scale
//
// It needs room for 2.5 times the table in the temporary directory, and as much
// memory as the table is large for the run that it compares with.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

func main() {
	memory := flag.Int64("memory", 256, "the cap, in MB")
	times := flag.Float64("times", 10, "how many times the cap the table is")
	only := flag.String("only", "", "measure only `memory` or ranks")
	asRank := flag.Bool("allreduce", false, "time sums as a rank; the benchmark passes this to itself")
	flag.Parse()
	var err error
	switch {
	case *asRank:
		err = timeSums()
	case flag.NArg() > 0 || *memory < 1 || *times <= 0 || !slices.Contains([]string{"", "memory", "ranks"}, *only):
		flag.Usage()
		os.Exit(2)
	default:
		err = measure(*only, *memory, *times)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

// A bench is a directory of files that are removed at the end.
type bench struct {
	ctx context.Context
	dir string
}

func measure(only string, memory int64, times float64) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b, began := bench{ctx: ctx}, time.Now()
	if b.dir, err = os.MkdirTemp("", "mlp-scale-*"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if _, err := b.run(nil, "go", "build", "-o", b.path("mlp"), "./cmd/mlp"); err != nil {
		return err
	}
	fmt.Print("| Measure | Figure |\n|---|---|\n")
	if only != "ranks" {
		err = b.beyondMemory(memory, times)
	}
	if only != "memory" && err == nil {
		err = b.acrossRanks()
	}
	fmt.Fprintf(os.Stderr, "took %.0f s\n", time.Since(began).Seconds())
	return err
}

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

// run reads a command's JSON into result, unless that is nil.
func (b bench) run(result any, command ...string) (*os.ProcessState, error) {
	ctx, cancel := context.WithTimeout(b.ctx, 20*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr, cmd.WaitDelay = &stderr, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that mpirun ends its ranks
	out, err := cmd.Output()
	if err == nil && result != nil {
		err = json.Unmarshal(out, result)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	return cmd.ProcessState, nil
}

// A training is what one run of mlp train came to.
type training struct {
	Rows     int     `json:"train_rows"`
	Epochs   int     `json:"epochs"`
	InEpochs float64 `json:"seconds_in_epochs"`
	Loss     float64 `json:"loss"`
	whole    time.Duration
	peak     int64 // resident bytes
}

func (t training) rate() float64 { return float64(t.Rows*t.Epochs) / t.InEpochs }

func (b bench) train(launcher []string, data, flags string) (t training, _ error) {
	began, command := time.Now(), []string{b.path("mlp"), "train", b.path(data), "-o", b.path("model.mlp"), "--json", "--preset", "plain"}
	state, err := b.run(&t, slices.Concat(launcher, command, strings.Fields(flags))...)
	if err == nil {
		t.whole, t.peak = time.Since(began), peakMemory(state)
	}
	return t, err
}

func report(measure, format string, args ...any) {
	fmt.Printf("| %s | %s |\n", measure, fmt.Sprintf(format, args...))
}
