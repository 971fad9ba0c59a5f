//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// start runs the mlp that TestMain puts on the path.
func start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
}

func stop(t *testing.T, cmd *exec.Cmd, signal os.Signal) {
	t.Helper()
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Fatalf("after %v: %v", signal, err)
	}
}

func TestASignalSavesTheBestSoFar(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Chdir(t.TempDir())
		var stdout bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "mlp", "train", "example:xor", "--epochs", "10000000")
		cmd.Stdout = &stdout
		stderr, err := cmd.StderrPipe()
		if err != nil {
			t.Fatal(err)
		}
		start(t, cmd)
		for notes := bufio.NewScanner(stderr); notes.Scan(); {
			if strings.Contains(notes.Text(), "too few") { // the last note before training
				break
			}
		}
		stop(t, cmd, signal)
		if !strings.Contains(stdout.String(), "interrupted") || !strings.Contains(mlpOK(t, "inspect", "model.mlp"), "interrupted") {
			t.Errorf("after %v it printed %q", signal, &stdout)
		}
	}
}

func TestASignalLeavesNoPartOfAnOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	mlpOK(t, "train", "example:xor", "--hidden", "2", "--epochs", "1")
	writeFile(t, "out.csv", "old")
	cmd := exec.CommandContext(t.Context(), "mlp", "predict", "model.mlp", "-", "-o", "out.csv")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, cmd)
	// More than a pipe and the readers hold, so the output has been begun when this returns.
	if _, err := io.WriteString(stdin, "x1,x2\n"+strings.Repeat("0.000000000001,1.000000000001\n", 50_000)); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir("."); len(files) != 3 {
		t.Errorf("while predicting, the directory holds %v", files)
	}
	stop(t, cmd, os.Interrupt)
	if files, _ := os.ReadDir("."); len(files) != 2 || readFile(t, "out.csv") != "old" {
		t.Errorf("the directory holds %v", files)
	}
}

func TestASecondRunMayNotShareACheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	train := strings.Fields("train example:xor --preset plain --checkpoint run --resume --epochs 1000000")
	first := exec.CommandContext(t.Context(), "mlp", train...)
	start(t, first)
	deadline := time.Now().Add(5 * time.Minute)
	for _, err := os.Stat("run"); err != nil && time.Now().Before(deadline); _, err = os.Stat("run") {
		time.Sleep(time.Millisecond)
	}
	if _, stderr, exit := runMLP(t.Context(), train...); exit != exitFailed || !strings.Contains(stderr, "another run is writing") {
		t.Errorf("the second ended with %d: %s", exit, stderr)
	}
	_ = first.Process.Kill() // which leaves the lock's file, but not the lock
	_ = first.Wait()
	if _, stderr, _ := runMLP(t.Context(), append(train, "--seed", "1")...); !strings.Contains(stderr, "the checkpoint's is") {
		t.Errorf("after the first was killed: %s", stderr)
	}
	if left, _ := filepath.Glob(".mlp*"); left != nil {
		t.Errorf("%q are left", left)
	}
}
