//go:build linux

package cli

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The auto recipe, with its ensemble, reserve and calibration, for some tenths of a second.
var longRun = strings.Fields("train example:moons:2000 --hidden 16,16 --batch 16 --epochs 100 --threads 1")

func withCheckpoint() []string {
	return append(slices.Clone(longRun), "--checkpoint", "run", "--resume")
}

// stopAfterNextCheckpoint starts a run, and sends it a signal at some time after it
// has made progress. It returns the exit status, or -1 for a process that was killed.
func stopAfterNextCheckpoint(t *testing.T, delay time.Duration, signal os.Signal) int {
	t.Helper()
	old, _ := os.ReadFile("run")
	var stderr bytes.Buffer
	cmd, ended := exec.CommandContext(t.Context(), "mlp", withCheckpoint()...), make(chan error, 1)
	cmd.Stderr = &stderr
	start(t, cmd)
	go func() { ended <- cmd.Wait() }()
	for now := old; bytes.Equal(now, old) && len(ended) == 0; now, _ = os.ReadFile("run") {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Signal(signal) // it may have ended
	if err := <-ended; !slices.Contains([]int{exitDone, exitInterrupted, -1}, cmd.ProcessState.ExitCode()) {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return cmd.ProcessState.ExitCode()
}

func TestARunStoppedAtRandomMomentsEndsWithTheSameBytes(t *testing.T) {
	t.Chdir(t.TempDir())
	want := mlpOK(t, append(slices.Clone(longRun[:len(longRun)-2]), "-o", "-")...)
	for signal, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: exitInterrupted} {
		t.Chdir(t.TempDir())
		random, stops := rand.New(rand.NewPCG(1, 2)), 0
		for ; ; stops++ {
			// Short delays meet the writing of a checkpoint; they grow so that the run ends.
			got := stopAfterNextCheckpoint(t, time.Duration(random.IntN(1+2*stops))*time.Millisecond, signal)
			if got == exitDone {
				break
			}
			if got != status {
				t.Fatalf("after %v the exit status is %d", signal, got)
			}
		}
		files, _ := os.ReadDir(".")
		if t.Logf("%v: %d times", signal, stops); stops == 0 || readFile(t, "model.mlp") != want || len(files) != 2 {
			t.Errorf("after %d times %v, the model is not the unbroken run's, or the directory holds too much: %v", stops, signal, files)
		}
	}
}

func TestASignalWhileReadingLeavesTheOldFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "model.mlp", "old")
	cmd := exec.CommandContext(t.Context(), "mlp", "train", "-", "--checkpoint", "run")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, cmd)
	// More than a pipe holds, so reading has begun when this returns. It never ends.
	if _, err := io.WriteString(stdin, strings.Repeat("0.5,1\n", 50_000)); err != nil {
		t.Fatal(err)
	}
	stop(t, cmd, os.Interrupt)
	if files, _ := os.ReadDir("."); len(files) != 1 || readFile(t, "model.mlp") != "old" {
		t.Errorf("the directory holds %v", files)
	}
}

func TestWhatAKilledWriteLeftIsRemoved(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"run", "model.mlp", "another-run"} {
		out, err := (&app{}).newOutput(name)
		if err != nil {
			t.Fatal(err)
		}
		if f, err := out.temporary(); err != nil || f.Close() != nil {
			t.Fatal(err)
		}
	}
	mlpOK(t, "train", "example:xor", "--epochs", "1", "--checkpoint", "run")
	if files, _ := os.ReadDir("."); len(files) != 3 {
		t.Errorf("want the two outputs and the other run's temporary file, got %v", files)
	}
}

// The limit on a file's size makes the system itself refuse the write.
func TestAWriteThatFailsAtAnyOffsetLeavesTheOldFileWhole(t *testing.T) {
	if os.Getenv("MLP_TEST_ALONE") == "" { // the limit holds for a whole process
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "MLP_TEST_ALONE=1")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	t.Chdir(t.TempDir())
	mlpOK(t, "train", "example:xor", "--preset", "plain", "--hidden", "1", "--epochs", "1", "--checkpoint", "run")
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }()
	for name, other := range map[string]string{"run": "model.mlp", "model.mlp": "run"} {
		old, content := readFile(t, name), readFile(t, other)
		out, err := (&app{}).newOutput(name)
		if err != nil {
			t.Fatal(err)
		}
		for offset := range uint64(len(content)) {
			if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: offset, Max: usual.Max}); err != nil {
				t.Fatal(err)
			}
			err := out.write(func(w io.Writer) error { _, err := io.WriteString(w, content); return err })
			if files, _ := os.ReadDir("."); err == nil || readFile(t, name) != old || len(files) != 2 {
				t.Fatalf("%s, failing at byte %d: the error is %v, and the directory holds %v", name, offset, err, files)
			}
		}
	}
}
